"""JSON Lines and JSON lists, and the conversion of keyed records to a table."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from s2s.corpus import limits
from s2s.corpus.lines import check_line_count, format_cell, iter_line_groups
from s2s.corpus.tables import SAMPLE_ROWS, CorpusFormatError, Row, SkippedRows, Table

Record = tuple[int, dict[str, str] | SkippedRows]  # starts with the line number

_INVALID_RECORD = SkippedRows("not a JSON record")


def parse_json(name: str, text: str) -> Table:
    """The headings are the innermost keys of the first records."""
    records: Iterator[Record]
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        check_line_count(name, text)
        records = _parse_json_lines(text)
    else:
        values = document if isinstance(document, list) else [document]
        limits.check_pair_count(name, len(values))
        records = enumerate(map(_flatten_record, values), 1)
    first_records = list(islice(records, SAMPLE_ROWS))
    keys = collect_keys(first_records)
    if len(keys) < 2:
        raise CorpusFormatError(
            f'{name}: found no JSON records such as {{"en": "Hi.", "fr": "Salut."}}'
        )
    return build_table(name, keys, chain(first_records, records))


def collect_keys(records: Iterable[Record]) -> list[str]:
    all_fields = (fields for _, fields in records if isinstance(fields, dict))
    return list(dict.fromkeys(chain.from_iterable(all_fields)))


def build_table(name: str, keys: list[str], records: Iterable[Record]) -> Table:
    limits.check_column_count(name, len(keys))
    indices = {key: index for index, key in enumerate(keys)}

    def iter_rows() -> Iterator[Row]:
        for line_number, fields in records:
            if isinstance(fields, SkippedRows):
                yield line_number, fields
                continue
            cells = [""] * len(keys)
            for key, value in fields.items():
                if key in indices:
                    cells[indices[key]] = value
            yield line_number, cells

    return Table(name, iter_rows(), headings=keys)


def _parse_json_lines(text: str) -> Iterator[Record]:
    for line_number, lines in iter_line_groups(text):
        if isinstance(lines, SkippedRows):
            yield line_number, lines
        else:
            yield from enumerate(map(_parse_json_line, lines), line_number)


def _parse_json_line(line: str) -> dict[str, str] | SkippedRows:
    try:
        return _flatten_record(json.loads(line)) if line.strip() else {}
    except (ValueError, RecursionError):
        return _INVALID_RECORD


def _flatten_record(record: Any) -> dict[str, str] | SkippedRows:
    if isinstance(record, list):
        record = {str(column): value for column, value in enumerate(record, 1)}
    if not isinstance(record, dict):
        return _INVALID_RECORD
    fields = {}
    for key, value in record.items():
        for leaf_key, leaf in value.items() if isinstance(value, dict) else [(key, value)]:
            fields[leaf_key] = format_cell(leaf)
    return fields
