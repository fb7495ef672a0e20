"""Line charts of a model's training history and scores."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, takewhile

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from s2s.config import HistoryPoint
from s2s.errors import S2SError
from s2s.plots.figure import create_figure, encode_figure
from s2s.plots.fonts import get_font, sanitize_label

COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's
MARKERS = "osD^vPX"


def draw_loss_curve(history: Sequence[HistoryPoint], file_format: str) -> bytes:
    """Training loss by step, and dev BLEU where it was measured."""
    if not history:
        raise S2SError("this model has no training history to draw")
    losses = [(point.step, point.loss) for point in history]
    scores = [(point.step, point.dev_bleu) for point in history if point.dev_bleu is not None]
    with create_figure() as figure:
        axes = _add_axes(figure, "Training step", "Loss per target piece")
        style = ".-" if len(losses) < 30 else "-"  # a single point has no line
        lines = axes.plot(*np.transpose(losses), style, color=COLORS[0], label="Loss")
        if scores:
            twin = axes.twinx()
            twin.set_ylabel("Dev BLEU")
            twin.spines.right.set_visible(True)
            lines += twin.plot(*np.transpose(scores), "s--", color=COLORS[1], label="Dev BLEU")
            figure.legend(handles=lines, loc="outside upper center", ncols=2, frameon=False)
        return encode_figure(figure, file_format)


def draw_length_chart(bleu_by_length: Mapping[str, Mapping[str, float]], file_format: str) -> bytes:
    """One line for each model: BLEU against the length of the source sentence."""
    buckets = sorted(
        {name for scores in bleu_by_length.values() for name in scores}, key=_get_sort_key
    )
    if not buckets:
        raise S2SError("there are no scores by length to draw")
    with create_figure() as figure:
        axes = _add_axes(figure, "Words in the source sentence", "BLEU")
        lines = []
        for scores, color, marker in zip(bleu_by_length.values(), cycle(COLORS), cycle(MARKERS)):
            bleu_scores = [scores.get(bucket, math.nan) for bucket in buckets]
            lines += axes.plot(bleu_scores, color=color, marker=marker, clip_on=False)
        axes.set_xticks(range(len(buckets)), buckets)
        axes.set_ylim(bottom=0)
        names = [sanitize_label(name) for name in bleu_by_length]
        font = get_font("".join(names), size=10)
        figure.legend(lines, names, loc="outside right center", frameon=False, prop=font)
        return encode_figure(figure, file_format)


def _get_sort_key(bucket: str) -> tuple[int, str]:
    """Orders "6-10" before "11-20" and "21+"."""
    return int("0" + "".join(takewhile(str.isdecimal, bucket))), bucket


def _add_axes(figure: Figure, x_label: str, y_label: str) -> Axes:
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y", color="#e4e4e4")
    return axes
