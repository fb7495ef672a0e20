"""The PyTorch tutorial's attention: it scores source *positions*, never their content."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, Memory, Network, State
from s2s.models.layers import compute_context, masked_softmax, select_last_state


class Location(Network):
    description = (
        "Attention by position alone: the weights come from the decoder, and never from what "
        "the source words are."
    )
    attention_description = (
        "A row is computed before its word is chosen, from the previous word and the decoder’s "
        "state."
    )
    default_settings: ClassVar = {**Network.default_settings, "hidden": 232}

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        self.max_source_length = config.max_positions
        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = nn.GRU(embedding_size, hidden_size, batch_first=True)
        self.target_embedding = nn.Embedding(config.target_vocabulary_size, embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        self.score = nn.Linear(embedding_size + hidden_size, config.max_positions)
        self.combine = nn.Linear(embedding_size + hidden_size, hidden_size)
        self.decoder = nn.GRUCell(hidden_size, hidden_size)
        self.output = nn.Linear(hidden_size, config.target_vocabulary_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        states, _ = self.encoder(self.source_embedding(source))  # [B, S, H]
        return Memory(states, states, mask, summary=select_last_state(states, mask))

    def initialize_state(self, memory: Memory) -> State:
        return (memory.summary,)

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        (hidden,) = state
        source_length = memory.mask.shape[1]
        states, attention = [], []
        for embedded in self.dropout(self.target_embedding(previous)).unbind(dim=1):  # [B, E]
            scores = self.score(torch.cat([embedded, hidden], dim=-1))[:, :source_length]  # [B, S]
            weights = masked_softmax(scores, memory.mask)
            context = compute_context(weights, memory.values)  # [B, H]
            combined = self.combine(torch.cat([embedded, context], dim=-1)).relu()
            hidden = self.decoder(combined, hidden)
            states.append(hidden)
            attention.append(weights)
        return DecoderOutput(torch.stack(states, dim=1), torch.stack(attention, dim=1), (hidden,))
