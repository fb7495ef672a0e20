"""Sutskever et al. 2014: a deep LSTM passes its hidden and cell states to another."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, Memory, Network, State

LAYER_COUNT = 2


class Lstm(Network):
    description = (
        "No attention: two LSTM layers pass their last states to the decoder "
        "(Sutskever et al. 2014)."
    )
    default_settings: ClassVar = {**Network.default_settings, "hidden": 168}

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        sizes = embedding_size, hidden_size, LAYER_COUNT
        self.dropout = nn.Dropout(config.dropout)
        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = nn.LSTM(*sizes, batch_first=True, dropout=config.dropout)
        self.target_embedding = nn.Embedding(config.target_vocabulary_size, embedding_size)
        self.decoder = nn.LSTM(*sizes, batch_first=True, dropout=config.dropout)
        self.output = nn.Linear(hidden_size, config.target_vocabulary_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        embedded = self.dropout(self.source_embedding(source))  # [B, S, E]
        # Packing stops each sentence at its own end, so that padding never reaches the states.
        lengths = mask.sum(dim=1).tolist()
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        packed, (hidden, cell) = self.encoder(packed)
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=mask.shape[1])
        summary = torch.cat([hidden, cell]).transpose(0, 1)  # [B, 2 * LAYER_COUNT, H]
        return Memory(states, states, mask, summary)

    def initialize_state(self, memory: Memory) -> State:
        return memory.summary.chunk(2, dim=1)

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        embedded = self.dropout(self.target_embedding(previous))  # [B, T, E]
        hidden, cell = (tensor.transpose(0, 1).contiguous() for tensor in state)  # layers first
        states, (hidden, cell) = self.decoder(embedded, (hidden, cell))
        return DecoderOutput(states, None, (hidden.transpose(0, 1), cell.transpose(0, 1)))
