"""From the typed words of a sentence to the forms that the network has learnt.

`CLOSE THE WINDOW`, `i dont know` and `we re late` become the canonical sentence. Values, names,
links and unknown words become placeholders.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from s2s.text.corpus_statistics import NUMBER_WITH_SUFFIX
from s2s.text.first_names import FIRST_NAMES
from s2s.text.lexicon import Lexicon
from s2s.text.names import AFTER_TITLE, mark_person_names
from s2s.text.placeholders import Kind, PlaceholderAllocator, infer_kind
from s2s.text.values import ValueFormatter
from s2s.text.words import (
    CLOSERS,
    DASHES,
    FINAL_PUNCTUATION,
    MAX_WORD_LENGTH,
    OPENERS,
    QUOTES,
    Word,
    find_sentence_starts,
    split_clitic,
)

_PUNCTUATION = CLOSERS | OPENERS | QUOTES | FINAL_PUNCTUATION | frozenset("'-")
_TRANSLATED_SYMBOLS = frozenset("$€£¥&/")  # other symbols are always copied
_MIN_SYMBOL_COUNT = 100
_MIN_EMPHASIZED_COUNT = 20  # a rarer word in capitals is taken for an acronym
_JOINERS = re.compile(r"(['-])")
_INTEGER_FIELD = re.compile(r"%.*[dif]")


@dataclass
class Normalizer:
    """Normalizes one sentence, `text`."""

    lexicon: Lexicon
    formatter: ValueFormatter
    allocator: PlaceholderAllocator
    text: str
    corrections: Mapping[str, str] = field(default_factory=dict)  # typed word → form

    def normalize(self, words: list[Word], continues: bool = False) -> tuple[list[Word], list[str]]:
        """Return the words, of which some may have been merged, and a form for each."""
        self._has_case = not self._is_headline(words)
        if self._has_case:
            words = mark_person_names(words, self.text, self.lexicon)
        starts = find_sentence_starts(words, continues)
        counts, canonical_forms = self.lexicon.counts, self.lexicon.canonical_forms
        if self.corrections:
            counts = {}  # disables the shortcut for known words
        return words, [
            word.text
            if word.text in counts and word.text.islower() and word.text not in canonical_forms
            else self._normalize_word(word, is_start)
            for word, is_start in zip(words, starts, strict=True)
        ]

    def _is_headline(self, words: Sequence[Word]) -> bool:
        """Whether the sentence is in title case or capitals, so that case identifies no name."""
        lexicon, evidence = self.lexicon, 0
        for index, word in enumerate(words):
            lower = word.text.lower()
            if word.kind != "word":
                continue
            is_function_word = lower in lexicon.function_words
            if word.text == lower:
                # Title case leaves only short function words in lower case.
                if lower.isalpha() and len(lower) > (3 if is_function_word else 2):
                    return False
            elif lexicon.get_canonical_form(lower) == lower and not (
                word.text in FIRST_NAMES or AFTER_TITLE.match(self.text, word.start)
            ):
                evidence += 2 * bool(index) if is_function_word else 1
                evidence += word.text.isupper() and len(lower) > 1
        return evidence >= 2

    def _normalize_word(self, word: Word, is_start: bool) -> str:
        text, formatter = word.text, self.formatter
        match word.kind:
            case "punctuation":
                return self._normalize_punctuation(text)
            case "word" if text in self.corrections:
                return self.corrections[text]
            case "word" if len(text) <= MAX_WORD_LENGTH:
                return self._find_known_form(text, is_start) or self._split_compound(text, is_start)
            case "name":
                name, clitic = split_clitic(text)
                return self._copy(infer_kind(name), name) + clitic
            case "number":
                number = formatter.format_number(text, self.text, word.start)
                return self._copy_value(Kind.NUMBER, text, number)
            case "time":
                time = formatter.format_time(text, self.text, word.start)
                return self._copy_value(Kind.TIME, text, time)
            case "quantity":
                return self._copy_value(Kind.QUANTITY, text, formatter.format_quantity(text))
            case "markup":
                return self._copy(Kind.MARKUP, text)
        return self._copy(Kind.NUMBER if _INTEGER_FIELD.fullmatch(text) else Kind.NAME, text)

    def _normalize_punctuation(self, text: str) -> str:
        if text in DASHES:
            return "-"
        is_known = text[0] in _PUNCTUATION or (
            text in _TRANSLATED_SYMBOLS and self.lexicon.get_count(text) >= _MIN_SYMBOL_COUNT
        )
        return text if is_known and len(text) < 4 else self._copy(Kind.MARKUP, text)

    def _find_known_form(self, text: str, is_start: bool) -> str | None:
        """Return the lexicon's form of `text`, or None for a name or an unknown word."""
        lexicon = self.lexicon
        canonical = lexicon.get_canonical_form(text)
        if text == text.lower() or not self._has_case:
            return canonical
        if is_start:
            is_usually_cased = lexicon.counts.get(text, 0) > lexicon.counts.get(text.lower(), 0)
            return text if is_usually_cased else canonical
        is_emphasized = text.isupper() and lexicon.get_count(text) >= _MIN_EMPHASIZED_COUNT
        is_ordinary = is_emphasized or canonical in lexicon.function_words
        return lexicon.get_cased_form(text) or (canonical if is_ordinary else None)

    def _split_compound(self, text: str, is_start: bool) -> str:
        """`Zorvane's` and `5-year-old` are read by part; `O'Neil` and `555-0142` as a whole."""
        stem, clitic = split_clitic(text)
        parts = _JOINERS.split(stem)
        if not any(part.islower() and part in self.lexicon.counts for part in parts[::2]):
            parts = [stem]
        parts[::2] = [
            self._find_known_form(part, is_start and not index) or self._normalize_unknown(part)
            for index, part in enumerate(parts[::2])
        ]
        return "".join(parts) + clitic

    def _normalize_unknown(self, text: str) -> str:
        lower = text.lower()
        is_caseless = text == lower or not self._has_case
        match = NUMBER_WITH_SUFFIX.fullmatch(lower)
        if match and is_caseless and match[2] in self.lexicon.number_suffixes:
            if lower == "1st":  # the only ordinal whose translation depends on the number: `1er`
                return lower
            suffix = "th" if match[2] in ("st", "nd", "rd") else match[2]
            return self._copy(Kind.NUMBER, match[1]) + suffix
        if text[0].isdigit():
            return self._copy_value(Kind.NUMBER, text, self.formatter.format_number(text))
        if is_caseless and text.title() in FIRST_NAMES:
            return self.allocator.allocate(infer_kind(text.title()), text, text.title()) or text
        if is_caseless and text.isalpha() and self.lexicon.is_derived(lower):
            return lower
        return self._copy(infer_kind(text), text)

    def _copy(self, kind: Kind, text: str) -> str:
        placeholder = self.allocator.allocate(kind, text, text)
        return (
            placeholder
            or self.lexicon.get_cased_form(text)
            or (self.lexicon.get_canonical_form(text) or text)
        )

    def _copy_value(self, kind: Kind, text: str, formatted: str) -> str:
        variants = self.formatter.list_variants(formatted) if self.allocator.target else ()
        return self.allocator.allocate(kind, text, formatted, variants) or text


def rejoin_contractions(words: list[Word], lexicon: Lexicon) -> list[Word]:
    """Merge `we re` into the word `we're`."""
    joined: list[Word] = []
    for word in words:
        if joined and len(word.text) <= 2 and word.kind == joined[-1].kind == "word":
            contraction = f"{joined[-1].text}'{word.text}"
            has_same_case = word.text.islower() or contraction.isupper()  # not `Don T. Miller`
            if word.spaced and has_same_case and lexicon.get_count(contraction) >= 5:
                joined[-1] = joined[-1]._replace(text=contraction)
                continue
        joined.append(word)
    return joined


def infer_final_punctuation(words: Sequence[Word], forms: Sequence[str], lexicon: Lexicon) -> str:
    """The punctuation to append to a sentence typed without any. A single word needs none."""
    indices = [index for index, word in enumerate(words) if word.kind != "markup"]
    if len(indices) < 2:
        return ""
    last = words[indices[-1]]
    if last.kind != "quantity" and last.text[-1] in _PUNCTUATION - {"%", ")", "]"}:
        return ""
    return lexicon.get_final_punctuation([forms[index] for index in indices])
