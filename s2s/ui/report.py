"""The models' scores and charts, read from their directories without loading the weights."""

from dataclasses import asdict
from functools import lru_cache

from s2s.config import HistoryPoint, Score
from s2s.errors import S2SError
from s2s.serialization.checkpoint import read_scores
from s2s.ui.registry import ModelRegistry, build_load_error
from s2s.ui.serializers import Json

Series = tuple[tuple[str, tuple[tuple[str, float], ...]], ...]


def build_report(registry: ModelRegistry, name: str) -> Json:
    """Every model's scores, and the charts of the model named `name`."""
    model = registry.get_entry(name).model
    scores: list[tuple[str, Score]] = []
    errors = []
    for model_name, directory in registry.list_directories().items():
        try:
            scores += [(model_name, score) for score in read_scores(directory)]
        except (S2SError, OSError) as error:
            errors.append(str(build_load_error(model_name, directory, error)))
    # Scores on different test sets are not comparable, so use this model's first test set.
    test_set = next((score.test_set for score in model.scores if score.bleu_by_length), None)
    series = tuple(
        (model_name, tuple(score.bleu_by_length.items()))
        for model_name, score in scores
        if score.test_set == test_set and score.bleu_by_length
    )
    return {
        "scores": [{"model": model_name, **asdict(score)} for model_name, score in scores],
        "errors": errors,
        "loss_curve": _render_loss_curve(tuple(model.history)) if model.history else None,
        "length_chart": _render_length_chart(series) if series else None,
        "length_test_set": test_set,
    }


@lru_cache(maxsize=16)
def _render_loss_curve(history: tuple[HistoryPoint, ...]) -> str:
    from s2s.plots import draw_loss_curve  # importing matplotlib would slow startup

    return draw_loss_curve(history, "svg").decode()


@lru_cache(maxsize=16)
def _render_length_chart(series: Series) -> str:
    from s2s.plots import draw_length_chart

    return draw_length_chart({name: dict(points) for name, points in series}, "svg").decode()
