"""Selection of the source and target columns, and of their languages."""

import subprocess
import sys
from pathlib import Path

import pytest
from corpus_builders import (
    CLEAN_PAIRS,
    REVERSED_PAIRS,
    TWO_PAIRS,
    format_csv,
    format_tsv,
    read_files,
)

from s2s.corpus.languages import get_language_code
from s2s.errors import S2SError

ENGLISH_FRENCH, FRENCH_ENGLISH = ("English", "French"), ("French", "English")
WORDS = [("dog", "chien"), ("water", "eau"), ("key", "clé"), ("tree", "arbre"), ("house", "maison")]
REVERSED_WORDS = [pair[::-1] for pair in WORDS]


@pytest.mark.parametrize(
    ("contents", "columns", "pairs", "languages"),
    [
        ({"a.tsv": format_tsv(CLEAN_PAIRS)}, None, CLEAN_PAIRS, None),
        ({"eng-deu.txt": format_tsv(CLEAN_PAIRS)}, None, CLEAN_PAIRS, ("English", "German")),
        ({"my-cat.txt": format_tsv(CLEAN_PAIRS)}, None, CLEAN_PAIRS, None),
        ({"a.en-fr": format_tsv(TWO_PAIRS)}, None, TWO_PAIRS, None),
        ({"a.tsv": format_tsv(CLEAN_PAIRS)}, "2,1", REVERSED_PAIRS, ("French", "English")),
        ({"a.tsv": format_tsv(CLEAN_PAIRS)}, "fr,en", REVERSED_PAIRS, ("French", "English")),
        ({"a.tsv": format_tsv(REVERSED_PAIRS)}, "fr,en", REVERSED_PAIRS, ("French", "English")),
        ({"a.tsv": format_tsv(REVERSED_PAIRS)}, "en,fr", CLEAN_PAIRS, ("English", "French")),
        ({"deu.txt": "Yes\tJa"}, "de,en", [("Ja", "Yes")], ("German", "English")),
        ({"a.tsv": "Yes\tIya"}, "en,Sranan", [("Yes", "Iya")], ("English", "Sranan")),
        ({"a.csv": "Deutsch,EN\nJa,Yes"}, None, [("Yes", "Ja")], ("English", "German")),
        ({"a.csv": "en,de,es\nYes,Ja,Sí"}, "es, de", [("Sí", "Ja")], ("Spanish", "German")),
        ({"a.csv": "Q,A\nYes,Oui"}, "a,q", [("Oui", "Yes")], None),
        (
            {"a.csv": "Source (French),Target (English)\nOui,Yes"},
            None,
            [("Oui", "Yes")],
            ("French", "English"),
        ),
        ({"a.en": "Yes", "a.fr": "Oui"}, "2,1", [("Oui", "Yes")], ("French", "English")),
        (
            {"a.ru": "Да, верно", "a.en": "Yes"},
            None,
            [("Yes", "Да, верно")],
            ("English", "Russian"),
        ),
        ({"a.tgt": "Oui", "a.src": "Yes"}, None, [("Yes", "Oui")], None),
        (
            {"french.txt": "Oui", "english.txt": "Yes"},
            None,
            [("Yes", "Oui")],
            ("English", "French"),
        ),
    ],
)
def test_direction_and_languages(contents, columns, pairs, languages):
    corpus = read_files(contents, columns)
    assert (corpus.pairs, corpus.languages) == (pairs, languages)


@pytest.mark.parametrize("pairs", [CLEAN_PAIRS, WORDS], ids=["sentences", "words"])
@pytest.mark.parametrize("header", [[], [("Front", "Back")], [("Word", "Translation")]], ids=str)
def test_deck_with_french_first_needs_a_direction(header, pairs):
    reversed_pairs = [pair[::-1] for pair in pairs]
    assert read_files({"a.csv": format_csv(header + pairs)}).pairs == pairs
    contents = {"a.csv": format_csv(header + reversed_pairs)}
    with pytest.raises(S2SError, match="French seems to come before"):
        read_files(contents)
    assert read_files(contents, "en,fr").pairs == pairs
    assert read_files(contents, "fr,en").pairs == reversed_pairs


def test_french_under_a_source_heading_is_reported_as_french():
    corpus = read_files({"a.csv": format_csv([("source", "target"), *REVERSED_WORDS])})
    assert (corpus.pairs, corpus.languages) == (REVERSED_WORDS, FRENCH_ENGLISH)


def test_spanish_words_are_not_taken_for_french():
    pairs = [("el perro", "dog"), ("la casa", "house"), ("el agua", "water"), ("la llave", "key")]
    assert read_files({"a.tsv": format_tsv(pairs)}).pairs == pairs


@pytest.mark.parametrize("first_row", [("is", "est"), ("my", "mon"), ("so", "si"), ("to", "en")])
def test_short_words_are_not_taken_for_language_codes(first_row):
    assert read_files({"a.tsv": format_tsv([first_row, *WORDS])}).pairs == [first_row, *WORDS]


def test_glossary_of_language_names_is_text():
    pairs = [("German", "allemand"), ("Spanish", "espagnol"), ("Polish", "polonais")]
    assert read_files({"a.tsv": format_tsv(pairs)}).pairs == pairs


@pytest.mark.parametrize("labels", [("eng", "fra"), ENGLISH_FRENCH, ("en-US", "fra_Latn")])
@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("", "{0}\t{1}\t{2}\t{3}"),
        ("", "{1}\t{0}\t{3}\t{2}"),
        ("", "7\t{0}\t{2}\t8\t{1}\t{3}"),
        ("", "{2}\t{3}\t{0}\t{1}"),
        ("lang1\tlang2\ttext1\ttext2\n", "{0}\t{1}\t{2}\t{3}"),
        ("source\ttarget\tsource_text\ttarget_text\n", "{0}\t{1}\t{2}\t{3}"),
        ("tgtLang\tsrcLang\ttargetText\tsourceText\n", "{1}\t{0}\t{3}\t{2}"),
    ],
)
def test_language_columns_are_not_text(header, template, labels):
    text = header + "\n".join(template.format(*labels, *pair) for pair in CLEAN_PAIRS)
    corpus = read_files({"a.tsv": text})
    assert (corpus.pairs, corpus.languages) == (CLEAN_PAIRS, ENGLISH_FRENCH)
    corpus = read_files({"a.tsv": text}, "fr,en")
    assert (corpus.pairs, corpus.languages) == (REVERSED_PAIRS, FRENCH_ENGLISH)


def test_language_columns_select_and_orient_each_row():
    text = "en\tde\tYes\tJa\nen\tfr\tGood day\tBonjour\nfr\ten\tMerci\tThanks\nen\tes\tYes\tSí\n"
    corpus = read_files({"a.tsv": text})
    assert corpus.pairs == TWO_PAIRS
    assert corpus.format_skip_messages() == [
        "Skipped 2 rows (not English and French): a.tsv:1, a.tsv:4"
    ]
    assert read_files({"a.tsv": text}, "de,en").pairs == [("Ja", "Yes")]
    with pytest.raises(S2SError, match=r"several language pairs.*--columns"):
        read_files({"a.tsv": text.replace("fr\t", "it\t")})


def test_language_headings_take_precedence_over_language_columns():
    text = "from,into,en,fr\nfr,en,Good day,Bonjour\nfr,en,Thanks,Merci\n"
    assert read_files({"a.csv": text}).pairs == TWO_PAIRS


@pytest.mark.parametrize("template", ["eng\tfra\t{}", "7\teng\tfra\t\t{}"])
def test_language_columns_do_not_replace_a_missing_text_column(template):
    text = "\n".join(template.format(french) for _, french in CLEAN_PAIRS)
    with pytest.raises(S2SError, match="fewer than 2 columns contain text"):
        read_files({"a.tsv": text})


def test_single_language_column_must_be_constant():
    assert read_files({"a.csv": "en,de,note\nYes,Ja,short"}).pairs == [("Yes", "Ja")]
    text = "fr\tGood day\tBonjour\nfr\tThanks\tMerci\n"
    assert read_files({"a.tsv": text}).pairs == TWO_PAIRS
    with pytest.raises(S2SError, match=r"column 1 names several languages \(French, German\)"):
        read_files({"a.tsv": text + "de\tYes\tJa\n"})


@pytest.mark.parametrize(
    ("name", "expected"),
    [("French", "fr"), ("German", "de"), ("Bengali", "bn"), ("Wolof", "wo"), ("Sranan", "")],
)
def test_language_code(name, expected):
    assert get_language_code(name) == expected


def test_libraries_are_imported_only_when_needed(tmp_path):
    (tmp_path / "a.tsv").write_text("Yes\tOui\n")
    script = f"""
import sys
from s2s.corpus.languages import get_language_code
assert get_language_code("English") == "en" and "babel" not in sys.modules
from s2s.corpus.reading import read_corpus
read_corpus([{str(tmp_path)!r}])
print(sorted({{"openpyxl", "lxml", "translate", "torch"}} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    assert output.strip() == b"[]"
