"""Excel workbooks, through openpyxl."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import MAX_ROW, REL_NS, SHEET_MAIN_NS

from s2s.corpus import limits
from s2s.corpus.files import ARCHIVE_ERRORS, File
from s2s.corpus.lines import format_cell
from s2s.corpus.tables import Cells, Table, number_rows
from s2s.errors import S2SError

_STRICT_PREFIX = b"http://purl.oclc.org/ooxml/"
_TRANSITIONAL_NAMESPACES = {
    _STRICT_PREFIX + b"spreadsheetml/main": SHEET_MAIN_NS.encode(),
    _STRICT_PREFIX + b"officeDocument/relationships": REL_NS.encode(),
}
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ERROR_VALUES = {*ERROR_CODES, "#SPILL!", "#CALC!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#ERROR!"}
# openpyxl has no exception type of its own. IndexError is a bad shared-string or style index.
_PARSE_ERRORS: tuple[type[Exception], ...] = (
    *ARCHIVE_ERRORS,
    LookupError,
    TypeError,
    AttributeError,
    SyntaxError,
)


def parse_workbook(file: File) -> list[Table]:
    """One table for each visible sheet."""
    if file.data.startswith(_OLE_SIGNATURE):
        raise S2SError(
            f"{file.path}: the workbook has a password or is in .xls format; "
            "save it as .xlsx without a password"
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other unused features
            stream = _convert_to_transitional(io.BytesIO(file.data))
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return [
                Table(f"{file.path}[{sheet.title}]", iter(list(number_rows(_iter_rows(sheet)))))
                for sheet in workbook.worksheets
                if sheet.sheet_state == "visible"
            ]
    except _PARSE_ERRORS as error:
        raise S2SError(
            f"{file.path}: damaged, or not a workbook; open it and save it again as .xlsx"
        ) from error


def _convert_to_transitional(stream: io.BytesIO) -> io.BytesIO:
    """openpyxl reads only Transitional OOXML, whose cells differ from Strict in namespace only."""
    archive = zipfile.ZipFile(stream)
    if _STRICT_PREFIX not in archive.read("_rels/.rels"):
        return stream
    converted = io.BytesIO()
    with zipfile.ZipFile(converted, "w") as output:
        for member_name in archive.namelist():
            data = archive.read(member_name)
            for strict, transitional in _TRANSITIONAL_NAMESPACES.items():
                data = data.replace(strict, transitional)
            output.writestr(member_name, data)
    return converted


def _iter_rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs record a wrong size
    # Without `max_col`, one formatted cell in column XFD makes its row 16,384 cells long.
    rows = sheet.iter_rows(max_col=limits.MAX_COLUMNS, values_only=True)
    previous_values, cells = None, []
    for row_number, values in enumerate(rows):
        if row_number >= max(MAX_ROW, limits.MAX_PAIRS):
            raise ValueError("row number out of range")
        if values is not previous_values:  # openpyxl yields one tuple for all absent rows
            previous_values, cells = values, _format_cells(values)
        yield cells


def _format_cells(values: tuple[Any, ...]) -> list[str]:
    """The text of each value, up to the last one that is not None."""
    cells: list[str] = []
    remaining_count = len(values) - values.count(None)
    while remaining_count:
        value = values[len(cells)]
        remaining_count -= value is not None
        if isinstance(value, str):
            value = None if value in _ERROR_VALUES else unescape(value)
        cells.append(format_cell(value))
    return cells
