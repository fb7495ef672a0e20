"""From bytes to normalized text, and from text to lines."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice

import charset_normalizer

from s2s.corpus import limits
from s2s.corpus.files import File
from s2s.corpus.tables import EMPTY, CorpusFormatError, SkippedRows
from s2s.errors import S2SError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Candidates only so that they are refused: most of their files also decode as cp1252.
_REFUSED_ENCODINGS = ["cp850", "cp1251", "mac_roman"]
_MAX_CHAOS = 0.2  # charset_normalizer's default threshold for implausible text
_BLOCK_LENGTH = 1 << 16


def decode_file(file: File) -> str:
    """The normalized text of `file`, with LF line ends."""
    matches = charset_normalizer.from_bytes(
        file.data, cp_isolation=_ENCODINGS + _REFUSED_ENCODINGS, threshold=float("inf")
    )
    match = min(matches, key=_rank_encoding)
    is_implausible = match.chaos > _MAX_CHAOS
    if not _is_unicode(match):
        # One stray byte in a UTF-8 file would otherwise corrupt every accent in the corpus.
        if sequence := re.search(rb"\xc3[\xa0-\xbf]|\xe2\x80", file.data):
            line_number = file.data.count(b"\n", 0, sequence.start()) + 1
            raise S2SError(
                f"{file.path}: line {line_number} is UTF-8 but others are not; save all as UTF-8"
            )
        if is_implausible or "cp1252" not in match.could_be_from_charset:
            raise _build_encoding_error(file, None if is_implausible else match.encoding)
    elif is_implausible and "\0" in str(match):
        raise _build_encoding_error(file, None)
    # By blocks, because one decomposed accent sends a whole string down NFC's slow path.
    text = "".join(map(normalize_text, _iter_blocks(str(match))))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_unicode(match: charset_normalizer.CharsetMatch) -> bool:
    return any(encoding.startswith("utf") for encoding in match.could_be_from_charset)


def _rank_encoding(match: charset_normalizer.CharsetMatch) -> tuple[bool, float, bool]:
    return not _is_unicode(match), match.chaos, "cp1252" not in match.could_be_from_charset


def _build_encoding_error(file: File, closest_encoding: str | None) -> CorpusFormatError:
    hint = f" (the encoding may be {closest_encoding})" if closest_encoding else ""
    return CorpusFormatError(
        f"{file.path}: not text in UTF-8, UTF-16 or Windows-1252{hint}; save it as UTF-8",
        skip_reason="unsupported encoding",
    )


def normalize_text(text: str) -> str:
    """Compose accents (NFC), and remove byte-order marks and zero-width spaces."""
    return unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")


def collapse_whitespace(cell: str) -> str:
    """Replace each tab or line break, and the spaces around it, with one space."""
    return cell if cell.isprintable() else re.sub(r"(?<! ) *+[\t\r\n]\s*", " ", cell)


def format_cell(value: object) -> str:
    """The text of a value from a format that has its own types and escapes."""
    # The second test is true for NaN, which is how pandas writes a missing value.
    if value is None or value != value or isinstance(value, list | dict):
        return ""
    text = str(value)
    if not text.isprintable():
        # Escapes can spell surrogates: join each pair, and replace those that are unpaired.
        joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        text = joined.encode(errors="replace").decode()
    return collapse_whitespace(normalize_text(text))


def iter_lines(text: str, start: int = 0, end: int | None = None) -> Iterator[str]:
    """The lines of `text[start:end]`. `splitlines` would also split at U+2028."""
    blocks = _iter_blocks(text, start, end)
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in blocks)


def _iter_blocks(text: str, start: int = 0, end: int | None = None) -> Iterator[str]:
    """`text[start:end]` in slices that end at a line end."""
    end = len(text) if end is None else end
    while start < end:
        block_end = text.find("\n", start + _BLOCK_LENGTH, end) + 1 or end
        yield text[start:block_end]
        start = block_end


def compile_empty_lines_pattern(delimiter: str = "") -> re.Pattern[str]:
    """A pattern for consecutive lines of only whitespace and `delimiter`."""
    return re.compile(rf"[\s{re.escape(delimiter)}]*\n")


def iter_line_groups(
    text: str, delimiter: str = ""
) -> Iterator[tuple[int, Iterator[str] | SkippedRows]]:
    """Alternating runs of non-empty and empty lines, each with its first line number."""
    empty_lines = compile_empty_lines_pattern(delimiter)
    before_empty_line = re.compile(rf"\n(?=[\s{re.escape(delimiter)}]*?\n)")
    line_number, start = 1, 0
    while start < len(text):
        if match := empty_lines.match(text, start):
            end = match.end()
            yield line_number, SkippedRows(EMPTY, text.count("\n", start, end))
        else:
            match = before_empty_line.search(text, start)
            end = match.end() if match else len(text)
            yield line_number, iter_lines(text, start, end)
        if end < len(text):
            line_number += text.count("\n", start, end)
        start = end


def check_line_count(name: str, text: str, delimiter: str = "") -> None:
    """Refuse too many non-empty lines before any time or memory is spent on parsing them."""
    max_line_count = limits.MAX_PAIRS + 1  # allow for a header
    if len(text) > 2 * max_line_count and text.count("\n") > max_line_count:
        matches = re.finditer(rf"[^\s{re.escape(delimiter)}].*", text)
        limits.check_pair_count(name, sum(1 for _ in islice(matches, 1, max_line_count + 1)))
