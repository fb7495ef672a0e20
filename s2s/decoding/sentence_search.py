"""Runs the beam search on encoded sources, and converts its hypotheses to sentences."""

from collections.abc import Sequence

import numpy as np

from s2s.decoding.beam_search import MARGIN, LogitsProcessor, beam_search
from s2s.decoding.hypotheses import Hypothesis, SearchRequest
from s2s.decoding.logits_processors import (
    WordBoundaryRecorder,
    build_placeholder_constraint,
    build_prefix_constraint,
)
from s2s.results import Sentence
from s2s.serialization.checkpoint import Model
from s2s.text.tokenizer import EncodedSource


def search_sources(
    model: Model,
    sources: Sequence[EncodedSource],
    beam: int,
    n_best: int = 1,
    *,
    blocked: Sequence[int] = (),
    constraints: Sequence[LogitsProcessor] = (),
    prefix_length: int = 0,
    margin: float = MARGIN,
    record_boundaries: bool = True,
) -> list[list[Sentence]]:
    """Each source's `n_best` translations, best first.

    `prefix_length` is the number of pieces that `constraints` force. They extend the length limit.
    Only `Sentence.confidence` needs `record_boundaries`, which costs a softmax-sized sum a step.
    """
    tokenizer, requests = model.tokenizer, []
    for source in sources:
        expected_length = tokenizer.length_ratio * len(source.tokens.ids)
        max_length = min(int(1.5 * expected_length) + 8, tokenizer.max_target_length)
        max_length += len(source.placeholder_values) + prefix_length
        blocked_pieces = _get_piece_indices(source, blocked)
        requests.append(
            SearchRequest(source.tokens.ids, max_length, expected_length, blocked_pieces)
        )
    placeholder_constraint = build_placeholder_constraint(
        sources, requests, tokenizer.placeholder_ids, prefix_length
    )
    constraints = [placeholder_constraint, *constraints]
    return _run_search(
        model, sources, requests, constraints, blocked, beam, n_best, margin, record_boundaries
    )


def decode_forced(
    model: Model,
    sources: Sequence[EncodedSource],
    targets: Sequence[Sequence[int]],
    blocked: Sequence[int] = (),
) -> list[Sentence]:
    """The attention and probabilities with which the model generates each of `targets`."""
    requests = [
        SearchRequest(source.tokens.ids, len(target), 0, _get_piece_indices(source, blocked))
        for source, target in zip(sources, targets, strict=True)
    ]
    results = _run_search(model, sources, requests, [build_prefix_constraint(targets)], blocked)
    return [sentence for (sentence,) in results]


def _get_piece_indices(source: EncodedSource, word_indices: Sequence[int]) -> list[int]:
    if not word_indices:
        return []
    return [piece for piece, word in enumerate(source.tokens.word_of_piece) if word in word_indices]


def _run_search(
    model: Model,
    sources: Sequence[EncodedSource],
    requests: Sequence[SearchRequest],
    constraints: Sequence[LogitsProcessor],
    blocked: Sequence[int],
    beam: int = 1,
    n_best: int = 1,
    margin: float = MARGIN,
    record_boundaries: bool = True,
) -> list[list[Sentence]]:
    recorder = WordBoundaryRecorder(model.tokenizer) if record_boundaries else None
    processors: list[LogitsProcessor] = [recorder] if recorder else []
    processors += constraints

    def build_sentence(index: int, hypothesis: Hypothesis) -> Sentence:
        source = sources[index]
        target = model.tokenizer.decode_target(hypothesis.ids, source)
        return Sentence(
            source=source.tokens,
            target=target,
            piece_attention=hypothesis.attention,
            piece_probabilities=np.exp(hypothesis.log_probabilities),
            notes=source.notes,
            blocked=tuple(sorted(set(blocked))),
            continues=source.continues,
            boundary_probabilities=recorder.get_probabilities(index, target) if recorder else None,
        )

    results = beam_search(model.network, requests, beam, processors, n_best, margin)
    return [
        [build_sentence(index, hypothesis) for hypothesis in hypotheses]
        for index, hypotheses in enumerate(results)
    ]
