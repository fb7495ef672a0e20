"""The data of a beam search: requests, the hypotheses that still grow, and the finished ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from s2s.text.tokenizer import BOS_ID, EOS_ID

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

# Every piece lowers a hypothesis's probability, which favours dropping words. A reward for each
# piece, up to the expected length, offsets that and leaves an exact stopping criterion
# (Huang et al. 2017).
LENGTH_REWARD = 0.6


class SearchRequest(NamedTuple):
    source: Sequence[int]
    max_length: int = 0  # in target pieces, EOS included
    expected_length: float = 0
    blocked: Sequence[int] = ()  # source positions that are masked for attention


class Hypothesis(NamedTuple):
    ids: list[int]  # EOS included
    log_probabilities: Floats  # [T]
    attention: Floats | None  # [T, S]


class Candidates(NamedTuple):
    """Possible extensions of the beams, one a row."""

    request_indices: Integers
    scores: Floats
    backpointers: Integers  # the row of the beams that is extended
    pieces: Integers

    def select_rows(self, rows: NDArray) -> "Candidates":
        return Candidates._make([array[rows] for array in self])


class Beams(NamedTuple):
    """The growing hypotheses of all requests, one a row, ordered by request."""

    request_indices: Integers
    scores: Floats  # the log-probability so far
    backpointers: Integers  # the row in the previous step
    ids: Integers  # [rows, 1 + T] starting with BOS
    log_probabilities: Floats  # [rows, T]
    prior_attention: Floats  # [rows, T, S]; S is 0 without attention

    @classmethod
    def create_initial(cls, request_count: int, source_length: int) -> "Beams":
        rows, scores = np.arange(request_count), np.zeros(request_count, np.float32)
        history = np.zeros((request_count, 0), np.float32)
        attention = np.zeros((request_count, 0, source_length), np.float32)
        return cls(rows, scores, rows, np.full((request_count, 1), BOS_ID), history, attention)

    def extend(self, chosen: Candidates, log_probabilities: Floats, attention: Floats) -> "Beams":
        """`log_probabilities` [rows, V] and `attention` [rows, S] are this step's."""
        rows, pieces = chosen.backpointers, chosen.pieces

        def append_step(history: NDArray, step: NDArray) -> NDArray:
            return np.concatenate([history[rows], step[:, None]], axis=1)

        return Beams(
            chosen.request_indices,
            chosen.scores,
            rows,
            append_step(self.ids, pieces),
            append_step(self.log_probabilities, log_probabilities[rows, pieces]),
            append_step(self.prior_attention, attention[rows]),
        )

    def select_rows(self, rows: NDArray) -> "Beams":
        return Beams._make([array[rows] for array in self])


class FinishedHypotheses:
    """Each request's `n_best` finished hypotheses, best first, still with their prior attention."""

    def __init__(self, requests: Sequence[SearchRequest], n_best: int) -> None:
        self.n_best = n_best
        self.expected_lengths = np.array([request.expected_length for request in requests])
        self.score_thresholds = np.full(len(requests), -np.inf)  # the score of the n-th best
        self.ranked: list[list[tuple[float, Hypothesis]]] = [[] for _ in requests]

    def set_aside(self, beams: Beams) -> Beams:
        """Record the rows that end with EOS, and return the others that can still beat them."""
        is_finished = beams.ids[:, -1] == EOS_ID
        for row in is_finished.nonzero()[0].tolist():
            self._add(beams, row)
        indices = beams.request_indices
        upper_bounds = beams.scores + LENGTH_REWARD * self.expected_lengths[indices]
        is_alive = ~is_finished & (upper_bounds > self.score_thresholds[indices])
        return beams if is_alive.all() else beams.select_rows(is_alive)

    def _add(self, beams: Beams, row: int) -> None:
        index, ids = beams.request_indices[row], beams.ids[row, 1:].tolist()
        score = beams.scores[row] + LENGTH_REWARD * min(len(ids), self.expected_lengths[index])
        if score <= self.score_thresholds[index]:
            return
        ranked = self.ranked[index]
        history = beams.log_probabilities[row], beams.prior_attention[row]
        ranked.append((score, Hypothesis(ids, *history)))
        ranked.sort(key=lambda entry: -entry[0])
        del ranked[self.n_best :]
        if len(ranked) == self.n_best:
            self.score_thresholds[index] = ranked[-1][0]

    def get_hypotheses(self) -> list[list[Hypothesis]]:
        return [[hypothesis for _, hypothesis in ranked] for ranked in self.ranked]
