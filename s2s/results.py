"""What a translation returns. Plain data: nothing here needs PyTorch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

EOS_LABEL = "⟨end⟩"


@dataclass(frozen=True)
class TokenizedText:
    """A source or target sentence. `pieces` and `words` both end with the EOS token."""

    text: str
    ids: tuple[int, ...]  # the network's input or output
    pieces: tuple[str, ...]  # a label for each id
    words: tuple[str, ...]
    word_of_piece: tuple[int, ...]
    spans: tuple[tuple[int, int], ...]  # each word's range in `text`; empty for the EOS token

    @cached_property
    def membership(self) -> NDArray[np.float32]:
        """[pieces, words]: 1 where the piece is part of the word."""
        return np.eye(len(self.words), dtype=np.float32)[list(self.word_of_piece)]


@dataclass(frozen=True)
class Candidate:
    """A finished hypothesis of the beam search."""

    text: str
    probability: float


@dataclass(frozen=True)
class Alternative:
    """A whole word that could replace a target word."""

    word: str
    probability: float
    ids: tuple[int, ...]


@dataclass(frozen=True)
class BlockEdit:
    """Masks the source word at `index` from attention."""

    index: int
    kind: Literal["block"] = "block"


@dataclass(frozen=True)
class ReplaceEdit:
    """Replaces the target word `original`, at or near `index`, with `word`."""

    index: int
    original: str
    word: str
    ids: tuple[int, ...]  # used only if they still decode to `word`
    kind: Literal["replace"] = "replace"


@dataclass(frozen=True)
class ForceEdit:
    """Forces the whole translation. It overrides earlier edits of the target."""

    text: str
    kind: Literal["force"] = "force"


Edit = BlockEdit | ReplaceEdit | ForceEdit


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence, or one part of an over-long sentence, with its translation."""

    source: TokenizedText
    target: TokenizedText
    piece_attention: NDArray[np.float32] | None  # [target pieces, source pieces]
    piece_probabilities: NDArray[np.float32]  # [target pieces]
    notes: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()  # best first
    blocked: tuple[int, ...] = ()  # indices of the source words masked from attention
    continues: bool = False  # a later part of an over-long sentence
    edits: tuple[Edit, ...] = ()  # the steering that produced this sentence, oldest first
    # [target words]: the probability that the previous word ends there. None means all 1.
    boundary_probabilities: NDArray[np.float32] | None = None

    @property
    def text(self) -> str:
        return self.target.text

    @property
    def source_words(self) -> list[str]:
        return list(self.source.words)

    @property
    def target_words(self) -> list[str]:
        return list(self.target.words)

    @cached_property
    def attention(self) -> NDArray[np.float32] | None:
        """[target words, source words]: a word's columns summed, its rows averaged."""
        if self.piece_attention is None:
            return None
        rows = self.target.membership / self.target.membership.sum(axis=0)
        return rows.T @ self.piece_attention @ self.source.membership

    @cached_property
    def confidence(self) -> list[float]:
        """Each target word's probability, given the words before it.

        The product over its pieces also counts longer words that start with them (`gentil`,
        `gentille`), so the probability of each boundary moves to the word that it ends
        (Pimentel and Meister 2024).
        """
        probabilities = np.ones(len(self.target.words))
        np.multiply.at(probabilities, list(self.target.word_of_piece), self.piece_probabilities)
        if self.boundary_probabilities is not None:
            probabilities /= self.boundary_probabilities
            probabilities[:-1] *= self.boundary_probabilities[1:]
        return probabilities.clip(max=1).tolist()

    def to_dict(self) -> dict[str, Any]:
        attention = self.attention
        return {
            "source": self.source.text,
            "text": self.text,
            "source_words": self.source_words,
            "target_words": self.target_words,
            "attention": None if attention is None else attention.astype(float).round(4).tolist(),
            "confidence": [round(value, 4) for value in self.confidence],
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class Result:
    """A translated text."""

    sentences: tuple[Sentence, ...]
    gaps: tuple[str, ...]  # before each sentence: "", a space or line breaks

    @property
    def text(self) -> str:
        return "".join(gap + s.text for gap, s in zip(self.gaps, self.sentences, strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "sentences": [s.to_dict() for s in self.sentences]}
