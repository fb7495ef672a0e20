"""What a run prints at its start, and saves beside the model at its end."""

import random
import shlex
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch

from s2s import plots
from s2s.config import DEFAULT_BEAM, Score
from s2s.decoding.translation import evaluate, translate
from s2s.evaluation.bleu import compute_bleu, compute_chrf
from s2s.serialization import checkpoint
from s2s.serialization.checkpoint import Model
from s2s.serialization.files import write_json
from s2s.serialization.model_card import build_model_card
from s2s.training.loop import Loop
from s2s.training.settings import Settings

_SAMPLE_COUNT = 6
_TUTORIAL_PLOT_SENTENCE = "we re both teachers ."


class Launcher(NamedTuple):
    """How this user starts the commands that a run suggests."""

    train: str
    app: str


INSTALLED_LAUNCHER = Launcher("s2s train", "s2s app")


def quote_path(path: Path) -> str:
    return shlex.quote(str(path))


def describe_duration(settings: Settings, device: torch.device) -> str:
    if (settings.minutes, settings.epochs) == (Settings.minutes, Settings.epochs):
        usual = "a few minutes on a GPU" if device.type == "cuda" else "about 30 minutes on a CPU"
        return f"This takes {usual}, and less for a small corpus. --minutes sets another time."
    limits = {"minutes": settings.minutes, "epochs": settings.epochs, "steps": settings.steps}
    return "This takes " + " or ".join(f"{n:g} {unit}" for unit, n in limits.items() if n) + "."


def finish_run(loop: Loop, pair_count: int, launcher: Launcher) -> None:
    directory, settings, progress = loop.directory, loop.trainer.settings, loop.trainer.progress
    model = checkpoint.load_checkpoint(directory.path, True, loop.trainer.context.device)
    scores = _score_dev_sets(loop, model, pair_count)
    write_json(directory.path / checkpoint.SCORES, scores)
    recipe, parent_card = _describe_recipe(loop), directory.read_parent_card()
    card = build_model_card(model.config, model.parameter_count, scores, recipe, parent_card)
    card_path = directory.save_card(card)
    bleu, chrf = fmean(s.bleu or 0 for s in scores), fmean(s.chrf or 0 for s in scores)
    summary = {
        "tokens_per_second": round(loop.tokens_per_second),
        "parameters": model.parameter_count,
        "steps": progress.steps,
        "minutes": round(progress.seconds / 60, 2),
        "dev_bleu": round(bleu, 2),
    }
    write_json(directory.state_directory / "summary.json", summary)
    plot_paths = _save_samples_and_plots(loop, model)

    label = "after fine-tuning" if settings.start_from else "of the best model"
    print(f"\nDev BLEU {label}: {bleu:.1f} (chrF {chrf:.1f})")
    print(f"Trained {progress.steps:,} steps at {loop.tokens_per_second:,.0f} target tokens/s.")
    if card_path.name != checkpoint.CARD:
        print(f"{checkpoint.CARD} is kept as you have it. The new model card is {card_path}.")
    print(f"Plots: {', '.join(map(str, plot_paths))}")
    print(f"To serve it: {launcher.app} --model {quote_path(directory.path)}")


def _score_dev_sets(loop: Loop, model: Model, pair_count: int) -> list[Score]:
    # File names can be private, so the labels give only sizes and numbers.
    trained_on = f"{pair_count:,} pairs" + ", fine-tuned" * bool(loop.trainer.settings.start_from)
    scores = []
    for number, dev in enumerate(loop.dev_sets, 1):
        name = "its dev set" if len(loop.dev_sets) == 1 else f"its dev set {number}"
        texts = translate(model, dev), list(dev.values())
        scores.append(Score(trained_on, name, len(dev), compute_bleu(*texts), compute_chrf(*texts)))
    return scores


def _save_samples_and_plots(loop: Loop, model: Model) -> list[Path]:
    """Prints a few dev translations, and returns the plots' paths."""
    directory, settings, dev = loop.directory.path, loop.trainer.settings, loop.dev_sets[0]
    short_sources = [source for source in dev if len(source.split()) <= 12] or list(dev)
    sample_count = min(_SAMPLE_COUNT, len(short_sources))
    samples = random.Random(settings.seed).sample(short_sources, sample_count)
    write_json(directory / checkpoint.EXAMPLES, samples)
    beam = 1 if settings.recipe else DEFAULT_BEAM
    for source, translation in zip(samples, translate(model, samples, beam), strict=True):
        print(f"\n> {source}\n= {dev[source][0]}\n< {translation}")

    paths = [directory / "loss.png"]
    plots.save_loss_curve(loop.trainer.progress.history, paths[0])
    text = _TUTORIAL_PLOT_SENTENCE if settings.recipe else samples[0]
    if model.has_attention and (sentences := evaluate(model, text, beam).sentences):
        paths.append(directory / "attention.png")
        languages = model.config.source_language, model.config.target_language
        plots.save_heatmap(sentences[:1], paths[1], *languages)
    return paths


def _describe_recipe(loop: Loop) -> str:
    settings, progress = loop.trainer.settings, loop.trainer.progress
    epochs = loop.trainer.loader.count_epochs(progress.loader_state)
    return (
        f"{'Fine-tuned' if settings.start_from else 'Trained'} for {progress.steps:,} updates "
        f"({epochs:.1f} epochs, {progress.seconds / 60:.1f} minutes) with {settings.optimizer} at "
        f"a learning rate of {settings.learning_rate:g}, dropout {settings.dropout:g}, label "
        f"smoothing {settings.label_smoothing:g}, teacher forcing {settings.teacher_forcing:g} "
        f"and attention guidance {settings.guidance:g}."
    )
