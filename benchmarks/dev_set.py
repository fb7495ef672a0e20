"""The sentences that every system translates, and their references."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from s2s.corpus.pairs import Pair
from s2s.evaluation.bleu import compute_bleu, group_references


@dataclass(frozen=True)
class DevSet:
    sources: list[str]  # distinct, in a fixed random order
    references: list[list[str]]

    @classmethod
    def from_pairs(cls, pairs: Sequence[Pair], max_sentence_count: int) -> Self:
        groups = group_references(pairs)
        sources = random.Random(0).sample(list(groups), min(max_sentence_count, len(groups)))
        return cls(sources, [groups[source] for source in sources])

    @property
    def pairs(self) -> list[Pair]:
        groups = zip(self.sources, self.references, strict=True)
        return [Pair(source, target) for source, targets in groups for target in targets]

    def compute_bleu(self, translations: list[str]) -> float:
        """BLEU of `translations`, which are those of the first sources."""
        return compute_bleu(translations, self.references[: len(translations)])
