"""Converts models and sentences to the JSON that the page renders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from s2s.results import Result, Sentence
from s2s.serialization.checkpoint import EXAMPLES, Model
from s2s.text.words import clean
from s2s.ui.examples import get_examples
from s2s.ui.registry import RegistryEntry

Json = dict[str, Any]

JOIN_CONTEXT = 20  # characters on each side of a split


def serialize_model(entry: RegistryEntry, include_private: bool) -> Json:
    model = entry.model
    return {
        "name": entry.name,
        "version": entry.version,
        "source_language": model.config.source_language,
        "target_language": model.config.target_language,
        "parameter_count": model.parameter_count,
        "has_attention": model.has_attention,
        "description": model.network.description,
        "attention_description": model.network.attention_description,
        "guidance": model.config.guidance,
        "training": _describe_training(model),
        # A parser's error may quote the file.
        "warnings": [text for text in model.warnings if include_private or EXAMPLES not in text],
        "examples": [
            {"title": example.title, "text": example.text, "caption": example.caption}
            for example in get_examples(model, include_private)
        ],
    }


def serialize_result(result: Result, text: str) -> Json:
    whole_sources, group_indices = _join_parts(result, text)
    return {
        "sentences": [serialize_sentence(sentence) for sentence in result.sentences],
        "gaps": result.gaps,
        # Models split a long sentence differently, so a comparison needs all of its parts.
        "whole_sources": whole_sources,
        "whole_source_indices": group_indices,
    }


def serialize_sentence(sentence: Sentence) -> Json:
    fields = ("text", "ids", "pieces", "words", "word_of_piece", "spans")
    return {
        "source": {name: getattr(sentence.source, name) for name in fields},
        "target": {name: getattr(sentence.target, name) for name in fields},
        "attention": _round_weights(sentence.attention),
        "piece_attention": _round_weights(sentence.piece_attention),
        "confidence": sentence.confidence,
        "notes": sentence.notes,
        "blocked": sentence.blocked,
        "continues": sentence.continues,
        "edits": [vars(edit) for edit in sentence.edits],
    }


def _describe_training(model: Model) -> str | None:
    details = [f"on {score.trained_on}" for score in model.scores[:1]]
    details += [f"for {point.step:,} steps" for point in model.history[-1:]]
    return f"Trained {', '.join(details)}." if details else None


def _join_parts(result: Result, text: str) -> tuple[list[str], list[int]]:
    """The source sentences before splitting, and for each part the index of its sentence."""
    text = clean(text)
    sources: list[str] = []
    indices = []
    for sentence in result.sentences:
        part = sentence.source.text
        if sentence.continues and sources:
            sources[-1] = _join_pair(sources[-1], part, text)
        else:
            sources.append(part)
        indices.append(len(sources) - 1)
    return sources, indices


def _join_pair(head: str, tail: str, text: str) -> str:
    """Joins two parts as in `text`. Splitting drops a space, and may append a comma to `head`."""
    stem = head.removesuffix(",")
    for prefix in (f"{head} ", f"{stem} ", head, stem):
        if prefix[-JOIN_CONTEXT:] + tail.removesuffix(",")[:JOIN_CONTEXT] in text:
            return prefix + tail
    return f"{head} {tail}"


def _round_weights(weights: NDArray[np.float32] | None) -> list[list[float]] | None:
    if weights is None:
        return None
    # Most weights round to zero, and the integer 0 is shorter in JSON.
    return [[weight or 0 for weight in row] for row in weights.astype(float).round(4).tolist()]
