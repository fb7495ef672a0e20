"""One parser for each file format. All of them return `Table` objects."""

import re

from s2s.corpus.file_names import JSON_SUFFIXES, LOCALIZATION_SUFFIXES, WORKBOOK_SUFFIXES
from s2s.corpus.files import File
from s2s.corpus.formats.anki import is_anki_export, parse_anki_export
from s2s.corpus.formats.delimited import parse_delimited
from s2s.corpus.formats.records import parse_json
from s2s.corpus.lines import decode_file
from s2s.corpus.tables import CorpusFormatError, Table

_UNSUPPORTED_SUFFIX = re.compile(r"\.(xlsb?|ods|numbers|parquet|arrow|docx|pdf|7z|rar|zst|apkg|mo)")
_JSON_OBJECT_START = re.compile(r'\s*+\{\s*"[^"\t]*"\s*:')


def parse_tables(file: File) -> list[Table]:
    name, suffix = str(file.path), file.path.suffix.lower()
    if _UNSUPPORTED_SUFFIX.fullmatch(suffix):
        raise CorpusFormatError(
            f"{name}: cannot read {suffix} files; save it as .xlsx, .csv or .tsv",
            skip_reason="unsupported format",
        )
    # The libraries of these two parsers are slow to import, and few corpora need them.
    if suffix in WORKBOOK_SUFFIXES:
        from s2s.corpus.formats.workbook import parse_workbook

        return parse_workbook(file)
    if suffix in LOCALIZATION_SUFFIXES:
        from s2s.corpus.formats.localization import parse_localization_file

        return [parse_localization_file(file)]
    text = decode_file(file)
    if suffix in JSON_SUFFIXES or _JSON_OBJECT_START.match(text):
        return [parse_json(name, text)]
    if is_anki_export(text):
        return [parse_anki_export(name, text)]
    return [parse_delimited(name, text)]
