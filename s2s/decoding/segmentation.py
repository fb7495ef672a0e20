"""From a text to the sentences, or parts of sentences, that the network reads."""

from collections.abc import Iterator
from dataclasses import replace

from s2s.corpus.languages import get_language_code
from s2s.serialization.checkpoint import Model
from s2s.text.lines import split_lines
from s2s.text.sentences import split_in_half, split_sentences
from s2s.text.tokenizer import EncodedSource

_SPLIT_NOTE = (
    "This sentence is too much for the model to read at once, so it is translated in parts."
)


def segment_text(model: Model, text: str) -> Iterator[tuple[str, EncodedSource]]:
    """Yield each sentence or part after its gap: whitespace and any list marker before it."""
    language_code = get_language_code(model.config.source_language)
    gap = ""
    for marker, line in split_lines(text.strip()):
        gap += marker
        for sentence in split_sentences(line, language_code):
            for part in _split_to_fit(model, model.tokenizer.encode_source(sentence)):
                yield gap, part
                gap = " "
        gap = gap.rstrip(" ") + "\n"


def _split_to_fit(model: Model, source: EncodedSource) -> list[EncodedSource]:
    if len(source.tokens.ids) <= model.tokenizer.max_source_length and not source.overflowed:
        return [source]
    halves = split_source(model, source)
    return [part for half in halves for part in _split_to_fit(model, half)] or [source]


def split_source(model: Model, source: EncodedSource) -> list[EncodedSource]:
    """Return two parts, or none if `source` is a single word."""
    halves = split_in_half(source.tokens.text)
    if halves is None:
        return []
    first, second = halves
    if source.translatable and first[-1].isalnum() and " " in first:
        first += ","  # otherwise final punctuation would be inferred
    encode = model.tokenizer.encode_source
    parts = [encode(first, source.continues), encode(second, continues=True)]
    if not source.translatable:
        return parts
    return [replace(part, notes=(_SPLIT_NOTE, *part.notes)) for part in parts]
