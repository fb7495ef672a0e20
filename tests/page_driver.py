"""Operates the page and reads what it displays."""

import csv
import random
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

TEXT_INPUT = "#text-input textarea"
CAR_SENTENCE = "She bought a red car."


def wait_until_idle(page):
    page.wait_for_function("!document.querySelector('#s2s [aria-busy]')")


def open_link(page, url):
    page.goto(url)
    page.wait_for_selector("#target .word")


def translate_text(page, text):
    page.fill(TEXT_INPUT, text)
    page.press(TEXT_INPUT, "Enter")
    wait_until_idle(page)


def select_model(page, name):
    page.wait_for_selector(f"#model option[value='{name}']", state="attached")
    page.select_option("#model", name)
    wait_until_idle(page)


def open_panel(page, panel_id):
    page.click(f"#{panel_id} summary")
    page.wait_for_selector(f"#{panel_id} .panel-content > :not([aria-busy]) > *", state="attached")


def find_word(page, side, text):
    return page.locator(f"#{side} .word").get_by_text(text, exact=True).first


def toggle_block(page, text):
    find_word(page, "source", text).click()
    wait_until_idle(page)


def replace_word(page, index, word=None):
    """Selects `word`, or else the most probable other word. Returns the selected word."""
    page.locator("#target .word").nth(index).click()
    expect(page.locator("#alternatives")).to_be_visible()
    choices = page.locator("#choices [aria-current=false] span")
    choice = (choices.get_by_text(word, exact=True) if word else choices).first
    word = choice.text_content()
    choice.click()
    wait_until_idle(page)
    return word


def force_text(page, text):
    page.locator("#steer").evaluate("panel => panel.open = true")
    page.fill("#own-text", text)
    page.press("#own-text", "Enter")
    wait_until_idle(page)


def undo_edit(page, label):
    page.locator("#edits button", has_text=label).click()
    wait_until_idle(page)


def get_labels(page, side):
    return page.locator(f"#heatmap th[data-side={side}]").evaluate_all(
        "all => all.map(e => e.title)"
    )


def get_weights(page):
    script = "cells => cells.map(cell => +cell.style.getPropertyValue('--weight'))"
    weights = page.locator("#heatmap tbody td").evaluate_all(script)
    return np.reshape(weights, (-1, len(get_labels(page, "source"))))


def get_highlighted_weights(page, selector):
    """The weight of each highlighted element, by word index."""
    script = "all => all.map(e => [+e.dataset.word, +e.style.getPropertyValue('--weight')])"
    return dict(page.locator(f"{selector}.highlighted").evaluate_all(script))


def download_export(page, file_format):
    with page.expect_download() as download:
        page.click(f"[data-download={file_format}]")
    assert download.value.suggested_filename == f"attention.{file_format}"
    return download.value.path().read_bytes()


def download_svg_texts(page):
    svg = ElementTree.fromstring(download_export(page, "svg"))
    return [node.text for node in svg.findall(".//{*}text")]


def copy_to_clipboard(page, button):
    page.evaluate("document.querySelector('#copied').textContent = ''")
    page.click(button)
    expect(page.locator("#copied")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def read_screen(page):
    """Everything on screen that a link must reproduce, except the weights."""
    return page.evaluate("""() => {
      const read = (selector) => [...document.querySelectorAll(selector)].map(e => e.textContent);
      return {
        model: document.querySelector("#model").value,
        text: document.querySelector("#text-input textarea").value,
        subwords: document.querySelector("#subwords").checked,
        lines: read("#sentences, #position, #target, #source"),
        labels: read("#heatmap th"),
        blocked: read("#s2s .blocked"),
        edits: read("#edits button"),
      };
    }""")


def check_exports_match_screen(page):
    header, *rows = csv.reader(download_export(page, "csv").decode("utf-8-sig").splitlines())
    script = "all => all.map(e => e.title + (e.matches('.blocked') ? ' (blocked)' : ''))"
    columns = page.locator("#heatmap th[data-side=source]").evaluate_all(script)

    def escape_formulas(labels):
        return [f"'{label}" if label.startswith(tuple("=+-@")) else label for label in labels]

    assert header[1:] == escape_formulas(columns)
    assert [row[0] for row in rows] == escape_formulas(get_labels(page, "target"))
    assert np.allclose(np.float64([row[1:] for row in rows]), get_weights(page), atol=1e-4)
    paragraph = page.text_content("#sentences") or page.text_content("#target")
    assert copy_to_clipboard(page, "#copy-text") == paragraph


RANDOM_SENTENCES = (
    "I see you every day.",
    "Tom paid 250 dollars for it.",
    "Where does your little sister live?",
    "We do not like the old green house.",
)


def apply_random_edit(page, rng):
    def click_random_element(selector):
        elements = page.locator(selector)
        if count := elements.count():
            elements.nth(rng.randrange(count)).click()
        return count

    def replace_random_word():
        if click_random_element("#target .word"):
            expect(page.locator("#alternatives")).to_be_visible()
            click_random_element("#choices button")

    operations = [
        (4, replace_random_word),
        (3, lambda: click_random_element("#source .word")),
        (2, lambda: click_random_element("#sentences span")),
        (1, lambda: click_random_element("#edits button")),
        (1, lambda: page.click("#subwords")),
        (1, lambda: force_text(page, rng.choice(["Le chat dort ici.", "Tom a 250 chiens !"]))),
        (
            1,
            lambda: translate_text(
                page, f"{rng.choice(RANDOM_SENTENCES)} {page.input_value(TEXT_INPUT)}"
            ),
        ),
    ]
    weights, functions = zip(*operations, strict=True)
    rng.choices(functions, weights)[0]()
    wait_until_idle(page)


def check_random_edits(page, url, seed, edit_count=12):
    """After seeded random edits, the exports match the screen and the link reproduces it."""
    rng = random.Random(seed)
    open_link(page, f"{url}/?model={rng.choice(['default', 'default', 'bahdanau'])}")
    translate_text(page, " ".join(rng.choices(RANDOM_SENTENCES, k=2)))
    for index in range(edit_count):
        apply_random_edit(page, rng)
        if index % 4 == 3:
            check_exports_match_screen(page)
    screen, weights = read_screen(page), get_weights(page)
    link = copy_to_clipboard(page, "#copy-link")
    assert link == page.url
    page.goto("about:blank")
    open_link(page, link)
    assert read_screen(page) == screen, link
    assert np.allclose(get_weights(page), weights, atol=0.01), link
