"""Augmented examples stay valid, aligned pairs."""

import numpy as np
import toy

from s2s.text import placeholders
from s2s.text.placeholders import SLOTS_PER_KIND, Kind
from s2s.text.subwords import SubwordTokenizer
from s2s.training.data.augmentation import Augmenter
from s2s.training.data.examples import Example, compute_word_indices


def test_placeholders_are_on_both_sides_and_linked():
    pairs = [*toy.pairs(), ("Here, a cat.", "Ici, un chat.")]
    tokenizer = SubwordTokenizer.from_corpus(pairs, 1000, 1000, ("en", "fr"))
    source, target = tokenizer.encode_pair("I see a red cat.", "Je vois un chat rouge.")
    example = Example(source, target, links=[0, 1, 2, 4, 3, 5, 6], confidence=[1.0] * 7)
    assert len(source) == len(target) == 7

    kinds, texts = set(), set()
    for augmented in Augmenter(tokenizer, seed=0).augment([example] * 5000):
        word_indices = compute_word_indices(
            np.array(augmented.source), tokenizer.source_word_starts
        )
        assert word_indices.tolist() == list(range(len(augmented.source)))
        for token, link in zip(augmented.target, augmented.links, strict=True):
            if token in placeholders.IDS:
                assert augmented.source[link] == token
                kinds.add(Kind(placeholders.slot_of(token) // SLOTS_PER_KIND))
            elif token in target:
                assert augmented.source[link] == source[example.links[target.index(token)]]
        labels = [
            "|" if t in placeholders.IDS else tokenizer.target.labels[t] for t in augmented.target
        ]
        texts.add("".join(labels[:-1]))
    assert kinds == {Kind.WORD, Kind.MARKUP}
    assert {" je vois un| chat rouge|.", " je vois un chat rouge,"} <= texts
