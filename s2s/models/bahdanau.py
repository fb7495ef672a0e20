"""Bahdanau et al. 2015: before each piece, score every source position by its content."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, Memory, Network, State
from s2s.models.layers import BidirectionalGRU, compute_context, masked_softmax, select_last_state


class Bahdanau(Network):
    description = (
        "Additive attention: a small network scores each source piece against the previous "
        "state (Bahdanau et al. 2015)."
    )
    attention_description = (
        "A row is computed before its word is chosen, from the decoder’s previous state and "
        "each source word’s encoder state."
    )
    default_settings: ClassVar = {**Network.default_settings, "hidden": 104}

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        self.dropout = nn.Dropout(config.dropout)
        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = BidirectionalGRU(embedding_size, hidden_size)
        self.state_projection = nn.Linear(2 * hidden_size, hidden_size)
        self.target_embedding = nn.Embedding(config.target_vocabulary_size, embedding_size)
        # W [s; h] is split as W s + U h, so that U h is computed once a sentence (appendix A.1.2).
        self.w = nn.Linear(hidden_size, hidden_size, bias=False)
        self.u = nn.Linear(2 * hidden_size, hidden_size)
        self.v = nn.Linear(hidden_size, 1, bias=False)
        self.decoder = nn.GRUCell(embedding_size + 2 * hidden_size, hidden_size)
        self.output = nn.Linear(3 * hidden_size + embedding_size, config.target_vocabulary_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        states = self.encoder(self.dropout(self.source_embedding(source)), mask)  # [B, S, 2H]
        forward, backward = states.chunk(2, dim=-1)
        last_states = torch.cat([select_last_state(forward, mask), backward[:, 0]], dim=-1)
        return Memory(states, self.u(states), mask, summary=last_states)

    def initialize_state(self, memory: Memory) -> State:
        return (self.state_projection(memory.summary).tanh(),)

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        (hidden,) = state
        features, attention = [], []
        for embedded in self.dropout(self.target_embedding(previous)).unbind(dim=1):  # [B, E]
            scores = self.v((self.w(hidden)[:, None] + memory.keys).tanh())[:, :, 0]  # [B, S]
            weights = masked_softmax(scores, memory.mask)  # equation 6
            context = compute_context(weights, memory.values)  # equation 5: [B, 2H]
            hidden = self.decoder(torch.cat([embedded, context], dim=-1), hidden)
            features.append(torch.cat([hidden, context, embedded], dim=-1))
            attention.append(weights)
        return DecoderOutput(torch.stack(features, dim=1), torch.stack(attention, dim=1), (hidden,))
