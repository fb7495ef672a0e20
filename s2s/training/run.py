"""A whole run, from flags to a finished model directory."""

import gc
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from s2s.acceleration import hardware
from s2s.config import DEFAULT_MODEL
from s2s.errors import S2SError
from s2s.evaluation.bleu import group_references
from s2s.models import build_network, get_network_class
from s2s.serialization import checkpoint
from s2s.serialization.loading import find_model
from s2s.training import model_setup, report
from s2s.training.data.dataset import DatasetSplits, count_pairs, read_dataset
from s2s.training.data.loader import BatchLoader, FixedShapeLoader
from s2s.training.data.preprocessing import MAX_PIECES
from s2s.training.distributed import DistributedContext, open_distributed_context
from s2s.training.loop import Loop
from s2s.training.run_directory import RunDirectory
from s2s.training.settings import Settings, create_settings, update_settings
from s2s.training.trainer import Trainer

# Fewer pairs than this can neither teach a language nor improve a trained alignment.
_SMALL_CORPUS_PAIRS = 10_000


def train(
    overrides: dict[str, Any],
    output_directory: Path | None = None,
    resume: bool = False,
    device: str | None = None,
    launcher: report.Launcher = report.INSTALLED_LAUNCHER,
) -> bool:
    """`overrides` holds the `Settings` that the user set. Returns False if interrupted."""
    start_time = time.monotonic()
    hardware.use_granted_cores()
    hardware.tune_memory_for_training()
    with ExitStack() as stack:
        stack.callback(gc.unfreeze)
        context = stack.enter_context(open_distributed_context(device))
        open_run = _open_existing_run if resume else _open_new_run
        directory, settings, dataset = open_run(overrides, output_directory, context, stack)
        if context.is_main_process:
            directory.save_settings(settings, dataset.checksum)
        loop = _build_loop(directory, settings, dataset, context)
        progress = loop.trainer.progress
        if not progress.preparation_seconds:
            (progress.preparation_seconds,) = context.all_reduce_max(time.monotonic() - start_time)
        resume_command = f"{launcher.train} --resume --out {report.quote_path(directory.path)}"
        try:
            if settings.start_from and context.is_main_process and not progress.steps:
                _score_parent(loop, find_model(settings.start_from))
            if not loop.run():
                context.log_message(f"Stopped and saved. To continue: {resume_command}")
                return False
            if context.is_main_process:
                report.finish_run(loop, count_pairs(dataset.train), launcher)
        except OSError as error:
            raise S2SError(
                f"Cannot write to {directory.path}: {error.strerror}. What was saved before is "
                f"intact. To continue: {resume_command}"
            ) from error
    return True


def _open_new_run(
    overrides: dict[str, Any], path: Path | None, context: DistributedContext, stack: ExitStack
) -> tuple[RunDirectory, Settings, DatasetSplits]:
    """Validates all input before it creates or locks the directory."""
    if path and context.is_main_process:
        RunDirectory(path).check_unused()
    parent_name = overrides.get("start_from")
    parent = checkpoint.read_config(find_model(parent_name)).network if parent_name else None
    settings = create_settings(overrides, hardware.get_batch_tokens(context.device), parent)
    with _freeze_new_objects():
        dataset = read_dataset(settings, context.log_message)
    if context.is_main_process:
        name = settings.recipe or overrides.get("arch", DEFAULT_MODEL).replace(DEFAULT_MODEL, "run")
        directory = RunDirectory(path) if path else RunDirectory.create_numbered(name)
        stack.enter_context(directory.hold_lock())
        directory.reset_run()
        path = directory.path
    return RunDirectory(context.broadcast_object(path or Path())), settings, dataset


def _open_existing_run(
    overrides: dict[str, Any], path: Path | None, context: DistributedContext, stack: ExitStack
) -> tuple[RunDirectory, Settings, DatasetSplits]:
    directory = RunDirectory.find_existing(path)
    if context.is_main_process:
        stack.enter_context(directory.hold_lock())
    saved_settings, checksum = directory.read_settings()
    settings, changes = update_settings(saved_settings, overrides)
    context.log_message("\n".join([f"Resuming {directory.path}.", *changes]))
    with _freeze_new_objects():
        dataset = read_dataset(settings, context.log_message)
    if dataset.checksum != checksum:
        raise S2SError("The pairs have changed since this run began. Start a new run with --from.")
    return directory, settings, dataset


def _build_loop(
    directory: RunDirectory, settings: Settings, dataset: DatasetSplits, context: DistributedContext
) -> Loop:
    log_message, device = context.log_message, context.device
    is_small = count_pairs(dataset.train) < _SMALL_CORPUS_PAIRS
    if is_small and not (settings.start_from or settings.recipe):
        log_message(
            "So few pairs cannot teach a language. For English to French, add --from default."
        )
    log_message(report.describe_duration(settings, device))
    has_attention = get_network_class(settings.arch).attention_description is not None
    if not has_attention or (settings.start_from and is_small):
        settings = replace(settings, guidance=0)
    state = directory.read_state()
    parent = find_model(settings.start_from) if settings.start_from and not state else None

    with _freeze_new_objects():
        if context.is_main_process and not directory.has_model_setup:
            log_message("Training the tokenizer...")
            if parent:
                setup = model_setup.load_pretrained_config(parent, settings, dataset)
            else:
                setup = model_setup.create_model_config(settings, dataset)
            directory.save_model_setup(*setup, parent)
        context.broadcast_object(None)  # the other processes wait here for those files
        config, tokenizer = directory.read_model_setup()
        aligned = settings.guidance > 0
        log_message("Aligning the words..." if aligned else "Encoding the pairs...")
        loader = (FixedShapeLoader if device.type == "cuda" else BatchLoader)(
            dataset.train, tokenizer, settings.batch_tokens, settings.seed, aligned, device
        )
    if loader.skipped_count:
        log_message(f"Left out {loader.skipped_count:,} pairs: empty, or over {MAX_PIECES} pieces.")

    torch.manual_seed(settings.seed)
    network = build_network(config.network)
    if parent:
        model_setup.load_pretrained_weights(parent, settings, network, tokenizer)
    trainer = Trainer(network, loader, settings, context)
    if state:
        trainer.load_state_dict(state)
    parameter_count = sum(parameter.numel() for parameter in network.parameters())
    dtype = str(trainer.dtype).removeprefix("torch.")
    log_message(
        f"Training {parameter_count:,} parameters on {device} in {dtype}, into {directory.path}."
    )
    return Loop(trainer, directory, config, [group_references(dev) for dev in dataset.dev_sets])


def _score_parent(loop: Loop, parent_directory: Path) -> None:
    context = loop.trainer.context
    parent = checkpoint.load_checkpoint(parent_directory, True, context.device)
    context.log_message(f"Dev BLEU before fine-tuning: {fmean(loop.score_model(parent)):.1f}")
    loop.save_if_best()  # so that a run that only lowers the score keeps the starting weights


@contextmanager
def _freeze_new_objects() -> Iterator[None]:
    """For millions of small, long-lived objects: scanning them for cycles doubles the time."""
    with hardware.disable_gc():
        yield
        gc.freeze()
    hardware.release_freed_memory()
