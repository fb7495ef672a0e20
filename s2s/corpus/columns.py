"""Selecting the source and target columns: by `--columns`, by heading, or by content."""

import re
from collections.abc import Sequence

from s2s.corpus.headings import SOURCE, TARGET, Label, parse_heading
from s2s.corpus.language_detection import detect_language, is_french_to_english
from s2s.corpus.languages import ENGLISH, FRENCH
from s2s.corpus.tables import Cells
from s2s.errors import S2SError

# Numbers, dates, ids, URLs, word alignments and Tatoeba's attribution.
_METADATA_VALUE = re.compile(
    r"[\W\d]*+|[^\s\d]*+\d\S*+|https?://\S+|(\d++[-p?]\d++\s*+)++|CC[- ]BY.*"
)

ColumnNames = tuple[str, str]  # the two parts of --columns
Columns = Sequence[Cells]  # the sampled values of each column


def parse_columns_option(option: str) -> ColumnNames:
    names = [name.strip() for name in option.split(",")]
    if len(names) != 2 or not all(names) or names[0].casefold() == names[1].casefold():
        raise S2SError(f"--columns takes two different columns, such as en,fr or 1,2: {option!r}")
    return names[0], names[1]


def parse_requested_languages(requested: ColumnNames) -> tuple[str, str] | None:
    """Beside a known language, any other word is taken for a language too: `en,Sranan`."""
    languages = [parse_heading(name).language for name in requested]
    if not any(languages) or any(name.isdecimal() for name in requested):
        return None
    return languages[0] or requested[0], languages[1] or requested[1]


def select_by_heading(
    headings: Cells, labels: Sequence[Label], columns: Columns, requested: ColumnNames | None
) -> tuple[int, int]:
    languages = [label.language for label in labels]
    roles = [label.role for label in labels]
    language_indices = [index for index, language in enumerate(languages) if language]
    has_roles = roles.count(SOURCE) == roles.count(TARGET) == 1
    if requested:
        if has_roles and not language_indices and parse_requested_languages(requested):
            return _order_by_language(roles.index(SOURCE), roles.index(TARGET), columns, requested)
        source, target = (_find_named_column(name, headings, labels) for name in requested)
        return source, target
    if has_roles and (len(language_indices) < 2 or all(roles[i] for i in language_indices)):
        return roles.index(SOURCE), roles.index(TARGET)
    if languages.count(ENGLISH) == languages.count(FRENCH) == 1:
        return languages.index(ENGLISH), languages.index(FRENCH)
    match language_indices:
        case [index] if roles.count(TARGET) == 1 and roles[index] != TARGET:
            return index, roles.index(TARGET)
        case [first, second] if languages[first] != languages[second]:
            return (second, first) if languages[second] == ENGLISH else (first, second)
    if all(heading.isdecimal() for heading in headings):  # JSON lists
        return select_by_content(columns, None)
    raise S2SError(
        f"cannot identify the source and the target among the columns {_join_headings(headings)}; "
        "name them with --columns SOURCE,TARGET"
    )


def select_by_content(columns: Columns, requested: ColumnNames | None) -> tuple[int, int]:
    if requested and all(name.isdecimal() for name in requested):
        source, target = (_parse_column_number(name, len(columns)) for name in requested)
        return source, target
    if requested and not parse_requested_languages(requested):
        raise S2SError(
            f"no header has {' and '.join(requested)}; give --columns two numbers, such as 1,2"
        )
    indices = [index for index, column in enumerate(columns) if is_text_column(column)]
    if len(indices) > 2 and {detect_language(columns[i]) for i in indices[:2]} != {ENGLISH, FRENCH}:
        raise S2SError(
            f"{len(indices)} columns contain text and no header names them; "
            f"choose two with --columns, such as --columns {indices[0] + 1},{indices[1] + 1}"
        )
    if len(indices) < 2:
        indices = [index for index, column in enumerate(columns) if any(column)]
    first, second = indices[:2] if len(indices) > 1 else (0, 1)
    return _order_by_language(first, second, columns, requested) if requested else (first, second)


def is_text_column(column: Cells) -> bool:
    return 2 * sum(not _METADATA_VALUE.fullmatch(cell) for cell in column) >= len(column)


def _order_by_language(
    first: int, second: int, columns: Columns, requested: ColumnNames
) -> tuple[int, int]:
    """Match two languages to unlabeled columns. Without evidence, English is column `first`."""
    source, target = parse_requested_languages(requested) or requested
    detected = detect_language(columns[first]), detect_language(columns[second])
    if is_french_to_english(columns[first], columns[second]):
        detected = FRENCH, ENGLISH
    if detected[0] == source or detected[1] == target:
        return first, second
    is_reversed = detected[0] == target or detected[1] == source or target == ENGLISH
    return (second, first) if is_reversed else (first, second)


def _find_named_column(name: str, headings: Cells, labels: Sequence[Label]) -> int:
    if name.isdecimal():
        return _parse_column_number(name, len(headings))
    language = parse_heading(name).language
    indices = [i for i, text in enumerate(headings) if text.strip().casefold() == name.casefold()]
    indices = indices or [i for i, x in enumerate(labels) if language and x.language == language]
    if len(indices) != 1:
        cause = "matches several columns; give its number" if indices else "is not a column"
        raise S2SError(f"--columns: {name} {cause} (the columns are {_join_headings(headings)})")
    return indices[0]


def _parse_column_number(number: str, column_count: int) -> int:
    if not 1 <= int(number) <= column_count:
        raise S2SError(f"--columns: there is no column {number}; the range is 1 to {column_count}")
    return int(number) - 1


def _join_headings(headings: Cells) -> str:
    return ", ".join(filter(None, map(str.strip, headings)))
