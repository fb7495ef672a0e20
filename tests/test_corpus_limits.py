"""Limits of the corpus reader, and its cost on files that are mostly empty."""

import gzip
import json
import random
from pathlib import Path

import pytest
from corpus_builders import (
    TWO_PAIRS,
    build_tar,
    build_workbook,
    build_zip,
    edit_zip,
    format_csv,
    read_files,
)

from s2s.corpus import limits
from s2s.corpus.files import File
from s2s.corpus.formats import parse_tables
from s2s.errors import S2SError

LARGE_TSV = b"Yes.\tOui.\n" * 2000


@pytest.mark.parametrize(
    "contents",
    [
        {"a.tsv": LARGE_TSV},
        {"a.tsv": LARGE_TSV[:6000], "b.tsv": LARGE_TSV[:6000]},
        {"a.tsv.gz": gzip.compress(LARGE_TSV)},
        {"a.zip": build_zip({"a.tsv": LARGE_TSV})},
        {"a.zip": build_zip({"b.zip": build_zip({"a.tsv": LARGE_TSV})})},
        {"a.tgz": build_tar({"a.tsv": LARGE_TSV})},
        {"a.xlsx": build_workbook(Pairs=TWO_PAIRS * 200)},
    ],
    ids=" ".join,
)
def test_size_limit_counts_decompressed_bytes(monkeypatch, contents):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(S2SError, match=r"exceeds the limit of 0\.01 MB"):
        read_files(contents)


@pytest.mark.parametrize(
    "contents",
    [
        {"a.tsv": "a\tb\n" * 4},
        {"a.tsv": "a\tb\n" * 2, "b.tsv": "a\tb\n" * 2},
        {"a.en": "a\n" * 4, "a.fr": "b\n" * 4},
        {"a.json": json.dumps(TWO_PAIRS * 2)},
        {"a.xlsx": build_workbook(Pairs=TWO_PAIRS * 2)},
    ],
    ids=" ".join,
)
def test_pair_limit(monkeypatch, contents):
    monkeypatch.setattr(limits, "MAX_PAIRS", 4)
    assert len(read_files(contents).pairs) == 4
    monkeypatch.setattr(limits, "MAX_PAIRS", 3)
    with pytest.raises(S2SError, match="limit of 3 pairs"):
        read_files(contents)


def test_pair_limit_is_checked_before_parsing_and_ignores_empty_lines(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAIRS", 3)
    assert len(read_files({"a.csv": "en,fr\n" + "a,b\n,\n\n" * 3}).pairs) == 3
    with pytest.raises(S2SError, match="limit of 3 pairs"):
        parse_tables(File(Path("a.tsv"), b"a\tb\n" * 5, is_explicit=True))


@pytest.mark.parametrize(
    ("name", "row", "empty_line"),
    [
        ("a.tsv", "a\tb\n", "\n"),
        ("a.csv", "a,b\n", ",\n"),
        ("a.csv", '"a",b\n', " \n"),
        ("a.jsonl", '{"en": "a", "fr": "b"}\n', "\n"),
    ],
)
def test_run_of_empty_lines_is_one_item(name, row, empty_line):
    text = (empty_line * 100_000 + row) * 2
    (table,) = parse_tables(File(Path(name), text.encode(), is_explicit=True))
    assert [line_number for line_number, _ in table.rows] == [1, 100_001, 100_002, 200_002]
    corpus = read_files({name: text})
    assert corpus.pairs == [("a", "b")] * 2
    assert corpus.format_skip_messages()[0].endswith(f"{name}:5 and 199,995 more")


@pytest.mark.parametrize("seed", range(20))
def test_line_numbers_are_correct_between_empty_lines(seed):
    rng = random.Random(seed)
    row = rng.choice(["a;b", '"a";b'])
    lines = ["en;fr", *rng.choices([row, "", " ", ";"], k=50), row, "c;"]
    corpus = read_files({"a.csv": "\n".join(lines)})
    empty_numbers = [number for number, line in enumerate(lines, 1) if not line.strip(" ;")]
    assert corpus.pairs == [("a", "b")] * lines.count(row)
    assert corpus.skipped_rows.counts["empty"] == len(empty_numbers)
    assert corpus.skipped_rows.locations == {
        "empty": [f"a.csv:{number}" for number in empty_numbers[:5]],
        "no translation": [f"a.csv:{len(lines)}"],
    }


def test_formatted_last_column_does_not_widen_rows():
    data = build_workbook(Pairs=TWO_PAIRS)
    data = edit_zip(data, {b"</row>": b'<c r="XFD1" s="0"/></row>'})
    _, table = parse_tables(File(Path("a.xlsx"), data, is_explicit=True))
    assert [tuple(cells) for _, cells in table.rows] == TWO_PAIRS
    rows = [(*row, *[""] * 16_382) for row in [("en", "fr"), *TWO_PAIRS]]
    assert read_files({"a.csv": format_csv(rows)}).pairs == TWO_PAIRS


def test_column_limit():
    keys = ["en", "fr", *(f"key{number}" for number in range(298))]
    for contents in {"a.jsonl": json.dumps(dict.fromkeys(keys, "a"))}, {"a.csv": ",".join(keys)}:
        with pytest.raises(S2SError, match="300 columns or keys exceed the limit of 256"):
            read_files(contents)
