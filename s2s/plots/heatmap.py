"""The heatmap as a figure, laid out in points from the top left.

The labels are placed here as plain text: ticks with automatic layout are several times slower.
"""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.textpath import text_to_path
from PIL import Image

from s2s.errors import S2SError
from s2s.plots.figure import DPI, create_figure, encode_figure
from s2s.plots.fonts import (
    BITMAP_REDUCTION,
    PIXELS_PER_EM,
    get_font,
    render_bitmap_label,
    sanitize_label,
)
from s2s.plots.grid import Grid
from s2s.results import EOS_LABEL

MAX_SENTENCES = 20
MAX_PIXELS = 12e6
MAX_DETAILED_SIZE = 64  # rows or columns; a larger grid has no numbers or cell borders

CELL_SIZE = 30
FONT_SIZE = 11
MARGIN = 14
LABEL_ROTATION = 45  # degrees, of the column labels
COLORMAP = "Blues"  # lightness alone carries the weight, so it is colour-blind safe
GREY = "#555555"
RED = "#a3231a"
POINTS_PER_BITMAP_PIXEL = FONT_SIZE * BITMAP_REDUCTION / PIXELS_PER_EM


def draw_heatmap(
    grids: Sequence[Grid], file_format: str, source_language: str, target_language: str
) -> bytes:
    """The grids one below the other, then the legend."""
    if not grids:
        raise S2SError("there is no sentence to draw")
    if len(grids) > MAX_SENTENCES:
        raise S2SError(f"a figure holds at most {MAX_SENTENCES} sentences, not {len(grids)}")
    with create_figure() as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        width, height = 0.0, float(MARGIN)
        for grid in grids:
            right, bottom = _draw_grid(
                axes, grid, height, file_format, source_language, target_language
            )
            width, height = max(width, right), bottom + MARGIN
        right, bottom = _draw_legend(axes, height, any(grid.blocked_columns for grid in grids))
        width, height = max(width, right) + MARGIN, bottom + MARGIN
        axes.set(xlim=(0, width), ylim=(height, 0))
        figure.set_size_inches(width / 72, height / 72)
        return encode_figure(
            figure, file_format, dpi=min(DPI, 72 * math.sqrt(MAX_PIXELS / (width * height)))
        )


def _draw_grid(
    axes: Axes, grid: Grid, y: float, file_format: str, source_language: str, target_language: str
) -> tuple[float, float]:
    """Draws from `y` down, and returns the right and bottom edges."""
    columns, rows = list(map(sanitize_label, grid.columns)), list(map(sanitize_label, grid.rows))
    is_large = max(grid.weights.shape) > MAX_DETAILED_SIZE
    measure_width = _estimate_width if is_large else _measure_width
    label_widths = np.array([measure_width(label) for label in columns])
    label_extents = label_widths * math.sin(math.radians(LABEL_ROTATION)) + 12
    left = MARGIN + 2 * FONT_SIZE + max(map(measure_width, rows)) + 6
    top = y + 2 * FONT_SIZE + label_extents.max()
    xs = left + CELL_SIZE * np.arange(len(columns) + 1)
    ys = top + CELL_SIZE * np.arange(len(rows) + 1)
    column_centers, row_centers = xs[:-1] + CELL_SIZE / 2, ys[:-1] + CELL_SIZE / 2

    if is_large and file_format == "png":
        axes.pcolormesh(xs, ys, grid.weights, cmap=COLORMAP, vmin=0, vmax=1, antialiased=False)
    elif is_large:  # one image, since a vector file needs 300 bytes for each cell
        pixels = colormaps[COLORMAP](grid.weights, bytes=True)
        extent = (xs[0], xs[-1], ys[-1], ys[0])
        axes.imshow(pixels, extent=extent, aspect="auto", interpolation="none")
    else:
        axes.pcolormesh(xs, ys, grid.weights, cmap=COLORMAP, vmin=0, vmax=1, ec="white", lw=0.5)
        for row, column in np.argwhere(grid.weights >= 0.1):
            weight = grid.weights[row, column]
            color = "white" if weight > 0.65 else "black"
            position = column_centers[column], row_centers[row]
            axes.text(*position, f"{weight:.2f}", size=8, color=color, ha="center", va="center")
    if grid.blocked_columns:
        ranges = [(xs[column], CELL_SIZE) for column in grid.blocked_columns]
        axes.broken_barh(ranges, (top, ys[-1] - top), fc="none", ec=RED, hatch="//", lw=0.5)
    for index, (label, center) in enumerate(zip(columns, column_centers, strict=True)):
        color = RED if index in grid.blocked_columns else "black"
        _draw_label(axes, label, center, top - 6, color, rotated=True, allow_bitmap=not is_large)
    for label, center in zip(rows, row_centers, strict=True):
        _draw_label(
            axes, label, left - 6, center, "black", rotated=False, allow_bitmap=not is_large
        )
    _draw_axis_name(axes, source_language, xs.mean(), y + FONT_SIZE / 2, rotation=0)
    _draw_axis_name(axes, target_language, MARGIN + FONT_SIZE / 2, ys.mean(), rotation=90)
    return max(xs[-1], *(column_centers + label_extents)), ys[-1]


def _draw_axis_name(axes: Axes, name: str, x: float, y: float, rotation: float) -> None:
    name = sanitize_label(name)
    font = get_font(name, FONT_SIZE)
    axes.text(x, y, name, font=font, color=GREY, rotation=rotation, ha="center", va="center")


def _draw_legend(axes: Axes, y: float, has_blocked: bool) -> tuple[float, float]:
    """Draws the colour scale and its notes. Returns the right and bottom edges."""
    left, right = MARGIN + 62, MARGIN + 182
    xs, shades = np.linspace(left, right, 21), np.linspace(0, 1, 20)
    axes.pcolormesh(xs, [y, y + 10], [shades], cmap=COLORMAP, vmin=0, vmax=1, ec="face")
    for x, line, text in (
        (MARGIN, 0, "Attention   0"),
        (right + 5, 0, "1"),
        (MARGIN, 1, f"Each row sums to 1. {EOS_LABEL} closes a sentence."),
    ):
        axes.text(x, y + 8 + 16 * line, text, size=9, color=GREY)
    if has_blocked:
        axes.text(MARGIN, y + 40, "Hatched columns are blocked from attention.", size=9, color=RED)
    return MARGIN + 215, y + (42 if has_blocked else 26)


def _draw_label(
    axes: Axes, label: str, x: float, y: float, color: str, rotated: bool, allow_bitmap: bool
) -> None:
    """A column's label starts at (x, y) and is rotated upwards; a row's ends there."""
    image = render_bitmap_label(label) if allow_bitmap else None
    if image is None:
        axes.text(
            x,
            y,
            label,
            font=get_font(label, FONT_SIZE),
            color=color,
            rotation=LABEL_ROTATION if rotated else 0,
            rotation_mode="anchor",
            ha="left" if rotated else "right",
            va="center_baseline",
        )
        return
    if rotated:
        image = image.rotate(LABEL_ROTATION, Image.Resampling.BICUBIC, expand=True)
    width, height = np.multiply(image.size, POINTS_PER_BITMAP_PIXEL)
    left, bottom = (x - FONT_SIZE / 2, y + 4) if rotated else (x - width, y + height / 2)
    axes.imshow(image, extent=(left, left + width, bottom, bottom - height), aspect="auto")


def _measure_width(label: str) -> float:
    if image := render_bitmap_label(label):
        return image.width * POINTS_PER_BITMAP_PIXEL
    font = get_font(label, FONT_SIZE)
    return text_to_path.get_text_width_height_descent(label, font, ismath=False)[0]


def _estimate_width(label: str) -> float:
    """An upper bound, much faster than measuring."""
    return len(label) * FONT_SIZE
