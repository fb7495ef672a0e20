"""Correction of common typing errors and rare negations, with the lexicon as the dictionary.

A wrong correction changes the meaning, whereas an uncorrected word is merely copied. Only typical
errors are therefore considered, and only if the result is a frequent word.
"""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import groupby, product

from s2s.text.corpus_statistics import MIN_WORD_COUNT
from s2s.text.first_names import FIRST_NAMES
from s2s.text.lexicon import Lexicon
from s2s.text.words import Word

_MAX_TYPO_COUNT = 20  # corpora contain typing errors too
_MIN_COUNT_RATIO = 100  # between the correction and the typed word
_MIN_CORRECTION_FREQUENCY = 3e-6
_MAX_TYPO_LENGTH = 20
# The shorter a word, the more real words are one edit away from it: `cola` and `coal`.
_MIN_LENGTH_FOR_EDITS = 7
_MIN_LENGTH_FOR_KNOWN_WORDS = 8
_SHORT_WORD_ERRORS = [("ie", "ei"), ("ei", "ie"), ("ll$", "l"), ("ly$", "lly")]
_INFLECTION = re.compile(r"(?:s|ed|ing)$")
_IRREGULAR_NEGATED_VERBS = {"sha": "shall", "wo": "will", "ca": "can", "ai": "is"}
_COPULA = re.compile(r"am|is|are|was|were|(?:it|that|he|she)'s|\w+'(?:m|re)")
_NEGATED_ADJECTIVE = re.compile(r"un(\w{3,}(?:[ai]ble|ed|al|ful|ive|ous|[ae]nt))")
_PARTICLES = ("out", "off", "you")
_TRIPLE_LETTER = re.compile(r"(\w)\1\1")
_CONFUSED_VOWELS = "aei"


def find_corrections(words: Sequence[Word], lexicon: Lexicon) -> dict[str, str]:
    """Typed word → the form to read instead."""
    corrections = {}
    for index, word in enumerate(words):
        text = word.text
        is_frequent = lexicon.counts.get(text, 0) >= _MAX_TYPO_COUNT
        if word.kind != "word" or (is_frequent and not _TRIPLE_LETTER.search(text)):
            continue
        # A capital indicates a name, except at the start of the sentence.
        is_initial = index == 0 and text.istitle() and len(text) > 4
        previous = words[index - 1].text.lower() if index else ""
        if negation := _expand_negation(text.lower(), previous, lexicon):
            corrections[text] = negation
        elif (text.islower() or is_initial) and text.title() not in FIRST_NAMES:
            may_be_name = is_initial and len(words) > 1
            if correction := _correct_word(text.lower(), lexicon, may_be_name):
                corrections[text] = correction
    return corrections


def _expand_negation(word: str, previous: str, lexicon: Lexicon) -> str | None:
    """Spell out `not` in a rare word, whose negation the network would lose."""
    count = lexicon.get_count(word)
    if count >= min(_MAX_TYPO_COUNT, lexicon.get_count("not") / 100):
        return None
    if word.endswith("n't"):
        return f"{_IRREGULAR_NEGATED_VERBS.get(word[:-3], word[:-3])} not"
    # Only a predicate: `is unzipped` means `is not zipped`, but `I unzipped it` is no negation.
    match = _COPULA.fullmatch(previous) and _NEGATED_ADJECTIVE.fullmatch(word)
    return f"not {match[1]}" if match and lexicon.get_count(match[1]) > 2 * count else None


def _correct_word(word: str, lexicon: Lexicon, may_be_name: bool) -> str | None:
    count = lexicon.get_count(word)
    if len(word) > _MAX_TYPO_LENGTH or not word.isascii():
        return None
    if _TRIPLE_LETTER.search(word):
        candidates = [*_vary_repeated_letters(word)]
    elif _is_plausible_word(word, lexicon):
        return None
    elif len(word) < _MIN_LENGTH_FOR_EDITS:
        candidates = [swap for swap in _swap_letters(word) if swap in lexicon.function_words]
        candidates += [re.sub(error, fix, word) for error, fix in _SHORT_WORD_ERRORS]
    else:
        candidates = [*_swap_letters(word), *_vary_repeated_letters(word), word.replace("-", "")]
        candidates += [] if may_be_name else _edit_inner_letter(word)
    candidates = [candidate for candidate in candidates if candidate != word]
    best = max(candidates, key=lexicon.get_count, default="")
    min_count = _MIN_CORRECTION_FREQUENCY * lexicon.total_count
    if lexicon.get_count(best) >= max(min_count, _MIN_COUNT_RATIO * count, MIN_WORD_COUNT):
        return lexicon.get_canonical_form(best)
    for particle in () if may_be_name or count else _PARTICLES:  # `logout`, `thankyou`
        verb = word.removesuffix(particle)
        if len(verb) > 2 and lexicon.counts.get(verb, 0) >= _MAX_TYPO_COUNT:
            return f"{verb} {particle}"
    return None


def _is_plausible_word(word: str, lexicon: Lexicon) -> bool:
    """Whether `word` is frequent, short and known, or an inflection of a frequent word."""
    stem = _INFLECTION.sub("", word)
    return (len(word) < _MIN_LENGTH_FOR_KNOWN_WORDS and lexicon.get_count(word) > 0) or any(
        lexicon.get_count(form) >= _MAX_TYPO_COUNT
        for form in ([word] if stem == word else [word, stem, stem + "e"])
    )


def _swap_letters(word: str) -> Iterator[str]:
    """`yuo`, `recieved`"""
    for index in range(len(word) - 1 if len(word) > 2 else 0):
        yield word[:index] + word[index + 1] + word[index] + word[index + 2 :]


def _vary_repeated_letters(word: str) -> Iterator[str]:
    """`sooo`, `untill`, `tommorow`: shorten any runs, and double at most one letter."""
    runs = [(letter, len(list(run))) for letter, run in groupby(word)]
    if sum(length > 1 for _, length in runs) > 3:  # bounds the number of combinations
        return
    choices = [(letter, 2 * letter) if length > 1 else (letter,) for letter, length in runs]
    for parts in product(*choices):
        shortened = "".join(parts)
        yield shortened
        for index in range(1, len(shortened) if len(shortened) > 4 else 0):
            yield shortened[: index + 1] + shortened[index:]


def _edit_inner_letter(word: str) -> Iterator[str]:
    """`definately`, `arguement`, `goverment`. Prefixes and suffixes carry meaning, so they stay."""
    for index in range(2, len(word) - 2):
        head, letter, tail = word[:index], word[index], word[index + 1 :]
        yield from (head + missing + letter + tail for missing in string.ascii_lowercase)
        # The first vowel is usually stressed, and rarely misspelt: `tricking` is not `tracking`.
        if letter in _CONFUSED_VOWELS and re.search("[aeiouy]", head):
            yield from (head + vowel + tail for vowel in ["", *_CONFUSED_VOWELS])
