"""The loop around the updates: progress, dev scores, saves and interrupts."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import fmean

import torch
from tqdm import tqdm

from s2s.acceleration import hardware
from s2s.config import HistoryPoint, ModelConfig
from s2s.decoding.translation import translate
from s2s.errors import S2SError
from s2s.evaluation.bleu import References, compute_bleu
from s2s.serialization import checkpoint
from s2s.serialization.checkpoint import Model
from s2s.serialization.files import write_atomically, write_json
from s2s.training.run_directory import RunDirectory
from s2s.training.snapshots import count_due_snapshots, take_snapshot
from s2s.training.trainer import Trainer

_HISTORY_POINTS = 100
_POINTS_PER_SCORE = 10
_SAVE_INTERVAL_SECONDS = 60
_MAX_SCORING_FRACTION = 0.05  # of the training time


@dataclass
class Loop:
    trainer: Trainer
    directory: RunDirectory
    config: ModelConfig
    dev_sets: list[References]
    step_seconds: float = 0
    token_count: int = 0
    scoring_seconds: float = 0

    def run(self) -> bool:
        """Train to the end of the schedule. Returns False if interrupted, with everything saved."""
        trainer, progress, context = self.trainer, self.trainer.progress, self.trainer.context
        totals = torch.zeros(2, device=context.device)  # loss and tokens since the last point
        start_time, saved_at = time.monotonic() - progress.seconds, progress.seconds
        with self._open_progress_bar() as bar, _defer_interrupts() as interrupts:
            if not progress.steps:
                self._record_snapshot()
            while (before := trainer.progress_fraction) < 1:
                with self._count_step_time():
                    totals += trainer.step()
                elapsed = time.monotonic() - start_time
                progress.seconds, must_stop = context.all_reduce_max(elapsed, len(interrupts))
                after, is_scored = trainer.progress_fraction, False
                if int(after * _HISTORY_POINTS) > int(before * _HISTORY_POINTS):
                    self._record_loss(totals, bar)
                    if is_scored := context.is_main_process and self._is_score_due(before, after):
                        self._score_and_report(bar)
                if count_due_snapshots(after) > count_due_snapshots(before):
                    self._record_snapshot()
                bar.update(100 * after - bar.n)
                if must_stop or is_scored or progress.seconds - saved_at > _SAVE_INTERVAL_SECONDS:
                    self._save()
                    saved_at = progress.seconds
                if must_stop:
                    return False
        return True

    @property
    def tokens_per_second(self) -> float:
        return self.token_count / max(self.step_seconds, 1e-9)

    def _open_progress_bar(self) -> tqdm:
        return tqdm(
            total=100,
            initial=100 * self.trainer.progress_fraction,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            smoothing=0,
            disable=not self.trainer.context.is_main_process,
        )

    @contextmanager
    def _count_step_time(self) -> Iterator[None]:
        start_time = time.monotonic()
        yield
        self.step_seconds += time.monotonic() - start_time

    def _wait_for_steps(self) -> None:
        """A GPU runs behind the host, and the steps that it has queued count as training time."""
        with self._count_step_time():
            self.trainer.optimizer.learning_rate.item()

    def _record_loss(self, totals: torch.Tensor, bar: tqdm) -> None:
        self._wait_for_steps()
        progress, (loss_sum, token_count) = self.trainer.progress, totals.tolist()
        totals.zero_()
        if not token_count:  # no step had a finite loss
            raise self._build_divergence_error()
        self.token_count += int(token_count) * self.trainer.context.world_size
        loss, minutes = round(loss_sum / token_count, 4), round(progress.seconds / 60, 2)
        progress.history.append(HistoryPoint(progress.steps, minutes, loss))
        bar.set_postfix_str(f"loss {loss:.2f}, {self.tokens_per_second:,.0f} tokens/s", False)

    def _record_snapshot(self) -> None:
        if self.trainer.context.is_main_process:
            progress, model = (
                self.trainer.progress,
                self._build_model(self._export_weights(), False),
            )
            if snapshot := take_snapshot(model, progress.steps):
                progress.snapshots.append(snapshot)

    def _is_score_due(self, before: float, after: float) -> bool:
        intervals = _HISTORY_POINTS // _POINTS_PER_SCORE
        # A run of fixed length scores at fixed points, so that it selects the same model each time.
        is_timed = self.trainer.settings.minutes is not None
        has_time = not is_timed or self.scoring_seconds < _MAX_SCORING_FRACTION * self.step_seconds
        return after == 1 or (has_time and int(after * intervals) > int(before * intervals))

    def _score_and_report(self, bar: tqdm) -> None:
        progress = self.trainer.progress
        scores = self.save_if_best()
        bleu = round(fmean(scores), 2)
        point = progress.history[-1] = replace(progress.history[-1], dev_bleu=bleu)
        details = f" [{', '.join(f'{score:.1f}' for score in scores)}]" * (len(scores) > 1)
        epochs = self.trainer.loader.count_epochs(progress.loader_state)
        bar.write(
            f"step {point.step:,}, epoch {epochs:.1f}: loss {point.loss:.2f}, "
            f"dev BLEU {bleu:.1f}{details}{' (kept)' * (fmean(scores) == progress.best_bleu)}"
        )

    def score_model(self, model: Model) -> list[float]:
        """BLEU on each dev set."""
        return [compute_bleu(translate(model, dev), list(dev.values())) for dev in self.dev_sets]

    def save_if_best(self) -> list[float]:
        """Score the weights as they would be served; save them if no earlier mean was higher."""
        weights = self._export_weights()
        start_time = time.monotonic()
        scores = self.score_model(self._build_model(weights, optimize=True))
        if fmean(scores) >= self.trainer.progress.best_bleu:
            self.directory.save_best_model(weights, self.config)
            self.trainer.progress.best_bleu = fmean(scores)
        self.scoring_seconds += time.monotonic() - start_time
        return scores

    def _build_model(self, weights: checkpoint.Weights, optimize: bool) -> Model:
        path, device = self.directory.path, self.trainer.context.device
        network = checkpoint.build_inference_network(self.config.network, weights, optimize, device)
        return Model(network, self.trainer.loader.tokenizer, self.config, path, path.name)

    def _save(self) -> None:
        if self.trainer.context.is_main_process:
            weights, progress = self._export_weights(), self.trainer.progress
            if not self.directory.has_model:
                self.directory.save_best_model(weights, self.config)
            write_json(self.directory.path / checkpoint.HISTORY, progress.history)
            snapshots = json.dumps(progress.snapshots, separators=(",", ":"))
            write_atomically(self.directory.path / checkpoint.SNAPSHOTS, snapshots.encode())
            self.directory.save_state(self.trainer.state_dict())
        hardware.release_freed_memory()

    def _export_weights(self) -> checkpoint.Weights:
        self._wait_for_steps()
        weights = checkpoint.export_fp16_weights(self.trainer.network)
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise self._build_divergence_error()
        return weights

    def _build_divergence_error(self) -> S2SError:
        return S2SError(
            f"Training diverged at step {self.trainer.progress.steps:,}: the loss or the weights "
            "are not finite. Nothing saved was replaced. Resume with a lower --learning-rate."
        )


@contextmanager
def _defer_interrupts() -> Iterator[list[int]]:
    """Defer SIGINT and SIGTERM until the step ends, so that the saved state is consistent."""
    received: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(s, lambda number, _: received.append(number)) for s in signals]
    try:
        yield received
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)
