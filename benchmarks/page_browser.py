"""The page benchmark's measurements in Chromium."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from tests.browser import CLIPBOARD_PERMISSIONS, Server, start_chromium
from tests.page_driver import (
    TEXT_INPUT,
    check_random_edits,
    open_link,
    translate_text,
    wait_until_idle,
)

TEN_WORDS = "My brother bought a small red car in town yesterday."
LINK_SEEDS = (100, 101)  # the tests use others

# From the input event until the first frame in which `selector` matches has been painted.
START_TIMER = """([eventType, selector]) => {
  window.elapsed = new Promise((resolve) => addEventListener(eventType, ({ timeStamp }) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    setTimeout(resolve, 60000, Infinity);
  }, { capture: true, once: true }));
  document.querySelector("#heatmap table").classList.add("old");
}"""
NEW_HEATMAP = "#heatmap table:not(.old)"


def measure_interactions(server: Server, repeats: int) -> int:
    durations: dict[str, list[float]] = {}
    with start_chromium() as chromium:
        page = chromium.new_page()

        def time_event(name: str, action: Callable[[], None], selector: str, event: str) -> None:
            page.evaluate(START_TIMER, [event, selector])
            action()
            durations.setdefault(name, []).append(page.evaluate("elapsed"))
            wait_until_idle(page)

        def time_click(name: str, target: str, selector: str = NEW_HEATMAP) -> None:
            time_event(name, lambda: page.click(target), selector, "click")

        def time_panel(name: str, panel_id: str) -> None:
            loaded_content = f"#{panel_id} .panel-content > :not([aria-busy]) > *"
            time_click(name, f"#{panel_id} summary", loaded_content)

        open_link(page, server.url)
        for repeat in range(repeats + 1):
            # A new sentence each time, since the page caches edited sentences.
            translate_text(
                page, TEN_WORDS.replace("a small", f"{repeat + 2} small").replace("car", "cars")
            )
            time_event(
                "Submit to heatmap", lambda: page.press(TEXT_INPUT, "Enter"), NEW_HEATMAP, "keydown"
            )
            time_event(
                "Hover a word", lambda: page.hover("#target .word"), ".highlighted", "pointerover"
            )
            time_click("Toggle subwords", "#subwords")
            time_click("List alternatives", "#target .word >> nth=1", "#alternatives:not([hidden])")
            time_click("Replace a word", "#choices button >> nth=1")
            time_click("Block a word", "#source .word >> nth=5")
            time_panel("List candidates", "steer")
            page.fill("#own-text", "Mon frère a acheté une petite voiture rouge hier en ville.")
            time_click("Force a translation", "#force button")
            time_panel("Compare", "compare")
            time_panel("Scores", "scores")
            page.evaluate("document.querySelectorAll('details').forEach(e => e.open = false)")
            for file_format in ("png", "svg", "csv"):
                page.hover(f"[data-download={file_format}]")
                with page.expect_download():
                    start = time.perf_counter()
                    page.mouse.down()
                    page.mouse.up()
                milliseconds = 1000 * (time.perf_counter() - start)
                durations.setdefault(f"Download {file_format.upper()}", []).append(milliseconds)
    print(f"A ten-word sentence, median of {repeats} after a warm-up")
    for name, values in durations.items():
        print(f"  {name:<26}{median(values[1:]):.0f} ms")
    return 0


def measure_links(server: Server) -> int:
    """Runs the property test. A mismatch raises AssertionError."""
    with start_chromium() as chromium:
        page = chromium.new_context(permissions=CLIPBOARD_PERMISSIONS).new_page()
        for seed in LINK_SEEDS:
            check_random_edits(page, server.url, seed)
    print(f"The link and exports match the screen after {len(LINK_SEEDS)} random edit sequences")
    return 0


def save_screenshot(server: Server, path: Path) -> None:
    with start_chromium() as chromium:
        page = chromium.new_page(device_scale_factor=1.5)
        open_link(page, server.url)
        page.hover("#target .word:has-text('voiture')")
        page.screenshot(path=path)
