import random
from itertools import permutations

import numpy as np
import pytest

import s2s
from s2s.decoding.edits import apply_edits
from s2s.results import Alternative, BlockEdit, ForceEdit, ReplaceEdit
from s2s.text import placeholders
from s2s.text.tokenizer import EOS_ID

TEXTS = (
    "She bought a red car.",
    "Where do you live?",
    "You are very kind.",
    "Tom paid 250 dollars for the old green table.",
)


def translate_sentence(model, text):
    (sentence,) = s2s.evaluate(model, text).sentences
    return sentence


def select_word(model, sentence, index, word=None):
    """Selects `word`, or else the most probable other word."""
    options = [o for o in s2s.alternatives(model, sentence, index) if word in (None, o.word)]
    option = next(o for o in options if word or o.word != sentence.target_words[index])
    return s2s.replace_word(model, sentence, index, option)


def test_forcing_the_models_own_translation_gives_its_heatmap(fp32_model):
    own = translate_sentence(fp32_model, "Zorvane bought 2 red cars.")
    forced = s2s.force(fp32_model, "Zorvane bought 2 red cars.", own.text)
    np.testing.assert_allclose(forced.attention, own.attention, atol=1e-4)
    np.testing.assert_allclose(forced.confidence, own.confidence, atol=1e-4)


def test_any_text_can_be_forced_and_a_wrong_word_is_improbable(default_model):
    forced = s2s.force(default_model, "She bought a red car.", "Elle a acheté une girafe 猫 rouge.")
    confidence = dict(zip(forced.target_words, forced.confidence, strict=True))
    assert confidence["girafe"] < 0.01 < confidence["acheté"]
    assert "猫" in forced.text


def test_replacing_the_pronoun_changes_the_verb(default_model):
    sentence = translate_sentence(default_model, "You are very kind.")
    assert select_word(default_model, sentence, 0, "Tu").text.startswith("Tu es ")
    assert select_word(default_model, sentence, 0, "Vous").text.startswith("Vous êtes ")


@pytest.mark.parametrize("name", ["default", "bahdanau"])
def test_every_alternative_applies_with_the_probability_that_was_listed(name):
    model = s2s.load(name)
    sentence = s2s.evaluate(model, 'Zorvane said "she is kind" 5 times.').sentences[0]
    for index in range(len(sentence.target_words)):
        prefix_length = sentence.target.word_of_piece.index(index)
        options = s2s.alternatives(model, sentence, index, 3)
        probabilities = [option.probability for option in options]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) < 1.001
        for option in options:
            changed = s2s.replace_word(model, sentence, index, option)
            assert changed.target.ids[:prefix_length] == sentence.target.ids[:prefix_length]
            assert changed.target_words[index] == option.word
            assert changed.confidence[index] == pytest.approx(option.probability, abs=0.01)


def test_blocked_word_gets_no_attention_until_it_is_unblocked(default_model):
    sentence = translate_sentence(default_model, "She bought a red car.")
    blocked = s2s.block(default_model, sentence, [3])
    assert not blocked.attention[:, 3].any()
    assert not s2s.force(default_model, blocked, sentence.text).attention[:, 3].any()
    assert s2s.block(default_model, blocked, []).text == sentence.text


def test_blocked_placeholder_is_optional_and_the_others_are_required(default_model):
    sentence = translate_sentence(default_model, "Zorvane paid 250 dollars.")
    blocked = s2s.block(default_model, sentence, [2])
    confidence = dict(zip(blocked.target_words, blocked.confidence, strict=True))
    assert confidence.get("250", 1) > 0.01  # absent, or the model's own choice
    assert blocked.text.count("Zorvane") == 1


def test_block_keeps_a_replacement_and_a_forced_text(default_model):
    sentence = translate_sentence(default_model, "I see you every day.")
    replaced = select_word(default_model, sentence, 1)
    assert s2s.block(default_model, replaced, [4]).target_words[:2] == replaced.target_words[:2]
    forced = s2s.block(default_model, s2s.force(default_model, sentence, "Le chat dort."), [4])
    assert forced.text == "Le chat dort."
    assert not forced.attention[:, 4].any()


def test_replacing_an_earlier_word_keeps_a_later_replacement(default_model):
    sentence = translate_sentence(default_model, "She bought a red car.")
    later = select_word(default_model, sentence, sentence.target_words.index("voiture"))
    both = select_word(default_model, later, 0)
    assert both.target_words[0] != sentence.target_words[0]
    assert later.edits[0].word in both.target_words


@pytest.mark.parametrize("seed", range(4))
def test_order_of_edits_does_not_change_the_result(fp32_model, seed):
    rng, model = random.Random(seed), fp32_model
    sentence = translate_sentence(model, TEXTS[seed])
    indices = rng.sample(range(len(sentence.target_words) - 2), 2)
    edits = [select_word(model, sentence, index).edits[0] for index in indices]
    edits.append(BlockEdit(rng.randrange(4)))
    source = model.tokenizer.encode_source(TEXTS[seed])
    results = [apply_edits(model, source, order) for order in permutations(edits)]
    assert len({result.target.ids for result in results}) == 1
    assert {edits[0].word.lower(), edits[1].word.lower()} <= set(
        map(str.lower, results[0].target_words)
    )


def test_replacement_with_ids_of_another_vocabulary_uses_its_text(default_model):
    source = default_model.tokenizer.encode_source("She bought a red car.")
    for ids in ((700,), (10**9,), ()):
        edits = [ForceEdit("Elle a une voiture."), ReplaceEdit(3, "voiture", "maison", ids)]
        assert apply_edits(default_model, source, edits).text.startswith("Elle a une maison")


def test_work_for_replacements_is_limited(default_model):
    source = default_model.tokenizer.encode_source("Yes. " * 150)
    edits = [ReplaceEdit(index, "oui", "non", ()) for index in range(20)]
    with pytest.raises(s2s.S2SError, match="too many replaced words"):
        apply_edits(default_model, source, edits)


def test_first_candidate_is_the_translation(default_model):
    sentence = translate_sentence(default_model, "Where do you live?")
    assert len(sentence.candidates) > 1
    assert sentence.candidates[0].text == sentence.text
    expected = np.prod(sentence.confidence)
    assert sentence.candidates[0].probability == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("text", TEXTS)
def test_no_candidate_extends_another(default_model, text):
    (sentence,) = s2s.evaluate(default_model, text, beam=12).sentences
    texts = [candidate.text for candidate in sentence.candidates]
    assert not [(a, b) for a, b in permutations(texts, 2) if a.startswith(b)]
    assert not [text for text in texts if ".." in text or "»" in text]


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda m, s: s2s.block(m, s, [0, 1, 2]), "at least one word"),
        (lambda m, s: s2s.block(m, s, [99]), "no word 99"),
        (lambda m, s: s2s.alternatives(m, s, -1), "no word -1"),
        (lambda m, s: s2s.force(m, s, " "), "empty"),
        (lambda m, s: s2s.force(m, "", "Oui."), "empty"),
        (lambda m, s: s2s.force(m, s, "oui " * 500), "limit"),
        (lambda m, s: s2s.restore(m, "Hi.", [10**9, EOS_ID]), "no piece"),
        (lambda m, s: s2s.restore(m, "Hi.", [500]), "EOS token"),
        (lambda m, s: s2s.restore(m, "Hi.", [placeholders.IDS.start, EOS_ID]), "does not contain"),
        (lambda m, s: s2s.replace_word(m, s, 0, Alternative("x", 1, (0,))), "no piece"),
        (lambda m, s: s2s.block(s2s.load("bahdanau"), s, [0]), "another model"),
    ],
)
def test_invalid_argument_is_named(default_model, call, expected_message):
    with pytest.raises(s2s.S2SError, match=expected_message):
        call(default_model, translate_sentence(default_model, "I am here."))
