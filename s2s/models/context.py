"""Cho et al. 2014: the sentence's summary z is an input at every step, so it cannot fade."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, Memory, Network, State
from s2s.models.layers import select_last_state


class Context(Network):
    description = (
        "No attention: one fixed summary of the sentence is read again at every step "
        "(Cho et al. 2014)."
    )
    default_settings: ClassVar = {**Network.default_settings, "hidden": 160}

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        self.dropout = nn.Dropout(config.dropout)
        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = nn.GRU(embedding_size, hidden_size, batch_first=True)
        self.target_embedding = nn.Embedding(config.target_vocabulary_size, embedding_size)
        self.decoder = nn.GRU(embedding_size + hidden_size, hidden_size, batch_first=True)
        self.output = nn.Linear(embedding_size + 2 * hidden_size, config.target_vocabulary_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        states, _ = self.encoder(self.dropout(self.source_embedding(source)))  # [B, S, H]
        return Memory(states, states, mask, summary=select_last_state(states, mask))

    def initialize_state(self, memory: Memory) -> State:
        return memory.summary, memory.summary

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        hidden, z = state
        embedded = self.dropout(self.target_embedding(previous))  # [B, T, E]
        repeated_z = z[:, None].expand(-1, embedded.shape[1], -1)  # [B, T, H]
        inputs = torch.cat([embedded, repeated_z], dim=-1)
        states, last_state = self.decoder(inputs, hidden[None])  # f(h, y, z)
        features = torch.cat([embedded, states, repeated_z], dim=-1)  # g(h, y, z)
        return DecoderOutput(features, None, (last_state[0], z))
