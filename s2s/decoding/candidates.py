"""Selects the hypotheses that are worth listing beside the best, and detects degenerate ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from s2s.results import Candidate, Sentence

# A beam must be filled, so it keeps hypotheses with a piece that the model all but excludes.
MIN_PIECE_PROBABILITY = 0.001


def attach_candidates(hypotheses: Sequence[Sentence], prefix_length: int = 0) -> Sentence:
    """The first of `hypotheses`, with itself and the valid runners-up as its `candidates`.

    The first `prefix_length` pieces were forced, so they may be improbable.
    """
    best, *runners_up = hypotheses
    selected = [best]
    for hypothesis in runners_up:
        is_valid = (
            hypothesis.piece_probabilities[prefix_length:].min(initial=1) >= MIN_PIECE_PROBABILITY
            and _count_defects(hypothesis) <= _count_defects(best)
            and not has_repetition(hypothesis)
        )
        if is_valid and not any(_is_variant(hypothesis, other) for other in selected):
            selected.append(hypothesis)
    candidates = tuple(
        Candidate(sentence.text, float(sentence.piece_probabilities.prod(dtype=np.float64)))
        for sentence in selected
    )
    return replace(best, candidates=candidates)


def has_repetition(sentence: Sentence) -> bool:
    """Whether the target repeats n-grams more often than the source accounts for."""

    def get_max_count(words: Sequence[str], order: int) -> int:
        ngrams = Counter(zip(*(words[offset:] for offset in range(order)), strict=False))
        return max(ngrams.values(), default=1)

    target = sentence.target.words
    if len(target) - len(set(target)) < 3:
        return False
    source = [word.lower() for word in sentence.source.words]
    return (
        get_max_count(target, 4) > get_max_count(source, 2)
        or get_max_count(target, 2) > get_max_count(source, 1) + 1
    )


def _is_variant(first: Sentence, second: Sentence) -> bool:
    """Whether one text is a prefix of the other, ignoring case and punctuation."""
    shorter, longer = sorted(map(_get_content_words, (first, second)), key=len)
    return longer[: len(shorter)] == shorter


def _get_content_words(sentence: Sentence) -> list[str]:
    return [word.lower() for word in sentence.target.words[:-1] if any(map(str.isalnum, word))]


def _count_defects(sentence: Sentence) -> int:
    """Doubled words, consecutive punctuation, and unbalanced brackets or quotation marks."""
    text, words = sentence.text, sentence.target.words[:-1]
    doubled_count = sum(
        left.lower() == right.lower() or not any(map(str.isalnum, left + right))
        for left, right in pairwise(words)
    )
    pairs = ("()", "[]", "«»", "“”")
    unbalanced_count = sum(abs(text.count(pair[0]) - text.count(pair[1])) for pair in pairs)
    return doubled_count + unbalanced_count + text.count('"') % 2
