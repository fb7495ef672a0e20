"""Logits processors: constraints on the next piece, and a recorder of word boundaries."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from s2s.decoding.beam_search import LogitsProcessor
from s2s.decoding.hypotheses import Floats, Integers, SearchRequest
from s2s.results import TokenizedText
from s2s.text.tokenizer import EOS_ID, UNK_ID, EncodedSource, Tokenizer

EOS_LOG_PROBABILITY_THRESHOLD = np.log(0.2)
MIN_PROBABILITY = 1e-30


def build_placeholder_constraint(
    sources: Sequence[EncodedSource],
    requests: Sequence[SearchRequest],
    placeholder_ids: range,
    prefix_length: int = 0,
) -> LogitsProcessor:
    """Forbids an empty sentence and special tokens, and requires each source placeholder once.

    A blocked placeholder is optional. The first `prefix_length` pieces are not constrained.
    """
    start, stop = placeholder_ids.start, placeholder_ids.stop
    # [requests, slots]. A slot has two ids: without and with a leading space.
    allowed = np.zeros((len(sources), len(placeholder_ids) // 2), dtype=np.bool_)
    for index, source in enumerate(sources):
        if source.placeholder_values:
            allowed[index, list(source.placeholder_values)] = True
    required = allowed.copy()
    for index, request in enumerate(requests):
        for token in (request.source[position] for position in request.blocked):
            if token in placeholder_ids:
                required[index, (token - start) // 2] = False
    has_placeholders = allowed.any(axis=1)
    max_lengths = np.array([request.max_length for request in requests])

    def constrain(log_probabilities: Floats, generated_ids: Integers, indices: Integers) -> None:
        step = generated_ids.shape[1]
        if step < prefix_length:
            return
        log_probabilities[:, : EOS_ID + (step == 0)] = -np.inf
        rows = np.flatnonzero(has_placeholders[indices])
        placeholder_scores = log_probabilities[rows, start:stop]
        log_probabilities[:, UNK_ID : max(stop, UNK_ID + 1)] = -np.inf
        if not len(rows):
            return
        unused, history = allowed[indices[rows]], generated_ids[rows]
        row, column = np.nonzero((history >= start) & (history < stop))
        unused[row, (history[row, column] - start) // 2] = False
        missing = unused & required[indices[rows]]
        missing_counts = missing.sum(axis=1)
        remaining_lengths = max_lengths[indices[rows]] - 1 - step
        # Masking only EOS would make the decoder generate filler until it may stop.
        must_copy = (missing_counts > 0) & (
            (missing_counts >= remaining_lengths)
            | (log_probabilities[rows, EOS_ID] > EOS_LOG_PROBABILITY_THRESHOLD)
        )
        log_probabilities[rows[missing_counts > 0], EOS_ID] = -np.inf
        log_probabilities[rows[must_copy]] = -np.inf
        available = np.where(must_copy[:, None], missing, unused).repeat(2, axis=1)
        log_probabilities[rows, start:stop] = np.where(available, placeholder_scores, -np.inf)

    return constrain


def build_prefix_constraint(
    prefixes: Sequence[Sequence[int]], word_starts: NDArray[np.bool_] | None = None
) -> LogitsProcessor:
    """Forces each request's first pieces. With `word_starts`, the next piece starts a word."""

    def constrain(log_probabilities: Floats, generated_ids: Integers, indices: Integers) -> None:
        step = generated_ids.shape[1]
        for row, index in enumerate(indices.tolist()):
            prefix = prefixes[index]
            if step < len(prefix):
                log_probabilities[row, : prefix[step]] = -np.inf
                log_probabilities[row, prefix[step] + 1 :] = -np.inf
            elif step == len(prefix) and word_starts is not None:
                log_probabilities[row, ~word_starts] = -np.inf

    return constrain


def build_single_word_constraint(
    prefix_length: int, word_starts: NDArray[np.bool_]
) -> LogitsProcessor:
    """Allows one word after the prefix. EOS gets the probability of every word-initial piece."""

    def constrain(log_probabilities: Floats, generated_ids: Integers, indices: Integers) -> None:
        if generated_ids.shape[1] > prefix_length:
            boundary_probabilities = np.exp(log_probabilities[:, word_starts]).sum(axis=1)
            log_probabilities[:, word_starts] = -np.inf
            log_probabilities[:, EOS_ID] = np.log(boundary_probabilities + MIN_PROBABILITY)

    return constrain


class WordBoundaryRecorder:
    """Records the probability that the next piece starts a word. It must precede constraints."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._word_starts = torch.from_numpy(tokenizer.target_word_starts).float()
        self._probabilities: dict[tuple[int, ...], float] = {}  # by (request index, *prefix)

    def __call__(
        self, log_probabilities: Floats, generated_ids: Integers, indices: Integers
    ) -> None:
        probabilities = torch.from_numpy(log_probabilities).exp() @ self._word_starts
        keys = map(tuple, np.column_stack([indices, generated_ids]).tolist())
        self._probabilities.update(zip(keys, probabilities.tolist(), strict=True))

    def get_probabilities(self, request_index: int, target: TokenizedText) -> Floats:
        """The value of `Sentence.boundary_probabilities` for a finished hypothesis."""
        probabilities = np.ones(len(target.words), dtype=np.float32)
        ids, words = target.ids, target.word_of_piece
        for step in range(1, len(ids)):
            # After punctuation, as in `et/ou`, every piece starts a word.
            if words[step] != words[step - 1] and not self._tokenizer.is_punctuation(ids[step - 1]):
                probability = self._probabilities[request_index, *ids[:step]]
                probabilities[words[step]] = max(probability, MIN_PROBABILITY)
        return probabilities
