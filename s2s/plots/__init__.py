"""Saved figures: heatmaps, the loss curve and the length chart. The only user of matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from s2s.config import HistoryPoint
from s2s.errors import S2SError
from s2s.plots.charts import draw_length_chart, draw_loss_curve
from s2s.plots.grid import Grid
from s2s.plots.heatmap import draw_heatmap
from s2s.results import Sentence

FORMATS = ("png", "svg", "pdf")


def get_figure_format(path: Path) -> str:
    """The format that the extension of `path` selects."""
    file_format = path.suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise S2SError(f"cannot write {path}: the extension must be .png, .svg or .pdf")
    return file_format


def save_heatmap(
    sentences: Sequence[Sentence], path: Path, source_language: str, target_language: str
) -> None:
    grids = [Grid.from_sentence(sentence) for sentence in sentences]
    _write_file(
        path, draw_heatmap(grids, get_figure_format(path), source_language, target_language)
    )


def save_loss_curve(history: Sequence[HistoryPoint], path: Path) -> None:
    _write_file(path, draw_loss_curve(history, get_figure_format(path)))


def save_length_chart(bleu_by_length: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """`bleu_by_length` maps a model's name to its BLEU for each length, such as "1-5"."""
    _write_file(path, draw_length_chart(bleu_by_length, get_figure_format(path)))


def _write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise S2SError(f"cannot write {path}: {error.strerror}") from error
