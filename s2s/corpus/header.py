"""Finding the header row of a table."""

from collections.abc import Collection

from s2s.corpus.headings import Label, parse_header
from s2s.corpus.languages import ENGLISH, FRENCH
from s2s.corpus.tables import Cells, Sample

MAX_HEADER_SEARCH_ROWS = 20


def find_header(
    sample: Sample, requested_names: Collection[str], language_columns: Collection[int]
) -> tuple[int, Cells | None]:
    """The line number and cells of the first row that names two columns, or (0, None).

    The values in `language_columns` look like headings, so they are ignored.
    """
    requested = {name.casefold() for name in requested_names if not name.isdecimal()}
    rows = [row for row in sample[:MAX_HEADER_SEARCH_ROWS] if has_two_values(row[1])]
    candidates = [
        (line_number, cells, [cell for i, cell in enumerate(cells) if i not in language_columns])
        for line_number, cells in rows
    ]
    for index, (line_number, cells, headings) in enumerate(candidates):
        labels = set(parse_header(headings)) - {Label()}
        # Inside a word list `it` beside `es` is a pair, so a later row needs English or a role.
        is_plausible = index == 0 or any(x.language == ENGLISH or x.role for x in labels)
        is_requested = len(requested) == 2 and requested <= {x.strip().casefold() for x in headings}
        if is_requested or (len(labels) > 1 and is_plausible):
            return line_number, cells
    # `English` beside an unknown heading is a header, but beside `anglais` it is a pair.
    for line_number, cells, headings in candidates[:1]:
        labeled = zip(headings, parse_header(headings), strict=True)
        known = [heading.strip().title() for heading, label in labeled if label != Label()]
        if known in ([ENGLISH], [FRENCH]):
            return line_number, cells
    return 0, None


def has_two_values(cells: Cells) -> bool:
    return len(list(filter(str.strip, cells))) > 1
