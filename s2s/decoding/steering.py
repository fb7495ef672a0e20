"""The steering API: force a translation, replace a word, or mask a word from attention."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from s2s.config import DEFAULT_BEAM, MAX_BEAM
from s2s.decoding import edits, validation
from s2s.decoding.logits_processors import build_single_word_constraint
from s2s.decoding.sentence_search import decode_forced, search_sources
from s2s.errors import S2SError
from s2s.results import Alternative, BlockEdit, ForceEdit, ReplaceEdit, Sentence
from s2s.serialization.checkpoint import Model
from s2s.text.tokenizer import EOS_ID, EncodedSource


def force(model: Model, source: str | Sentence, french: str) -> Sentence:
    """The attention and probabilities with which the model would have generated `french`."""
    if isinstance(source, Sentence):
        encoded, previous_edits = _encode_sentence(model, source), source.edits
    else:
        encoded, previous_edits = validation.encode_source(model, source), ()
    return edits.apply_edits(model, encoded, [*previous_edits, ForceEdit(french)])


def restore(
    model: Model,
    source_text: str,
    target_ids: Sequence[int],
    blocked: Sequence[int] = (),
    continues: bool = False,
) -> Sentence:
    """Rebuilds a sentence from its text and ids, for a stateless server."""
    source = validation.encode_source(model, source_text, continues)
    validation.check_length(len(target_ids), "translation")
    if not (target_ids and target_ids[-1] == EOS_ID):
        raise S2SError(f"target_ids must end with the EOS token, {EOS_ID}.")
    validation.check_target_ids(model, source, target_ids[:-1])
    validation.check_blocked(model, source, blocked)
    (sentence,) = decode_forced(model, [source], [target_ids], blocked)
    return replace(sentence, edits=tuple(map(BlockEdit, sentence.blocked)))


def alternatives(model: Model, sentence: Sentence, word: int, count: int = 5) -> list[Alternative]:
    """The most probable whole words at index `word`, given the words before it."""
    if not (isinstance(count, int) and 1 <= count <= MAX_BEAM):
        raise S2SError(f"count must be an integer from 1 to {MAX_BEAM}, not {count!r}.")
    source = _encode_sentence(model, sentence)
    validation.check_word_indices([word], sentence.target, "translation")
    prefix, current = edits.get_prefix(sentence, word), _build_alternative(sentence, word)
    return search_alternatives(model, source, prefix, sentence.blocked, current, count)


def search_alternatives(
    model: Model,
    source: EncodedSource,
    prefix: Sequence[int],
    blocked: Sequence[int],
    current: Alternative,
    count: int = 5,
) -> list[Alternative]:
    """The most probable whole words after the ids `prefix`. `current` is the word there now."""
    constraints = [
        edits.build_continuation_constraint(model, prefix),
        build_single_word_constraint(len(prefix), model.tokenizer.target_word_starts),
    ]
    beam = 2 * count + 2  # several hypotheses may share a first piece or a spelling
    (hypotheses,) = search_sources(
        model,
        [source],
        beam,
        beam,
        blocked=blocked,
        constraints=constraints,
        prefix_length=len(prefix),
        margin=np.inf,
    )
    options = [_build_alternative(h, h.target.word_of_piece[len(prefix)]) for h in hypotheses]
    options.sort(key=lambda option: option.probability)
    # The last entry for a spelling wins: `current`, or else the most probable segmentation.
    unique_options = {option.word: option for option in [*options, current]}.values()
    return sorted(unique_options, key=lambda option: -option.probability)[:count]


def replace_word(model: Model, sentence: Sentence, word: int, alternative: Alternative) -> Sentence:
    """Keeps the pieces before `word`, inserts `alternative`, and translates the rest again.

    Blocked words and replacements of later words stay in effect.
    """
    source, ids = _encode_sentence(model, sentence), tuple(alternative.ids)
    validation.check_word_indices([word], sentence.target, "translation")
    validation.check_target_ids(model, source, () if ids == (EOS_ID,) else ids)
    replacements = edits.get_active_replacements(sentence.edits)
    superseded = {key: edit for key, edit in replacements.items() if edit.index == word}
    original = next((edit.original for edit in superseded.values()), sentence.target.words[word])
    kept_edits = [edit for key, edit in enumerate(sentence.edits) if key not in superseded]
    all_edits = [*kept_edits, ReplaceEdit(word, original, alternative.word, ids)]
    return edits.apply_replacements(model, source, sentence, all_edits, DEFAULT_BEAM, word)


def block(model: Model, sentence: Sentence, words: Sequence[int]) -> Sentence:
    """Translates again with exactly the source words at the indices `words` masked from attention.

    Replaced words and a forced translation stay in effect. The encoder still reads the masked
    words, so the states of their neighbours carry some of their meaning.
    """
    target_edits = [edit for edit in sentence.edits if not isinstance(edit, BlockEdit)]
    all_edits = [*target_edits, *map(BlockEdit, words)]
    return edits.apply_edits(model, _encode_sentence(model, sentence), all_edits, DEFAULT_BEAM)


def _build_alternative(sentence: Sentence, index: int) -> Alternative:
    target = sentence.target
    pieces = zip(target.ids, target.word_of_piece, strict=True)
    ids = tuple(token for token, word_index in pieces if word_index == index)
    return Alternative(target.words[index], sentence.confidence[index], ids)


def _encode_sentence(model: Model, sentence: Sentence) -> EncodedSource:
    source = validation.encode_source(model, sentence.source.text, sentence.continues)
    if source.tokens.ids != sentence.source.ids:
        raise S2SError("This sentence was translated by another model.")
    return replace(source, notes=sentence.notes)
