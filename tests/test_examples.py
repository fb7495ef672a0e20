"""A caption is shown only for a model whose output confirms it."""

import re

import pytest

import s2s
from s2s.config import ARCHITECTURES
from s2s.ui.examples import EXAMPLES, get_examples, is_caption_true

ADJECTIVE_ORDER = EXAMPLES[0]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_default_model_confirms_every_caption(default_model, example):
    """After retraining, a failure shows the new output: update that entry of EXAMPLES."""
    translation = s2s.evaluate(default_model, example.text).text
    assert is_caption_true(default_model, example), translation


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_shown_captions_match_the_model_output(name):
    model = s2s.load(name, optimize=True)
    for shown, example in zip(get_examples(model, False), EXAMPLES, strict=True):
        translation = s2s.evaluate(model, example.text).text
        if shown.caption:
            assert re.search(example.pattern, translation)
            assert model.has_attention or "attention" not in shown.caption
        elif not (example.links or example.interchangeable):
            assert not re.search(example.pattern, translation)


@pytest.mark.parametrize(
    "false_claim",
    [
        {"pattern": "rouge voiture"},
        {"links": (("voiture", "red"),)},
        {"links": (("girafe", "car"),)},
        {"interchangeable": ("voiture", "girafe")},
    ],
)
def test_false_claim_is_detected(default_model, false_claim):
    assert not is_caption_true(default_model, ADJECTIVE_ORDER._replace(**false_claim))
