"""Inferring a table's header, source and target columns, and languages from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from s2s.corpus import limits
from s2s.corpus.columns import (
    ColumnNames,
    is_text_column,
    parse_requested_languages,
    select_by_content,
    select_by_heading,
)
from s2s.corpus.header import find_header, has_two_values
from s2s.corpus.headings import Label, parse_header, parse_heading
from s2s.corpus.language_columns import (
    LanguageFilter,
    check_single_language,
    find_language_columns,
    select_language_pair,
)
from s2s.corpus.language_detection import detect_language, is_french_to_english
from s2s.corpus.languages import ENGLISH, FRENCH
from s2s.corpus.tables import Cells, CorpusFormatError, Sample, Table
from s2s.errors import S2SError

# Unlike `Front` or `Word`, these headings state the direction of translation.
_EXPLICIT_SOURCE_HEADING = re.compile("source|src|input|original", re.I)


@dataclass(frozen=True)
class Layout:
    source_index: int
    target_index: int
    column_count: int
    headings: Cells | None
    header_line: int  # 0 if no line of the file is a header
    languages: tuple[str, str] | None
    language_filter: LanguageFilter | None = None


@dataclass(frozen=True)
class _Body:
    """The sampled rows below the header."""

    rows: Sequence[Cells]
    columns: Sequence[Cells]  # a language column has only empty values here
    headings: Cells | None
    labels: Sequence[Label]
    language_columns: Sequence[int]


def infer_layout(table: Table, requested: ColumnNames | None) -> Layout:
    sample = _limit_columns(table.name, table.peek_sample())
    language_columns = find_language_columns([row for _, row in sample if has_two_values(row)])
    header_line, headings = 0, table.headings
    if not headings:
        header_line, headings = find_header(sample, requested or (), language_columns)
    rows = [cells for line_number, cells in sample if line_number > header_line]
    if not (headings or any(map(has_two_values, rows))):
        raise CorpusFormatError(f"{table.name}: no row has text in two columns")
    body = _build_body(rows, headings, language_columns)
    if any(label.language for label in body.labels):
        language_columns = []  # headings take precedence; the columns may describe the original
    language_filter = None
    languages: tuple[str, str] | None
    try:
        if len(language_columns) == 1 and not requested:
            check_single_language(rows, language_columns[0])
        if len(language_columns) == 2:
            language_filter = _build_language_filter(body, requested)
            indices, languages = language_filter.text_columns, language_filter.languages
        else:
            indices = _select_columns(body, requested)
            languages = _infer_languages(table.name, body, indices, requested)
    except S2SError as error:
        raise S2SError(f"{table.name}: {error}") from None
    return Layout(
        *indices, len(body.columns), body.headings, header_line, languages, language_filter
    )


def _limit_columns(name: str, sample: Sample) -> Sample:
    """Drop empty cells past `MAX_COLUMNS`, which spreadsheets write for formatted columns."""
    for _, cells in sample[:1]:
        if "".join(cells[limits.MAX_COLUMNS :]).strip():
            limits.check_column_count(name, len(cells))
    return [(line_number, cells[: limits.MAX_COLUMNS]) for line_number, cells in sample]


def _build_body(
    rows: Sequence[Cells], headings: Cells | None, language_columns: Sequence[int]
) -> _Body:
    if headings and rows and all(len(row) > len(headings) and row[0].isdecimal() for row in rows):
        headings = ["", *headings]  # R writes row numbers without a heading
    widths = Counter(len(cells) for cells in rows if has_two_values(cells))
    # Of two equally frequent widths take the smaller: wider rows may contain a stray delimiter.
    width = len(headings) if headings else max(sorted(widths), key=widths.__getitem__)
    columns = [
        [row[i].strip() if i < len(row) and i not in language_columns else "" for row in rows]
        for i in range(width)
    ]
    names = headings or [""] * width
    labels = parse_header(["" if i in language_columns else name for i, name in enumerate(names)])
    return _Body(rows, columns, headings, labels, language_columns)


def _select_columns(body: _Body, requested: ColumnNames | None) -> tuple[int, int]:
    if body.headings:
        source, target = select_by_heading(body.headings, body.labels, body.columns, requested)
    else:
        source, target = select_by_content(body.columns, requested)
    has_text = is_text_column(body.columns[source]) and is_text_column(body.columns[target])
    if body.language_columns and not (has_text or requested or body.headings):
        raise S2SError("fewer than 2 columns contain text, apart from language names")
    if source == target:
        raise S2SError("--columns names the same column twice")
    return source, target


def _build_language_filter(body: _Body, requested: ColumnNames | None) -> LanguageFilter:
    """Two language columns describe the two text columns, in the same left-to-right order."""
    languages = requested and parse_requested_languages(requested)
    source, target = _select_columns(body, None if languages else requested)
    left, right = body.language_columns
    language_columns = (left, right) if source < target else (right, left)
    if not languages:
        keeps_direction = bool(requested or body.headings)
        languages = select_language_pair(body.rows, language_columns, keeps_direction)
    return LanguageFilter(languages, language_columns, (source, target))


def _infer_languages(
    name: str, body: _Body, indices: tuple[int, int], requested: ColumnNames | None
) -> tuple[str, str] | None:
    sources, targets = (body.columns[index] for index in indices)
    source, target = (body.labels[index].language for index in indices)
    if requested:
        fallback = parse_requested_languages(requested) or (None, None)
        source = source or parse_heading(requested[0]).language or detect_language(sources)
        target = target or parse_heading(requested[1]).language or detect_language(targets)
        source, target = source or fallback[0], target or fallback[1]
    elif not (source or target) and is_french_to_english(sources, targets):
        if not (body.headings and _EXPLICIT_SOURCE_HEADING.search(body.headings[indices[0]])):
            raise S2SError(
                "the French seems to come before the English; give the direction "
                "with --columns en,fr or --columns fr,en"
            )
        source, target = FRENCH, ENGLISH
    elif not body.headings and detect_language(sources) == ENGLISH:
        source, target = ENGLISH, _parse_tatoeba_name(name)
    return (source, target) if source and target else None


def _parse_tatoeba_name(name: str) -> str | None:
    """Tatoeba's `deu.txt` and `eng-deu.txt` contain English, then the language in their name."""
    languages = {parse_heading(word).language for word in PurePath(name).stem.split("-")}
    languages.discard(ENGLISH)
    return languages.pop() if len(languages) == 1 else None
