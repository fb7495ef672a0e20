"""Finds installed fallback fonts, so that no script is drawn as missing glyphs."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

DEFAULT_FAMILY = "DejaVu Sans"  # bundled with matplotlib
MAX_LABEL_LENGTH = 28
PIXELS_PER_EM = 109  # the only size of Noto's colour emoji
BITMAP_REDUCTION = 3  # to about the resolution of the figure
BITMAP_SIZES = (PIXELS_PER_EM, 96)  # the second is one of Apple's


class Face(NamedTuple):
    path: str
    family: str | None  # None for a bitmap font, which matplotlib cannot draw


def sanitize_label(label: str) -> str:
    """Truncated, and without the characters that would make an SVG file invalid."""
    if len(label) > MAX_LABEL_LENGTH:
        label = label[: MAX_LABEL_LENGTH - 1] + "…"
    return "".join(
        "\ufffd" if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c
        for c in label
    )


def get_font(text: str, size: float) -> FontProperties:
    """The default font, with fallbacks for the characters of `text` that it lacks."""
    fallbacks = [face.family for face in map(_find_face, text) if face.family]
    families = dict.fromkeys([DEFAULT_FAMILY, *fallbacks, "sans-serif"])
    return FontProperties(family=list(families), size=size)


@lru_cache(maxsize=256)
def render_bitmap_label(label: str) -> Image.Image | None:
    """The label as an image, if it needs a bitmap font, as colour emoji do."""
    if all(_find_face(character).family for character in label):
        return None
    runs = groupby(regex.findall(r"\X", label), key=lambda cluster: _find_face(cluster[0]))
    image = Image.new("RGBA", (2 * PIXELS_PER_EM * len(label), round(1.3 * PIXELS_PER_EM)))
    draw, x = ImageDraw.Draw(image), 0.0
    for face, clusters in runs:
        text, font = "".join(clusters), _open_bitmap_font(face.path)
        draw.text((x, PIXELS_PER_EM), text, "black", font, anchor="ls", embedded_color=True)
        x += draw.textlength(text, font, embedded_color=True)
    return image.crop((0, 0, round(x) + 1, image.height)).reduce(BITMAP_REDUCTION)


@cache
def _open_bitmap_font(path: str) -> ImageFont.FreeTypeFont:
    for size in BITMAP_SIZES:
        with suppress(OSError):
            return ImageFont.truetype(path, size)
    return ImageFont.truetype(fontManager.findfont(DEFAULT_FAMILY), PIXELS_PER_EM)


@lru_cache(maxsize=4096)
def _find_face(character: str) -> Face:
    """The first installed font that has the character, else the default font."""
    default_face = Face(str(fontManager.findfont(DEFAULT_FAMILY)), DEFAULT_FAMILY)
    if FT2Font(default_face.path).get_char_index(ord(character)):
        return default_face
    faces = (face for face, code_points in _list_faces() if ord(character) in code_points)
    return next(faces, default_face)


@cache
def _list_faces() -> list[tuple[Face, NDArray[np.int32]]]:
    """Upright fonts with their code points: regular sans serif first, bitmaps last."""
    # matplotlib caches its font list once, so the list lacks every font installed since.
    for path in set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # a bitmap font or a corrupt file
            fontManager.addfont(path)
    listed = sorted(
        fontManager.ttflist,
        key=lambda entry: (entry.weight != 400, "Sans" not in entry.name, entry.index, entry.name),
    )
    # Last Resort claims every character, and draws a box for each.
    usable = [
        entry
        for entry in listed
        if entry.style == "normal" and not entry.name.startswith("Last Resort")
    ]
    families: dict[str, str | None] = {entry.fname: None for entry in usable}
    for entry in usable:
        families[entry.fname] = families[entry.fname] or entry.name
    # matplotlib leaves bitmap fonts out of its list.
    families |= dict.fromkeys(sorted(set(findSystemFonts()) - {entry.fname for entry in listed}))
    faces = []
    for path, family in families.items():
        with suppress(OSError, RuntimeError):  # removed since it was listed, or corrupt
            faces.append((Face(path, family), np.fromiter(FT2Font(path).get_charmap(), np.int32)))
    return faces
