"""The interface that decoding and training rely on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.text.tokenizer import BOS_ID, PAD_ID

# Every tensor has the batch first, so that beam search can reorder any architecture's state.
State = tuple[Tensor, ...]


class Memory(NamedTuple):
    """The encoder's output, as the decoder uses it."""

    values: Tensor  # [B, S, H] what attention averages
    keys: Tensor  # [B, S, ·] what attention scores
    mask: Tensor  # [B, S] False at padding and at blocked positions
    summary: Tensor  # [B, ·] the whole sentence in one vector
    lexical_features: Tensor | None = None  # [B, S, E] for a model with lexical scores


class DecoderOutput(NamedTuple):
    """What the decoder computes before the next piece is chosen."""

    features: Tensor  # [B, T, ·] the input of the output layer
    prior_attention: Tensor | None  # [B, T, S] rows sum to 1; see `compute_token_attention`
    state: State


# Decoder output, and the index in the memory [B] of each row's sentence → logits [B, T, V].
LogitsFunction = Callable[[DecoderOutput, Tensor], Tensor]


class Network(nn.Module, ABC):
    description: ClassVar[str] = ""
    attention_description: ClassVar[str | None] = None  # what a heatmap row is, if there is one
    # `train.py`'s defaults. Each classic adds the `hidden` that gives it 1.5 million parameters.
    default_settings: ClassVar[Mapping[str, float]] = {
        "embedding": 96,
        "source_vocabulary": 2000,
        "target_vocabulary": 2000,
    }
    hidden_size_multiple: ClassVar[int] = 1

    output: nn.Linear
    max_source_length: int | None = None

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config

    @property
    def has_attention(self) -> bool:
        return self.attention_description is not None

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        """Encode `source` [B, S]. Padding comes last in each row, where `mask` is False."""

    @abstractmethod
    def initialize_state(self, memory: Memory) -> State: ...

    @abstractmethod
    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        """Read target pieces [B, T] and, after each, predict the next. T is 1 in beam search."""

    def build_logits_function(self, memory: Memory) -> LogitsFunction:
        """A closure, so that work that depends only on the source is done once per search."""
        return lambda output, sentence_indices: self.output(output.features)

    def compute_token_attention(self, pieces: Tensor, prior: Tensor, memory: Memory) -> Tensor:
        """The attention [B, T, S] that produced `pieces` [B, T]: the heatmap.

        Most decoders attend before they choose a piece, so the choice changes nothing.
        """
        return prior

    def compute_logits(self, output: DecoderOutput, memory: Memory) -> Tensor:
        """[B, T, V], where the output has one row for each sentence of the memory."""
        sentence_indices = torch.arange(len(memory.mask), device=memory.mask.device)
        return self.build_logits_function(memory)(output, sentence_indices)

    def run_encoder_decoder(self, source: Tensor, previous: Tensor) -> tuple[Memory, DecoderOutput]:
        memory = self.encode(source, source != PAD_ID)
        return memory, self.decode(previous, self.initialize_state(memory), memory)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Teacher forcing: the logits [B, T, V] of each piece of `target`, given those before."""
        memory, output = self.run_encoder_decoder(source, shift_right(target))
        return self.compute_logits(output, memory)


def shift_right(target: Tensor) -> Tensor:
    """The decoder's input for `target` [B, T]: BOS, then every piece but the last."""
    return nn.functional.pad(target[:, :-1], (1, 0), value=BOS_ID)


def select_rows[Tensors: tuple](tensors: Tensors, indices: Tensor) -> Tensors:
    """Index the batch dimension of a `State` or a `Memory`."""
    rows = [tensor if tensor is None else tensor.index_select(0, indices) for tensor in tensors]
    return getattr(tensors, "_make", tuple)(rows)  # type: ignore[return-value]
