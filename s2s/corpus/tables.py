"""The numbered rows of cells to which every file format is parsed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from operator import countOf
from typing import NamedTuple

from s2s.errors import S2SError

SAMPLE_ROWS = 500
_MAX_SCANNED_ROWS = 100_000  # the sample buffers them
EMPTY = "empty"


class CorpusFormatError(S2SError):
    """A file that has no table: fatal if the user named it, skipped in a directory or archive."""

    def __init__(self, message: str, skip_reason: str = "no columns of text") -> None:
        super().__init__(message)
        self.skip_reason = skip_reason


class SkippedRows(NamedTuple):
    """Consecutive rows that the parser rejected. One item, so that a long run costs nothing."""

    reason: str
    row_count: int = 1


Cells = Sequence[str]
Row = tuple[int, Cells | SkippedRows]  # starts with the line number
Sample = Sequence[tuple[int, Cells]]


@dataclass
class Table:
    name: str
    rows: Iterator[Row]
    headings: Cells | None = None  # if the format itself names the columns
    allows_extra_cells: bool = True  # false for CSV, where they mean that a sentence was split

    def peek_sample(self) -> Sample:
        """The first non-empty rows. `rows` still yields them."""
        consumed: list[Row] = []
        sample = []
        for line_number, cells in islice(self.rows, _MAX_SCANNED_ROWS):
            consumed.append((line_number, cells))
            if not isinstance(cells, SkippedRows) and any(map(str.strip, cells)):
                sample.append((line_number, cells))
                if len(sample) == SAMPLE_ROWS:
                    break
        self.rows = chain(consumed, self.rows)
        return sample


def number_rows(rows: Iterable[Cells]) -> Iterator[Row]:
    """Number `rows` from 1, and merge each run of rows whose cells are all "" into one item."""
    line_number = 1
    for has_text, group in groupby(rows, any):
        if has_text:
            for cells in group:
                yield line_number, cells
                line_number += 1
        else:
            row_count = countOf(map(any, group), False)
            yield line_number, SkippedRows(EMPTY, row_count)
            line_number += row_count
