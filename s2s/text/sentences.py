"""Sentence segmentation, and splitting of a long sentence into parts."""

import re

import sentencex

from s2s.text.words import CLOSERS, OPENERS, Word, clean, split_words

_PUNCTUATION_RUN = re.compile(r"[?!]{2,}")
# Matches after abbreviations at which sentencex would end the sentence. Some can end one, so they
# count only before a lower-case letter or a digit.
_AFTER_ABBREVIATION = re.compile(
    r"\b(?i:vs|cf|e\.g|i\.e|incl|excl|approx|esp|dept|feat)\. $"
    r"|\b(?:etc|[ap]\.m|[Ff]ig|[Vv]ol|[Cc]h|pp?|ca|min|max|hrs?|sec|oz|lbs?|ft|tsp|tbsp|Inc|Ltd|Co"
    r"|Ave|Rd|St|Jr|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\. [a-z\d]$|\b[Nn]o\. \d$"
)
_SPLIT_COSTS = {";": 0, ":": 0, ".": 0, ",": 0.05}  # by the preceding word
_DEFAULT_SPLIT_COST = 0.4


def split_sentences(line: str, language_code: str) -> list[str]:
    """Split one line. No character is dropped, and no link or tag is divided."""
    line = clean(line)
    # sentencex misses `what?! no`, so it is given one punctuation character at the same offset.
    masked = _PUNCTUATION_RUN.sub(lambda run: "?".rjust(len(run[0]), "x"), line)
    segments = [text.strip() for text in sentencex.segment(language_code, masked) if text.strip()]
    if len(segments) < 2:
        return [line] if line else []
    words = split_words(line)
    index_by_start = {word.start: index for index, word in enumerate(words)}
    boundaries, offset = [0], 0
    for segment in segments:
        offset = masked.index(segment, offset)
        index = index_by_start.get(offset, 0)
        while 0 < index < len(words) and _belongs_to_previous_sentence(words[index]):
            index += 1
        if 0 < index < len(words):
            start = words[index].start
            if start > boundaries[-1] and not _follows_abbreviation(line, start):
                boundaries.append(start)
        offset += len(segment)
    ends = [*boundaries[1:], None]
    return [line[start:end].strip() for start, end in zip(boundaries, ends, strict=True)]


def _follows_abbreviation(line: str, start: int) -> bool:
    return any(
        _AFTER_ABBREVIATION.search(line, max(start - 9, 0), end) for end in (start, start + 1)
    )


def _belongs_to_previous_sentence(word: Word) -> bool:
    """An emoji, a closing tag or a closing bracket after the final punctuation does."""
    is_opening_markup = re.match(r"<[A-Za-z]|!?\[", word.text) or (
        word.spaced and word.text[0] in "*_"
    )
    return word.text[0] in CLOSERS or (word.kind == "markup" and not is_opening_markup)


def split_in_half(sentence: str) -> tuple[str, str] | None:
    """Split near the middle, at punctuation if possible. Return None for a single word."""
    words = split_words(sentence)

    def compute_cost(index: int) -> float:
        previous, word = words[index - 1].text, words[index]
        distance = abs(index / len(words) - 0.5)
        if word.text[0] in CLOSERS or previous in OPENERS or not word.spaced:
            return distance + 1
        return distance + _SPLIT_COSTS.get(previous, _DEFAULT_SPLIT_COST)

    if len(words) < 2:
        return None
    boundary = words[min(range(1, len(words)), key=compute_cost)].start
    return sentence[:boundary].rstrip(), sentence[boundary:]
