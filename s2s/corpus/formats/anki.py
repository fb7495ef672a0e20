"""Anki's plain-text export: delimited rows of HTML after `#key:value` directives."""

import html
import re
from collections.abc import Iterator

from s2s.corpus.formats.delimited import parse_delimited
from s2s.corpus.lines import format_cell
from s2s.corpus.tables import Row, SkippedRows, Table

_DIRECTIVES = re.compile(
    r"(?:#(?:separator|html|columns|if matches|(?:tags|deck|notetype|guid)(?: column)?):.*\n)++"
)
_DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":"}
_SOUND = re.compile(r"\[sound:[^\[\]\n]*\]", re.I)
_BLOCK_TAG = re.compile(r"</?(?:br|div|p|li|[ou]l|hr|t[dhr])\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-z][^<>]*>|<!--[^<>]*-->", re.I)


def is_anki_export(text: str) -> bool:
    # Older versions of Anki write no directives.
    return bool(_DIRECTIVES.match(text) or _SOUND.search(text, 0, 100_000))


def parse_anki_export(name: str, text: str) -> Table:
    preamble = match[0] if (match := _DIRECTIVES.match(text)) else ""
    directives = dict(re.findall(r"#([^:]+):(.*)", preamble))
    separator = directives.get("separator", "")
    delimiter = separator if separator in _DELIMITERS.values() else None
    delimiter = _DELIMITERS.get(separator.strip().lower(), delimiter)
    metadata_columns = {value.strip() for key, value in directives.items() if " column" in key}
    has_html = directives.get("html", "true").strip().lower() == "true"
    # Empty lines replace the directives, so that line numbers stay correct.
    directive_count = preamble.count("\n")
    table = parse_delimited(name, "\n" * directive_count + text[len(preamble) :], delimiter)

    def clean_rows() -> Iterator[Row]:
        for line_number, cells in table.rows:
            if not isinstance(cells, SkippedRows):
                cells = [
                    "" if str(column) in metadata_columns else _extract_text(cell, has_html)
                    for column, cell in enumerate(cells, 1)
                ]
            if line_number > directive_count:
                yield line_number, cells

    return Table(name, clean_rows(), allows_extra_cells=table.allows_extra_cells)


def _extract_text(cell: str, has_html: bool) -> str:
    cell = _SOUND.sub("\n", cell)
    if has_html:
        # Anki's editor writes `&nbsp;` for ordinary spaces.
        cell = html.unescape(_TAG.sub("", _BLOCK_TAG.sub("\n", cell)).replace("&nbsp;", " "))
    return format_cell(cell)
