"""Beam search over a batch of sentences, for every architecture."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from s2s.acceleration.top_k import select_top_k
from s2s.decoding.batch_decoder import BatchDecoder
from s2s.decoding.hypotheses import (
    Beams,
    Candidates,
    FinishedHypotheses,
    Floats,
    Hypothesis,
    Integers,
    SearchRequest,
)
from s2s.models.base import Network
from s2s.text.tokenizer import EOS_ID

# Constrains the next piece by editing log-probabilities [rows, V] in place. It also receives each
# row's generated ids [rows, T] and request index [rows].
LogitsProcessor = Callable[[Floats, Integers, Integers], None]

# A candidate this far below its request's best log-probability rarely recovers, and is pruned
# (Freitag and Al-Onaizan 2017).
MARGIN = 2.0
# If `n_best > 1`, pruned candidates stay with this penalty, so that the 1-best is unchanged.
PRUNED_SCORE_PENALTY = 1000.0


@torch.inference_mode()
def beam_search(
    network: Network,
    requests: Sequence[SearchRequest],
    beam_size: int,
    logits_processors: Sequence[LogitsProcessor] = (),
    n_best: int = 1,
    margin: float = MARGIN,
) -> list[list[Hypothesis]]:
    """For each request, up to `n_best` hypotheses, best first."""
    decoder = BatchDecoder(network, requests)
    beams = Beams.create_initial(len(requests), decoder.attention_width)
    finished = FinishedHypotheses(requests, n_best)
    logits_processors = [*logits_processors, build_length_constraint(requests)]
    while len(beams.scores):
        log_probabilities, attention = decoder.step(beams)
        for process_logits in logits_processors:
            process_logits(log_probabilities, beams.ids[:, 1:], beams.request_indices)

        candidates = expand_beams(beams, log_probabilities, beam_size)  # 1. expand
        candidates = rank_candidates(candidates)  # 2. rank
        candidates = keep_best(candidates, beam_size, margin, keep_pruned=n_best > 1)  # 3. keep K
        beams = finished.set_aside(beams.extend(candidates, log_probabilities, attention))  # 4.
    return decoder.resolve_attention(finished.get_hypotheses())


def expand_beams(beams: Beams, log_probabilities: Floats, beam_size: int) -> Candidates:
    """Each row with each of its K likeliest pieces. No other piece can be in the overall top K."""
    k = min(beam_size, log_probabilities.shape[1])
    best, pieces = select_top_k(log_probabilities, k)  # [rows, K]
    scores = beams.scores[:, None] + best
    rows = np.arange(len(scores)).repeat(k)
    return Candidates(beams.request_indices[rows], scores.ravel(), rows, pieces.ravel())


def rank_candidates(candidates: Candidates) -> Candidates:
    """By request, then by descending score."""
    return candidates.select_rows(np.lexsort((-candidates.scores, candidates.request_indices)))


def keep_best(ranked: Candidates, beam_size: int, margin: float, keep_pruned: bool) -> Candidates:
    """Each request's first `beam_size` candidates that are within `margin` of its best."""
    scores, best_rows = ranked.scores, ranked.request_indices.searchsorted(ranked.request_indices)
    is_pruned = scores <= scores[best_rows] - margin
    if keep_pruned:
        scores[is_pruned & (scores > -PRUNED_SCORE_PENALTY)] -= PRUNED_SCORE_PENALTY
        is_pruned = scores == -np.inf
    return ranked.select_rows((np.arange(len(scores)) - best_rows < beam_size) & ~is_pruned)


def build_length_constraint(requests: Sequence[SearchRequest]) -> LogitsProcessor:
    """At a request's `max_length`, allow only EOS."""
    max_lengths = np.array([request.max_length for request in requests])

    def force_eos(log_probabilities: Floats, generated_ids: Integers, indices: Integers) -> None:
        if (at_limit := max_lengths[indices] == generated_ids.shape[1] + 1).any():
            log_probabilities[at_limit, :EOS_ID] = -np.inf
            log_probabilities[at_limit, EOS_ID + 1 :] = -np.inf

    return force_eos
