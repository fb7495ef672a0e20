"""The default model, through the Python API."""

import gc
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from fuzz import generate_fuzz_texts

import s2s
from s2s.config import CLASSICS
from s2s.decoding import translation
from s2s.decoding.translation import evaluate_many
from s2s.results import EOS_LABEL


def read_cases(file_name):
    lines = (Path(__file__).parent / file_name).read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


CASES = read_cases("typed.jsonl")
KNOWN_MODEL_ERRORS = (  # by the end of the English
    "and then it snowed.",
    "She shouted 'stop' twice.",
    "It is cats vs. dogs.",
    "My sister-in-law is a nurse.",
    "She is left-handed.",
    "Logout",
)
TEXTS = [case["english"] for case in CASES] + [english for english, _ in toy.pairs()[:60]]


@pytest.mark.parametrize(
    "case", CASES + read_cases("typed-more.jsonl"), ids=lambda case: case["english"][:40]
)
def test_what_people_type(fp32_model, case, request):
    """In fp32, because int8 rounding depends on the processor."""
    if case["english"].endswith(KNOWN_MODEL_ERRORS):
        request.applymarker(pytest.mark.xfail(reason="a known error of these weights", strict=True))
    result = s2s.evaluate(fp32_model, case["english"])
    french = result.text
    for substring in case.get("keeps", []):
        assert substring in french
    for pattern in case.get("has", []):
        assert re.search(pattern, french, re.IGNORECASE), french
    if "same_as" in case:
        assert french.lower() == s2s.evaluate(fp32_model, case["same_as"]).text.lower()
    if "sentences" in case:
        assert len(result.sentences) == case["sentences"]
    if "max_words" in case:
        assert len(french.split()) <= case["max_words"]


def test_the_adjective_and_noun_swap_in_the_heatmap(default_model):
    (sentence,) = s2s.evaluate(default_model, "She bought a red car.").sentences
    assert sentence.source_words == ["She", "bought", "a", "red", "car", ".", EOS_LABEL]
    peaks = dict(zip(sentence.target_words, sentence.attention.argmax(axis=1), strict=True))
    assert (sentence.source_words[peaks["voiture"]], sentence.source_words[peaks["rouge"]]) == (
        "car",
        "red",
    )


def test_heatmap_equals_that_of_forced_decoding(fp32_model):
    for sentence in (s for result in evaluate_many(fp32_model, TEXTS) for s in result.sentences):
        restored = s2s.restore(
            fp32_model, sentence.source.text, sentence.target.ids, (), sentence.continues
        )
        assert restored.text == sentence.text
        np.testing.assert_allclose(restored.attention, sentence.attention, atol=1e-4)
        np.testing.assert_allclose(sentence.attention.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("fixture_name", ["default_model", "fp32_model"])
def test_a_text_translates_the_same_alone_in_a_batch_and_on_threads(request, fixture_name):
    model = request.getfixturevalue(fixture_name)
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda text: s2s.evaluate(model, text), TEXTS))
    assert s2s.translate(model, TEXTS) == [result.text for result in alone]
    for single, batched in zip(alone, evaluate_many(model, TEXTS), strict=True):
        for a, b in zip(single.sentences, batched.sentences, strict=True):
            np.testing.assert_allclose(a.attention, b.attention, atol=1e-4)


def test_thread_pool_changes_neither_results_nor_thread_count(default_model, monkeypatch):
    expected, thread_count = s2s.translate(default_model, TEXTS), torch.get_num_threads()
    monkeypatch.setattr(translation, "_BATCH_KILOBYTES", 3000)
    torch.set_num_threads(2)
    try:
        assert s2s.translate(default_model, TEXTS) == expected
        assert gc.isenabled()
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(thread_count)


def test_line_breaks_are_preserved(default_model):
    result = s2s.evaluate(default_model, "Thank you. Come in.\r\n\r\nGood night.\nYes.")
    assert result.gaps == ("", " ", "\n\n", "\n")


def test_list_markers_and_indentation_are_preserved(default_model):
    result = s2s.evaluate(default_model, "1. Open the\ndoor. Come in.\n  - Sit down.\n\n# Thanks")
    assert result.gaps == ("1. ", " ", "\n  - ", "\n\n# ")


@pytest.mark.parametrize(
    "french",
    [
        "Je ne sais pas où est la gare, mais il y a 3,000 choses à voir!",
        "Merci beaucoup.",
        "Qu'est-ce que tu as fait hier avec Marie ?",
        "Nous avons marché jusqu'au marché et nous avons acheté du pain, " * 6 + "puis il a neigé.",
    ],
)
def test_french_input_is_unchanged_with_a_note(default_model, french):
    result = s2s.evaluate(default_model, french)
    assert result.text == french
    assert "target language" in result.sentences[0].notes[0]


def test_english_with_a_french_word_is_translated(default_model):
    assert "dit" in s2s.evaluate(default_model, "She said beaucoup to the waiter.").text


def test_value_without_words_is_converted(default_model):
    assert s2s.translate(default_model, ["3,000", "7pm!", "($5)"]) == ["3 000", "19 h!", "(5 $)"]


def test_a_long_sentence_is_translated_in_parts_and_none_is_dropped(default_model):
    text = " and ".join(f"room {n} is closed" for n in range(100, 160))
    result = s2s.evaluate(default_model, text)
    assert len(result.sentences) > 1
    assert all("in parts" in sentence.notes[0] for sentence in result.sentences)
    assert sorted(re.findall(r"\d+", result.text)) == re.findall(r"\d+", text)


def test_notes_name_unfamiliar_words(default_model):
    assert s2s.evaluate(default_model, "She bought a red car.").sentences[0].notes == ()
    assert (
        "blorptang" in s2s.evaluate(default_model, "My blorptang is asleep.").sentences[0].notes[0]
    )


@pytest.mark.parametrize(
    "text", ["?!", "5083", "猫が好き。", "🎵", "3 + 4 = 7", "<br>", '"', "12:30?"]
)
def test_text_without_words_is_copied(default_model, text):
    assert s2s.evaluate(default_model, text).text == text


@pytest.mark.parametrize("name", ["default", *CLASSICS])
def test_fuzzed_input_gives_a_valid_result(name):
    model = s2s.load(name)
    for result in evaluate_many(
        model, [*generate_fuzz_texts(150), "a" * 5000, "!" * 900, "no " * 300, "-a" * 400]
    ):
        json.dumps(result.to_dict(), allow_nan=False, ensure_ascii=False).encode()
        assert not re.search("[\U0010ff00-\U0010ffff]", result.text)
        for sentence in result.sentences:
            assert (sentence.attention is None) != model.has_attention


def test_empty_text_gives_no_sentence(default_model):
    assert s2s.evaluate(default_model, " \n\u200b").sentences == ()
    assert s2s.translate(default_model, ["", " "]) == ["", ""]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: s2s.evaluate(m, "a" * 5001), "limit is 5,000"),
        (lambda m: s2s.evaluate(m, None), "Expected text"),
        (lambda m: s2s.evaluate(m, "Hi.", beam=0), "beam"),
        (lambda m: s2s.translate(m, "Hi."), "list of texts"),
    ],
)
def test_invalid_argument_error_names_the_cause(default_model, call, cause):
    with pytest.raises(s2s.S2SError, match=cause):
        call(default_model)
