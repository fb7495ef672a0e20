"""Everything that decides what a run trains, and the presets that fill it in."""

from dataclasses import dataclass, replace
from typing import Any

from s2s.config import DEFAULT_MODEL, NetworkConfig
from s2s.errors import S2SError
from s2s.models import get_network_class


@dataclass(frozen=True)
class Settings:
    """One field for each flag of `train.py`. `Network.default_settings` overrides defaults."""

    data: tuple[str, ...] = ()  # empty for the tutorial's corpus
    weights: tuple[float, ...] = ()  # one for each of `data`; empty for all 1
    final_weights: tuple[float, ...] = ()  # empty to keep `weights`
    dev: tuple[str, ...] = ()
    columns: str | None = None
    languages: tuple[str, str] | None = None
    start_from: str | None = None
    grow: bool = False
    recipe: str | None = None
    seed: int = 0

    arch: str = DEFAULT_MODEL
    embedding: int = 256
    hidden: int = 256
    encoder_layers: int = 1
    source_vocabulary: int = 2000
    target_vocabulary: int = 2000
    dropout: float = 0.1

    optimizer: str = "muon"
    learning_rate: float = 4e-3
    batch_tokens: int = 4000
    label_smoothing: float = 0.1
    teacher_forcing: float = 1.0
    guidance: float = 0.0  # the weight of the alignment loss

    # The run ends at whichever limit comes first.
    minutes: float | None = 30
    epochs: int | None = 30
    steps: int | None = None


_TUTORIAL_PRESET: dict[str, Any] = {
    "arch": "location",
    "embedding": 256,
    "hidden": 256,
    "dropout": 0.15,
    "optimizer": "sgd",
    "batch_tokens": 1,  # fewer than any pair has, so one pair a step
    "label_smoothing": 0.0,
    "teacher_forcing": 0.5,
    "guidance": 0.0,
    "minutes": None,
    "epochs": None,
    "steps": 5000,
}
_FINE_TUNING_PRESET: dict[str, Any] = {"learning_rate": 1e-3, "epochs": 5}
_LEARNING_RATES = {"adam": 1e-3, "sgd": 0.01}

_BUDGET_FIELDS = ("minutes", "epochs", "steps")
_INHERITED_FIELDS = ("arch", "recipe", "embedding", "hidden")
_GROWABLE_FIELDS = ("encoder_layers", "source_vocabulary", "target_vocabulary")
# Files may move: their contents are compared once they are read.
_RESUMABLE_FIELDS = (*_BUDGET_FIELDS, "batch_tokens", "learning_rate", "data", "dev")


def format_flag(field_name: str) -> str:
    return "--from" if field_name == "start_from" else "--" + field_name.replace("_", "-")


def create_settings(
    overrides: dict[str, Any], batch_tokens: int, parent: NetworkConfig | None
) -> Settings:
    """The presets that the flags select, then the flags. `batch_tokens` is the device's default."""
    network_class = get_network_class(overrides.get("arch", DEFAULT_MODEL))
    preset: dict[str, Any] = {"batch_tokens": batch_tokens, **network_class.default_settings}
    if overrides.get("recipe"):
        preset |= _TUTORIAL_PRESET
    if parent:
        preset |= _inherit_settings(parent, overrides)
    elif overrides.get("grow"):
        raise S2SError("--grow needs --from, the model to start from.")
    if learning_rate := _LEARNING_RATES.get((preset | overrides).get("optimizer", "")):
        preset["learning_rate"] = learning_rate
    return _validate_settings(Settings(**preset | _complete_budget(overrides)))


def _inherit_settings(parent: NetworkConfig, overrides: dict[str, Any]) -> dict[str, Any]:
    is_growing = overrides.get("grow")
    for name in _INHERITED_FIELDS + (() if is_growing else _GROWABLE_FIELDS):
        if name in overrides:
            advice = " Add --grow." * (name in _GROWABLE_FIELDS)
            raise S2SError(
                f"{format_flag(name)} cannot go with --from, which keeps the model's shape.{advice}"
            )
    if overrides.get("encoder_layers", parent.encoder_layer_count) < parent.encoder_layer_count:
        raise S2SError(
            f"--encoder-layers must be at least the model's {parent.encoder_layer_count}."
        )
    return ({} if is_growing else _FINE_TUNING_PRESET) | {
        "arch": parent.arch,
        "embedding": parent.embedding_size,
        "hidden": parent.hidden_size,
        "encoder_layers": parent.encoder_layer_count,
        "source_vocabulary": parent.source_vocabulary_size,
        "target_vocabulary": parent.target_vocabulary_size,
    }


def update_settings(saved: Settings, overrides: dict[str, Any]) -> tuple[Settings, list[str]]:
    """For --resume: apply and report the flags that may change in a run, and refuse the others."""
    changed = [name for name, value in overrides.items() if value != getattr(saved, name)]
    for name in changed:
        if name not in _RESUMABLE_FIELDS:
            raise S2SError(
                f"This run has {format_flag(name)} {getattr(saved, name)}, which cannot change "
                "midway. Leave the flag out, or start a new run."
            )
    if not changed:
        return saved, []
    messages = [
        f"{format_flag(name)} changes from {getattr(saved, name)} to {overrides[name]}."
        for name in changed
    ]
    return _validate_settings(replace(saved, **_complete_budget(overrides))), messages


def _complete_budget(overrides: dict[str, Any]) -> dict[str, Any]:
    """Setting one limit lifts the others, so that `--epochs 50` is not cut off at 30 minutes."""
    has_limit = not overrides.keys().isdisjoint(_BUDGET_FIELDS)
    return dict.fromkeys(_BUDGET_FIELDS) | overrides if has_limit else overrides


def _validate_settings(settings: Settings) -> Settings:
    multiple = get_network_class(settings.arch).hidden_size_multiple
    if settings.hidden % multiple:
        raise S2SError(f"--hidden must be a multiple of {multiple} for --arch {settings.arch}.")
    for name in ("weights", "final_weights"):
        weights = getattr(settings, name)
        if weights and (len(weights) != len(settings.data) or not any(weights)):
            raise S2SError(
                f"{format_flag(name)} needs one number for each of the {len(settings.data)} paths "
                f"of --data, and at least one above 0; it has {list(weights)}."
            )
    return settings
