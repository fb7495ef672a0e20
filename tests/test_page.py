"""The page in Chromium: translating, inspecting, exporting, and the accuracy of its text."""

import json
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import create_user_model
from page_driver import (
    CAR_SENTENCE,
    TEXT_INPUT,
    check_exports_match_screen,
    copy_to_clipboard,
    download_export,
    download_svg_texts,
    find_word,
    force_text,
    get_highlighted_weights,
    get_labels,
    get_weights,
    open_link,
    open_panel,
    select_model,
    toggle_block,
    translate_text,
    wait_until_idle,
)
from playwright.sync_api import expect

import s2s
from s2s.config import ARCHITECTURES, MAX_CHARACTERS
from s2s.results import EOS_LABEL
from s2s.ui.examples import EXAMPLES

pytest_plugins = ["browser"]

SPECIAL_CHARACTER_INPUT = '= <b>red</b> & 🚗 ${1+1} {{x}} $$ "it\'s"'
LONG_SENTENCE = (
    "When my brother came home from work last night, he told us that he had bought a small red car"
    " because his old one was too slow for the mountains."
)


def test_first_result_is_shown_and_typing_replaces_it(page, server):
    expect(page.locator("#target")).to_contain_text("voiture")
    page.get_by_label("English", exact=True).fill("I like dogs.")  # without Enter
    expect(page.locator("#source")).to_have_text("I like dogs.")
    (sentence,) = server.call_translate("I like dogs.")["sentences"]
    assert page.text_content("#target") == sentence["text"]
    assert get_labels(page, "source") == sentence["source_words"]
    assert get_labels(page, "target") == sentence["target_words"]
    cell_texts = np.float32(page.locator("#heatmap tbody td").all_text_contents())
    assert np.allclose(cell_texts, np.ravel(sentence["attention"]), atol=0.006)
    script = "all => all.map(word => +word.style.getPropertyValue('--confidence'))"
    confidence = page.locator("#target .word").evaluate_all(script)
    assert np.allclose(confidence, sentence["confidence"][:-1], atol=1e-3)
    assert page.locator("#heatmap .axis").all_text_contents() == ["English", "French"]
    expect(page.locator("#legend")).to_contain_text(EOS_LABEL)


def test_empty_input_clears_the_result_and_long_input_is_rejected_but_kept(page):
    text = "a " * MAX_CHARACTERS
    translate_text(page, text)
    expect(page.locator("#error")).to_contain_text("5,000")
    expect(page.locator("#translation")).to_be_hidden()
    expect(page.locator(TEXT_INPUT)).to_have_value(text)
    page.fill(TEXT_INPUT, CAR_SENTENCE)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.locator("#target")).to_contain_text("voiture")
    translate_text(page, "  ")
    expect(page.locator("#attention")).to_be_hidden()
    expect(page.locator("#error")).to_be_empty()


def test_hover_and_focus_highlight_the_other_language(page, server):
    (sentence,) = server.call_translate(CAR_SENTENCE)["sentences"]
    attention = np.array(sentence["attention"])
    row, column = sentence["target_words"].index("voiture"), sentence["source_words"].index("car")
    for side, text, other_side, expected in (
        ("target", "voiture", "source", attention[row]),
        ("source", "car", "target", attention[:, column]),
    ):
        for method in ("hover", "focus"):
            getattr(find_word(page, side, text), method)()
            for selector in (f"#{other_side} .word", f"#heatmap [data-side={other_side}]"):
                weights = get_highlighted_weights(page, selector)
                assert weights.pop(expected.argmax()) == pytest.approx(expected.max(), abs=1e-3)
                assert all(abs(expected[i] - weight) < 1e-3 for i, weight in weights.items())
            page.evaluate("document.activeElement.blur()")
            page.mouse.move(0, 0)
            expect(page.locator(".highlighted")).to_have_count(0)
    page.locator("#heatmap tbody tr").nth(row).locator("td").nth(column).hover()
    expect(page.locator("#readout")).to_contain_text(f"voiture → car {attention[row, column]:.2f}")


def test_subwords_and_notes_are_shown(page, server):
    text = "Zyxqwv unhesitatingly counterattacked the grandchildren."
    select_model(page, "bahdanau")  # its small vocabulary splits these words
    translate_text(page, text)
    (sentence,) = server.call_action("translate_text", model="bahdanau", text=text)["sentences"]
    expect(page.locator("#notes")).to_contain_text("Zyxqwv")
    page.check("#subwords")
    assert get_labels(page, "source") == sentence["source"]["pieces"] != sentence["source"]["words"]
    assert np.allclose(get_weights(page), sentence["piece_attention"], atol=1e-3)
    page.hover("#target .word")
    expected = dict(enumerate(sentence["attention"][0]))
    weights = get_highlighted_weights(page, "#source .word")
    assert weights
    assert weights == pytest.approx({index: expected[index] for index in weights}, abs=1e-3)
    check_exports_match_screen(page)


def test_thousand_sentences_render_one_heatmap_and_survive_a_reload(page):
    translate_text(page, "Go! " * 999 + "I see a car.")
    expect(page.locator("#position")).to_have_text("Sentence 1 of 1000")
    page.locator("#sentences span").last.click()
    expect(page.locator("#heatmap table")).to_have_count(1)
    assert "voiture" in get_labels(page, "target")
    assert copy_to_clipboard(page, "#copy-text") == page.text_content("#sentences")
    assert "/#model=" in page.url  # too long for a query
    page.reload()
    expect(page.locator("#position")).to_have_text("Sentence 1000 of 1000")


def test_guide_and_captions_describe_the_selected_model(page, server):
    page.click("#guide summary")

    def check_guide(name):
        model = s2s.load(name)
        expect(page.locator("#row-description")).to_have_text(model.network.attention_description)
        phrases = {None: "does not record", 0: "not guided"}
        expected = phrases.get(model.config.guidance, "A word aligner guided")
        expect(page.locator("#guidance-description")).to_contain_text(expected)

    check_guide("default")
    expect(page.locator("#caption")).to_have_text(EXAMPLES[0].caption)
    toggle_block(page, "red")
    expect(page.locator("#caption")).to_be_hidden()

    select_model(page, "bahdanau")
    check_guide("bahdanau")
    for example in server.call_action("get_model", model="bahdanau")["examples"]:
        page.get_by_role("button", name=example["title"]).click()
        expect(page.locator("#source")).to_have_text(example["text"])
        expect(page.locator("#caption")).to_have_text(example["caption"])


def test_model_without_attention_offers_no_hovering_or_blocking(page):
    page.click("#guide summary")
    select_model(page, "plain")
    expect(page.locator("#heatmap")).to_contain_text("No attention")
    expect(page.locator("#source .word")).to_have_count(0)
    page.hover("#target .word")
    expect(page.locator("#readout")).to_contain_text("sure")
    assert not re.search("block|Point at|crosses over|A row", page.inner_text("#s2s"))


def test_percentages_agree_and_stay_readable_for_a_long_sentence(page):
    translate_text(page, LONG_SENTENCE)
    for word in page.locator("#target .word").all()[:6]:
        word.click()
        current = page.locator("#choices [aria-current=true]")
        expect(current.locator("span")).to_have_text(word.text_content())
        assert f"{current.locator('small').text_content()} sure" == word.get_attribute("title")
        page.keyboard.press("Escape")
    open_panel(page, "steer")
    texts = page.locator("#candidates small").all_text_contents()
    assert sum(int(text.strip("<%")) for text in texts) == pytest.approx(100, abs=len(texts))


def test_candidates_are_distinct_and_follow_a_block_after_a_forced_text(page):
    open_panel(page, "steer")
    texts = page.locator("#candidates span").all_text_contents()
    assert not any(a != b and a.startswith(b.rstrip(".")) for a in texts for b in texts)
    unblocked_candidates = page.locator("#candidates button").all_text_contents()
    toggle_block(page, "red")
    blocked_candidates = page.locator("#candidates button").all_text_contents()
    assert blocked_candidates != unblocked_candidates
    toggle_block(page, "red")
    force_text(page, "Le chat dort.")
    toggle_block(page, "red")
    assert page.locator("#candidates button").all_text_contents() == blocked_candidates


def test_blocked_number_is_not_forced_and_exports_mark_it(page):
    translate_text(page, "Tom paid 250 dollars.")
    toggle_block(page, "250")
    assert not re.search(r"\.\s*250", page.text_content("#target"))
    assert b'"250 (blocked)"' in download_export(page, "csv")
    assert "Hatched columns are blocked from attention." in download_svg_texts(page)


def test_comparison_describes_every_model_and_skips_other_languages(page, new_model_directory):
    create_user_model(new_model_directory, "English")
    select_model(page, "plain")
    translate_text(page, LONG_SENTENCE)
    expect(page.locator("#position")).not_to_have_text("Sentence 1 of 1")
    open_panel(page, "compare")
    expect(page.locator("#compared")).to_have_text(LONG_SENTENCE)
    expect(page.locator("[data-model=default] .translated")).to_contain_text("montagne")
    for name in (*ARCHITECTURES, "new"):
        card = page.locator(f"[data-model={name}]")
        has_attention = name in ("default", "location", "bahdanau", "new")
        assert card.locator(".translated").text_content()
        assert (card.locator("table").count() > 0) == has_attention
        assert ("guided" in card.text_content()) == has_attention
        assert re.search(r"\dM parameters.*Trained on .* steps", card.text_content())
    expect(page.locator("[data-model=broken]")).to_contain_text("broken cannot be used")
    expect(page.locator("[data-model=mine]")).to_contain_text("does not read English")

    select_model(page, "mine")
    translate_text(page, "Das Haus ist alt.")
    expect(page.locator("[data-model=default]")).to_contain_text("does not read German")
    expect(page.locator("#comparison .translated")).to_have_count(1)


def test_labels_and_examples_follow_the_model(page, new_model_directory):
    create_user_model(new_model_directory, "Dutch", examples=[])
    page.focus("#model")
    select_model(page, "broken")
    expect(page.locator("#error")).to_contain_text("broken cannot be used")
    select_model(page, "mine")
    expect(page.get_by_label("German", exact=True)).to_have_value("Das Auto ist rot.")
    assert page.locator("#examples button").all_text_contents() == ["Das Auto ist rot."]
    assert page.locator("#heatmap .axis").all_text_contents() == ["German", "Welsh"]
    select_model(page, "new")
    expect(page.get_by_label("Dutch", exact=True)).to_have_value("")
    select_model(page, "default")
    expect(page.get_by_label("English", exact=True)).to_have_value(CAR_SENTENCE)


def test_corrupt_optional_file_is_named_and_the_model_still_works(
    blank_page, server, new_model_directory
):
    create_user_model(new_model_directory)
    (new_model_directory / "history.json").write_text("[{")
    open_link(blank_page, f"{server.url}/?model=new")
    expect(blank_page.locator("#warnings")).to_contain_text("history.json")
    assert str(server.directory) not in blank_page.text_content("#warnings")


def test_scores_and_charts_come_from_the_checkpoint(page):
    select_model(page, "mine")
    open_panel(page, "scores")
    row = page.locator("#scores tr", has_text="my test").locator("td")
    expect(row).to_have_text(["mine", "<b>mine", "my test", "1,200", "12.3", "–", "23.4%", "56.8%"])
    page.wait_for_function(
        "[...document.querySelectorAll('#scores img')].filter(i => i.naturalWidth).length == 2"
    )


def test_special_characters_stay_text_in_the_page_the_exports_and_the_link(page):
    translate_text(page, SPECIAL_CHARACTER_INPUT)
    assert page.text_content("#source") == SPECIAL_CHARACTER_INPUT
    words = get_labels(page, "source")
    assert "".join(words[:-1]).replace(" ", "") == SPECIAL_CHARACTER_INPUT.replace(" ", "")
    assert page.locator("#s2s b").count() == 0

    assert download_export(page, "png").startswith(b"\x89PNG")
    assert {word for word in words if word.isascii()} <= set(download_svg_texts(page))
    check_exports_match_screen(page)

    open_link(page, copy_to_clipboard(page, "#copy-link"))
    expect(page.locator("#source")).to_have_text(SPECIAL_CHARACTER_INPUT)
    expect(page.locator(TEXT_INPUT)).to_have_value(SPECIAL_CHARACTER_INPUT)


def test_text_is_selected_for_copying_without_clipboard_access(page):
    page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    page.click("#copy-text")
    expect(page.locator("#copy-fallback")).to_be_focused()
    expect(page.locator("#copy-fallback")).to_have_value(page.text_content("#target"))


def test_keyboard_reaches_every_action(page):
    def press_keys(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.focus("#copy-link")
    second_word = page.locator("#target .word").nth(1)
    press_keys("Tab", "ArrowRight", "Enter")
    expect(page.locator("#choices button").first).to_be_focused()
    press_keys("Escape")
    expect(second_word).to_be_focused()
    press_keys("Enter")
    expect(page.locator("#choices button").first).to_be_focused()
    press_keys("Tab", "Enter")
    expect(page.locator("#steering")).to_be_visible()
    expect(second_word).to_be_focused()
    press_keys("Tab", "ArrowRight", " ")
    expect(find_word(page, "source", "bought")).to_have_attribute("aria-pressed", "true")
    press_keys("Tab", "Enter")
    expect(page.locator("#edits button")).to_have_text(["blocked “bought”"])
    page.focus("[data-download=csv]")
    press_keys("Tab", "ArrowDown", "ArrowRight")
    expect(page.locator("#readout")).to_contain_text("→ bought 0.00")
    press_keys("Tab")
    expect(page.locator("#steer summary")).to_be_focused()


def test_axe_finds_no_serious_violation_in_light_or_dark(page):
    translate_text(page, f"{CAR_SENTENCE} Zyxqwv is here.")
    toggle_block(page, "red")
    page.click("#guide summary")
    for panel_id in ("steer", "compare", "scores"):
        open_panel(page, panel_id)
    page.click("#target .word")
    page.wait_for_selector("#choices button")
    wait_until_idle(page)
    # Contrast is lowest in the middle of the scale, where the text turns from black to white.
    page.locator("#heatmap tbody td").evaluate_all(
        """all => all.forEach((cell, index) => {
          cell.className = "";
          cell.style.setProperty("--weight", 0.48 + 0.22 * index / all.length);
        })"""
    )
    page.add_style_tag(content="* { transition: none !important }")
    for is_dark in (False, True):
        page.evaluate("isDark => document.body.classList.toggle('dark', isDark)", is_dark)
        violations = Axe().run(page, context="#s2s").response["violations"]
        serious = [item for item in violations if item["impact"] in ("serious", "critical")]
        assert not serious, json.dumps(serious, indent=1)[:3000]
