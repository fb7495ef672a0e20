"""Recognition of person names, also where they are ordinary words: `Mrs. White`, `Will Smith`."""

import regex

from s2s.text.first_names import FIRST_NAMES
from s2s.text.lexicon import Lexicon
from s2s.text.words import Word, find_sentence_starts, split_clitic

AFTER_TITLE = regex.compile(r"(?<=\b(?:Mrs?|Ms|Miss|Dr|Prof)\.? )")
_OFFICE = regex.compile(r"President|Speaker|Chair|Commissioner|Prime|Secretary|Mayor|Minister|Vice")
_DATE_OR_NATIONALITY = regex.compile(
    r"\w+(?:days?|ary|ber|ish|ese|ian|can)|March|April|May|June|July|August|Christmas|Easter"
    r"|French|German|Greek|Dutch|Latin|Arabic"
)
_WITH_INITIALS = regex.compile(r"\p{Lu}\w{1,20} (?:\p{Lu}\. ?){1,3}\p{Lu}[\w'-]*\w")
# What follows a sentence's subject. `Mark is` and `Mark's` are names; `Mark the date` is not.
_AFTER_SUBJECT = regex.compile(
    r"'(?:s|ll|d)\b|,| (?:and|is|had|did|will|would|can|cannot|could|should|must|might|may|\w+n't"
    r"|never|always|often|also|just|still|\w{2,}ly|\w{2,}ed|\w+(?:ought|aught)"
    r"|(?!this|his|its|us|as)\w+s(?! (?:are|were|have)\b)"  # `Rose sings`, not `Rose petals are`
    r"|ate|became|began|broke|built|came|chose|drank|drew|drove|fell|felt|flew|forgave|forgot|found"
    r"|gave|got|grew|heard|held|hid|hit|kept|knew|left|lent|let|lost|made|met|paid|put|quit|ran|rang"
    r"|read|rode|said|sang|sat|saw|sent|slept|sold|spent|spoke|stole|stood|swam|threw|told|took"
    r"|understood|went|woke|won|wore|wrote)\b"
)


def mark_person_names(words: list[Word], text: str, lexicon: Lexicon) -> list[Word]:
    """Set the kind of person names to "name", and merge `Mary S. Brown` into one word."""
    marked = list(words)
    surname_index = None
    for index in [i for i, word in enumerate(words) if word.text[0].isupper()]:
        word = words[index]
        stem = split_clitic(word.text)[0]
        if word.kind != "word":
            continue
        is_first_name = stem in FIRST_NAMES and (
            not find_sentence_starts(words[: index + 1])[-1]
            or _is_initial_name(words, index, text, lexicon)
        )
        if (
            (is_first_name and stem not in lexicon.counts)
            or (index == surname_index and _is_surname(stem, lexicon))
            or (AFTER_TITLE.match(text, word.start) and not _OFFICE.match(stem))
        ):
            marked[index] = word._replace(kind="name")
        if is_first_name and stem == word.text:
            surname_index = index + 1
    return _merge_full_names(marked, text) if ". " in text else marked


def _merge_full_names(words: list[Word], text: str) -> list[Word]:
    for match in _WITH_INITIALS.finditer(text):
        indices = [
            i for i, w in enumerate(words) if w.end > match.start() and w.start < match.end()
        ]
        first, last = words[indices[0]], words[indices[-1]]
        if first.text in FIRST_NAMES and (first.start, last.end) == match.span():
            words[indices[0] : indices[-1] + 1] = [first._replace(text=match[0], kind="name")]
    return words


def _is_initial_name(words: list[Word], index: int, text: str, lexicon: Lexicon) -> bool:
    """Whether a sentence-initial word of `FIRST_NAMES` is used as a name."""
    stem = split_clitic(words[index].text)[0]
    if stem.lower() not in lexicon.counts:
        return True
    if stem == "Will" and text.endswith("?"):
        return text.startswith(",", words[index].end)
    following = words[index + 1].text if index + 1 < len(words) else ""
    return bool(_AFTER_SUBJECT.match(text, words[index].start + len(stem))) or (
        _is_surname(following, lexicon) and split_clitic(following)[0] not in FIRST_NAMES
    )


def _is_surname(word: str, lexicon: Lexicon) -> bool:
    """Whether `word` is part of the name when it follows a first name."""
    is_translated = word in lexicon.counts and _DATE_OR_NATIONALITY.fullmatch(word)
    return word.istitle() and len(word) > 1 and not is_translated
