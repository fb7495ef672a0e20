"""Unicode cleanup, and pre-tokenization into words, values, literals, markup and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Literal, NamedTuple

import regex

from s2s.text import placeholders, values

MAX_WORD_LENGTH = 40  # a longer word is copied, and never cached
OPENING_QUOTE, CLOSING_QUOTE = "“", "”"
QUOTES = frozenset('"«»“”„')
OPENERS = frozenset("([¿¡" + OPENING_QUOTE)
CLOSERS = frozenset(".,;:!?%)]" + CLOSING_QUOTE)
DASHES = frozenset(["-", "--", "–", "—", "―"])
FINAL_PUNCTUATION = frozenset(".?!。？！")
_BEFORE_CAPITAL = FINAL_PUNCTUATION | frozenset("\"“«„:(-—–'¿¡")

_NEEDS_CLEANING = re.compile(r"[^ -~À-ſ«»]")
_PLAIN_FORMS = str.maketrans(
    {"‘": "'", "ʼ": "'", "´": "'", "′": "'", "″": '"', "…": "...", "‑": "-", "‐": "-"}
)
# Zero-width joiners are kept inside emoji and in scripts that need them.
_INVISIBLE = regex.compile(
    r"[[\p{Cc}\p{Cf}\p{Cs}\U0010FF00-\U0010FFFF]--[\s\u200c\u200d\U000E0020-\U000E007F]]"
    r"|(?<![^\s\p{Latin}\p{P}])[\u200c\u200d]",
    regex.V1,
)
# Ligatures, full-width letters and digits, and CJK punctuation after Latin text.
_COMPATIBILITY_FORMS = regex.compile(r"[ﬀ-ﬆ０-９Ａ-Ｚａ-ｚ]|(?<=\p{Latin})[。！？，：；]")
_BACKTICK_APOSTROPHE = regex.compile(r"(?<=\p{L})`(?=(?i:[stdm]|ll|re|ve|clock)\b)")

_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d{placeholders.WORD_CHARACTERS}]"
_LAST = r"""[^\s<>"«»“”.,;:!?)\]'*]"""  # the last character of a link or path
_URL_TAIL = rf"(?:\([^\s()]*\)|[^\s()<>\"«»“”])*(?:\([^\s()]*\)|{_LAST})"
_LITERAL = (
    rf"(?i:[a-z]{{2,10}}://|www\.){_URL_TAIL}"
    r"|[\w.+%-]{1,64}@[\w-]+(?:\.[\w-]+)+"  # e-mail address
    r"|(?:[\w.-]{1,64}/){0,9}"  # host or file name: example.org:80/a, x.com, src/notes.txt
    rf"(?:\w[\w-]{{1,63}}|[a-z])(?:\.[a-z][a-z0-9]+)+(?!\w)(?::\d+)?(?:/\S*{_LAST})?"
    rf"|(?<![^\s(\"'])(?:[A-Z]:\\|\\\\(?=\w)|(?:~|\.\.?)/|/(?=\w+/)|--(?=[a-z]))\S*{_LAST}"  # path
    r"|[@#]\w+|\p{L}(?:\+\+|#)(?!\w)|\p{Lu}+&\p{Lu}+"
    r"|[^\W_]+(?:_+[^\W_]+)+|(?<!\w)(?:__[a-z]+__|_+[^\W_]\w*+(?<!_)(?![^_]{0,200}_))"  # identifier
    r"|`[^`]{1,200}`|\$?\{\{?[^{}]{0,200}\}\}?|\$[A-Za-z_]\w*"  # code and template fields
    r"|(?<!\d)%(?:\(\w+\)|\d\$)?[\d.]*[sdif]\b"
)
_MARKUP = (
    r"</?[A-Za-z][\w-]*(?:\s[^<>]{0,500})?/?>|&#?\w+;"  # HTML
    r"|!?\[(?=[^\[\]]{1,200}\]\()|\]\((?:\([^\s()]*\)|[^()]){1,500}\)|[*_]+"  # Markdown
    r"|(?<!\S)(?:[:;=]-?[()DPp/]+|<3)(?!\w)"  # emoticon
    r"|(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\uFE0F)\X)+"
    rf"|[$#=+~^|\\<>]{{2,}}|[{placeholders.MARKUP_CHARACTERS}]"
)
_WORD = (
    r"(?:\p{Lu}\.){2,}|(?:\p{Ll}\.){2,}(?!\w)"  # U.S., e.g.
    rf"|{_LETTER}+(?:(?:['-]|(?<=\d)[.,:/–](?=\d)){_LETTER}+)*"
)
_TOKEN = regex.compile(
    r"(?P<word>\p{L}++(?=[,.?!]?(?: |$)))"  # the common case, tried first for speed
    rf"|(?P<literal>{_LITERAL})|(?P<markup>{_MARKUP})|(?P<time>{values.TIME_PATTERN})"
    rf"|(?P<quantity>{values.QUANTITY_PATTERN})|(?P<number>{values.NUMBER_PATTERN})"
    rf"|(?P<word>{_WORD})|(?P<punctuation>[.?!]+|--+|\S)"
)
# Without these characters no token spans a space, so each chunk can be split separately.
_NEEDS_CONTEXT = re.compile(r"[0-9<{`_\[]")

WordKind = Literal["word", "name", "number", "time", "quantity", "literal", "markup", "punctuation"]
NON_LEXICAL_KINDS = frozenset(["markup", "punctuation"])


class Word(NamedTuple):
    text: str
    kind: WordKind  # a literal (link, code) acts as a noun; markup and emoji have no syntactic role
    start: int
    spaced: bool  # at the start of the text, or after a space

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def clean(text: str) -> str:
    """Normalize Unicode variants, remove invisible characters, and collapse whitespace."""
    text = text.replace("’", "'")
    if _NEEDS_CLEANING.search(text):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text.translate(_PLAIN_FORMS)))
        text = _COMPATIBILITY_FORMS.sub(
            lambda match: unicodedata.normalize("NFKC", match[0]).replace("。", "."), text
        )
    if "`" in text:
        text = _BACKTICK_APOSTROPHE.sub("'", text)
    return " ".join(text.split())


def split_words(text: str) -> list[Word]:
    """Split a text that `clean` has normalized. Every character but the spaces is kept."""
    if _NEEDS_CONTEXT.search(text):
        return _match_words(text)
    words, start = [], 0
    for chunk in text.split(" "):
        if chunk.isalpha():
            words.append(_make_word((chunk, "word", start, True)))
        else:
            match_words = _match_words_cached if len(chunk) <= MAX_WORD_LENGTH else _match_words
            for word, kind, offset, spaced in match_words(chunk):
                words.append(_make_word((word, kind, start + offset, spaced)))
        start += len(chunk) + 1
    return words


def _match_words(text: str) -> list[Word]:
    return [
        _make_word((m[0], m.lastgroup, start := m.start(), not start or text[start - 1] == " "))
        for m in _TOKEN.finditer(text)
    ]


_match_words_cached = lru_cache(maxsize=200_000)(_match_words)
_make_word = partial(tuple.__new__, Word)  # twice as fast as `Word(...)`


def find_sentence_starts(words: Sequence[Word], continues: bool = False) -> list[bool]:
    """Per word, whether its position alone would capitalize it."""
    starts, is_start = [], not continues
    for word in words:
        starts.append(is_start)
        if word.kind == "punctuation":
            is_start = is_start or word.text[-1] in _BEFORE_CAPITAL
        elif word.kind != "markup":
            is_start = False
    return starts


def split_clitic(text: str) -> tuple[str, str]:
    """`Tom's` → `Tom`, `'s`. `Don't` and `O'Neill` have no clitic."""
    stem, _, ending = text.rpartition("'")
    is_clitic = stem and ending.lower() in ("s", "ll", "d")
    return (stem, f"'{ending.lower()}") if is_clitic else (text, "")
