"""The source words that the network has learnt, with their counts and canonical spellings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from s2s.text.corpus_statistics import MIN_WORD_COUNT, CorpusStatistics, is_independent_word
from s2s.text.words import FINAL_PUNCTUATION

# Counts cannot tell these from careless typing (`french`) where the capitalized form dominates.
_CAPITONYMS = frozenset(["march", "polish", "turkey"])
_NEGATIVE_PREFIX = re.compile(r"un|i[lmnr]|[dm]is|de|non|anti")
_FIRST_TWO_WORDS = re.compile(r"([\w']+) ([\w']+)")
_MAX_UNPUNCTUATED_LENGTH = 60  # characters; longer sentences are rarely typed without punctuation
_MIN_OPENING_COUNT = 5
_MIN_CASED_FREQUENCY = 1e-5  # a rarer capitalized form may be read in lower case


@dataclass(frozen=True)
class Lexicon:
    # Words and punctuation. A capitalized entry is a form that the network reads: London, Monday.
    counts: dict[str, int]
    number_suffixes: frozenset[str]  # the `th` of `5th`
    # The first 0, 1 or 2 words of a sentence → its usual final punctuation. Empty for a corpus
    # whose sentences mostly have none.
    final_punctuation: dict[str, str]

    @classmethod
    def from_corpus(cls, statistics: CorpusStatistics, sentences: Iterable[str]) -> "Lexicon":
        lexicon = cls(statistics.count_forms(), statistics.find_number_suffixes(), {})
        return replace(lexicon, final_punctuation=lexicon._learn_final_punctuation(sentences))

    def add_counts(self, counts: dict[str, int]) -> "Lexicon":
        return replace(self, counts=dict(Counter(self.counts) + Counter(counts)))

    def merge(self, other: "Lexicon") -> "Lexicon":
        """Add a fine-tuning corpus's lexicon. Known words keep their canonical spelling."""
        counts: Counter[str] = Counter()
        for form, count in other.counts.items():
            counts[self.canonical_forms.get(form, form)] += count
        punctuation = other.final_punctuation and other.final_punctuation | self.final_punctuation
        suffixes = self.number_suffixes | other.number_suffixes
        return Lexicon(self.counts, suffixes, punctuation).add_counts(counts)

    @cached_property
    def canonical_forms(self) -> dict[str, str]:
        """Lower-case spelling → the form to read instead: `london` → `London`, `dont` → `don't`."""
        counts, canonical = self.counts, {}
        special_forms = [form for form in counts if "'" in form[1:] or form != form.lower()]
        for form in sorted(special_forms, key=lambda form: (counts[form], form)):
            lower, count = form.lower(), counts[form]
            is_word = lower in _CAPITONYMS or is_independent_word(counts.get(lower, 0), count)
            if form != lower and not (is_word and lower in counts):
                canonical[lower] = form
            bare = lower.replace("'", "")
            # `bakers` is more likely a plural than `baker's`.
            is_plural = form.endswith("'s") and count < 30
            bare_count = counts.get(bare, 0) + counts.get(bare.title(), 0)
            if bare != lower and count >= max(MIN_WORD_COUNT, 100 * bare_count) and not is_plural:
                canonical[bare] = form
        return canonical

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The 100 most frequent entries."""
        return frozenset(sorted(self.counts, key=self.counts.__getitem__)[-100:])

    @cached_property
    def total_count(self) -> int:
        return sum(self.counts.values())

    def get_canonical_form(self, word: str) -> str | None:
        """The entry for `word` when its case carries no information; None if it is unknown."""
        lower = word.lower()
        return self.canonical_forms.get(lower) or (lower if lower in self.counts else None)

    def get_cased_form(self, word: str) -> str | None:
        """The entry for a `word` that is capitalized inside a sentence; None if it is unknown."""
        count, lower = self.counts.get(word), word.lower()
        if count is None:
            return None
        # `Fisheries` is read as `fisheries`, which the network has seen far more often.
        is_rare = count < _MIN_CASED_FREQUENCY * self.total_count and 5 * count < self.counts.get(
            lower, 0
        )
        return lower if is_rare and word.istitle() else word

    def get_count(self, word: str) -> int:
        return self.counts.get(self.get_canonical_form(word) or "", 0)

    def drop_apostrophe(self, form: str) -> str:
        """The entry that is read if `form` is typed without its apostrophe."""
        return ("'" in form and self.get_canonical_form(form.replace("'", ""))) or form

    def is_derived(self, word: str) -> bool:
        """Whether `word` is a known stem with an affix, so that its subwords carry meaning."""
        stems = [word[:-length] for length in (1, 2, 3, 4) if len(word) - length >= 3 + length // 2]
        if not _NEGATIVE_PREFIX.match(word):  # the network may drop a prefix that it has not learnt
            stems += [word[length:] for length in (2, 3, 4, 5) if len(word) - length >= 5]
        return any(self.counts.get(stem, 0) >= MIN_WORD_COUNT for stem in stems)

    def get_final_punctuation(self, words: Sequence[str]) -> str:
        """The usual final punctuation of a sentence that consists of `words`."""
        keys = [" ".join(words[:2]).lower(), words[0].lower(), *[""] * (len(words) > 2)]
        return next(filter(None, map(self.final_punctuation.get, keys)), "")

    def _learn_final_punctuation(self, sentences: Iterable[str]) -> dict[str, str]:
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        sentence_count = 0
        for sentence in sentences:
            # The final punctuation of `Good morning, how are you?` belongs to its second clause.
            if len(sentence) > _MAX_UNPUNCTUATED_LENGTH or " " not in sentence or "," in sentence:
                continue
            sentence_count += 1
            if sentence[-1] in FINAL_PUNCTUATION:
                match = _FIRST_TWO_WORDS.match(sentence.lower().replace("’", "'"))
                for key in ("", match[1], match[0]) if match else ("",):
                    votes[key][sentence[-1]] += 1
        if 2 * votes[""].total() <= sentence_count:
            return {}
        majority = {
            key: counts.most_common(1)[0][0]
            for key, counts in votes.items()
            if counts.total() >= _MIN_OPENING_COUNT and all(map(self.get_count, key.split()))
        }
        # A two-word key is stored only if it overrides its first word.
        return {
            key: punctuation
            for key, punctuation in majority.items()
            if " " not in key or majority[key.split()[0]] != punctuation
        }
