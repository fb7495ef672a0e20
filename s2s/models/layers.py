"""The layers and functions that the architectures share."""

import torch
from torch import Tensor, nn


def compute_gru_step(gru: nn.GRUCell, x: Tensor, h: Tensor) -> Tensor:
    """What `gru(x, h)` computes, and `nn.GRU` at each position (Cho et al. 2014, equations 5-8).

    The models call PyTorch's layers. This is for the reader, and a test holds it equal to them.
    """
    w_reset, w_update, w_candidate = (x @ gru.weight_ih.T + gru.bias_ih).chunk(3, dim=-1)  # W x
    u_reset, u_update, u_candidate = (h @ gru.weight_hh.T + gru.bias_hh).chunk(3, dim=-1)  # U h
    reset = torch.sigmoid(w_reset + u_reset)
    update = torch.sigmoid(w_update + u_update)
    candidate = torch.tanh(w_candidate + reset * u_candidate)
    return update * h + (1 - update) * candidate


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Scores [B, S] → weights that sum to 1, and are 0 where `mask` is False."""
    return torch.where(mask, scores, -torch.inf).softmax(dim=-1)


def compute_context(weights: Tensor, values: Tensor) -> Tensor:
    """The weighted sum of `values` [B, S, H] by `weights` [B, S]: [B, H]."""
    return (weights[:, None] @ values)[:, 0]


def select_last_state(states: Tensor, mask: Tensor) -> Tensor:
    """[B, S, H] → [B, H]: the state at each sentence's last position before its padding."""
    return states[torch.arange(len(mask), device=mask.device), mask.sum(dim=1) - 1]


class BidirectionalGRU(nn.Module):
    """One GRU reads left to right and another right to left: [B, S, ·] → [B, S, 2H].

    `nn.GRU(bidirectional=True)` would read the padding first on its way back.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forward_gru = nn.GRU(input_size, hidden_size, batch_first=True)
        self.backward_gru = nn.GRU(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        forward_states, _ = self.forward_gru(inputs)
        backward_states, _ = self.backward_gru(reverse_sequences(inputs, mask))
        return torch.cat([forward_states, reverse_sequences(backward_states, mask)], dim=-1)


def reverse_sequences(sequences: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row of [B, S, ·] within its own length, so that padding stays last."""
    batch_size, length = mask.shape
    positions = torch.arange(length, device=mask.device)
    mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
    indices = mirrored + length * torch.arange(batch_size, device=mask.device)[:, None]  # [B, S]
    return sequences.flatten(0, 1).index_select(0, indices.flatten()).view(batch_size, length, -1)


class SequenceDropout(nn.Module):
    """Drops the same units at every position of a sentence (Gal and Ghahramani 2016)."""

    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability = probability

    def forward(self, sequences: Tensor) -> Tensor:
        if not self.training:
            return sequences
        units = sequences.new_ones(len(sequences), 1, sequences.shape[2])
        return sequences * nn.functional.dropout(units, self.probability)
