"""Saved figures and the CSV, on synthetic sentences."""

import csv
import io
import os
import subprocess
import sys
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import findfont
from PIL import Image

from s2s.config import HistoryPoint
from s2s.errors import S2SError
from s2s.plots import save_heatmap, save_length_chart, save_loss_curve
from s2s.plots.fonts import _find_face, get_font, render_bitmap_label
from s2s.plots.grid import Grid
from s2s.plots.heatmap import MAX_SENTENCES, draw_heatmap
from s2s.results import EOS_LABEL, Sentence, TokenizedText

SPECIAL_CHARACTER_INPUTS = [
    "<b>",
    "${1+1}",
    "{{x}}",
    "$$",
    "$a_$",
    '"it\'s"',
    "=1+1",
    "_x",
    "\\frac",
]
property_settings = settings(max_examples=12, deadline=None, derandomize=True)


def build_tokenized_text(words):
    words = (*words, EOS_LABEL)
    indices = tuple(range(len(words)))
    return TokenizedText(
        " ".join(words[:-1]), indices, words, words, indices, ((0, 0),) * len(words)
    )


def build_sentence(source, target, attention=True):
    source, target = build_tokenized_text(source), build_tokenized_text(target)
    weights = np.random.default_rng(0).dirichlet([0.3] * len(source.ids), len(target.ids))
    weights = weights.astype(np.float32) if attention else None
    return Sentence(source, target, weights, np.ones(len(target.ids), np.float32))


def get_svg_texts(content):
    return [node.text for node in ElementTree.fromstring(content).findall(".//{*}text")]


def render_pixels(grid):
    png = draw_heatmap([grid], "png", "English", "French")
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


CAR_SENTENCE = build_sentence(["red", "car"], ["voiture", "rouge"])


@pytest.mark.parametrize(
    ("name", "signature"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_extension_selects_the_format(tmp_path, name, signature):
    save_heatmap(
        [build_sentence(["🚗", "東京"], ["été"]), CAR_SENTENCE],
        tmp_path / name,
        "English",
        "French",
    )
    assert (tmp_path / name).read_bytes().startswith(signature)


@pytest.mark.parametrize(
    ("sentences", "name", "expected_message"),
    [
        ([CAR_SENTENCE], "a.jpg", ".png, .svg or .pdf"),
        ([CAR_SENTENCE], "missing/a.png", "No such file"),
        ([], "a.png", "no sentence"),
        ([CAR_SENTENCE] * (MAX_SENTENCES + 1), "a.png", f"at most {MAX_SENTENCES}"),
        ([build_sentence(["a"], ["b"], attention=False)], "a.png", "no attention"),
    ],
)
def test_error_names_its_cause_and_keeps_the_old_file(tmp_path, sentences, name, expected_message):
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(S2SError, match=expected_message):
        save_heatmap(sentences, tmp_path / name, "English", "French")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_special_characters_stay_text_in_a_figure(tmp_path):
    save_heatmap(
        [build_sentence(SPECIAL_CHARACTER_INPUTS, SPECIAL_CHARACTER_INPUTS)],
        tmp_path / "a.svg",
        "German",
        "Welsh",
    )
    texts = get_svg_texts((tmp_path / "a.svg").read_bytes())
    assert all(texts.count(word) == 2 for word in [*SPECIAL_CHARACTER_INPUTS, EOS_LABEL])
    assert {"German", "Welsh"} <= set(texts)


@property_settings
@example(["\x00\x1b", "\uffff", "a\nb"])
@given(st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_any_words_make_a_valid_svg(words):
    grid = Grid.from_sentence(build_sentence(words, ["mot"]))
    assert "mot" in get_svg_texts(draw_heatmap([grid], "svg", "English", "French"))


def test_color_scale_is_fixed():
    def count_dark_pixels(weight):
        return (render_pixels(Grid(("a",), ("b",), np.float32([[weight]]))).sum(axis=2) < 250).sum()

    assert count_dark_pixels(1.0) > count_dark_pixels(0.3) + 2500


@pytest.mark.parametrize(
    "words", [["I"], ["W" * 300, "🚗" * 40, "x"], ["word"] * 40, ["W" * 30] * 70]
)
def test_no_label_touches_the_edge(words):
    image = render_pixels(Grid.from_sentence(build_sentence(words, words)))
    edges = [image[:4], image[-4:], image[:, :4], image[:, -4:]]
    assert all((edge == 255).all() for edge in edges)


def test_blocked_words_are_marked_in_every_format():
    sentence = replace(CAR_SENTENCE, blocked=(1,))
    for subwords in (False, True):
        grid = Grid.from_sentence(sentence, subwords)
        assert grid.to_csv().decode("utf-8-sig").startswith('"","red","car (blocked)",')
    assert "Hatched" in "".join(get_svg_texts(draw_heatmap([grid], "svg", "English", "French")))
    red, green, blue = render_pixels(grid).astype(int).T
    assert (red - np.maximum(green, blue) > 60).sum() > 500


def test_largest_grid_makes_a_small_svg_with_every_label():
    words = [f"w{index}" for index in range(399)]
    svg = draw_heatmap([Grid.from_sentence(build_sentence(words, words))], "svg", "en", "fr")
    assert len(svg) < 1_000_000
    assert get_svg_texts(svg).count("w398") == 2


def test_other_scripts_use_an_installed_font():
    if _find_face("東") == _find_face("a"):
        pytest.skip("no font with Chinese characters is installed")
    assert len(get_font("東京", 11).get_family()) > len(get_font("Tokyo", 11).get_family())
    east, west = (render_pixels(Grid((word,), ("b",), np.float32([[1]]))) for word in "東西")
    assert not np.array_equal(east, west)  # two missing glyphs would be identical


@pytest.mark.skipif(sys.platform != "linux", reason="installs a font through XDG_DATA_HOME")
def test_font_installed_after_matplotlib_built_its_cache_is_used(tmp_path):
    font = TTFont(findfont("DejaVu Sans"))
    for record in font["name"].names:
        record.string = "Test Family"
    for table in font["cmap"].tables:
        if table.format == 12:
            table.cmap[0x10FFF0] = "A"
    (tmp_path / "fonts").mkdir()
    font.save(tmp_path / "fonts/test.ttf")
    script = "from s2s.plots.fonts import *; print(get_font(chr(0x10FFF0), 11).get_family())"
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert "Test Family" in output


def test_colour_emoji_are_rendered():
    if render_bitmap_label("🚗") is None:
        pytest.skip("no colour emoji font is installed")
    red, green, blue = render_pixels(Grid(("a🍎",), ("b",), np.float32([[1]]))).astype(int).T
    assert (red - np.maximum(green, blue) > 100).sum() > 50


def test_missing_glyph_raises_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert render_pixels(Grid(("\U0010fffd",), ("b",), np.float32([[1]]))).size


@property_settings
@example(SPECIAL_CHARACTER_INPUTS)
@example(["+1", "-", "@a", " =b", "a,b", "é"])
@given(st.lists(st.text(st.characters(exclude_categories=["C"]), min_size=1), min_size=1))
def test_csv_keeps_words_and_weights_and_escapes_formulas(words):
    grid = Grid.from_sentence(build_sentence(words, words))
    header, *rows = csv.reader(io.StringIO(grid.to_csv().decode("utf-8-sig"), newline=""))
    for labels in (header[1:], [row[0] for row in rows]):
        assert all(a in (b, f"'{b}") for a, b in zip(labels, grid.columns, strict=True))
        assert not any(label.lstrip().startswith(tuple("=+-@")) for label in labels)
    assert np.allclose(np.float32([row[1:] for row in rows]), grid.weights, atol=1e-4)


@pytest.mark.parametrize("bleu", [None, 31.5])
def test_loss_curve_shows_bleu_if_recorded(tmp_path, bleu):
    history = [HistoryPoint(10, 0.1, 5.0), HistoryPoint(20, 0.2, 3.0, bleu)]
    save_loss_curve(history, tmp_path / "loss.svg")
    texts = get_svg_texts((tmp_path / "loss.svg").read_bytes())
    assert "Training step" in texts
    assert ("Dev BLEU" in texts) == (bleu is not None)


def test_length_chart_orders_lengths_and_names_every_model(tmp_path):
    scores = {"_mine": {"21+": 9.0, "6-10": 30.0}, "$a$": {"11-20": 20.0, "1-5": 40.0}}
    save_length_chart(scores, tmp_path / "length.svg")
    texts = get_svg_texts((tmp_path / "length.svg").read_bytes())
    assert texts[:4] == ["1-5", "6-10", "11-20", "21+"]
    assert set(scores) <= set(texts)


def test_empty_charts_are_rejected(tmp_path):
    with pytest.raises(S2SError, match="no training history"):
        save_loss_curve([], tmp_path / "a.png")
    with pytest.raises(S2SError, match="no scores"):
        save_length_chart({"default": {}}, tmp_path / "a.png")
