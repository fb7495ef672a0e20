"""Spacing around punctuation, quotation marks, and elision.

Corpora mix `Quoi?` with `Quoi ?`. The network sees one convention on both sides, and the target
language's convention, learnt from the corpus, is applied to its output. It also sees `l'école`
as two words, so that it learns `école` once and not after each article.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from s2s.text.placeholders import MARKUP_CHARACTERS
from s2s.text.words import (
    CLOSERS,
    CLOSING_QUOTE,
    NON_LEXICAL_KINDS,
    OPENERS,
    OPENING_QUOTE,
    QUOTES,
    Word,
)

_QUOTE_PAIRS = {"«": "«»", "„": "„“"}
_ALWAYS_SPACED = OPENERS | frozenset(MARKUP_CHARACTERS + "—")
_MIN_WORDS_AFTER_ELISION = 5  # `l'` precedes many words, `aujourd'` only one
# Careless or machine-translated text omits spaces and uses ASCII quotes, but rarely errs the other
# way. A minority of this size therefore establishes a convention.
_MIN_CONVENTION_FRACTION = 0.15


def standardize_spacing(words: Sequence[Word], forms: Sequence[str], is_source: bool) -> list[str]:
    """Prefix each form with a space where the network's convention has one.

    A source word always gets one, so that `late—too` is read as `late — too`. In a target,
    `et/ou` has to be reproducible.
    """
    result, is_quoted, needs_space = [], False, False
    single_quotes = _match_single_quotes(words) if "'" in forms else {}
    for index, (word, form) in enumerate(zip(words, forms, strict=True)):
        if word.kind not in NON_LEXICAL_KINDS:
            result.append(" " + form if is_source or word.spaced or needs_space else form)
            needs_space = False
            continue
        if form in QUOTES:
            is_quoted = _is_opening_quote(words, index, is_quoted)
            form = OPENING_QUOTE if is_quoted else CLOSING_QUOTE
        form = single_quotes.get(index, form)
        is_separate = form in _ALWAYS_SPACED or word.kind == "markup" or (is_source and form == "-")
        is_closer = form[0] in CLOSERS
        is_spaced = is_separate or (not is_closer and (word.spaced or needs_space))
        result.append(" " + form if is_spaced else form)
        needs_space = is_separate or is_closer
    return result


def _is_opening_quote(words: Sequence[Word], index: int, is_quoted: bool) -> bool:
    quote = words[index]
    if quote.text in "«»":
        return quote.text == "«"
    if index + 1 == len(words):
        return False
    if quote.spaced != words[index + 1].spaced:
        return quote.spaced
    return not is_quoted


def _match_single_quotes(words: Sequence[Word]) -> dict[int, str]:
    """Index → quotation mark, for paired single quotes. An unpaired one is an apostrophe."""
    quotes: dict[int, str] = {}
    opening_index = None
    for index, word in enumerate(words):
        if word.text != "'":
            continue
        if word.spaced or words[index - 1].text in OPENERS:
            opening_index = index
        elif opening_index is not None:
            quotes |= {opening_index: OPENING_QUOTE, index: CLOSING_QUOTE}
            opening_index = None
    return quotes


@dataclass(frozen=True)
class Typography:
    spaced_punctuation: str  # closing punctuation that follows a space, as `?` does in French
    quotes: str
    capitalizes: bool  # whether sentences start with a capital
    elisions: frozenset[str]  # words that attach to the next one: `l'`, `qu'`

    @classmethod
    def from_corpus(cls, sentences: Iterable[Sequence[Word]]) -> "Typography":
        spacing_votes: Counter[str] = Counter()
        quote_counts: Counter[str] = Counter()
        capital_votes = 0
        vocabulary: set[str] = set()
        for words in sentences:
            vocabulary.update([word.text for word in words])
            capital_votes += sum(w.text[0].isupper() - w.text[0].islower() for w in words[:1])
            for word in words[1:]:
                if word.text in CLOSERS or word.text == "»":
                    # Tokenized text does put spaces before periods, commas and brackets.
                    threshold = 0.5 if word.text in ".,)]”" else _MIN_CONVENTION_FRACTION
                    spacing_votes[word.text] += round(100 * (word.spaced - threshold))
            quote_counts.update({word.text for word in words if word.text in QUOTES})
        quote = max(_QUOTE_PAIRS, key=quote_counts.__getitem__)
        is_conventional = quote_counts[quote] > _MIN_CONVENTION_FRACTION * quote_counts['"']
        return cls(
            spaced_punctuation="".join(sorted(+spacing_votes)),
            quotes=_QUOTE_PAIRS[quote] if is_conventional else '""',
            capitalizes=capital_votes >= 0,
            elisions=_find_elisions({word.lower() for word in vocabulary}),
        )

    def split_elisions(self, form: str) -> str:
        """Insert a space after each elided word."""
        head, apostrophe, rest = form.partition("'")
        if rest and self.is_elided(head.strip() + apostrophe):
            return f"{head}' {self.split_elisions(rest)}"
        return form

    def is_elided(self, word: str) -> bool:
        return word.lower() in self.elisions

    def localize_quote(self, word: str) -> str:
        if word == OPENING_QUOTE:
            return self.quotes[0]
        return self.quotes[1] if word == CLOSING_QUOTE else word

    def needs_space(self, previous: str, word: str, has_leading_space: bool) -> bool:
        """Whether a space separates `previous` from `word`, which the network generated."""
        if previous == OPENING_QUOTE or word == CLOSING_QUOTE:
            return self.quotes[1] in self.spaced_punctuation
        if word[:1] in CLOSERS:
            return word[0] in self.spaced_punctuation and previous[-1:] not in "?!"
        return has_leading_space and previous not in OPENERS and not self.is_elided(previous)


def _find_elisions(vocabulary: set[str]) -> frozenset[str]:
    parts = (word.partition("'") for word in vocabulary)
    heads = Counter(head + "'" for head, _, rest in parts if rest in vocabulary)
    return frozenset(head for head, count in heads.items() if count >= _MIN_WORDS_AFTER_ELISION)
