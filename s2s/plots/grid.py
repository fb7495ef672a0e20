"""A sentence's attention with its labels, ready to draw or to tabulate."""

import csv
import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from s2s.errors import S2SError
from s2s.results import Sentence


@dataclass(frozen=True, eq=False)
class Grid:
    columns: tuple[str, ...]  # source
    rows: tuple[str, ...]  # target
    weights: NDArray[np.float32]  # [rows, columns]
    blocked_columns: tuple[int, ...] = ()

    @classmethod
    def from_sentence(cls, sentence: Sentence, subwords: bool = False) -> "Grid":
        weights = sentence.piece_attention if subwords else sentence.attention
        if weights is None:
            raise S2SError("this model has no attention, so there is no heatmap to draw")
        source, target = sentence.source, sentence.target
        if not subwords:
            return cls(source.words, target.words, weights, sentence.blocked)
        blocked_pieces = np.flatnonzero(np.isin(source.word_of_piece, sentence.blocked))
        return cls(source.pieces, target.pieces, weights, tuple(blocked_pieces.tolist()))

    def to_csv(self) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        header = [
            f"{label} (blocked)" if index in self.blocked_columns else label
            for index, label in enumerate(self.columns)
        ]
        writer.writerow(["", *map(_escape_formula, header)])
        for label, weights in zip(self.rows, self.weights.tolist(), strict=True):
            writer.writerow([_escape_formula(label), *(f"{weight:.4f}" for weight in weights)])
        return file.getvalue().encode("utf-8-sig")  # without a BOM, Excel garbles accents


def _escape_formula(label: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{label}" if label.lstrip().startswith(("=", "+", "-", "@")) else label
