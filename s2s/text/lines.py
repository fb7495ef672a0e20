"""Line structure: list markers are split off, and hard-wrapped lines are joined."""

import re
from collections.abc import Iterator, Sequence

# Bullets, numbering, check boxes, Markdown headings and block quotes, with their indentation.
_LIST_MARKER = re.compile(
    r"[ \t]*(?:(?:[-*+•◦▪‣·–—]|>+|#{1,6}|\d{1,3}[.)]|\(?[a-z\d]\)|\[[ xX]\])[ \t]+)+(?=\S)"
)
_SENTENCE_END = re.compile(r"""[.?!:…]["'”’»)*_]*$""")
_DETERMINER_OR_CONJUNCTION = re.compile(r"\b(?:the|an?|my|your|our|their|of|and|or|but|Mrs?\.)$")
_PREPOSITION = re.compile(r"\b(?:to|in|on|at|by|for|from|with)$")  # may be a particle: `Log in`
_MIN_WRAP_WIDTH = 60  # characters


def split_lines(text: str) -> Iterator[tuple[str, str]]:
    """Yield the list marker (or "") and the content of each line, after joining wrapped lines."""
    lines = text.splitlines()
    markers = [match[0] if (match := _LIST_MARKER.match(line)) else "" for line in lines]
    contents = [line[len(marker) :].strip() for line, marker in zip(lines, markers, strict=True)]
    is_terminated = _find_terminated_lines(markers, contents)
    start, joined = 0, ""
    for index, content in enumerate(contents):
        joined += content
        following = index + 1
        can_continue = following < len(lines) and contents[following] and not markers[following]
        if can_continue and _is_wrapped(
            joined, content, contents[following], is_terminated[following]
        ):
            joined += "" if re.search(r"\w-$", content) else " "
        else:
            yield markers[start], joined
            start, joined = following, ""


def _find_terminated_lines(markers: Sequence[str], contents: Sequence[str]) -> list[bool]:
    """Per line, whether it or a later line of its paragraph or list item ends a sentence."""
    result, is_terminated = [], False
    for marker, content in zip(reversed(markers), reversed(contents), strict=True):
        is_terminated = bool(content) and (is_terminated or bool(_SENTENCE_END.search(content)))
        result.append(is_terminated)
        is_terminated = is_terminated and not marker
    return result[::-1]


def _is_wrapped(joined: str, line: str, next_line: str, is_terminated: bool) -> bool:
    """Whether `next_line` continues `line`, the last line of `joined`."""
    word_count = len(line.split())
    if word_count > 1 and _DETERMINER_OR_CONJUNCTION.search(line):
        return True
    if not line or _SENTENCE_END.search(line):
        return False
    if next_line[0].islower():
        # `Dear John,` and the lines of a lower-case chat or word list stay separate.
        is_prose = joined[0].isupper() and is_terminated and word_count > 1 + 2 * (line[-1] == ",")
        return is_prose or len(line) >= _MIN_WRAP_WIDTH or bool(re.search(r"\w-$", line))
    ends_with_preposition = word_count > 2 and bool(_PREPOSITION.search(line))
    return is_terminated and (ends_with_preposition or len(line) >= _MIN_WRAP_WIDTH)
