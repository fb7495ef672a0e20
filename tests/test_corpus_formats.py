"""Workbooks, Anki exports, TMX, XLIFF and PO."""

import contextlib
import random

import pytest
from corpus_builders import (
    CLEAN_PAIRS,
    TWO_PAIRS,
    build_workbook,
    build_zip,
    edit_zip,
    format_csv,
    format_tsv,
    read_files,
)

from s2s.errors import S2SError

WORKBOOK = build_workbook(Pairs=TWO_PAIRS)
TMX = """<?xml version="1.0"?>
<tmx version="1.4"><header srclang="fr"/><body>
<tu><tuv xml:lang="fr-FR"><seg>Bonjour</seg></tuv><tuv xml:lang="de"><seg>Hallo</seg></tuv>
<tuv xml:lang="EN-US"><seg><bpt i="1">&lt;b></bpt>Good<ept i="1">&lt;/b></ept> day</seg></tuv></tu>
<tu><tuv xml:lang="en-GB"><note>a</note><seg><hi>Thanks</hi></seg></tuv>
<tuv xml:lang="fr-CA"><seg>Merci</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Yes</seg></tuv></tu>
</body></tmx>"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en-US" target-language="fr" datatype="html"><body>
<trans-unit id="1"><source><g id="1">Good</g> <x id="2"/> day</source><target>Bonjour</target>
<alt-trans><target>Salut</target></alt-trans></trans-unit>
<trans-unit id="2"><source>Yes</source><target state="needs-translation">Yes</target></trans-unit>
<trans-unit id="3" translate="no"><source>Acme</source><target>Acme</target></trans-unit>
</body></file>
<file original="b" source-language="fr" target-language="en" datatype="html"><body><group>
<trans-unit id="1"><source>Merci</source><target state="final">Thanks</target></trans-unit>
</group></body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0"
srcLang="en" trgLang="fr"><file id="a"><unit id="1">
<segment><source><pc id="1">Good</pc> day</source><target>Bonjour</target></segment>
<segment state="initial"><source>Yes</source><target>Yes</target></segment>
<segment state="final"><source>Thanks</source><target>Merci</target></segment>
</unit></file></xliff>"""
PO = r"""msgid ""
msgstr "Language: fr_FR\nContent-Type: text/plain; charset=UTF-8\n"

msgctxt "greeting"
msgid "Good "
"day"
msgstr "Bonjour\n"

#, fuzzy
msgid "Yes"
msgstr "Non"

msgid "Thanks"
msgstr "Merci"

#~ msgid "Old"
#~ msgstr "Vieux"
"""
LOCALIZATION_FILES = {"a.tmx": TMX, "a.xlf": XLIFF_1, "a.xliff": XLIFF_2, "a.po": PO}


@pytest.mark.parametrize("name", LOCALIZATION_FILES)
def test_localization_file_gives_its_finished_translations(name):
    corpus = read_files({name: LOCALIZATION_FILES[name]})
    assert (corpus.pairs, corpus.languages) == (TWO_PAIRS, ("English", "French"))
    assert corpus.skipped_rows.counts.total() == 1
    reversed_corpus = read_files({"a.zip": build_zip({name: LOCALIZATION_FILES[name]})}, "fr,en")
    assert reversed_corpus.pairs == [pair[::-1] for pair in TWO_PAIRS]


@pytest.mark.parametrize("name", ["a.tmx", "a.xlf", "a.xliff"])
def test_xml_in_utf_16(name):
    assert read_files({name: LOCALIZATION_FILES[name].encode("utf-16")}).pairs == TWO_PAIRS


def test_tmx_language_is_selected_with_columns():
    assert read_files({"a.tmx": TMX}, "en,de").pairs == [("Good day", "Hallo")]


def test_tmx_does_not_read_external_entities(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><tmx'
    text = TMX.replace("<tmx", doctype).replace("Merci", "Merci&other;")
    assert read_files({"a.tmx": text}).pairs == TWO_PAIRS


def test_po_plurals_and_declared_encoding():
    plural = '\nmsgid "a key"\nmsgid_plural "keys"\nmsgstr[0] "une clé"\nmsgstr[1] "clés"\n'
    data = (PO.replace("UTF-8", "ISO-8859-1") + plural).encode("latin-1")
    assert read_files({"a.po": data}).pairs == [*TWO_PAIRS, ("a key", "une clé"), ("keys", "clés")]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"a.tmx": TMX[:-20]}, r"not a valid \.tmx file: .*line 7"),
        ({"a.tmx": "<html/>"}, r"not a valid \.tmx file"),
        ({"a.xlf": TMX}, r"not a valid \.xlf file"),
        ({"a.po": "Yes\tOui\n"}, r"not a valid \.po file"),
        ({"a.po": 'msgid "Yes"\nmsgstr ""\n'}, "no translation"),
        ({"a.xlsx": edit_zip(WORKBOOK, {b"</row>": b'<c t="s"><v>99</v></c></row>'})}, "damaged"),
    ],
)
def test_invalid_file_is_an_error(contents, message):
    with pytest.raises(S2SError, match=message):
        read_files(contents)


def test_workbook_surrogate_escapes_are_joined():
    data = build_workbook(Pairs=[("Hi _xD83D__xDE00_", "Salut_x000D__xD83D_")])
    assert read_files({"a.xlsx": data}).pairs == [("Hi 😀", "Salut ?")]


def test_strict_workbook():
    transitional, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    namespaces = {
        transitional + b"spreadsheetml/2006/main": strict + b"spreadsheetml/main",
        transitional + b"officeDocument/2006/relationships": strict
        + b"officeDocument/relationships",
        b"<workbook ": b'<workbook conformance="strict" ',
    }
    assert read_files({"a.xlsx": edit_zip(WORKBOOK, namespaces)}).pairs == TWO_PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "#separator:Semicolon\n#html:true\n#deck column:1\n#tags column:4\n"
        'Unit one;"<b class=""a"">Good</b>&#32;day";Bonjour<img src=a.png>;easy\n'
        "Unit one;Thanks;<div>Merci<br></div>;\n",
        "#separator:tab\n#columns:Front\tBack\n#guid column:1\nab\tGood<br>day\tBonjour\n"
        "cd\tThanks\tMerci&nbsp;\n",
        "Good&nbsp;day\t<i>Bonjour</i> [sound:1.mp3]\nThanks\tMerci\n",
    ],
)
def test_anki_export_loses_markup_and_metadata(text):
    corpus = read_files({"a.txt": text})
    assert (corpus.pairs, corpus.format_skip_messages()) == (TWO_PAIRS, [])


@pytest.mark.parametrize("preamble", ["", "#separator:tab\n#html:false\n"])
def test_markup_is_kept_outside_html_exports(preamble):
    pairs = [("<b>Yes</b> &amp; no", "<b>Oui</b> &amp; non")]
    assert read_files({"a.txt": preamble + format_tsv(pairs)}).pairs == pairs


@pytest.mark.parametrize("seed", range(10))
def test_corrupt_bytes_raise_only_s2s_errors(seed):
    rng = random.Random(seed)
    text = format_csv(CLEAN_PAIRS).encode()
    files = {name: content.encode() for name, content in LOCALIZATION_FILES.items()}
    files |= {"a.xlsx": WORKBOOK, "a.csv": text, "a.zip": build_zip({"a.csv": text})}
    for name, data in files.items():
        for _ in range(10):
            start = rng.randrange(len(data))
            corrupt = data[:start] + rng.randbytes(rng.randrange(3)) + data[start + 2 :]
            with contextlib.suppress(S2SError):
                assert all(map(all, read_files({name: corrupt}).pairs))
