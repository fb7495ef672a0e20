"""Encoded sentence pairs in flat arrays, and length-sorted batches of them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class Ragged:
    """Rows of different lengths in one array: a tenth of the memory that lists would take."""

    def __init__(self, values: NDArray[Any], lengths: Indices) -> None:
        self.values, self.lengths = values, lengths
        self.starts = np.cumsum(lengths) - lengths

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[float]], dtype: type = np.int32) -> "Ragged":
        lengths = np.array([len(row) for row in rows], dtype=np.int64)
        return cls(np.fromiter(chain.from_iterable(rows), dtype), lengths)

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> "Ragged":
        values = np.concatenate([part.values for part in parts])
        return cls(values, np.concatenate([part.lengths for part in parts]))

    def get_row(self, index: int) -> list[Any]:
        return self.values[self.starts[index] :][: self.lengths[index]].tolist()

    def _locate_rows(self, rows: Indices) -> tuple[Indices, NDArray[np.bool_]]:
        columns = np.arange(self.lengths[rows].max())
        mask = columns < self.lengths[rows, None]
        return (self.starts[rows, None] + columns)[mask], mask

    def pad_rows(self, rows: Indices) -> NDArray[Any]:
        """[rows, the longest row's length], padded with 0."""
        indices, mask = self._locate_rows(rows)
        table = np.zeros(mask.shape, self.values.dtype)
        table[mask] = self.values[indices]
        return table

    def set_rows(self, rows: Indices, padded: NDArray[Any]) -> None:
        indices, mask = self._locate_rows(rows)
        self.values[indices] = padded[mask]


class Example(NamedTuple):
    source: list[int]
    target: list[int]
    links: list[int]  # for each target piece, the source word that it translates
    confidence: list[float]  # for each target piece, the aligner's confidence in that link


class Examples(Sequence[Example]):
    """One `Ragged` for each field of `Example`."""

    def __init__(self, source: Ragged, target: Ragged, links: Ragged, confidence: Ragged) -> None:
        self.source, self.target, self.links, self.confidence = source, target, links, confidence
        self.fields = source, target, links, confidence

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[list[int], list[int]]]) -> "Examples":
        """With confidence 0 in every link, until an aligner fills them in."""
        source, target = (Ragged.from_rows([pair[side] for pair in pairs]) for side in (0, 1))
        zeros = (np.zeros(len(target.values), dtype) for dtype in (np.int32, np.float32))
        return cls(source, target, *(Ragged(values, target.lengths) for values in zeros))

    @classmethod
    def from_examples(cls, examples: Sequence[Example]) -> "Examples":
        dtypes = enumerate((np.int32, np.int32, np.int32, np.float32))
        return cls(*(Ragged.from_rows([e[field] for e in examples], t) for field, t in dtypes))

    @classmethod
    def concatenate(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(Ragged.concatenate, zip(*(part.fields for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.source.lengths)

    def __getitem__(self, index: int) -> Example:  # type: ignore[override]
        return Example(*(field.get_row(index) for field in self.fields))

    def batch_rows(
        self, rows: Indices, token_count: int, rng: np.random.Generator
    ) -> list[Indices]:
        """`rows` in shuffled batches of similar lengths and about `token_count` pieces."""
        source, target = self.source.lengths[rows], self.target.lengths[rows]
        # A target piece costs a little more than a source piece. Long pairs share wider bands.
        length = np.maximum(target, 9 * source // 10)
        band = np.where(length < 20, length, 20 + (length - 20) // 4)
        # Alternating the direction keeps source lengths similar in a batch that spans two bands.
        order = np.lexsort((rng.random(len(rows)), np.where(band % 2, -source, source), band))
        boundaries = np.flatnonzero(np.diff(np.cumsum(length[order]) // token_count)) + 1
        batches = np.split(rows[order], boundaries)
        return [batches[index] for index in rng.permutation(len(batches))]


def compute_word_indices(source: Any, word_starts: Any) -> Any:
    """Piece ids [..., S] → the index of each piece's word. For two arrays or two tensors."""
    counts = word_starts[source].cumsum(-1)
    return counts - counts[..., :1]
