"""Word counts of a parallel corpus, and which words a tokenizer may store.

A tokenizer's files get published with the model, so they must hold nothing that identifies a
person or a resource. Links, addresses, paths and codes are recognized by their form. Rare names
are recognized by occurring on both sides of the corpus. All of them are copied through
placeholders, which needs no stored entry.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from s2s.text.first_names import FIRST_NAMES
from s2s.text.words import MAX_WORD_LENGTH, clean, find_sentence_starts, split_words

LETTER_RUN = re.compile(r"[^\W\d_]+")
# Letters joined by single hyphens or apostrophes, or an abbreviation such as `e.g.`
ORDINARY_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*|(?:[^\W\d_]\.){2,3}")
NUMBER_WITH_SUFFIX = re.compile(r"(\d+)([^\W\d]{1,4})")
_FIRST_CHUNK = re.compile(r"[.?!:] (?=(\S+))")

MIN_WORD_COUNT = 3  # for a capitalized word that is translated, and for a hyphenated compound
MIN_COPIED_WORD_COUNT = 20  # for a lower-case word that both languages spell alike
MIN_COPIED_NAME_COUNT = 40  # a name this frequent is learnt with its gender: `au Canada`
_PAIRS_PER_THRESHOLD_STEP = 500_000  # the name thresholds grow with the corpus


def is_independent_word(lower_count: int, capitalized_count: int) -> bool:
    """Whether a lower-case form is a word (`turkey`) rather than careless typing (`london`)."""
    ratio = 25 if lower_count >= MIN_COPIED_WORD_COUNT else 5
    return lower_count * ratio >= capitalized_count


class SideCounts:
    """Counts over one language's sentences. Duplicate sentences count once."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self.sentences = list(dict.fromkeys(sentences))
        # Counting whitespace-separated chunks first means that each is tokenized only once.
        self.chunks = Counter(chain.from_iterable(map(str.split, self.sentences)))
        self.letter_runs: Counter[str] = Counter()
        for chunk, count in self.chunks.items():
            for run in LETTER_RUN.findall(chunk if chunk.isascii() else clean(chunk)):
                self.letter_runs[run] += count

    def count_run(self, run: str) -> int:
        """A lower-case `run` is also counted with a capital, as it has at a sentence start."""
        count = self.letter_runs.get(run, 0)
        return count + self.letter_runs.get(run.title(), 0) if run.islower() else count


class CorpusStatistics:
    """The words of `side`, compared with those of `other_side`."""

    def __init__(self, side: SideCounts, other_side: SideCounts, stores_copied_names: bool) -> None:
        self.side, self.other_side = side, other_side
        self._min_copied_name_count = MIN_COPIED_NAME_COUNT if stores_copied_names else math.inf
        self._threshold_scale = 1 + len(side.sentences) // _PAIRS_PER_THRESHOLD_STEP

    def is_copied(self, run: str) -> bool:
        count = self.side.count_run(run)
        # A much higher count on the other side indicates a homograph, such as `pain`.
        return count / 2 <= self.other_side.count_run(run) <= 3 * count + 10

    def is_storable(self, form: str) -> bool:
        """Whether `form` is an ordinary word that contains no rare name."""
        return (
            len(form) <= MAX_WORD_LENGTH
            and ORDINARY_WORD.fullmatch(form) is not None
            and all(self._is_storable_run(run) for run in LETTER_RUN.findall(form))
        )

    def _is_storable_run(self, run: str) -> bool:
        count = self.side.count_run(run)
        if run.islower():
            return len(run) <= 2 or count >= MIN_COPIED_WORD_COUNT or not self.is_copied(run)
        min_count = self._min_copied_name_count if self.is_copied(run) else MIN_WORD_COUNT
        return run not in FIRST_NAMES and (
            len(run) == 1 or count >= min_count * self._threshold_scale
        )

    def count_forms(self) -> dict[str, int]:
        """Count the storable words and the punctuation, ignoring sentence-initial capitals."""
        counts, initial_counts = self._count_by_position()
        for form, count in (+initial_counts).items():
            lower = form.lower()
            name = LETTER_RUN.match(form)
            is_name = counts[form] > counts[lower] or (
                count > 5 * counts[lower] and name and len(name[0]) > 1 and self.is_copied(name[0])
            )
            counts[form if is_name else lower] += count
        for form, count in list(counts.items()):
            if form.endswith("'s") and not form.islower():
                counts[form[:-2]] += counts.pop(form)
            elif "-" in form[1:-1] and count < MIN_WORD_COUNT:
                del counts[form]
                if form.islower() and form.count("-") == 1:
                    counts.update(dict.fromkeys(form.split("-"), count))
        stored = {}
        for form, count in (+counts).items():
            if len(form) == 1 and not form.isalnum():
                is_stored = count >= MIN_COPIED_WORD_COUNT
            elif form.islower():
                is_stored = self.is_storable(form) and (
                    self.is_storable(form.title())
                    or is_independent_word(count, counts[form.title()])
                )
            else:
                is_stored = count >= MIN_WORD_COUNT and self.is_storable(form)
            if is_stored:
                stored[form] = count
        return stored

    def _count_by_position(self) -> tuple[Counter[str], Counter[str]]:
        """Return the counts of words inside sentences, and at their start."""
        counts: Counter[str] = Counter()
        initial_counts: Counter[str] = Counter()
        first_chunks = Counter(_FIRST_CHUNK.findall(". ".join(["", *self.side.sentences])))
        for chunk, count in self.side.chunks.items():
            bare = chunk.rstrip(".,")
            if bare.isascii() and bare.isalpha() and bare.islower():  # most chunks; for speed
                counts[bare] += count
                continue
            words = split_words(clean(chunk))
            for word, is_first, follows_opener in zip(
                words, find_sentence_starts(words), find_sentence_starts(words, True), strict=True
            ):
                if word.kind in ("word", "punctuation"):
                    initial_count = count if follows_opener else is_first * first_chunks[chunk]
                    initial_counts[word.text] += initial_count
                    counts[word.text] += count - initial_count
        return counts, initial_counts

    def find_number_suffixes(self) -> frozenset[str]:
        """Suffixes of numbers that get translated, such as the `th` of `5th`."""
        votes: Counter[str] = Counter()
        for chunk, count in self.side.chunks.items():
            if chunk[0].isdigit() and (match := NUMBER_WITH_SUFFIX.fullmatch(chunk)):
                votes[match[2]] += count - 2 * self.other_side.chunks[chunk]
        return frozenset(
            suffix for suffix, count in votes.items() if count >= 2 and suffix.islower()
        )


def count_corpus(
    pairs: Sequence[tuple[str, str]], stores_copied_names: bool = True
) -> tuple[CorpusStatistics, CorpusStatistics]:
    """Return the statistics of the source side and of the target side."""
    source, target = (SideCounts(pair[side] for pair in pairs) for side in (0, 1))
    return (
        CorpusStatistics(source, target, stores_copied_names),
        CorpusStatistics(target, source, stores_copied_names),
    )
