"""The language and role that a column heading, a JSON key or a file suffix states."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from s2s.corpus.languages import fold_text, get_language_name

SOURCE, TARGET = "source", "target"
MAX_HEADING_LENGTH = 60

_ROLES = {
    **dict.fromkeys(["source", "src", "input", "original"], SOURCE),
    **dict.fromkeys(["target", "tgt", "trg", "output", "translation", "cible"], TARGET),
    **dict.fromkeys(["traduction", "reference"], TARGET),
}
_FLASHCARD_HEADINGS = [
    ("front", "back"),
    ("recto", "verso"),
    ("question", "answer"),
    ("question", "reponse"),
    ("term", "definition"),
]
_GENERIC_WORD = re.compile(r"(text|texte|sentence|phrase|word|mot|term|segment|string)s?")
# The region or script in `en-US`, `es-419`, `eng_Latn` and `French (Canada)`.
_QUALIFIER = re.compile(r"(?<=[a-z])([-_]([a-z]{2}|\d{3}|latn|cyrl|arab|han[st]))+$|\s*\(.*\)$")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")


class Label(NamedTuple):
    language: str | None = None
    role: str | None = None


def parse_heading(heading: str) -> Label:
    """Parse `FR`, `Français`, `text_en`, `en-US`, `targetString`, `Source (English)` and so on."""
    heading = heading.strip()
    if len(heading) > MAX_HEADING_LENGTH or heading.endswith((".", "?", "!")):
        return Label()
    return _parse_short_heading(heading)


@lru_cache(maxsize=1024)  # a column of language codes is parsed for every row
def _parse_short_heading(heading: str) -> Label:
    folded = fold_text(_CAMEL_CASE_BOUNDARY.sub("_", heading))
    for candidate in (folded, _QUALIFIER.sub("", folded)):
        words = re.findall(r"[^\W_]+", candidate)
        specific_words = [word for word in words if not _GENERIC_WORD.fullmatch(word)]
        roles = [_ROLES[word] for word in specific_words if word in _ROLES]
        languages = {get_language_name(word) for word in specific_words if word not in _ROLES}
        if words and not specific_words:
            return Label(role=SOURCE)  # a bare `Text` is what a `Translation` column translates
        if words and len(languages) <= 1 and None not in languages:
            return Label(next(iter(languages), None), next(iter(roles), None))
    return Label()


def parse_header(headings: Sequence[str]) -> list[Label]:
    """Parse each heading. `Front` and `Back` have roles only together, and as a last resort."""
    labels = [parse_heading(heading) for heading in headings]
    if sum(label != Label() for label in labels) < 2:
        names = [fold_text(heading.strip()[:MAX_HEADING_LENGTH]) for heading in headings]
        for front, back in _FLASHCARD_HEADINGS:
            if front in names and back in names:
                return [Label(role={front: SOURCE, back: TARGET}.get(name)) for name in names]
    return labels
