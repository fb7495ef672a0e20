"""Columns that state each row's languages, as in `eng<TAB>fra<TAB>Hi.<TAB>Salut.`"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from s2s.corpus.headings import parse_heading
from s2s.corpus.languages import ENGLISH, FRENCH
from s2s.corpus.tables import Cells, Row, SkippedRows
from s2s.errors import S2SError

_MIN_LANGUAGE_FRACTION = 0.8


class LanguageFilter(NamedTuple):
    """Keeps the rows of one language pair, and swaps those in the opposite direction."""

    languages: tuple[str, str]
    language_columns: tuple[int, int]
    text_columns: tuple[int, int]

    def filter_rows(self, rows: Iterator[Row], header_line: int) -> Iterator[Row]:
        first, second = self.text_columns
        last_column = max(*self.language_columns, *self.text_columns)
        other_languages = SkippedRows(f"not {' and '.join(self.languages)}")
        for line_number, cells in rows:
            is_body = line_number > header_line
            if is_body and not isinstance(cells, SkippedRows) and len(cells) > last_column:
                cells = list(cells)
                languages = _parse_row_languages(cells, self.language_columns)
                if languages == self.languages[::-1]:
                    cells[first], cells[second] = cells[second], cells[first]
                elif languages != self.languages and any(cells[i] for i in self.language_columns):
                    cells = other_languages
            yield line_number, cells


def find_language_columns(rows: Sequence[Cells]) -> list[int]:
    """The indices of columns that repeat a few language codes or names."""
    body = rows[1:]  # the first row may be a header
    indices, non_empty_count = [], 0
    for index in range(max(map(len, body), default=0)):
        counts = Counter(cells[index].strip() for cells in body if index < len(cells))
        del counts[""]
        non_empty_count += bool(counts)
        # A glossary of language names has as many distinct values as rows.
        if not counts or len(counts) > max(3, len(body) / 2):
            continue
        language_count = sum(n for cell, n in counts.items() if parse_heading(cell).language)
        # One or two rows prove little: `Ja` under the heading `de` does not mean Japanese.
        first_cell = rows[0][index].strip() if index < len(rows[0]) else ""
        is_heading = first_cell not in counts and parse_heading(first_cell).language
        if language_count >= max(_MIN_LANGUAGE_FRACTION * len(body), 3 if is_heading else 1):
            indices.append(index)
    return indices if non_empty_count > 2 else []


def select_language_pair(
    rows: Sequence[Cells], language_columns: tuple[int, int], keeps_direction: bool
) -> tuple[str, str]:
    """The only language pair in `rows`, or else English and French if they are among them."""
    complete_rows = (cells for cells in rows if len(cells) > max(language_columns))
    parsed = dict.fromkeys(_parse_row_languages(cells, language_columns) for cells in complete_rows)
    directions = [(first, second) for first, second in parsed if first and second]
    pairs = {frozenset(direction) for direction in directions}
    if len(directions) == 1 and keeps_direction:
        return directions[0]
    if frozenset((ENGLISH, FRENCH)) in pairs:
        return ENGLISH, FRENCH
    if len(pairs) != 1:
        names = ", ".join(" to ".join(direction) for direction in directions[:5])
        raise S2SError(f"the rows have several language pairs ({names}); choose with --columns")
    first, second = directions[0]
    return (second, first) if second == ENGLISH else (first, second)


def check_single_language(rows: Sequence[Cells], index: int) -> None:
    """One language column does not say which side it describes, so it must be constant."""
    languages = {parse_heading(cells[index]).language for cells in rows if index < len(cells)}
    if len(names := sorted(filter(None, languages))) > 1:
        raise S2SError(
            f"column {index + 1} names several languages ({', '.join(names[:5])}); "
            "keep the rows of one, or name two columns with --columns to read all rows"
        )


def _parse_row_languages(cells: Cells, columns: tuple[int, int]) -> tuple[str | None, str | None]:
    first, second = (parse_heading(cells[index].rstrip(". ")).language for index in columns)
    return first, second
