"""What training minimizes: cross-entropy, plus a term that guides attention to aligned words."""

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from s2s.acceleration.fused_loss import compute_fused_cross_entropy, supports_fused_loss
from s2s.models.base import DecoderOutput, Memory, Network, shift_right
from s2s.text.tokenizer import EOS_ID, PAD_ID
from s2s.training.data.loader import Batch
from s2s.training.settings import Settings


def compute_cross_entropy(
    network: Network, memory: Memory, output: DecoderOutput, target: Tensor, label_smoothing: float
) -> tuple[Tensor, Tensor]:
    """The sum over target pieces: with label smoothing (Szegedy et al. 2016), and without."""
    logits = network.compute_logits(output, memory).flatten(0, 1)  # [B·T, V]
    options: dict = {"target": target.flatten(), "ignore_index": PAD_ID, "reduction": "sum"}
    smoothed = cross_entropy(logits, label_smoothing=label_smoothing, **options)
    return smoothed, cross_entropy(logits.detach(), **options)


def compute_alignment_loss(attention: Tensor, batch: Batch) -> Tensor:
    """Guided alignment (Chen et al. 2016): -log of the attention on each piece's linked word."""
    is_linked = batch.source_word_indices[:, None] == batch.links[:, :, None]  # [B, T, S]
    linked_attention = (attention * is_linked).sum(dim=-1)  # [B, T]
    return -(batch.alignment_confidence * (linked_attention + 1e-4).log()).sum()


class Losses(NamedTuple):
    objective: Tensor  # what is minimized, summed over the batch
    cross_entropy: Tensor  # what is reported: with no smoothing and no guidance
    token_count: Tensor


class Objective(nn.Module):
    """A module, so that DistributedDataParallel sees every use of every parameter."""

    def __init__(self, network: Network, settings: Settings, dtype: torch.dtype) -> None:
        super().__init__()
        self.network, self.settings, self.dtype = network, settings, dtype

    def forward(self, batch: Batch, sample: bool = False) -> Losses:
        """With `sample`, the fused loss estimates its sums from a sample of the vocabulary."""
        network, settings = self.network, self.settings
        target, previous = batch.target, shift_right(batch.target)
        if settings.teacher_forcing < 1:
            previous = self._mix_in_predictions(batch.source, previous)
            target = target.masked_fill((previous == EOS_ID).cumsum(dim=1) > 0, PAD_ID)

        with self._autocast(target.device):
            memory, output = network.run_encoder_decoder(batch.source, previous)
        arguments = network, memory, output, target, settings.label_smoothing
        if supports_fused_loss(network):
            objective, reported = compute_fused_cross_entropy(*arguments, sample, self.dtype)
        else:
            with self._autocast(target.device):
                objective, reported = compute_cross_entropy(*arguments)
        if settings.guidance and (prior := output.prior_attention) is not None:
            with self._autocast(target.device):
                attention = network.compute_token_attention(batch.target, prior, memory)
            objective = objective + settings.guidance * compute_alignment_loss(attention, batch)
        return Losses(objective, reported, (target != PAD_ID).sum())

    def _autocast(self, device: torch.device) -> AbstractContextManager:
        return (
            nullcontext()
            if self.dtype == torch.float32
            else torch.autocast(device.type, self.dtype)
        )

    @torch.no_grad()
    def _mix_in_predictions(self, source: Tensor, previous: Tensor) -> Tensor:
        """Replace some sentences' decoder inputs by the decoder's own greedy predictions.

        This runs outside autocast, because exponentials in the logits can overflow fp16.
        """
        network = self.network
        is_forced = torch.rand(len(source), 1, device=source.device) < self.settings.teacher_forcing
        if source.is_cpu and is_forced.all():
            return previous
        memory = network.encode(source, source != PAD_ID)
        state, predicted = network.initialize_state(memory), [previous[:, :1]]
        compute_logits = network.build_logits_function(memory)
        sentence_indices = torch.arange(len(source), device=source.device)
        for _ in range(previous.shape[1] - 1):
            output = network.decode(predicted[-1], state, memory)
            predicted.append(compute_logits(output, sentence_indices).argmax(dim=-1))
            state = output.state
        return torch.where(is_forced, previous, torch.cat(predicted, dim=1))
