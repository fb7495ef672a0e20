"""Fast loading, and what `s2s.load(M, optimize=True)` does to a network."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from s2s.acceleration import hardware
from s2s.acceleration.packed import pack_layers
from s2s.models.base import DecoderOutput, LogitsFunction, Memory, Network
from s2s.models.default import Default

_LAYER_NORM_BOUND = 6.0  # a normalized value is almost never further from 0


def optimize_network(network: Network) -> None:
    """Swap in, in place, the fast paths that apply. The result can only run inference."""
    network.requires_grad_(False)
    if not (network.output.weight.is_cpu and hardware.supports_packed_weights()):
        return
    if type(network) is Default:
        network.__class__ = OptimizedDefault
        pack_layers(network.attention, input_bound=1)
        pack_layers(network, _LAYER_NORM_BOUND)
    else:
        pack_layers(network)


class OptimizedDefault(Default):
    # With AVX-512, NumPy's log is three times faster than PyTorch's; with AVX2 it is slower.
    uses_numpy_log = torch.backends.cpu.get_cpu_capability() == "AVX512"

    def build_logits_function(self, memory: Memory) -> LogitsFunction:
        lexical_scores = self.output(memory.lexical_features).exp_()

        def compute_logits(output: DecoderOutput, sentence_indices: Tensor) -> Tensor:
            assert output.prior_attention is not None
            marginal = sum_weighted_rows(output.prior_attention, lexical_scores, sentence_indices)
            if self.uses_numpy_log:
                np.log(marginal.numpy(), out=marginal.numpy())
            else:
                marginal.log_()
            return self.output(output.features).add_(marginal)

        return compute_logits


def sum_weighted_rows(weights: Tensor, tables: Tensor, table_indices: Tensor) -> Tensor:
    """`weights` [B, T, S] @ `tables[table_indices]` [B, S, ·], without copying the tables."""
    batch_size, step_count, length = weights.shape
    rows = (length * table_indices)[:, None, None] + torch.arange(length)
    return nn.functional.embedding_bag(
        rows.expand_as(weights).flatten(0, 1),
        tables.flatten(0, 1),
        mode="sum",
        per_sample_weights=weights.flatten(0, 1),
    ).view(batch_size, step_count, -1)


class skip_initialization(torch.overrides.TorchFunctionMode):
    """Leaves new parameters uninitialized, for a network whose weights are about to be loaded."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_initializer = getattr(func, "__module__", None) == "torch.nn.init"
        if is_initializer and isinstance(kwargs["tensor"], nn.Parameter):
            return kwargs["tensor"]
        return func(*args, **(kwargs or {}))
