"""Validates the arguments of steering, which may come from a request or a link."""

from collections.abc import Sequence
from numbers import Integral

from s2s.decoding.translation import check_text
from s2s.errors import S2SError
from s2s.results import TokenizedText
from s2s.serialization.checkpoint import Model
from s2s.text import placeholders
from s2s.text.tokenizer import EOS_ID, EncodedSource

MAX_PIECES = 400


def encode_source(model: Model, text: str, continues: bool = False) -> EncodedSource:
    source = model.tokenizer.encode_source(check_text(text), continues)
    if len(source.tokens.words) < 2:
        raise S2SError("The sentence is empty.")
    check_length(len(source.tokens.ids), "sentence", model.network.max_source_length or MAX_PIECES)
    return source


def encode_target(model: Model, text: str, source: EncodedSource) -> list[int]:
    ids = model.tokenizer.encode_target(check_text(text), source)
    if len(ids) < 2:
        raise S2SError("The translation is empty.")
    check_length(len(ids), "translation")
    return ids


def check_blocked(model: Model, source: EncodedSource, word_indices: Sequence[int]) -> None:
    if not word_indices:
        return
    if not model.has_attention:
        raise S2SError("This model has no attention to block.")
    check_word_indices(word_indices, source.tokens, "sentence")
    words = source.tokens.words[:-1]
    content_indices = {index for index, word in enumerate(words) if any(map(str.isalnum, word))}
    if (content_indices or set(range(len(words)))) <= set(word_indices):
        raise S2SError("That blocks every source word; at least one word must remain unblocked.")


def check_target_ids(model: Model, source: EncodedSource, ids: Sequence[int]) -> None:
    _check_indices(ids, range(EOS_ID + 1, model.tokenizer.target_size), "The model has no piece")
    for token in ids:
        is_placeholder = token in model.tokenizer.placeholder_ids
        if is_placeholder and placeholders.slot_of(token) not in source.placeholder_values:
            raise S2SError(f"Piece {token} is a placeholder that the sentence does not contain.")


def check_word_indices(indices: Sequence[int], text: TokenizedText, text_name: str) -> None:
    _check_indices(indices, range(len(text.words)), f"The {text_name} has no word")


def check_length(piece_count: int, text_name: str, limit: int = MAX_PIECES) -> None:
    if piece_count > limit:
        raise S2SError(f"The {text_name} has {piece_count:,} pieces; the limit is {limit}.")


def _check_indices(indices: Sequence[int], valid_range: range, error_message: str) -> None:
    for index in indices:
        if isinstance(index, bool) or not isinstance(index, Integral) or index not in valid_range:
            raise S2SError(f"{error_message} {index!r:.20}.")
