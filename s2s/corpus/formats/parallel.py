"""Parallel files, in which line n of one translates line n of the other."""

from collections.abc import Sequence
from itertools import zip_longest

from s2s.corpus.lines import check_line_count, collapse_whitespace, iter_lines
from s2s.corpus.pairs import format_count
from s2s.corpus.tables import SkippedRows, Table, number_rows
from s2s.errors import S2SError


def build_parallel_table(name: str, headings: Sequence[str], texts: Sequence[str]) -> Table:
    """A table with one column for each of `texts`."""
    columns = []
    for text in texts:
        check_line_count(name, text)
        columns.append(map(str.strip, iter_lines(text, end=len(text.rstrip()))))
    rows = (
        (number, cells if isinstance(cells, SkippedRows) else [*map(collapse_whitespace, cells)])
        for number, cells in number_rows(zip_longest(*columns, fillvalue=""))
    )
    return Table(name, rows, headings)


def check_equal_line_counts(names: Sequence[str], texts: Sequence[str]) -> None:
    line_counts = [text.count("\n") + (text[-1:] not in "\n") for text in texts]
    # Trailing empty lines do not shift any pair.
    trimmed_counts = {text.rstrip().count("\n") for text in texts}
    if len(set(line_counts)) > 1 and len(trimmed_counts) > 1:
        details = " and ".join(
            f"{name} has {format_count(line_count, 'line')}"
            for name, line_count in zip(names, line_counts, strict=True)
        )
        raise S2SError(f"parallel files must have the same number of lines, but {details}")
