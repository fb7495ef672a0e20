"""Lines, sentences and words."""

import pytest
from fuzz import generate_fuzz_texts

from s2s.text.lines import split_lines
from s2s.text.sentences import split_in_half, split_sentences
from s2s.text.words import clean, split_words


def remove_whitespace(text):
    return "".join(text.split())


def test_splitting_loses_no_character():
    for text in map(clean, generate_fuzz_texts(2000)):
        for parts in (
            [word.text for word in split_words(text)],
            split_sentences(text, "en"),
            split_in_half(text) or [text],
            [marker + line for marker, line in split_lines(text.replace(" ", "\n", 3))],
        ):
            assert remove_whitespace("".join(parts)) == remove_whitespace(text)


@pytest.mark.parametrize(
    ("text", "sentence_count"),
    [
        ("It is raining. Dr. Martin is late. Can we wait?", 3),
        ("See https://example.org/A.B?x=1 now. Thanks.", 2),
        ("I love it! 🎵", 1),
        ("what?! no way", 2),
        ("It costs 3.50 at 5 p.m. today.", 1),
        ("It is Paris vs. Rome, i.e. a final.", 1),
        ("See fig. 3 and no. 5, approx. 3 km away.", 1),
        ("He said no. She left.", 2),
        ("We left at 5 p.m. Then it rained.", 2),
    ],
)
def test_sentence_count(text, sentence_count):
    assert len(split_sentences(text, "en")) == sentence_count


def test_opening_markup_stays_with_its_sentence():
    assert split_sentences("Hi. *Stop* now.", "en") == ["Hi.", "*Stop* now."]


@pytest.mark.parametrize(
    "text",
    [
        "They wanted to stay\nat the hotel because it\nwas late.",
        "We drove to\nLondon with the\nBrowns.",
        "the quick answer to your long question about the trains is that we\nreally do not know",
        "If it rains again tomorrow,\r\nwe will stay.",
    ],
)
def test_wrapped_lines_are_joined(text):
    assert list(split_lines(text)) == [("", " ".join(text.split()))]


@pytest.mark.parametrize(
    "text",
    [
        "apples\nmilk\nbread",
        "Shopping list\napples\nmilk",
        "Dear John,\nthank you for coming.\nBest regards,\nAnna",
        "hi there\nhow are you?",
        "Log in\nSign up\nNeed help?",
        "A short title\nThe text starts here.",
        "We went to the\n\nshop.",
        "Bring these:\nsome water.",
        "-5 degrees is cold.\n1987 was a good year.",
    ],
)
def test_separate_lines_stay_separate(text):
    assert list(split_lines(text)) == [("", line) for line in text.split("\n")]


def test_list_markers_are_split_off():
    text = "## Plan\n1. Boil the\n   water.\n  - [x] stir\n* *serve*\n> b) quoted"
    assert list(split_lines(text)) == [
        ("## ", "Plan"),
        ("1. ", "Boil the water."),
        ("  - [x] ", "stir"),
        ("* ", "*serve*"),
        ("> b) ", "quoted"),
    ]
