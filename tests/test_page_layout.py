"""The page's layout in Chromium, on a desktop and on a phone."""

import pytest
from browser import open_checked_page
from page_driver import CAR_SENTENCE, find_word, get_weights, open_link, translate_text
from playwright.sync_api import expect

pytest_plugins = ["browser"]

FORTY_WORDS = (
    "When my brother came home from work last night, he told us that he had bought a small red car,"
    " because his old one was too slow and he wanted to drive to the mountains with his friends"
    " next summer."
)
FIND_LAYOUT_ERRORS = """() => {
  const errors = [], getRect = (element) => element.getBoundingClientRect();
  const scroller = document.querySelector("#heatmap .scroller"), frame = getRect(scroller);
  const isDiagonal = scroller.closest(".diagonal");
  for (const side of ["source", "target"]) {
    const labels = [...scroller.querySelectorAll(`[data-side=${side}] span`)];
    labels.forEach((label, index) => {
      const {left, right, top} = getRect(label);
      const size = parseFloat(getComputedStyle(label).fontSize);
      const isClipped = left < frame.left - 1 || top < frame.top - 1
        || right > frame.left + scroller.scrollWidth + 1;
      if (isClipped) errors.push(`${label.textContent} is clipped`);
      if (!index) return;
      const previous = getRect(labels[index - 1]);
      const gap = side === "target" ? top - previous.top - size
        : isDiagonal ? (left - previous.left) * Math.SQRT1_2 - size : left - previous.right;
      if (gap < -0.5) errors.push(`${label.textContent} overlaps`);
    });
  }
  for (const element of document.querySelectorAll("#s2s :is(.card, button, select)")) {
    if (getRect(element).right > innerWidth) errors.push(`${element.textContent} overflows`);
  }
  return errors;
}"""
TEXTS = ("I love you", CAR_SENTENCE, "An internationalisation " + "x" * 60, FORTY_WORDS)


@pytest.fixture
def phone_page(context, server):
    options = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
    with (
        context.browser.new_context(**options) as phone_context,
        open_checked_page(phone_context, server) as page,
    ):
        open_link(page, server.url)
        yield page


def test_desktop_shows_the_whole_heatmap_without_scrolling(page):
    for text in TEXTS:
        translate_text(page, text)
        assert page.evaluate(FIND_LAYOUT_ERRORS) == [], text
        expect(page.locator("#target")).to_be_in_viewport(ratio=1)
        expect(page.locator("#heatmap table")).to_be_in_viewport(ratio=0.999)


def test_phone_labels_fit_and_a_tapped_cell_shows_its_weight_without_scrolling(phone_page):
    page = phone_page
    for text in TEXTS:
        translate_text(page, text)
        assert page.evaluate(FIND_LAYOUT_ERRORS) == [], text

    scroller, tooltip = page.locator("#heatmap .scroller"), page.locator("#tooltip")
    page.locator("#heatmap tbody tr").last.locator("td").last.tap()
    scroll_left = scroller.evaluate("element => element.scrollLeft")
    assert scroll_left > 0
    expect(tooltip).to_contain_text(f"{get_weights(page)[-1, -1]:.2f}")
    expect(tooltip).to_be_in_viewport(ratio=1)
    page.locator("#heatmap th[data-side=source]").nth(-3).tap()
    tooltip.get_by_role("button", name="Block").tap()
    expect(page.locator("#heatmap .blocked")).to_have_count(1)
    assert scroller.evaluate("element => element.scrollLeft") == pytest.approx(scroll_left, abs=40)


def test_phone_tap_shows_attention_before_changing_anything(phone_page):
    page = phone_page
    find_word(page, "source", "car").tap()
    expect(page.locator("#target .highlighted", has_text="voiture")).to_be_visible()
    find_word(page, "target", "voiture").tap()
    expect(page.locator("#source .highlighted", has_text="car")).to_be_visible()
    expect(page.locator("#tooltip")).to_contain_text("voiture → car")
    expect(page.locator("#steering")).to_be_hidden()
    expect(page.locator("#alternatives")).to_be_hidden()
    page.get_by_role("button", name="Change").tap()
    expect(page.locator("#alternatives-title")).to_contain_text("voiture")
