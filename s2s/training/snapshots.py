"""How attention emerges: a few fixed sentences, translated at intervals during a run."""

from typing import Any

from s2s.corpus.languages import ENGLISH
from s2s.decoding.translation import evaluate
from s2s.serialization.checkpoint import Model

_SNAPSHOT_COUNT = 20
# Fixed, because the snapshots are uploaded with the model and the corpus may be private.
_SENTENCES = (
    "She bought a red car.",
    "I do not understand this question.",
    "My brother works in a small restaurant near the station.",
)


def count_due_snapshots(progress_fraction: float) -> int:
    """How many snapshots a run has had by this point. Most fall early, where attention changes."""
    return 1 + int(progress_fraction ** (1 / 3) * (_SNAPSHOT_COUNT - 1))


def take_snapshot(model: Model, step: int) -> dict[str, Any] | None:
    if model.config.source_language != ENGLISH:
        return None
    sentences = [evaluate(model, text, beam=1).sentences[0].to_dict() for text in _SENTENCES]
    keys = "source_words", "target_words", "attention"
    return {"step": step, "sentences": [{key: s[key] for key in keys} for s in sentences]}
