"""TSV and CSV. The delimiter and the quoting are detected once for the whole file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat

from s2s.corpus import limits
from s2s.corpus.lines import (
    check_line_count,
    collapse_whitespace,
    compile_empty_lines_pattern,
    iter_line_groups,
    iter_lines,
)
from s2s.corpus.tables import EMPTY, SAMPLE_ROWS, CorpusFormatError, Row, SkippedRows, Table
from s2s.errors import S2SError

_MAX_SAMPLE_LENGTH = 1_000_000
_QUOTED_TEXT = r'((?:[^"]++|"")*+)"'  # what follows an opening quote; inner quotes are doubled
_LINE = re.compile(r"\n+|.*\n?")


def parse_delimited(name: str, text: str, delimiter: str | None = None) -> Table:
    delimiter = delimiter or ("\t" if is_tab_separated(text) else _detect_delimiter(name, text))
    check_line_count(name, text, delimiter)
    if _uses_quoting(text, delimiter):
        rows = _parse_quoted_rows(name, text, delimiter)
    else:
        rows = chain.from_iterable(_split_line_groups(text, delimiter))
    return Table(name, rows, allows_extra_cells=delimiter == "\t")


def is_tab_separated(text: str) -> bool:
    lines = _sample_lines(text)
    return 3 * sum("\t" in line for line in lines) > len(lines)


def _build_quoted_cell_pattern(delimiters: str) -> str:
    # Matching a literal before the lookbehind lets the search skip other characters quickly.
    is_cell_start = rf"(?<![^{delimiters}\n].)"
    return rf'(?:"{is_cell_start}| {is_cell_start} *+"){_QUOTED_TEXT} *+(?![^{delimiters}\n])'


def _sample_lines(text: str) -> list[str]:
    """The first non-empty lines, with quoted cells masked so that their delimiters do not count."""
    leading_lines = compile_empty_lines_pattern().match(text)
    start = leading_lines.end() if leading_lines else 0
    lines = iter_lines(text[start : start + _MAX_SAMPLE_LENGTH])
    sample = "\n".join(islice(filter(str.strip, lines), SAMPLE_ROWS))
    return list(iter_lines(re.sub(_build_quoted_cell_pattern("\t;|,"), "_", sample)))


def _detect_delimiter(name: str, text: str) -> str:
    """The delimiter that gives most lines the same cell count. Commas lose ties: prose has them."""
    lines = _sample_lines(text)
    if not lines:
        raise CorpusFormatError(f"{name}: the file is empty")

    def compute_consistency(delimiter: str) -> float:
        counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(counts.values(), default=0) / len(lines)

    delimiter = max(";|,", key=compute_consistency)
    # A monolingual list of sentences often has a comma on many of its lines.
    if compute_consistency(delimiter) < (0.3 if name.lower().endswith(".csv") else 0.75):
        raise CorpusFormatError(
            f"{name}: found no columns delimited by tabs, commas or semicolons; "
            "parallel files need names such as corpus.en and corpus.fr"
        )
    return delimiter


def _uses_quoting(text: str, delimiter: str) -> bool:
    """Whether quotes enclose cells, as spreadsheets write them, or belong to the sentences."""
    if '"' not in text:
        return False
    if delimiter != "\t":
        return bool(re.search(_build_quoted_cell_pattern(delimiter), text))
    cells = re.findall(rf'"(?<![^\t\n]"){_QUOTED_TEXT}(?![^\t\n])', text)
    if not cells or text.count('"') != sum(cell.count('"') + 2 for cell in cells):
        return False  # a spreadsheet writes no quote outside a quoted cell
    if any("\t" in cell and "\n" in cell for cell in cells):
        return False  # a quotation that spans several rows
    if any(re.search('""|[\t\n]', cell) for cell in cells):
        return True
    # Some writers quote all text, and Excel quotes every cell that contains a comma.
    unquoted_text = re.sub(f'"{_QUOTED_TEXT}', "", text.partition("\n")[2])
    if not re.search(r"[^\W\d]", unquoted_text):
        return True
    return "," not in unquoted_text and all(re.search(r"[,;]", cell) for cell in cells)


def _split_line_groups(text: str, delimiter: str) -> Iterator[Iterator[Row]]:
    for line_number, lines in iter_line_groups(text, delimiter):
        if isinstance(lines, SkippedRows):
            yield iter([(line_number, lines)])
        else:
            yield enumerate(map(str.split, lines, repeat(delimiter)), line_number)


def _parse_quoted_rows(name: str, text: str, delimiter: str) -> Iterator[Row]:
    # People type spaces around a quoted cell, which the strict parser rejects.
    text = re.sub(_build_quoted_cell_pattern(delimiter), r'"\1"', text)
    # The caller skips a row with an over-long cell, so the parser must not fail on it.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES))
    empty_lines = compile_empty_lines_pattern(delimiter)
    line_number, position = 1, 0

    def iter_remaining_lines() -> Iterator[str]:
        nonlocal position
        while position < len(text) and (line := _LINE.match(text, position)):
            position = line.end()
            yield line[0]

    reader = csv.reader(iter_remaining_lines(), delimiter=delimiter, strict=True)
    try:
        while (start := position) < len(text):
            if match := empty_lines.match(text, start):
                position = match.end()
                yield line_number, SkippedRows(EMPTY, text.count("\n", start, position))
            else:
                yield line_number, list(map(collapse_whitespace, next(reader)))
            line_number += text.count("\n", start, position)
    except csv.Error as error:
        raise S2SError(
            f"{name}, line {line_number}: a cell's quotation marks do not match ({error}); "
            'enclose the cell in "..." and double the quotation marks inside it'
        ) from error
