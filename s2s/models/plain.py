"""The simplest encoder-decoder: the whole sentence must fit in the decoder's initial state."""

from typing import ClassVar

from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, Memory, Network, State
from s2s.models.layers import select_last_state


class Plain(Network):
    description = (
        "No attention: the encoder’s last state starts the decoder, and is all that it ever "
        "knows of the sentence."
    )
    default_settings: ClassVar = {**Network.default_settings, "hidden": 272}

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = nn.GRU(embedding_size, hidden_size, batch_first=True)
        self.target_embedding = nn.Embedding(config.target_vocabulary_size, embedding_size)
        self.dropout = nn.Dropout(config.dropout)  # the original has none
        self.decoder = nn.GRU(embedding_size, hidden_size, batch_first=True)
        self.output = nn.Linear(hidden_size, config.target_vocabulary_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        states, _ = self.encoder(self.source_embedding(source))  # [B, S, H]
        return Memory(states, states, mask, summary=select_last_state(states, mask))

    def initialize_state(self, memory: Memory) -> State:
        return (memory.summary,)

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        (hidden,) = state
        embedded = self.dropout(self.target_embedding(previous)).relu()  # [B, T, E]
        states, last_state = self.decoder(embedded, hidden[None])  # [B, T, H], [1, B, H]
        return DecoderOutput(states, None, (last_state[0],))
