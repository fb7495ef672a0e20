"""Beam search against exhaustive search, on a fake model whose scores hash the whole history."""

import itertools

import numpy as np
import pytest
import torch
from teacher_forcing import score_target
from torch import nn

from s2s.acceleration.top_k import select_top_k
from s2s.decoding.beam_search import beam_search
from s2s.decoding.hypotheses import LENGTH_REWARD, SearchRequest
from s2s.models.base import DecoderOutput, Memory, Network
from s2s.text.tokenizer import EOS_ID

VOCABULARY, MAX_LENGTH = 5, 4


class HashNetwork(Network):
    def __init__(self, seed):
        super().__init__(None)
        self.table = 2 * torch.randn(997, VOCABULARY, generator=torch.Generator().manual_seed(seed))
        self.output = nn.Linear(1, 1)

    def build_logits_function(self, memory):
        return lambda output, sentence_indices: output.features

    def encode(self, source, mask):
        return Memory(source, source, mask, source.sum(dim=1))

    def initialize_state(self, memory):
        return (memory.summary,)

    def decode(self, previous, state, memory):
        (history,), scores = state, []
        for token in previous.unbind(dim=1):
            history = (history * 31 + token) % len(self.table)
            scores.append(self.table[history])
        return DecoderOutput(torch.stack(scores, dim=1), None, (history,))


def search_exhaustively(network, request):
    pieces = [token for token in range(VOCABULARY) if token != EOS_ID]
    all_sequences = [
        [*ids, EOS_ID] for n in range(MAX_LENGTH) for ids in itertools.product(pieces, repeat=n)
    ]

    def compute_score(ids):
        reward = LENGTH_REWARD * min(len(ids), request.expected_length)
        return score_target(network, request, ids).log_probabilities.sum() + reward

    return sorted(all_sequences, key=compute_score, reverse=True)


@pytest.mark.parametrize("seed", range(8))
def test_a_wide_beam_equals_exhaustive_search(seed):
    network = HashNetwork(seed)
    requests = [
        SearchRequest([4, 3, EOS_ID], MAX_LENGTH, 3.5),
        SearchRequest([3, EOS_ID], MAX_LENGTH, 0),
        SearchRequest([4, EOS_ID], MAX_LENGTH, 9),
    ]
    results = beam_search(network, requests, VOCABULARY**MAX_LENGTH, n_best=3, margin=np.inf)
    for request, hypotheses in zip(requests, results, strict=True):
        assert [h.ids for h in hypotheses] == search_exhaustively(network, request)[:3]


@pytest.mark.parametrize("seed", range(8))
def test_batching_and_n_best_do_not_change_the_best_hypothesis(seed):
    network = HashNetwork(seed)
    requests = [SearchRequest([3] * n + [EOS_ID], 3 + n, n) for n in range(1, 9)]
    together = beam_search(network, requests, 3, n_best=3)
    assert [f[0].ids for f in together] == [
        beam_search(network, [q], 3)[0][0].ids for q in requests
    ]


@pytest.mark.parametrize("k", [4, 12])
@pytest.mark.parametrize("shape", [(1, 5000), (300, 5000), (300, 4999), (300, 1), (90, 130)])
def test_top_k_is_exact_and_leaves_its_input_unchanged(shape, k):
    table = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    count = min(k, shape[1])
    table[-1, 2:] = -torch.inf
    expected, array = table.topk(count), table.numpy().copy()
    values, pieces = select_top_k(array, count)
    assert np.array_equal(values, expected.values)
    assert np.array_equal(pieces[values > -np.inf], expected.indices[expected.values > -np.inf])
    assert np.array_equal(array, table)


@pytest.mark.parametrize("seed", range(20))
def test_pruned_hypotheses_fill_the_beam_and_never_change_the_best(seed):
    network, requests = HashNetwork(seed), [SearchRequest([n, EOS_ID], 8, 6) for n in range(3, 9)]
    alone, several = (beam_search(network, requests, 4, n_best=n, margin=1) for n in (1, 4))
    assert [hypotheses[0].ids for hypotheses in several] == [
        hypotheses[0].ids for hypotheses in alone
    ]
    assert all(len(hypotheses) == 4 for hypotheses in several)
