"""Placeholders for text that the network positions but does not spell: values, names, links.

The network reads `<name 1> lives in <name 2>` and learns where each belongs in the translation.
In a string a placeholder is one private-use character. In a vocabulary it has two ids, without
and with a leading space.
"""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum

from s2s.text.first_names import FEMININE_NAMES
from s2s.text.tokenizer import FIRST_FREE_ID


class Kind(IntEnum):
    NUMBER = 0
    NAME = 1
    VOWEL_NAME = 2  # selects elision: `de Paul`, `d'Eric`
    WORD = 3
    MARKUP = 4
    TIME = 5
    QUANTITY = 6
    FEMININE_NAME = 7  # selects agreement: `Julie est prête`
    FEMININE_VOWEL_NAME = 8


# For a vocabulary that has only the first five kinds.
_FALLBACK_KINDS = {
    Kind.TIME: Kind.NAME,
    Kind.QUANTITY: Kind.NUMBER,
    Kind.FEMININE_NAME: Kind.NAME,
    Kind.FEMININE_VOWEL_NAME: Kind.VOWEL_NAME,
}

SLOTS_PER_KIND = 8
CHARACTERS = "".join(chr(0x10FF00 + slot) for slot in range(len(Kind) * SLOTS_PER_KIND))
CHARACTER_SET = frozenset(CHARACTERS)
MARKUP_CHARACTERS = CHARACTERS[Kind.MARKUP * SLOTS_PER_KIND :][:SLOTS_PER_KIND]
WORD_CHARACTERS = CHARACTERS.replace(MARKUP_CHARACTERS, "")
IDS = range(FIRST_FREE_ID, FIRST_FREE_ID + 2 * len(CHARACTERS))

# Zero-width patterns that match inside a word or a number. `22` may be followed by `e`.
_INSIDE = re.compile(
    r"(?<=[^\W\d_])[^\W_]|(?<=\d)(?:[.,:]?\d| \d{3}\b)|(?<=\d[.,:])\d|(?<=\d )\d{3}\b"
)


def infer_kind(text: str) -> Kind:
    if text[0].isdigit():
        return Kind.NUMBER
    if text.islower():
        return Kind.WORD
    has_vowel = unicodedata.normalize("NFD", text[0])[0] in "AEIOU"
    if text.partition(" ")[0] in FEMININE_NAMES:
        return Kind.FEMININE_VOWEL_NAME if has_vowel else Kind.FEMININE_NAME
    return Kind.VOWEL_NAME if has_vowel else Kind.NAME


def slot_of(token: int) -> int:
    return (token - IDS.start) // 2


def id_of(slot: int, spaced: bool) -> int:
    return IDS.start + 2 * slot + spaced


def find_fallback_placeholder(label: str) -> str:
    """`label`, with a placeholder of a later kind replaced by one of its fallback kind."""
    for kind, fallback in _FALLBACK_KINDS.items():
        new, old = (CHARACTERS[k * SLOTS_PER_KIND :][:SLOTS_PER_KIND] for k in (kind, fallback))
        label = label.translate(str.maketrans(new, old))
    return label


def insert_placeholder(target: str, slot: int, spellings: Iterable[str]) -> str | None:
    """Replace the first whole occurrence of one of `spellings`; None if `target` has none."""
    for spelling in spellings:
        start = target.find(spelling)
        while start >= 0:
            end = start + len(spelling)
            if not (_INSIDE.match(target, start) or _INSIDE.match(target, end)):
                return target[:start] + CHARACTERS[slot] + target[end:]
            start = target.find(spelling, start + 1)
    return None


class PlaceholderAllocator:
    """Allocates one sentence's placeholders, starting at `first_index` within each kind.

    In training, `target` is the reference translation. A placeholder is allocated only if its
    text occurs there, and it replaces that occurrence.
    """

    def __init__(self, slot_count: int, target: str | None = None, first_index: int = 0) -> None:
        self.target = target
        self.source_texts: dict[int, str] = {}
        self.target_texts: dict[int, str] = {}
        self.overflowed = False
        self._slot_count, self._first_index = slot_count, first_index
        self._used_counts = [0] * len(Kind)

    def allocate(
        self, kind: Kind, source_text: str, target_text: str, variants: Iterable[str] = ()
    ) -> str | None:
        """Return the placeholder's character. `variants` may stand for `target_text`."""
        if kind * SLOTS_PER_KIND >= self._slot_count:
            kind = _FALLBACK_KINDS[kind]
        used_count = self._used_counts[kind]
        if used_count == SLOTS_PER_KIND:
            self.overflowed = True
            return None
        slot = kind * SLOTS_PER_KIND + (self._first_index + used_count) % SLOTS_PER_KIND
        if self.target is not None:
            spellings = sorted([target_text, source_text, *variants], key=len, reverse=True)
            if (target := insert_placeholder(self.target, slot, spellings)) is None:
                return None
            self.target = target
        self._used_counts[kind] += 1
        self.source_texts[slot], self.target_texts[slot] = source_text, target_text
        return CHARACTERS[slot]
