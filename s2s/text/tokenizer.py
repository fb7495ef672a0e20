"""The interface between a tokenizer and the decoding and training code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from s2s.results import TokenizedText

PAD_ID, BOS_ID, EOS_ID, UNK_ID = range(4)
FIRST_FREE_ID = 4


class Spacing(NamedTuple):
    """Whether a space precedes and follows a word."""

    before: bool
    after: bool


@dataclass(frozen=True)
class EncodedSource:
    """A source sentence as the network reads it."""

    tokens: TokenizedText
    notes: tuple[str, ...] = ()
    placeholder_values: Mapping[int, str] = field(default_factory=dict)  # slot → target text
    placeholder_spacing: Mapping[int, Spacing] = field(default_factory=dict)  # of markup
    translatable: bool = True  # False if the sentence is copied rather than searched for
    copied_text: str = ""  # the output if not `translatable`: the text, with values converted
    overflowed: bool = False  # the sentence needs more placeholders than the vocabulary has
    continues: bool = False  # a later part of a sentence that exceeded `max_source_length`


class Tokenizer(Protocol):
    source_size: int
    target_size: int
    max_source_length: int  # in pieces; a longer sentence is translated in parts
    max_target_length: int
    length_ratio: float  # target pieces per source piece, in training
    placeholder_ids: range
    source_word_starts: NDArray[np.bool_]  # [V]: whether a piece begins a word
    target_word_starts: NDArray[np.bool_]

    def encode_source(self, text: str, continues: bool = False) -> EncodedSource: ...

    def encode_target(self, text: str, source: EncodedSource) -> list[int]:
        """Return the ids, ending with `EOS_ID`, that decode to `text`."""

    def decode_target(self, ids: Sequence[int], source: EncodedSource) -> TokenizedText: ...

    def is_punctuation(self, token: int) -> bool:
        """Whether a target piece is punctuation, and therefore a word by itself."""

    def encode_pair(self, source: str, target: str) -> tuple[list[int], list[int]]:
        """Encode a training pair."""

    def to_files(self) -> dict[str, bytes]:
        """Return the contents of the tokenizer's checkpoint files, by file name."""
