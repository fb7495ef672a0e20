"""What a checkpoint records about itself, and the product's limits."""

from dataclasses import dataclass
from typing import Literal

FORMAT_VERSION = 2

MAX_CHARACTERS = 5000
DEFAULT_BEAM = 4
MAX_BEAM = 32

# Each bundled model is named after its architecture.
DEFAULT_MODEL = "default"
CLASSICS = ("plain", "location", "lstm", "context", "bahdanau")
ARCHITECTURES = (DEFAULT_MODEL, *CLASSICS)


@dataclass(frozen=True)
class NetworkConfig:
    """The sizes of a network. An architecture ignores those that it has no use for."""

    arch: str
    source_vocabulary_size: int
    target_vocabulary_size: int
    embedding_size: int
    hidden_size: int
    dropout: float
    encoder_layer_count: int
    max_positions: int  # for an architecture with parameters for each source position


@dataclass(frozen=True)
class ModelConfig:
    network: NetworkConfig
    tokenizer: Literal["subwords", "tutorial"]
    source_language: str
    target_language: str
    guidance: float | None  # the weight of the alignment loss in training; None if unknown


@dataclass(frozen=True)
class Score:
    """Measurements on one test set. `trained_on` and `test_set` are names, never paths."""

    trained_on: str
    test_set: str
    sentences: int
    bleu: float | None = None
    chrf: float | None = None
    bleu_by_length: dict[str, float] | None = None  # keyed by source word count, such as "1-5"
    alignment_error: float | None = None  # per cent
    diagonal_error: float | None = None  # per cent, for links along the diagonal


@dataclass(frozen=True)
class HistoryPoint:
    step: int
    minutes: float
    loss: float  # per target piece, since the previous point
    dev_bleu: float | None = None
