"""Data augmentation for input that corpora lack: unknown words, emoji, markup and clauses."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from s2s.text import placeholders
from s2s.text.placeholders import SLOTS_PER_KIND, Kind
from s2s.text.subwords import SubwordTokenizer
from s2s.training.data.examples import Example, Examples, compute_word_indices

_AUGMENTED_FRACTION = 0.08
_MIN_CONFIDENCE = 0.8
_MAX_PHRASE_WORDS = 4
_VOWEL_NAME_PROBABILITY = 0.35


class AlignedSpans(NamedTuple):
    """A range of source pieces and the range of target pieces that translates it."""

    source_start: int
    source_stop: int
    start: int
    stop: int

    @classmethod
    def at(cls, source_index: int, target_index: int) -> "AlignedSpans":
        """Empty spans: an insertion point."""
        return cls(source_index, source_index, target_index, target_index)


class Augmenter:
    def __init__(self, tokenizer: SubwordTokenizer, seed: int) -> None:
        self.source, self.target = tokenizer.source, tokenizer.target
        self.random = random.Random(seed)
        # ` de` and ` que` without their last letter: words that would elide before a vowel.
        self.elidable_stems = {
            f" {word[:-1]}" for word in tokenizer.preprocessor.typography.elisions
        }
        self.transforms = {
            self._end_with_comma: 0.1,
            self._insert_markup_at_edge: 0.1,
            self._insert_markup_at_word: 0.17,
            self._enclose_phrase_in_markup: 0.18,
            self._mask_words: 0.45,
        }

    def augment(self, examples: Examples | Sequence[Example]) -> list[Example]:
        """Return transformed copies of a random sample of `examples`, which must be aligned."""
        count = int(len(examples) * _AUGMENTED_FRACTION)
        indices = self.random.sample(range(len(examples)), count)
        transforms = self.random.choices([*self.transforms], [*self.transforms.values()], k=count)
        results = (f(examples[index]) for f, index in zip(transforms, indices, strict=True))
        return [example for example in results if example]

    def _end_with_comma(self, example: Example) -> Example | None:
        """A part of a sentence that exceeds `max_source_length` ends this way."""
        if not self._ends_with_punctuation(example):
            return None
        return example._replace(
            source=[*example.source[:-2], self.source.encode(",")[-1], example.source[-1]],
            target=[*example.target[:-2], self.target.encode(",")[-1], example.target[-1]],
        )

    def _insert_markup_at_edge(self, example: Example) -> Example | None:
        start = AlignedSpans.at(0, 0)
        end, before_punctuation = (
            AlignedSpans.at(len(example.source) - offset, len(example.target) - offset)
            for offset in (1, 2)
        )
        choices = [[start], [end], [start, end]]
        if self._ends_with_punctuation(example):
            choices += [[before_punctuation], [start, before_punctuation]]
        return self._insert_markup(example, self.random.choice(choices))

    def _insert_markup_at_word(self, example: Example) -> Example | None:
        """An emoji before or after a word, or a pair of tags around it."""
        if not (candidates := list(self._find_aligned_words(example))):
            return None
        before, after = _get_boundaries(self.random.choice(candidates))
        points = self.random.choice([[before], [after], *[[before, after]] * 4])
        return self._insert_markup(example, points)

    def _enclose_phrase_in_markup(self, example: Example) -> Example | None:
        if not (candidates := list(self._find_aligned_phrases(example))):
            return None
        return self._insert_markup(example, _get_boundaries(self.random.choice(candidates)))

    def _mask_words(self, example: Example) -> Example | None:
        """Replace the names with placeholders or, if there is none, the rarest word."""
        if not (candidates := list(self._find_aligned_words(example))):
            return None
        names = [spans for spans in candidates if self._is_name(example, spans)]
        # A rare word has more pieces, and pieces with higher ids.
        rarest = max(
            candidates,
            key=lambda s: (s.source_stop - s.source_start, example.source[s.source_start]),
        )
        # From right to left, so that the indices of the remaining spans stay valid.
        masked, target_limit = example, len(example.target)
        for spans in reversed(names or [rarest]):
            kind = self._choose_name_kind(example, spans) if names else Kind.WORD
            if spans.stop <= target_limit and (tokens := self._allocate(masked, kind, 1)):
                masked, target_limit = self._splice(masked, spans, tokens[0]), spans.start
        return masked

    def _find_word_boundaries(self, example: Example) -> list[int]:
        """The index of each source word's first piece. The last word is the EOS token."""
        words = compute_word_indices(np.array(example.source), self.source.word_starts)
        return np.searchsorted(words, np.arange(words[-1] + 1)).tolist()

    def _find_aligned_words(self, example: Example) -> Iterator[AlignedSpans]:
        """Source words that are confidently aligned with exactly one target word."""
        boundaries = self._find_word_boundaries(example)
        linked: list[list[int]] = [[] for _ in boundaries]
        for index, word in enumerate(example.links[:-1]):
            if example.confidence[index] > _MIN_CONFIDENCE:
                linked[word].append(index)
        for word, indices in enumerate(linked[:-1]):
            if not indices:
                continue
            start, stop = indices[0], indices[0] + 1
            while not self.target.word_starts[example.target[stop]]:
                stop += 1
            spans = AlignedSpans(boundaries[word], boundaries[word + 1], start, stop)
            if indices[-1] < stop and self._is_plain_text(example, spans):
                yield spans

    def _find_aligned_phrases(self, example: Example) -> Iterator[AlignedSpans]:
        """Runs of source words whose translation is a run of whole target words."""
        boundaries = self._find_word_boundaries(example)
        word_count = self.random.randint(2, _MAX_PHRASE_WORDS)
        for first in range(len(boundaries) - word_count):
            phrase = range(first, first + word_count)
            indices = [index for index, word in enumerate(example.links[:-1]) if word in phrase]
            if not indices or indices[-1] - indices[0] >= len(indices):
                continue
            start, stop = indices[0], indices[-1] + 1
            spans = AlignedSpans(boundaries[first], boundaries[phrase.stop], start, stop)
            if (
                set(example.links[start:stop]) == set(phrase)
                and sum(example.confidence[start:stop]) > _MIN_CONFIDENCE * len(indices)
                and self.target.word_starts[example.target[stop]]
                and self._is_plain_text(example, spans)
            ):
                yield spans

    def _is_plain_text(self, example: Example, spans: AlignedSpans) -> bool:
        """Whether both spans are whole words of letters, and the target's follows no elision."""
        texts = (
            self.source.decode(example.source[spans.source_start : spans.source_stop]),
            self.target.decode(example.target[spans.start : spans.stop]),
        )
        return not self.target.labels[example.target[spans.start - 1]].endswith("'") and all(
            text[0] == " " and text.replace("' ", "").replace(" ", "").isalpha() for text in texts
        )

    def _is_name(self, example: Example, spans: AlignedSpans) -> bool:
        source_label = self.source.labels[example.source[spans.source_start]]
        target_label = self.target.labels[example.target[spans.start]]
        return source_label[1:2].isupper() and target_label[1:2].isupper()

    def _choose_name_kind(self, example: Example, spans: AlignedSpans) -> Kind:
        previous = self.target.labels[example.target[spans.start - 1]]
        allows_vowel = previous[:-1] not in self.elidable_stems
        has_vowel = allows_vowel and self.random.random() < _VOWEL_NAME_PROBABILITY
        return Kind.VOWEL_NAME if has_vowel else Kind.NAME

    def _ends_with_punctuation(self, example: Example) -> bool:
        return (
            self.source.is_punctuation[example.source[-2]]
            and self.target.is_punctuation[example.target[-2]]
        )

    def _allocate(self, example: Example, kind: Kind, count: int) -> list[int]:
        """Ids of `count` consecutive slots from a random start; none if `example` uses one."""
        first = self.random.randrange(SLOTS_PER_KIND)
        slots = [kind * SLOTS_PER_KIND + (first + i) % SLOTS_PER_KIND for i in range(count)]
        if not {placeholders.slot_of(token) for token in example.source}.isdisjoint(slots):
            return []
        return [placeholders.id_of(slot, spaced=True) for slot in slots]

    def _insert_markup(self, example: Example, points: Sequence[AlignedSpans]) -> Example | None:
        tokens = self._allocate(example, Kind.MARKUP, len(points))
        for point, token in reversed(list(zip(points, tokens, strict=False))):
            example = self._splice(example, point, token)
        return example if tokens else None

    def _splice(self, example: Example, spans: AlignedSpans, token: int) -> Example:
        """Replace both `spans` with `token`, and link its two occurrences."""
        source_start, source_stop, start, stop = spans
        source = [*example.source[:source_start], token, *example.source[source_stop:]]
        word = int(compute_word_indices(np.array(source), self.source.word_starts)[source_start])
        is_insertion = source_start == source_stop
        links = [link + (is_insertion and link >= word) for link in example.links]
        return Example(
            source,
            [*example.target[:start], token, *example.target[stop:]],
            [*links[:start], word, *links[stop:]],
            [*example.confidence[:start], 1.0, *example.confidence[stop:]],
        )


def _get_boundaries(spans: AlignedSpans) -> tuple[AlignedSpans, AlignedSpans]:
    """The insertion points before and after `spans`."""
    return (
        AlignedSpans.at(spans.source_start, spans.start),
        AlignedSpans.at(spans.source_stop, spans.stop),
    )
