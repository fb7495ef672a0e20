"""Derives a sentence from its source and its list of edits, so that edits compose and undo.

Blocks apply first. The translation is then the last forced text, or else the search's result.
Replacements made after that text apply last, from left to right.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from s2s.config import DEFAULT_BEAM
from s2s.decoding import validation
from s2s.decoding.beam_search import LogitsProcessor
from s2s.decoding.candidates import attach_candidates
from s2s.decoding.logits_processors import build_prefix_constraint
from s2s.decoding.sentence_search import decode_forced, search_sources
from s2s.errors import S2SError
from s2s.results import EOS_LABEL, BlockEdit, Edit, ForceEdit, ReplaceEdit, Sentence
from s2s.serialization.checkpoint import Model
from s2s.text.tokenizer import EOS_ID, EncodedSource

MAX_WORD_SHIFT = 3  # how far other edits may move a replaced word from its recorded index
MAX_DECODED_PIECES = 800  # bounds a sentence's work: each replacement needs its own search


def apply_edits(
    model: Model, source: EncodedSource, edits: Sequence[Edit], n_best: int = 1
) -> Sentence:
    """The translation of `source` under `edits`, with up to `n_best` candidates."""
    blocked = [edit.index for edit in edits if isinstance(edit, BlockEdit)]
    validation.check_blocked(model, source, blocked)
    forced_texts = [edit.text for edit in edits if isinstance(edit, ForceEdit)]
    if not (forced_texts or blocked or source.translatable):
        forced_texts = [source.tokens.text]
    if forced_texts:
        target = validation.encode_target(model, forced_texts[-1], source)
        (sentence,) = decode_forced(model, [source], [target], blocked)
    else:
        sentence = _complete_prefix(model, source, blocked, (), n_best)
    return apply_replacements(model, source, sentence, edits, n_best)


def apply_replacements(
    model: Model,
    source: EncodedSource,
    sentence: Sentence,
    edits: Sequence[Edit],
    n_best: int,
    start_index: int | None = None,
) -> Sentence:
    """Applies the active replacements, and records in the result's `edits` where each applied.

    With `start_index`, `sentence` reflects those before it, and the next applies exactly there.
    """
    resolved_edits, min_index = list(edits), start_index or 0
    decoded_count = len(sentence.target.ids)
    replacements = sorted(get_active_replacements(edits).items(), key=lambda item: item[1].index)
    for key, edit in replacements:
        if edit.index < (start_index or 0) or min_index >= len(sentence.target.words):
            continue
        is_exact = edit.index == start_index
        index = edit.index if is_exact else _locate_word(sentence.target.words, edit, min_index)
        prefix = (*get_prefix(sentence, index), *_encode_word(model, source, edit))
        validation.check_length(len(prefix), "translation")
        decoded_count += len(prefix) + len(source.tokens.ids)
        if decoded_count > MAX_DECODED_PIECES:
            raise S2SError("There are too many replaced words for a sentence of this length.")
        sentence = _complete_prefix(model, source, sentence.blocked, prefix, n_best)
        resolved_edits[key], min_index = replace(edit, index=index), index + 1
    return replace(sentence, edits=tuple(resolved_edits))


def get_active_replacements(edits: Sequence[Edit]) -> dict[int, ReplaceEdit]:
    """The replacements that no forced text overrides, keyed by their index in `edits`."""
    replacements: dict[int, ReplaceEdit] = {}
    for key, edit in enumerate(edits):
        if isinstance(edit, ForceEdit):
            replacements.clear()
        elif isinstance(edit, ReplaceEdit):
            replacements[key] = edit
    return replacements


def get_prefix(sentence: Sentence, word_index: int) -> tuple[int, ...]:
    """The target ids before the word at `word_index`."""
    return sentence.target.ids[: sentence.target.word_of_piece.index(word_index)]


def build_continuation_constraint(model: Model, prefix: Sequence[int]) -> LogitsProcessor:
    """Forces `prefix`, and keeps the search from extending its last word."""
    ends_in_word = bool(prefix) and not model.tokenizer.is_punctuation(prefix[-1])
    word_starts = model.tokenizer.target_word_starts if ends_in_word else None
    return build_prefix_constraint([prefix], word_starts)


def _complete_prefix(
    model: Model, source: EncodedSource, blocked: Sequence[int], prefix: Sequence[int], n_best: int
) -> Sentence:
    (hypotheses,) = search_sources(
        model,
        [source],
        DEFAULT_BEAM,
        n_best,
        blocked=blocked,
        constraints=[build_continuation_constraint(model, prefix)],
        prefix_length=len(prefix),
    )
    if not hypotheses:
        raise S2SError("The search found no translation with this prefix.")
    return attach_candidates(hypotheses, len(prefix))


def _locate_word(words: Sequence[str], edit: ReplaceEdit, min_index: int) -> int:
    """The index of the nearest occurrence of either word of `edit`, or else its own index."""
    spellings = (edit.original.lower(), edit.word.lower())
    matches = [
        index
        for index in range(min_index, len(words))
        if words[index].lower() in spellings and abs(index - edit.index) <= MAX_WORD_SHIFT
    ]
    default_index = min(max(edit.index, min_index), len(words) - 1)
    return min(matches, key=lambda index: abs(index - edit.index), default=default_index)


def _encode_word(model: Model, source: EncodedSource, edit: ReplaceEdit) -> Sequence[int]:
    if edit.word == EOS_LABEL:
        return [EOS_ID]
    # The ids are those that were scored, but a link may outlive the vocabulary that they index.
    with suppress(S2SError):
        validation.check_target_ids(model, source, edit.ids)
        decoded_text = model.tokenizer.decode_target([*edit.ids, EOS_ID], source).text
        if edit.ids and decoded_text.lower() == edit.word.lower():
            return edit.ids
    return validation.encode_target(model, edit.word, source)[:-1]
