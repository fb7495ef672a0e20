"""Normalization, placeholders and typography, with the default tokenizer but no network."""

import json

import pydantic
import pytest
import toy
from fuzz import generate_fuzz_texts

from s2s.text import placeholders
from s2s.text.placeholders import SLOTS_PER_KIND, Kind
from s2s.text.subwords import SubwordTokenizer
from s2s.text.tokenizer import UNK_ID
from s2s.text.typography import Typography
from s2s.text.words import split_words


@pytest.fixture(scope="module")
def tokenizer(default_model):
    return default_model.tokenizer


@pytest.fixture(scope="module")
def toy_tokenizer():
    return SubwordTokenizer.from_corpus(toy.pairs(), 600, 600, ("en", "fr"))


def list_placeholder_kinds(ids):
    slots = [placeholders.slot_of(token) for token in ids if token in placeholders.IDS]
    return [Kind(slot // SLOTS_PER_KIND) for slot in slots]


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("CLOSE THE WINDOW.", "Close the window."),
        ("Close The Window", "Close the window."),
        ("Close the Window.", "Close the window."),
        ("i dont know", "I don't know."),
        ("im sure youre right", "I'm sure you're right."),
        ("we re both teachers .", "We're both teachers."),
        ("where is the station", "Where is the station?"),
        ("tom went to london on monday.", "Tom went to London on Monday."),
        ("I am VERY tired.", "I am very tired."),
        ("I’d  like\u00a0te\u200ba .", "I'd like tea."),
        ("“Come in,” she said.", '"Come in," she said.'),
        ("She said ‘come in’ twice.", 'She said "come in" twice.'),
        ("Yes,it is.", "Yes, it is."),
        ("It was cold—very cold.", "It was cold - very cold."),
        ("We can`t ﬁnd it。", "We can't find it."),
        ("It mayn't move.", "It may not move."),
    ],
)
def test_typing_variants_give_the_ids_of_the_canonical_sentence(tokenizer, typed, canonical):
    assert (
        tokenizer.encode_source(typed).tokens.ids == tokenizer.encode_source(canonical).tokens.ids
    )


@pytest.mark.parametrize(
    ("text", "other_text"),
    [("We were well.", "We we're we'll."), ("I see its cats.", "I see it's cat's.")],
)
def test_real_words_are_not_read_as_contractions(tokenizer, text, other_text):
    ids, other_ids = (tokenizer.encode_source(t).tokens.ids for t in (text, other_text))
    assert ids != other_ids


@pytest.mark.parametrize(
    ("typo", "word"),
    [
        ("teh", "the"),
        ("freind", "friend"),
        ("becuase", "because"),
        ("neccessary", "necessary"),
        ("resturant", "restaurant"),
        ("pleeeease", "please"),
        ("transla-tion", "translation"),
    ],
)
def test_typo_is_corrected_with_a_note(tokenizer, typo, word):
    source = tokenizer.encode_source(f"I said {typo} twice.")
    assert source.tokens.ids == tokenizer.encode_source(f"I said {word} twice.").tokens.ids
    assert source.tokens.words[2] == typo
    assert source.notes == (f"“{typo}” is read as “{word}”.",)


def test_rare_negated_adjective_is_read_with_not(tokenizer):
    expanded = tokenizer.encode_source("It is not painted.")
    assert tokenizer.encode_source("It is unpainted.").tokens.ids == expanded.tokens.ids


def test_unknown_word_with_a_negative_prefix_is_copied(tokenizer):
    assert list(tokenizer.encode_source("I mispainted it.").placeholder_values.values()) == [
        "mispainted"
    ]


@pytest.mark.parametrize("word", ["latte", "untied", "cola", "hopped", "tricking", "Freind"])
def test_rare_word_or_name_is_not_corrected(tokenizer, word):
    assert not any("is read as" in note for note in tokenizer.encode_source(f"A {word}.").notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw Rose in London.", ["Rose"]),
        ("Zorvane's dog is 5-year-old Quill-Zed.", ["Zorvane", "5", "Quill-Zed"]),
        ("It is on the 5th floor.", ["5"]),
        ("Open notes.txt at (https://a.org/x_(y)).", ["notes.txt", "https://a.org/x_(y)"]),
        ("Run ./go.sh --force in src/app.py.", ["./go.sh", "--force", "src/app.py"]),
        ("See t.co/a or a.org:81/b now.", ["t.co/a", "a.org:81/b"]),
        ("Send %(count)d of $item to {0}.", ["%(count)d", "$item", "{0}"]),
        ("Set user_name in __init__ now.", ["user_name", "__init__"]),
        ("It is **not** _very good_.", ["**", "**", "_", "_"]),
        ("Read [this book](a.org/b) now.", ["[", "](a.org/b)"]),
        ('Click <a href="x y">here</a> :)', ['<a href="x y">', "</a>", ":)"]),
        ("We are 👩‍👩‍👧🇫🇷 in Москва.", ["👩‍👩‍👧🇫🇷", "Москва"]),
        ("Will Smith is here.", ["Will", "Smith"]),
        ("Grace is here.", ["Grace"]),
        ("I met Mr. Green and Noah Black.", ["Green", "Noah", "Black"]),
        ("Don T. Baker's car is here.", ["Don T. Baker"]),
        ("Rose sings.", ["Rose"]),
        ("Olive oil is good.", []),
        ("Will you come?", []),
        ("Will prices rise?", []),
        ("Mark the date.", []),
        ("I gave Noah French lessons.", ["Noah"]),
    ],
)
def test_placeholder_values(tokenizer, text, expected):
    assert list(tokenizer.encode_source(text).placeholder_values.values()) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("3,000", ["3 000"]),
        ("-1,234,567.89", ["-1 234 567,89"]),
        (".5", ["0,5"]),
        ("2.5-3.5", ["2,5-3,5"]),
        ("1.2.3", ["1.2.3"]),
        ("1,2,3", ["1,2,3"]),
        ("version 3.12", ["3.12"]),
        ("+1 (555) 123-4567", ["+1 (555) 123-4567"]),
        ("2.5ml", ["2,5 ml"]),
        ("-4°C", ["-4 °C"]),
        ("$.99", ["0,99 $"]),
        ("C$1,200.50", ["1 200,50 C$"]),
        ("7pm", ["19 h"]),
        ("12 a.m.", ["0 h"]),
        ("12:05 PM", ["12 h 05"]),
        ("7 to 9 pm", ["19 h", "21 h"]),
        ("9-5pm", ["9 h", "17 h"]),
        ("at 14:05", ["14 h 05"]),
        ("a ratio of 1:10", ["1:10"]),
        ("12/25/2024", ["25/12/2024"]),
        ("25/12/2024", ["25/12/2024"]),
    ],
)
def test_value_is_written_in_french(tokenizer, typed, expected):
    source = tokenizer.encode_source(f"They say {typed} again.")
    assert list(source.placeholder_values.values()) == expected


def test_ambiguous_date_is_copied_with_a_note(tokenizer):
    source = tokenizer.encode_source("It is 03/04/2024.")
    assert list(source.placeholder_values.values()) == ["03/04/2024"]
    assert "day and month" in source.notes[0]


@pytest.mark.parametrize(
    ("english", "french", "kind"),
    [
        *[("3,000", french, Kind.NUMBER) for french in ("3 000", "3\u202f000", "3000", "3.000")],
        ("2.5", "2,5", Kind.NUMBER),
        ("10", "dix", Kind.NUMBER),
        *[("7 pm", french, Kind.TIME) for french in ("19 h", "19h", "19h00", "19 heures")],
        ("7:30 a.m.", "7 heures 30 du matin", Kind.TIME),
        *[("$5", french, Kind.QUANTITY) for french in ("5 $", "5$", "5 dollars")],
        ("Anna", "Anna", Kind.FEMININE_VOWEL_NAME),
        ("Quillby", "Quillby", Kind.NAME),
    ],
)
def test_training_pair_shares_one_placeholder(toy_tokenizer, english, french, kind):
    source_ids, target_ids = toy_tokenizer.encode_pair(f"I see {english} here", f"{french} ici")
    assert list_placeholder_kinds(source_ids) == [kind]
    assert target_ids[0] in source_ids
    assert target_ids[1:] == toy_tokenizer.encode_pair("here", "ici")[1]


@pytest.mark.parametrize(("english", "french"), [("3", "3 000"), ("5", "2,5"), ("7 pm", "7 h")])
def test_training_pair_with_different_values_has_no_placeholder(toy_tokenizer, english, french):
    for ids in toy_tokenizer.encode_pair(f"I see {english} here", f"Je vois {french} ici"):
        assert list_placeholder_kinds(ids) == []


@pytest.mark.parametrize(
    ("french", "expected"),
    [
        ("C’est l’été, n'est-ce pas?", "C'est l'été, n'est-ce pas ?"),
        ('"Où?" dit-il : rien!', "« Où ? » dit-il : rien !"),
        ("À 3,50 € (Ÿ猫) ...", "À 3,50 € (Ÿ猫)..."),
        ("C'est celui d'Oluwaseun.", "C'est celui d'Oluwaseun."),
    ],
)
def test_target_round_trip_applies_french_typography(tokenizer, french, expected):
    source = tokenizer.encode_source("It is Oluwaseun's.")
    ids = tokenizer.encode_target(french, source)
    assert UNK_ID not in ids
    assert tokenizer.decode_target(ids, source).text == expected


def test_every_piece_belongs_to_a_labelled_word(tokenizer):
    for text in generate_fuzz_texts(500):
        source = tokenizer.encode_source(text.replace("▁", ""))
        target = tokenizer.decode_target(
            tokenizer.encode_target(source.tokens.text, source), source
        )
        for side in (source.tokens, target):
            assert len(side.ids) == len(side.pieces) == len(side.word_of_piece)
            assert set(side.word_of_piece) == set(range(len(side.words))), text
            assert [side.text[start:end] for start, end in side.spans[:-1]] == [*side.words[:-1]]
            assert all(side.words) and all(side.pieces)


def test_another_target_language_has_its_own_typography_and_formats():
    pairs = [(french, english) for english, french in toy.pairs()]
    tokenizer = SubwordTokenizer.from_corpus(pairs, 600, 600, ("fr", "en"))
    source = tokenizer.encode_source("Elle a un chat ici !")
    ids = tokenizer.encode_target("« She has a cat here ! »", source)
    assert tokenizer.decode_target(ids, source).text == '"She has a cat here!"'
    values = tokenizer.encode_source("Elle a 1 250,5 chat").placeholder_values
    assert list(values.values()) == ["1,250.5"]


def test_values_are_copied_if_a_language_is_unknown():
    tokenizer = SubwordTokenizer.from_corpus(toy.pairs(), 600, 600, ("en", ""))
    values = tokenizer.encode_source("I see 1,250.5 and $5 at 7 pm.").placeholder_values
    assert {"1,250.5", "$5", "7 pm"} <= set(values.values())


def test_elision_does_not_change_the_pieces_of_the_next_word(tokenizer):
    source = tokenizer.encode_source("The school.")
    elided, plain = (tokenizer.encode_target(f, source) for f in ("L'école.", "Une école."))
    assert elided[1:] == plain[1:]
    french = "Aujourd'hui, qu'a-t-il jusqu'à l'aube ?"
    target = tokenizer.decode_target(tokenizer.encode_target(french, source), source)
    assert target.text == french
    assert target.words[:-2] == ("Aujourd'hui", ",", "qu'", "a-t-il", "jusqu'", "à", "l'", "aube")


def test_elisions_are_learnt_but_contractions_are_not():
    nouns = ["anno", "acqua", "amico", "ora", "isola"]
    sentences = [f"un bel {noun} e dell'{noun}" for noun in nouns] + ["don't, it's, o'clock, clock"]
    assert Typography.from_corpus(map(split_words, sentences)).elisions == {"dell'"}


def test_careless_majority_does_not_override_typography():
    sentences = ["Il dit « quoi » ?"] + ['Il dit "quoi"?'] * 3
    typography = Typography.from_corpus(map(split_words, sentences))
    assert (typography.quotes, typography.spaced_punctuation) == ("«»", "?»")


def test_files_round_trip_preserves_the_encoding(tokenizer):
    restored = SubwordTokenizer.from_files(tokenizer.to_files())
    assert restored.to_files() == tokenizer.to_files()
    for text in [*generate_fuzz_texts(300), "i dont think Tom's cats ate turkey on monday"]:
        assert restored.encode_pair(text, text) == tokenizer.encode_pair(text, text)
        assert restored.encode_source(text) == tokenizer.encode_source(text)


@pytest.mark.parametrize(
    "change", [{"quotes": ""}, {"length_ratio": 0}, {"elisions": None}, {"longest": 60}]
)
def test_invalid_tokenizer_json_names_the_key(toy_tokenizer, change):
    files = toy_tokenizer.to_files()
    files["tokenizer.json"] = json.dumps(json.loads(files["tokenizer.json"]) | change).encode()
    with pytest.raises(pydantic.ValidationError, match=next(iter(change))):
        SubwordTokenizer.from_files(files)
