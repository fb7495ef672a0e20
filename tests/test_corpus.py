"""The corpus reader: text formats, archives, errors and the `pairs` command."""

import csv
import gzip
import json
import random
import sys
import zipfile
from pathlib import Path

import pytest
from corpus_builders import (
    CLEAN_PAIRS,
    REVERSED_PAIRS,
    TWO_PAIRS,
    build_tar,
    build_workbook,
    build_zip,
    format_csv,
    format_tsv,
    read_files,
)

from s2s.cli import main
from s2s.corpus.reading import read_corpus
from s2s.errors import S2SError

SAMPLE_DIRECTORY = Path(__file__).parent / "corpus_files"


@pytest.mark.parametrize(
    "sample", sorted(SAMPLE_DIRECTORY.glob("[a-z]*")), ids=lambda path: path.name
)
def test_sample_file_contains_the_clean_pairs(sample):
    assert read_corpus([sample]).pairs == CLEAN_PAIRS


def test_directory_reads_each_file_once():
    paths = [SAMPLE_DIRECTORY, SAMPLE_DIRECTORY / "clean.tsv", SAMPLE_DIRECTORY / "parallel.fr"]
    assert read_corpus(paths).pairs == CLEAN_PAIRS * 13


def generate_pairs(rng):
    english = ["the", "None", "NA", '"Wait,"', "yes;", "3.50", "it's", '5"', "a|b", "#1", "\\n"]
    french = ["été", "«", "œuf", "ça,", "3,50", '"oui"', "l’eau", ";", "null", "{x}", "très"]
    return [
        (
            " ".join(["You", *rng.choices(english, k=rng.randrange(5))][:: rng.choice([1, -1])]),
            " ".join([*rng.choices(french, k=rng.randrange(5)), "voilà"]),
        )
        for _ in range(rng.randint(1, 12))
    ]


@pytest.mark.parametrize("seed", range(40))
def test_pairs_round_trip_in_every_format(seed):
    rng = random.Random(seed)
    pairs = generate_pairs(rng)
    header = rng.choice([("en", "fr"), ("ENGLISH", "Français"), ("Source", "Target")])
    step = rng.choice([1, -1])
    rows = [row[::step] for row in [header, *pairs]]
    sheet = [("My list", ""), ("", "")][: rng.randrange(3)] + rows + [("", "")] * rng.randrange(3)
    end = rng.choice(["\n", "\r\n", "\r"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    dialect = {"lineterminator": end, "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])}
    plain = format_tsv(pairs).replace("\n", end).encode(encoding)
    sides = {
        f"a.{code}": end.join(side).encode(encoding)
        for code, side in zip(("en", "fr"), zip(*pairs, strict=True), strict=True)
    }
    records = [{"id": 1, "translation": dict(zip(rows[0], row, strict=True))} for row in rows[1:]]
    for contents in [
        {"a.tsv": plain},
        {"a.txt": format_csv(sheet, delimiter="\t", **dialect).encode(encoding)},
        {"a.csv": format_csv(sheet, **dialect).encode(encoding)},
        {"a.csv": format_csv(sheet, delimiter=";", **dialect).encode(encoding)},
        {"a.xlsx": build_workbook(Pairs=sheet)},
        {"a.jsonl": end.join(map(json.dumps, records))},
        {"a.json": json.dumps(records, indent=2)},
        {"a.tsv.gz": gzip.compress(plain)},
        {"a.zip": build_zip({"_about.txt": "Date:\t2024", "fra.txt": plain})},
        {"a.tar.gz": build_tar(sides)},
        sides,
    ]:
        assert read_files(contents).pairs == pairs, contents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Hi."\t"Salut."\nYes.\tOui.\n', [('"Hi."', '"Salut."'), ("Yes.", "Oui.")]),
        ('"Hi\tSalut\nBye"\tAdieu\n', [('"Hi', "Salut"), ('Bye"', "Adieu")]),
        ('"Hi."\t"Salut."\n"Yes."\t"Oui."\n', [("Hi.", "Salut."), ("Yes.", "Oui.")]),
        ('"Hi, Al."\tSalut.\nYes.\tOui.\n', [("Hi, Al.", "Salut."), ("Yes.", "Oui.")]),
        ('"Hi\nAl."\tSalut.\n"A\tb"\tOui, si.\n', [("Hi Al.", "Salut."), ("A b", "Oui, si.")]),
        ('"Hi," I say;Salut\nYes;Oui\n', [('"Hi," I say', "Salut"), ("Yes", "Oui")]),
        ('"a; b","c; d"\n', [("a; b", "c; d")]),
        ('"Hi, Al" , "Salut, Al" \nYes , Oui\n', [("Hi, Al", "Salut, Al"), ("Yes", "Oui")]),
        ("summer \t\xa0e\u0301te\u0301\u200b\n", [("summer", "été")]),
        ("English\tanglais\nit\tes\n", [("English", "anglais"), ("it", "es")]),
        ("12\tGood day\t40\tBonjour\n13\tThanks\t41\tMerci\n", TWO_PAIRS),
        ("en\tfr\n1\tGood day\tBonjour\n2\tThanks\tMerci\n", TWO_PAIRS),
        ("sep=;\nen;fr\nGood day;Bonjour\nen;fr\nThanks;Merci\n", TWO_PAIRS),
        ("source,text_fr,en-US\nweb,Bonjour,Good day\nbook,Merci,Thanks\n", TWO_PAIRS),
        (
            "English words/sentences,Traduction française\nGood day,Bonjour\nThanks,Merci\n",
            TWO_PAIRS,
        ),
        ('{"en": "Hi\\nAl", "fr": "\\ud83d"}\n{"en": "A", "fr": NaN}\n', [("Hi Al", "?")]),
        (format_tsv((*pair, "checked") for pair in CLEAN_PAIRS), CLEAN_PAIRS),
    ],
)
def test_delimited_text(text, expected):
    assert read_files({"a.txt": text}).pairs == expected


@pytest.mark.parametrize(
    ("contents", "columns", "message"),
    [
        ({"a.tsv": ""}, None, "a.tsv: the file is empty"),
        ({"a.csv": "en,fr\n"}, None, "found no sentence pairs in a.csv"),
        ({"a.txt": "One.\nTwo, three.\n"}, None, "found no columns"),
        ({"a.tsv": "a\tb\tc\n"}, None, "3 columns contain text.*--columns 1,2"),
        ({"a.tsv": format_tsv(REVERSED_PAIRS)}, None, "French seems to come before.*--columns"),
        ({"a.csv": "en,de,es\na,b,c\n"}, None, "en, de, es.*--columns"),
        ({"a.csv": "en,fr,French\na,b,c\n"}, None, "--columns"),
        ({"a.csv": "English,Sranan\nYes,Iya\n"}, None, "English, Sranan.*--columns"),
        ({"a.csv": "en,fr\na,b\n"}, "en,de", "de is not a column"),
        ({"a.csv": "en,fr\na,b\n"}, "en,English", "same column twice"),
        ({"a.tsv": "a\tb\n"}, "0,1", "no column 0"),
        ({"a.tsv": "a\tb\n"}, "en", "two different columns"),
        ({"a.csv": 'en,fr\n"a, b",c\n"d,e\nf,g\n'}, None, "line 3.*quotation marks"),
        ({"a.en": "a\nb\nc\n", "a.fr": "a\nb\n"}, None, "a.en has 3 lines and a.fr has 2"),
        ({"a.en": "a\n"}, None, "parallel file .* is missing"),
        ({"a.csv": "en,fr\na,b", "b.csv": "en,de\na,b"}, None, "English to German.*to French"),
        ({"a.tsv": "a coffee\tun café\n".encode() + b"a tea\tun th\xe9"}, None, "line 1 is UTF-8"),
        ({"a.tsv": bytes(range(256))}, None, "not text"),
        ({"a.tsv": format_tsv(CLEAN_PAIRS).encode("cp850", "replace")}, None, "may be cp850"),
        ({"a.tsv": format_tsv(CLEAN_PAIRS).encode("mac_roman")}, None, "may be mac_roman"),
        ({"a.tsv": "Thank you\tБольшое спасибо".encode("cp1251")}, None, "save it as UTF-8"),
        ({"a.tsv": format_tsv(TWO_PAIRS).encode("utf-16-le")}, None, "save it as UTF-8"),
        ({"a.xlsx": b"\xd0\xcf\x11\xe0" + bytes(99)}, None, "has a password"),
        ({"a.xls": "x"}, None, "save it as .xlsx"),
        ({"a.xlsx": build_zip({"a": "b"})}, None, "damaged, or not a workbook"),
        (
            {"a.zip": build_zip({"a.tsv": format_tsv(CLEAN_PAIRS)})[:-30]},
            None,
            "a.zip: cannot be read",
        ),
        ({"a.tsv.gz": gzip.compress(b"a\tb")[:-5]}, None, "cannot be read"),
        ({"a.tar": b""}, None, "cannot be read"),
    ],
)
def test_error_is_one_line_with_the_cause(contents, columns, message):
    with pytest.raises(S2SError, match=message) as error:
        read_files(contents, columns)
    assert "\n" not in str(error.value)


def test_report_lists_reasons_and_line_numbers():
    text = f'Title\nen,fr\n"two\nlines",deux\n\nalone,\nYes, sir,Oui\nx\n{"a" * 5001},b\n'
    assert read_files({"a.csv": text}).format_report().splitlines() == [
        "Kept 1 pair, English to French",
        "Skipped 1 row (above the header): a.csv:1",
        "Skipped 1 row (empty): a.csv:5",
        "Skipped 1 row (no translation): a.csv:6",
        "Skipped 1 row (too many columns: a delimiter outside quotation marks?): a.csv:7",
        "Skipped 1 row (too few columns): a.csv:8",
        "Skipped 1 row (over 5,000 characters): a.csv:9",
    ]


def test_invalid_json_line_is_skipped():
    corpus = read_files({"a.jsonl": '{"en": "a", "fr": "b"}\n{"en": \n{"fr": "d", "en": "c"}'})
    assert corpus.pairs == [("a", "b"), ("c", "d")]
    assert "(not a JSON record): a.jsonl:2" in corpus.format_report()


def test_parallel_files_stay_aligned():
    corpus = read_files({"a.en": "a\u2028b\n\nc\td\n\n\n", "a.fr": "un\ndeux\ntrois"})
    assert corpus.pairs == [("a\u2028b", "un"), ("c d", "trois")]


def test_extras_contain_the_third_column():
    assert read_files({"a.tsv": "a b\tc d\t1-1 2p2\ne\tf\n"}).extras == ["1-1 2p2", ""]


def test_workbook_reads_only_sheets_with_a_header():
    header = ("English", "French")
    notes = [("Author", "me")]
    pairs = [header, TWO_PAIRS[0], ("lost", "#N/A"), (12, "douze")]
    corpus = read_files(
        {"a.xlsx": build_workbook(Notes=notes, One=pairs, Two=[header, TWO_PAIRS[1]])}
    )
    assert corpus.pairs == [TWO_PAIRS[0], ("12", "douze"), TWO_PAIRS[1]]
    assert "a.xlsx[Notes]" in corpus.format_report()


def test_unrelated_archive_members_are_skipped():
    names = {f"data/names/{name}.txt": name * 2 for name in ("English", "French", "German")}
    unrelated = {"__MACOSX/._a.txt": "a\tb", "README.txt": "a\tb", "a.png": "a\tb"}
    corpus = read_files(
        {"data.zip": build_zip({"data/eng-fra.txt": format_tsv(CLEAN_PAIRS), **names, **unrelated})}
    )
    assert corpus.pairs == CLEAN_PAIRS
    assert "Skipped 3 files (no columns of text)" in corpus.format_report()


def test_command_prints_pairs_and_counts(capsys):
    assert (
        main(["pairs", str(SAMPLE_DIRECTORY / "semicolon-windows.csv"), "--columns", "fr,en"]) == 0
    )
    assert capsys.readouterr() == (format_tsv(REVERSED_PAIRS), "Kept 8 pairs, French to English\n")


def test_command_reports_a_missing_file(capsys):
    assert main(["pairs", "missing.tsv"]) == 1
    assert capsys.readouterr() == ("", "s2s: missing.tsv: no such file or directory\n")


def test_tatoeba_keeps_its_real_quotation_marks(shared):
    path = shared / "train" / "tatoeba.tsv"
    assert format_tsv(read_corpus([path]).pairs) == path.read_text("utf-8").replace("\u200b", "")


def test_utf_8_is_accepted_however_unusual_its_text():
    pairs = [("§§ ¶¶ ©®", "±± ÷× €€"), ("😀😀😀", "→→→ ÉéÉé")]
    assert read_files({"a.tsv": format_tsv(pairs)}).pairs == pairs


def test_archive_member_in_another_encoding_is_reported():
    members = {"a.tsv": "a\tb", "b.tsv": format_tsv(CLEAN_PAIRS).encode("mac_roman")}
    assert (
        "(unsupported encoding): a.zip/b.tsv"
        in read_files({"a.zip": build_zip(members)}).format_report()
    )


def test_row_with_an_over_long_quoted_cell_is_skipped():
    rows = [
        ("en", "fr", "note"),
        ("a, b\n" * 50_000, "c", ""),
        (*TWO_PAIRS[0], "x," * 100_000),
        ("d", ""),
    ]
    corpus = read_files({"a.csv": format_csv(rows)})
    assert corpus.pairs == TWO_PAIRS[:1]
    assert corpus.format_skip_messages() == [
        "Skipped 1 row (over 5,000 characters): a.csv:2",
        "Skipped 1 row (no translation): a.csv:50004",
    ]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="zipfile reads Zstandard from Python 3.14")
def test_damaged_zstandard_member_is_an_error():
    data = build_zip({"a.tsv": format_tsv(CLEAN_PAIRS)}, zipfile.ZIP_ZSTANDARD)
    assert read_files({"a.zip": data}).pairs == CLEAN_PAIRS
    with pytest.raises(S2SError, match=r"a.zip/a.tsv: cannot be read"):
        read_files({"a.zip": data.replace(b"\x28\xb5\x2f\xfd", bytes(4))})
