"""A statistical word aligner, whose links supervise attention.

It is used in training only: the heatmap is always the decoder's own attention. Two hidden Markov
models (Vogel et al. 1996), one in each direction, learn from the links on which they agree
(Liang et al. 2006).
"""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from s2s.text.tokenizer import PAD_ID
from s2s.training.data.examples import Examples, Indices, compute_word_indices

# By device type. With more piece pairs than table cells, pairs share cells.
_MAX_TABLE_SIZE = {"cpu": 50_000_017, "cuda": 200_000_033}
_BATCH_TOKENS = {"cpu": 12_000, "cuda": 200_000}
_POSITION_MODELS = ("diagonal", "diagonal", "markov", "markov")  # one for each EM iteration
_SMOOTHING = 1.0  # keeps a rare piece from aligning with every piece that it co-occurs with


class Aligner:
    def __init__(
        self, examples: Examples, source_size: int, target_size: int, device: torch.device
    ) -> None:
        self.target_size, self.device = target_size, device
        table_size = min(source_size * target_size, _MAX_TABLE_SIZE[device.type])
        self.pair_counts, self.source_counts, self.target_counts = (
            torch.ones(size, device=device) for size in (table_size, source_size, target_size)
        )
        batches = [(source, target) for _, source, target in self._iterate_batches(examples)]
        for position_model in _POSITION_MODELS:
            self._run_em_iteration(batches, position_model)

    def _run_em_iteration(self, batches: list[tuple[Tensor, Tensor]], position_model: str) -> None:
        pair_counts = torch.zeros_like(self.pair_counts)
        source_counts = torch.full_like(self.source_counts, _SMOOTHING)
        target_counts = torch.full_like(self.target_counts, _SMOOTHING)
        for source, target in batches:
            cells = self._locate_cells(source, target)
            forward, reverse = self._compute_posteriors(source, target, cells, position_model)
            agreement = forward * reverse
            if position_model == "diagonal":
                agreement.sqrt_()
            pair_counts.index_add_(0, cells.flatten(), agreement.flatten())
            source_counts.index_add_(0, source.flatten(), agreement.sum(dim=1).flatten())
            target_counts.index_add_(0, target.flatten(), agreement.sum(dim=2).flatten())
        self.pair_counts = pair_counts
        self.source_counts, self.target_counts = source_counts, target_counts

    def annotate_examples(self, examples: Examples, word_starts: NDArray[np.bool_]) -> None:
        """Set each target piece's linked source word, and the confidence in that link."""
        starts = torch.from_numpy(word_starts).to(self.device)
        for rows, source, target in self._iterate_batches(examples):
            cells = self._locate_cells(source, target)
            forward, reverse = self._compute_posteriors(source, target, cells, "markov")
            scores = forward * (reverse + 0.1)
            word_indices = compute_word_indices(source, starts)[:, None].expand_as(scores)
            best, links = torch.zeros_like(scores).scatter_add_(2, word_indices, scores).max(dim=2)
            examples.links.set_rows(rows, links.numpy(force=True))
            examples.confidence.set_rows(rows, (best / 1.1).sqrt().numpy(force=True))

    def _iterate_batches(self, examples: Examples) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        batch_tokens, rng = _BATCH_TOKENS[self.device.type], np.random.default_rng(0)
        for rows in examples.batch_rows(np.arange(len(examples)), batch_tokens, rng):
            source, target = (
                torch.from_numpy(side.pad_rows(rows)).to(self.device).long()
                for side in (examples.source, examples.target)
            )
            yield rows, source, target

    def _locate_cells(self, source: Tensor, target: Tensor) -> Tensor:
        """[B, T, S]: the index in `pair_counts` of each pair of pieces."""
        return (source[:, None] * self.target_size + target[:, :, None]) % len(self.pair_counts)

    def _compute_posteriors(
        self, source: Tensor, target: Tensor, cells: Tensor, position_model: str
    ) -> tuple[Tensor, Tensor]:
        """Both [B, T, S]: normalized over source positions, and over target positions."""
        source_mask, target_mask = source != PAD_ID, target != PAD_ID
        mask = target_mask[:, :, None] & source_mask[:, None]
        counts = (self.pair_counts.take(cells) + 1e-4) * mask
        forward = counts / self.source_counts[source][:, None]
        reverse = counts / self.target_counts[target][:, :, None]
        if position_model == "markov":
            forward = _run_forward_backward(forward, target_mask)
            return forward, _run_forward_backward(reverse.mT, source_mask).mT
        target_positions, source_positions = map(_scale_positions, (target_mask, source_mask))
        offsets = target_positions[:, :, None] - source_positions[:, None]
        diagonal_prior = offsets.abs_().mul_(-4).exp_()  # Dyer et al. 2013
        return _normalize(forward * diagonal_prior, 2), _normalize(reverse * diagonal_prior, 1)


def _scale_positions(mask: Tensor) -> Tensor:
    """Each position as a fraction of its sentence's length."""
    return (torch.arange(mask.shape[1], device=mask.device) + 0.5) / mask.sum(dim=1, keepdim=True)


def _normalize(weights: Tensor, dim: int) -> Tensor:
    return weights / weights.sum(dim=dim, keepdim=True).add_(1e-30)


def _run_forward_backward(emissions: Tensor, mask: Tensor) -> Tensor:
    """[B, steps, positions]: each step's posterior over positions, with short jumps favoured."""
    origins = torch.arange(-1, emissions.shape[2], device=emissions.device)
    jump_scores = (1 + (origins[None, 1:] - origins[:, None] - 0.8).abs()) ** -2.0
    initial, transitions = jump_scores[0], jump_scores[1:]
    # A piece may translate nothing, and then says little about the next position.
    emissions = _normalize(emissions, 2).add_((emissions > 0) * 1e-4)
    steps = emissions.transpose(0, 1).contiguous().unbind()

    alphas = [_normalize(initial * steps[0], 1)]
    for emission in steps[1:]:
        alphas.append(_normalize((alphas[-1] @ transitions).mul_(emission), 1))
    betas = [torch.ones_like(steps[0])]
    for step in range(len(steps) - 1, 0, -1):
        beta = _normalize((betas[-1] * steps[step]) @ transitions.T, 1)
        betas.append(torch.where(mask[:, step, None], beta, 1))
    return _normalize(torch.stack(alphas, dim=1) * torch.stack(betas[::-1], dim=1), 2)
