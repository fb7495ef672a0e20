"""Corpus BLEU and chrF."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from sacrebleu.metrics import BLEU, CHRF

from s2s.text.tutorial import normalize

if TYPE_CHECKING:
    from s2s.serialization.checkpoint import Model

References = dict[str, list[str]]  # each source sentence's translations

_MAX_WORDS_BY_BUCKET = {"1-4": 4, "5-6": 6, "7-8": 8, "9-11": 11, "12+": float("inf")}


def group_references(pairs: Iterable[tuple[str, str]]) -> References:
    """Every translation of the same source sentence is one of its references."""
    groups: References = {}
    for source, target in pairs:
        groups.setdefault(source, []).append(target)
    return groups


def group_model_references(model: "Model", pairs: Iterable[tuple[str, str]]) -> References:
    """A tutorial model can only generate normalized text, so its references are normalized too."""
    if model.config.tokenizer == "tutorial":
        pairs = ((source, normalize(target)) for source, target in pairs)
    return group_references(pairs)


def compute_bleu(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], ignore_case: bool = False
) -> float:
    # `force` only silences a warning about text that looks tokenized, as the tutorial's does.
    return _compute_metric(BLEU(force=True, lowercase=ignore_case), hypotheses, references)


def compute_chrf(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], ignore_case: bool = False
) -> float:
    return _compute_metric(CHRF(lowercase=ignore_case), hypotheses, references)


def compute_bleu_by_length(hypotheses: Sequence[str], groups: References) -> dict[str, float]:
    """BLEU for each range of source lengths, in words."""
    buckets: dict[str, list[tuple[str, list[str]]]] = {label: [] for label in _MAX_WORDS_BY_BUCKET}
    for (source, references), hypothesis in zip(groups.items(), hypotheses, strict=True):
        word_count = len(source.split())
        label = next(label for label, limit in _MAX_WORDS_BY_BUCKET.items() if word_count <= limit)
        buckets[label].append((hypothesis, references))
    return {
        label: compute_bleu([row[0] for row in rows], [row[1] for row in rows])
        for label, rows in buckets.items()
        if rows
    }


def _compute_metric(
    metric: BLEU | CHRF, hypotheses: Sequence[str], references: Sequence[Sequence[str]]
) -> float:
    streams = list(zip_longest(*(map(_normalize_typography, group) for group in references)))
    return round(
        metric.corpus_score(list(map(_normalize_typography, hypotheses)), streams).score, 2
    )


def _normalize_typography(text: str) -> str:
    return " ".join(text.replace("’", "'").split())
