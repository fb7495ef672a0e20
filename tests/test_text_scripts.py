"""The scripts that generate or filter training pairs."""

import random

import pytest

from s2s.corpus.pairs import Pair
from s2s.text.values import ValueFormatter
from scripts.filter_profanity import has_unmatched_profanity
from scripts.generate_pairs import RULES, generate_pairs, generate_time, spell_time


@pytest.mark.parametrize(
    ("english", "french", "expected"),
    [
        ("I made a mistake.", "J'ai merdé.", True),
        ("I don't care.", "Je m'en fous.", True),
        ("Oh, shit!", "Oh, merde !", False),
        ("Open the file.", "Ouvrez le fichier.", False),
        ("They are crazy.", "Ils sont fous.", False),
        ("A picnic in a dead end.", "Un pique-nique dans un cul-de-sac.", False),
        ("It is known: log out.", "C'est connu : déconnectez-vous.", False),
    ],
)
def test_unmatched_profanity(english, french, expected):
    assert has_unmatched_profanity(english, french) is expected


def test_generated_time_equals_the_text_layers_conversion():
    rng, formatter = random.Random(0), ValueFormatter("en", "fr")
    times = [pair for _ in range(300) if (pair := generate_time(rng)).source[-2:] in ("am", "pm")]
    assert len(times) > 100
    assert all(formatter.format_time(english, english, 0) == french for english, french in times)


def test_minutes_before_the_hour_are_subtracted():
    english, french = spell_time(4, 40, random.Random(0))
    assert (english.replace(" minutes", ""), french) == (
        "twenty to four",
        "quatre heures moins vingt",
    )


def test_generated_name_triggers_elision():
    rule = next(rule for rule in RULES if rule.english == "Mary")._replace(pair_count=100)
    pairs = generate_pairs(
        [Pair("I talk about Mary.", "Je parle de Marie.")], rule, random.Random(0)
    )
    for english, french in pairs:
        name = english.removeprefix("I talk about ").replace("Mrs.", "Mme")
        assert french == ("Je parle d'" if name[0] in "AEÉIOU" else "Je parle de ") + name
