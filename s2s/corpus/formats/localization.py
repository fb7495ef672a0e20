"""TMX, XLIFF and gettext PO files, through the Translate Toolkit."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree
from translate.misc.xml_helpers import getXMLlang
from translate.storage import pypo, tmx, xliff, xliff2

from s2s.corpus.files import File
from s2s.corpus.formats.records import Record, build_table, collect_keys
from s2s.corpus.headings import SOURCE, TARGET, parse_heading
from s2s.corpus.lines import format_cell
from s2s.corpus.tables import CorpusFormatError, SkippedRows, Table
from s2s.errors import S2SError

# Inline elements whose content is the original document's markup, not text.
_NATIVE_CODE_TAGS = ["{*}bpt", "{*}ept", "{*}it", "{*}ph", "{*}ut"]
_XLIFF_2_ROOT = re.compile(rb"<xliff\s[^>]*xliff:document:2")
_UNFINISHED = SkippedRows("marked as fuzzy or untranslated")
_UNFINISHED_STATES = {"new", "needs-translation", "needs-adaptation", "needs-l10n", "initial"}
# The toolkit checks the root element with `assert`, and finds it with `next`.
_PARSE_ERRORS = (SyntaxError, ValueError, LookupError, AssertionError, AttributeError, RuntimeError)


def parse_localization_file(file: File) -> Table:
    """A table with one column for each language."""
    name, suffix = str(file.path), file.path.suffix.lower()
    parse_records = {".tmx": _parse_tmx, ".po": _parse_po}.get(suffix, _parse_xliff)
    try:
        records = list(parse_records(file.data))
    except _PARSE_ERRORS as error:
        cause = str(error).partition("\n")[0] or "unexpected root element"
        raise S2SError(f"{name}: not a valid {suffix} file: {cause}") from error
    keys = collect_keys(records)
    if len(keys) < 2:
        raise CorpusFormatError(f"{name}: found no finished translations", "no translations")
    return build_table(name, keys, records)


def _parse_tmx(data: bytes) -> Iterator[Record]:
    for unit in tmx.tmxfile.parsestring(data).units:
        segments = [(getXMLlang(node), node.find("{*}seg")) for node in unit.getlanguageNodes()]
        texts = [(language, _extract_text(segment)) for language, segment in segments]
        yield unit.xmlelement.sourceline, _build_fields(texts)


def _parse_xliff(data: bytes) -> Iterator[Record]:
    is_version_2 = _XLIFF_2_ROOT.search(data[:10_000].replace(b"\0", b""))  # may be UTF-16
    store = (xliff2.Xliff2File if is_version_2 else xliff.Xliff1File).parsestring(data)
    for unit in store.units:
        element = unit.xmlelement
        if not unit.istranslatable():
            continue
        source, target = element.find("{*}source"), element.find("{*}target")
        # Not `unit.isfuzzy()`, which in XLIFF 1 is true for every unit without `approved="yes"`.
        state = element.get("state") if target is None or is_version_2 else target.get("state")
        if state in _UNFINISHED_STATES:
            yield element.sourceline, _UNFINISHED
            continue
        if is_version_2:
            languages = store.getsourcelanguage(), store.gettargetlanguage()
        else:
            parent = next(element.iterancestors("{*}file"))
            languages = parent.get("source-language"), parent.get("target-language")
        texts = [
            (languages[0] or SOURCE, _extract_text(source)),
            (languages[1] or TARGET, _extract_text(target)),
        ]
        yield element.sourceline, _build_fields(texts)


def _parse_po(data: bytes) -> Iterator[Record]:
    store = pypo.pofile.parsestring(data)
    # By convention each `msgid` is English, and the header names only the target language.
    language = store.parseheader().get("Language")
    source_key, target_key = ("en", language) if language else (SOURCE, TARGET)
    units = [unit for unit in store.units if unit.istranslatable()]
    for entry_number, unit in enumerate(units, 1):
        if unit.isfuzzy():
            yield entry_number, _UNFINISHED
            continue
        sources = unit.source.strings if unit.hasplural() else [unit.source]
        targets = unit.target.strings if unit.hasplural() else [unit.target]
        # Only a language with two plural forms has one for each of `msgid` and `msgid_plural`.
        form_count = 2 if len(targets) == 2 else 1
        for source, target in zip(sources[:form_count], targets, strict=False):
            texts = [(source_key, format_cell(source)), (target_key, format_cell(target))]
            yield entry_number, _build_fields(texts)


def _extract_text(element: Any) -> str:
    if element is None:
        return ""
    etree.strip_elements(element, *_NATIVE_CODE_TAGS, with_tail=False)
    return re.sub(" {2,}", " ", format_cell(element.xpath("string()")))


def _build_fields(texts: list[tuple[str | None, str]]) -> dict[str, str]:
    """Key `texts` by language, so that `en-US` and `en-GB` in different units share a column."""
    fields: dict[str, str] = {}
    for tag, text in texts:
        key = parse_heading(tag or "").language or tag or ""
        fields[tag or "" if key in fields else key] = text
    return fields
