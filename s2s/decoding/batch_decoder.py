"""Runs a network for a batch of requests, and converts between its tensors and NumPy arrays."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from s2s.decoding.hypotheses import Beams, Floats, Hypothesis, SearchRequest
from s2s.models.base import Network, select_rows
from s2s.text.tokenizer import PAD_ID


class BatchDecoder:
    def __init__(self, network: Network, requests: Sequence[SearchRequest]) -> None:
        self.network, self.requests = network, requests
        self.device = network.output.weight.device
        source = _pad([np.array(request.source) for request in requests])
        attention_mask = source != PAD_ID
        for row, request in enumerate(requests):
            if request.blocked:
                attention_mask[row, list(request.blocked)] = False
        memory = network.encode(self._to_tensor(source), self._to_tensor(source != PAD_ID))
        self.memory = memory._replace(mask=self._to_tensor(attention_mask))
        self.state = network.initialize_state(self.memory)
        self.compute_logits = network.build_logits_function(self.memory)
        self.attention_width = source.shape[1] if network.has_attention else 0
        # The memory with a row for each hypothesis, copied again only when their requests change.
        self._row_memory, self._row_requests = self.memory, np.arange(len(requests))

    def step(self, beams: Beams) -> tuple[Floats, Floats]:
        """The next piece's log-probabilities [rows, V] and prior attention [rows, S]."""
        request_indices = self._to_tensor(beams.request_indices)
        if not np.array_equal(beams.request_indices, self._row_requests):
            self._row_requests = beams.request_indices
            self._row_memory = select_rows(self.memory, request_indices)
        output = self.network.decode(
            self._to_tensor(beams.ids[:, -1:]),
            select_rows(self.state, self._to_tensor(beams.backpointers)),
            self._row_memory,
        )
        self.state = output.state
        log_probabilities = self.compute_logits(output, request_indices)[:, 0].log_softmax(dim=-1)
        prior = output.prior_attention
        attention = log_probabilities[:, :0] if prior is None else prior[:, 0]
        return log_probabilities.numpy(force=True), attention.numpy(force=True)

    def resolve_attention(self, results: list[list[Hypothesis]]) -> list[list[Hypothesis]]:
        """Replace each hypothesis's prior attention by the attention for the pieces it chose."""
        hypotheses = [hypothesis for result in results for hypothesis in result]
        if not (hypotheses and self.network.has_attention):
            return [[h._replace(attention=None) for h in result] for result in results]
        request_indices = np.arange(len(results)).repeat([len(result) for result in results])
        attention = self.network.compute_token_attention(
            self._to_tensor(_pad([np.array(h.ids) for h in hypotheses])),
            self._to_tensor(_pad([np.asarray(h.attention) for h in hypotheses])),
            select_rows(self.memory, self._to_tensor(request_indices)),
        )
        matrices = iter(attention.numpy(force=True))
        return [
            [
                h._replace(attention=next(matrices)[: len(h.ids), : len(request.source)].copy())
                for h in result
            ]
            for request, result in zip(self.requests, results, strict=True)
        ]

    def _to_tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.device)


def _pad(rows: Sequence[NDArray]) -> NDArray:
    table = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD_ID, rows[0].dtype)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table
