"""The style that all figures share, and their encoding as a file."""

import gc
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

DPI = 144
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # or two dollar signs would start a formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays searchable and editable
    "font.family": ["DejaVu Sans", "sans-serif"],
    "axes.spines.top": False,
    "axes.spines.right": False,
}

_matplotlib_lock = threading.Lock()


@contextmanager
def create_figure() -> Iterator[Figure]:
    gc.collect(1)  # reference cycles keep the previous figure's pixel buffer alive
    # matplotlib's settings and fonts are global, and the page draws from several threads.
    with _matplotlib_lock, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # no installed font has it
        yield Figure(figsize=(6.4, 3.8), facecolor="white")


def encode_figure(figure: Figure, file_format: str, dpi: float = DPI) -> bytes:
    file = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 1}} if file_format == "png" else {}
    figure.savefig(file, format=file_format, dpi=dpi, **options)
    return file.getvalue()
