"""Example sentences. A caption is shown only if the model's output confirms what it says."""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from s2s.decoding.steering import alternatives
from s2s.decoding.translation import evaluate
from s2s.serialization.checkpoint import Model

MAX_UNCAPTIONED_EXAMPLES = 4
MIN_LINK_WEIGHT = 0.5


class Example(NamedTuple):
    title: str
    text: str
    caption: str = ""
    # What the caption asserts:
    pattern: str = ""  # a regular expression that the translation matches
    links: tuple[tuple[str, str], ...] = ()  # (target word, the source word that it attends to)
    interchangeable: tuple[str, ...] = ()  # one is in the translation, the rest its alternatives


EXAMPLES = (
    Example(
        "Adjective order",
        "She bought a red car.",
        "The colour follows the noun in French, so attention crosses over.",
        pattern=r"voiture rouge",
        links=(("voiture", "car"), ("rouge", "red")),
    ),
    Example(
        "ne … pas",
        "I do not understand this question.",
        "One “not” becomes two French words, one on each side of the verb.",
        pattern=r"\bne comprends pas\b",
    ),
    Example(
        "Object pronouns",
        "I see you every day.",
        "“You” moves in front of the verb. Select its French to choose between te and vous.",
        pattern=r"^Je (te|vous) vois\b",
        interchangeable=("te", "vous"),
    ),
    Example(
        "Agreement",
        "The little girl is happy.",
        "“Girl” makes the article and both adjectives feminine.",
        pattern=r"^La petite fille est (heureuse|contente)\.",
    ),
    Example(
        "A question",
        "Where do you live?",
        "“Do” has no French word of its own: the verb and its subject change places.",
        pattern=r"^Où (habite|vi)\w+-(tu|vous)\b",
    ),
    Example(
        "An idiom",
        "My old car finally kicked the bucket.",
        "French says “a rendu l’âme”. This model misses the idiom, and translates the bucket.",
        pattern=r"\bseau\b",
    ),
)

_verified_examples: WeakKeyDictionary[Model, list[Example]] = WeakKeyDictionary()


def get_examples(model: Model, include_private: bool) -> list[Example]:
    """The model's own dev sentences if `include_private`, else examples in its source language."""
    if model.examples and include_private:
        return [Example(text, text) for text in model.examples[:MAX_UNCAPTIONED_EXAMPLES]]
    if model.config.source_language != "English":
        return []
    if model.config.target_language != "French":
        return [Example(text, text) for _, text, *_ in EXAMPLES[:MAX_UNCAPTIONED_EXAMPLES]]
    if model not in _verified_examples:
        _verified_examples[model] = [
            example if is_caption_true(model, example) else Example(example.title, example.text)
            for example in EXAMPLES
        ]
    return _verified_examples[model]


def is_caption_true(model: Model, example: Example) -> bool:
    sentence, *other_parts = evaluate(model, example.text).sentences
    if other_parts or not re.search(example.pattern, sentence.text):
        return False
    source_words, target_words = sentence.source_words, sentence.target_words
    for target, source in example.links:
        if sentence.attention is None or target not in target_words or source not in source_words:
            return False
        weight = sentence.attention[target_words.index(target), source_words.index(source)]
        if weight < MIN_LINK_WEIGHT:
            return False
    return not example.interchangeable or any(
        {option.word for option in alternatives(model, sentence, index)}
        >= set(example.interchangeable)
        for index, word in enumerate(target_words)
        if word in example.interchangeable
    )
