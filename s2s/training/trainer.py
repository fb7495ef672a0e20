"""The network, its optimizer and its position in the data: one update at a time."""

from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from pydantic import TypeAdapter
from torch import Tensor

from s2s.acceleration import hardware
from s2s.acceleration.cuda_graphs import GraphedFunction
from s2s.acceleration.gru import unroll_grus
from s2s.config import HistoryPoint
from s2s.errors import S2SError
from s2s.models.base import Network
from s2s.training.data.loader import Batch, BatchLoader, LoaderState
from s2s.training.distributed import DistributedContext
from s2s.training.loss import Objective
from s2s.training.optimizers import CombinedOptimizer
from s2s.training.settings import Settings

# Fractions of the run.
_WARM_UP_END = 0.02
_FINAL_PHASE_START = 0.75
_SAMPLED_SOFTMAX_END = 0.93


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0  # of training, saving and scoring
    preparation_seconds: float = 0  # before the first step
    best_bleu: float = -1
    loader_state: LoaderState = field(default_factory=LoaderState)
    history: list[HistoryPoint] = field(default_factory=list)
    snapshots: list[dict[str, Any]] = field(default_factory=list)


class Trainer:
    def __init__(
        self, network: Network, loader: BatchLoader, settings: Settings, context: DistributedContext
    ) -> None:
        self.network = network.to(context.device).train()
        self.loader, self.settings, self.context = loader, settings, context
        self.progress = Progress()
        # With one pair a step, casting the weights would cost more than it saves.
        is_unbatched = loader.batch_tokens == 1
        self.dtype = torch.float32 if is_unbatched else hardware.get_training_dtype(context.device)
        self.objective = context.wrap_module(Objective(network, settings, self.dtype))
        self.optimizer = CombinedOptimizer(network, settings.optimizer, self.dtype)
        self.update: Any = self._update
        if context.device.type == "cpu":
            unroll_grus(network)
        elif context.world_size == 1:
            self.update = GraphedFunction(self._update)

    def step(self) -> Tensor:
        """One update. Returns the summed loss and the target piece count, still on the device."""
        progress, rank, world_size = self.progress, self.context.rank, self.context.world_size
        # Seeding each step makes dropout the same whether or not the run was interrupted.
        torch.manual_seed(hash((self.settings.seed, progress.steps, rank)) % 2**32)
        self.optimizer.learning_rate.fill_(self._compute_learning_rate())
        is_final_phase = self.progress_fraction >= _FINAL_PHASE_START
        batch = self.loader.load_next_batch(progress.loader_state, is_final_phase, rank, world_size)
        try:
            totals = self.update(*batch)
        except torch.OutOfMemoryError:
            raise S2SError(
                f"The GPU ran out of memory. Lower --batch-tokens from {self.loader.batch_tokens}."
            ) from None
        progress.steps += 1
        return totals

    def _update(self, *tensors: Tensor) -> Tensor:
        batch, is_sgd = Batch(*tensors), self.settings.optimizer == "sgd"
        # On a CPU the full output layer would be a third of the work.
        sample = (
            batch.source.is_cpu and not is_sgd and self.progress_fraction < _SAMPLED_SOFTMAX_END
        )
        objective, loss, token_count = self.objective(batch, sample)
        # The tutorial's SGD sums the loss over each sentence.
        self.optimizer.minimize(objective / (len(batch.target) if is_sgd else token_count))
        return torch.where(loss.isfinite(), torch.stack([loss, token_count]), 0)

    @property
    def progress_fraction(self) -> float:
        """From 0 to 1, by whichever limit is nearest."""
        settings, progress = self.settings, self.progress
        fractions = [progress.steps / settings.steps if settings.steps else 0]
        if settings.epochs:
            fractions.append(self.loader.count_epochs(progress.loader_state) / settings.epochs)
        if settings.minutes:
            # Preparation counts towards the time, but never takes more than half of it.
            budget = 60 * settings.minutes
            training_budget = max(budget - progress.preparation_seconds, budget / 2)
            fractions.append(progress.seconds / training_budget)
        return min(max(fractions), 1)

    def _compute_learning_rate(self) -> float:
        """A short warm-up, then linear decay to 0. SGD's rate is constant, as in the tutorial."""
        if self.settings.optimizer == "sgd":
            return self.settings.learning_rate
        fraction = self.progress_fraction
        return self.settings.learning_rate * min(0.05 + fraction / _WARM_UP_END, 1 - fraction)

    def state_dict(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "progress": asdict(self.progress),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.progress = TypeAdapter(Progress).validate_python(state["progress"])
