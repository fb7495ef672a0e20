"""The page's state in Chromium: edits compose, links reproduce it, and nothing stale is shown."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import create_user_model
from page_driver import (
    CAR_SENTENCE,
    TEXT_INPUT,
    check_exports_match_screen,
    check_random_edits,
    copy_to_clipboard,
    find_word,
    force_text,
    get_labels,
    get_weights,
    open_link,
    open_panel,
    replace_word,
    toggle_block,
    translate_text,
    undo_edit,
    wait_until_idle,
)
from playwright.sync_api import expect

from s2s.results import EOS_LABEL

pytest_plugins = ["browser"]

ALL_ACTIONS = "**/gradio_api/run/*"


def refuse_connection(route):
    route.abort("connectionrefused")


def test_edits_compose_in_either_order_and_each_can_be_undone(page):
    translate_text(page, "I see you every day.")
    original = page.text_content("#target")
    pronoun = replace_word(page, 1, "te" if "vous" in original else "vous")
    replaced = page.text_content("#target")
    toggle_block(page, "day")
    both = page.text_content("#target")
    assert get_labels(page, "target")[:2] == ["Je", pronoun]
    assert not get_weights(page)[:, 4].any()
    undo_edit(page, "blocked")
    assert page.text_content("#target") == replaced
    page.click("#reset")
    expect(page.locator("#target")).to_have_text(original)

    toggle_block(page, "day")
    blocked = page.text_content("#target")
    replace_word(page, 1, pronoun)
    assert page.text_content("#target") == both
    undo_edit(page, "→")
    assert page.text_content("#target") == blocked


def test_forced_text_survives_a_block_and_undoing_it_restores_earlier_edits(page):
    word = replace_word(page, 1)
    force_text(page, "Le chat dort.")
    toggle_block(page, "red")
    assert get_labels(page, "target") == ["Le", "chat", "dort", ".", EOS_LABEL]
    expect(page.locator("#probabilities li").nth(1)).to_have_text("chat<1%")
    undo_edit(page, "forced")
    assert get_labels(page, "target")[1] == word
    candidate = page.locator("#candidates span").last
    text = candidate.text_content()
    candidate.click()
    expect(page.locator("#edits")).to_contain_text(f"forced “{text}”")
    expect(page.locator("#target")).to_have_text(text)


def test_two_quick_blocks_both_apply(page):
    held_routes = []
    page.route("**/run/apply_edits", lambda route: held_routes.append(route), times=1)
    find_word(page, "source", "red").click()
    find_word(page, "source", "car").click()
    expect(page.locator("#source .blocked")).to_have_text(["red", "car"])
    with page.expect_event("requestfinished", lambda request: request == held_routes[0].request):
        held_routes[0].continue_()
    page.wait_for_timeout(100)
    assert page.locator("#source .blocked").all_text_contents() == ["red", "car"]


def test_blocking_every_word_is_rejected_and_keeps_earlier_blocks(page):
    translate_text(page, "Red cars")
    toggle_block(page, "Red")
    expect(page.locator("#blocking")).to_be_visible()
    toggle_block(page, "cars")
    expect(page.locator("#error")).to_contain_text("at least one word")
    expect(page.locator("#source .blocked")).to_have_text("Red")
    toggle_block(page, "Red")
    expect(page.locator("#blocking")).to_be_hidden()
    expect(page.locator("#error")).to_be_empty()
    assert get_weights(page)[:, 0].any()


def test_editing_a_paragraph_keeps_the_open_sentence_and_its_edits(page):
    translate_text(page, f"I like dogs. {CAR_SENTENCE}")
    page.locator("#sentences span").last.click()
    force_text(page, "Le chat dort.")
    translate_text(page, f"It is cold. I like cats. {CAR_SENTENCE}")
    expect(page.locator("#position")).to_have_text("Sentence 3 of 3")
    expect(page.locator("#target")).to_have_text("Le chat dort.")
    page.locator("#sentences span").nth(1).click()
    expect(page.locator("#own-text")).to_have_value("")
    translate_text(page, f"It is cold. I like birds. {CAR_SENTENCE}")
    expect(page.locator("#source")).to_have_text("I like birds.")
    assert copy_to_clipboard(page, "#copy-text").endswith(" Le chat dort.")


def test_link_and_reload_use_the_newest_text(blank_page, server):
    page = blank_page
    open_link(page, f"{server.url}/?model=default&text=Hello.")
    page.fill(TEXT_INPUT, "I like dogs.")
    assert copy_to_clipboard(page, "#copy-link").endswith("text=I+like+dogs.")
    page.fill(TEXT_INPUT, "I like cats.")
    page.reload()
    expect(page.locator("#source")).to_have_text("I like cats.")


@pytest.mark.parametrize("seed", range(3))
def test_link_and_exports_match_the_screen_after_random_edits(blank_page, server, seed):
    check_random_edits(blank_page, server.url, seed)


@pytest.mark.parametrize(
    ("query", "expected_error"),
    [
        ("model=<b>", "“<b>”, is not here"),
        ('model=default&edits=[["Hel', "edits are malformed"),
        ('model=default&sentence=9&edits=[["Hello.",false,0,[{"kind":"block","index":7}]]]', "7"),
    ],
)
def test_invalid_link_shows_its_text_and_an_error(blank_page, server, query, expected_error):
    open_link(blank_page, f"{server.url}/?text=Hello.&{query}")
    expect(blank_page.locator("#error")).to_contain_text(expected_error)
    expect(blank_page.locator("#source")).to_have_text("Hello.")


def test_late_translation_never_replaces_a_newer_one(page):
    held_routes = []
    page.route("**/run/translate_text", lambda route: held_routes.append(route), times=1)
    with page.expect_request("**/run/translate_text"):
        page.fill(TEXT_INPUT, "I am late.")
    translate_text(page, "I like dogs.")
    with page.expect_event("requestfinished", lambda request: request == held_routes[0].request):
        held_routes[0].continue_()
    page.wait_for_timeout(100)
    assert page.text_content("#source") == page.input_value(TEXT_INPUT) == "I like dogs."


def test_retrained_model_keeps_exports_and_edits_consistent(
    blank_page, server, new_model_directory
):
    page = blank_page
    create_user_model(new_model_directory, "English", [CAR_SENTENCE])
    open_link(page, f"{server.url}/?model=new")
    word = replace_word(page, 0)
    shutil.rmtree(new_model_directory)
    create_user_model(new_model_directory, "English", [CAR_SENTENCE], base="default")
    check_exports_match_screen(page)
    toggle_block(page, "She")
    expect(page.locator("#error")).to_be_empty()
    assert get_labels(page, "target")[0] == word  # although its ids now index another vocabulary
    check_exports_match_screen(page)


def test_unresponsive_server_removes_the_old_result_and_times_out(page):
    page.evaluate("navigator.clipboard.writeText('unchanged')")
    page.clock.install()
    page.route(ALL_ACTIONS, lambda route: None)
    page.fill(TEXT_INPUT, "I like dogs.")
    page.click("#copy-text")
    page.clock.fast_forward(3000)
    expect(page.locator("#attention")).to_be_hidden()
    expect(page.locator("#waiting")).to_contain_text("Waiting")
    page.clock.fast_forward(30_000)
    expect(page.locator("#error")).to_contain_text("did not respond")
    assert page.evaluate("navigator.clipboard.readText()") == "unchanged"


def test_stopped_server_removes_the_comparison_and_recovery_removes_the_error(page):
    toggle_block(page, "red")
    open_panel(page, "compare")
    page.route(ALL_ACTIONS, refuse_connection)
    translate_text(page, f"{CAR_SENTENCE} I like dogs.")
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    expect(page.locator("#compare .translated")).to_have_count(0)
    page.unroute(ALL_ACTIONS)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.locator("[data-model=default] .translated")).to_contain_text("voiture")
    expect(page.locator("#error")).to_be_empty()
    expect(page.locator("#source .blocked")).to_have_text("red")

    wait_until_idle(page)
    page.route(ALL_ACTIONS, refuse_connection, times=1)
    page.click("[data-download=csv]")
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    check_exports_match_screen(page)
    expect(page.locator("#error")).to_be_empty()


def test_translate_works_after_the_first_request_failed(blank_page, server):
    page = blank_page
    page.route(ALL_ACTIONS, refuse_connection)
    page.goto(server.url)
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    page.unroute(ALL_ACTIONS)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.locator("#target")).to_contain_text("voiture")
    expect(page.locator("#error")).to_be_empty()
    expect(page.locator("#model option[value=plain]")).to_have_count(1)


def test_focused_model_menu_lists_a_new_model(page, new_model_directory):
    with page.expect_response("**/run/list_models"):
        page.focus("#model")
    create_user_model(new_model_directory)
    expect(page.locator("#model option[value=new]")).to_have_count(1)


def test_embedded_app_calls_its_own_server(context, server, tmp_path):
    script = re.search(r'type="module"[^>]* src="\./([^"]+)"', server.http.get("/").text)[1]
    (tmp_path / "index.html").write_text(
        f'<script type="module" src="{server.url}/{script}"></script>'
        f'<gradio-app src="{server.url}"></gradio-app>'
    )
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host, context.new_page() as page:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        host_url = f"http://127.0.0.1:{host.server_port}/?text=host"
        try:
            open_link(page, host_url)
            expect(page.locator("#source")).to_have_text(CAR_SENTENCE)
            translate_text(page, "I like dogs.")
            assert copy_to_clipboard(page, "#copy-link").startswith(f"{server.url}/?model=")
            assert page.url == host_url
        finally:
            host.shutdown()
