"""Layers for decoding on x86, whose weights are laid out for the matrix kernel once.

`F.linear` lays them out again at every call, which for the few rows of a beam takes several times
longer than the arithmetic.
"""

import warnings
from typing import Any

import torch
from torch import Tensor, nn

from s2s.acceleration import hardware
from s2s.acceleration.gru import Projection, UnrolledGRU, apply_gates, is_simple_gru
from s2s.models.layers import BidirectionalGRU, SequenceDropout


def pack_projection(weight: Any, bias: Any, input_bound: float | None) -> Projection:
    """x → x Wᵀ + b. It runs in int8 if x is known to stay within ±`input_bound`."""
    # `_op` skips a Python-level check that takes as long as a small product.
    if input_bound is None or not hardware.supports_int8_decoding():
        # fp32 arithmetic on the checkpoint's own fp16 weights, so nothing is rounded.
        packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        multiply = torch.ops.quantized.linear_dynamic_fp16._op
        return lambda inputs: multiply(inputs, packed)

    scales = (weight.abs().amax(dim=1) / hardware.get_int8_weight_limit()).clamp(min=1e-8)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # deprecated, but no supported operator is as fast
        quantized = torch.quantize_per_channel(
            weight, scales.double(), torch.zeros(len(scales)).long(), 0, torch.qint8
        )
        packed = torch.ops.quantized.linear_prepack(quantized, bias)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32._op
    # A fixed input scale keeps each row's result independent of the other rows.
    input_scale = input_bound / 127
    return lambda inputs: multiply(inputs, input_scale, 128, packed)


class PackedLinear(nn.Linear):
    project: Projection

    def pack(self, input_bound: float | None) -> None:
        self.project = pack_projection(self.weight, self.bias, input_bound)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.project(inputs)

    __call__ = forward  # skips the hook dispatch


class PackedGRU(UnrolledGRU):
    def pack(self, input_bound: float | None) -> None:
        self.project_input = pack_projection(self.weight_ih_l0, self.bias_ih_l0, input_bound)
        self.project_state = pack_projection(self.weight_hh_l0, self.bias_hh_l0, input_bound=1)

    def project_inputs(self, inputs: Tensor) -> Tensor:
        return self.project_input(inputs)

    def build_state_projection(self, from_inputs: Tensor) -> Projection:
        return self.project_state

    def forward(self, input: Any, hx: Tensor | None = None) -> tuple[Any, Tensor]:
        if hx is None or hx.dim() != 3 or not isinstance(input, Tensor) or input.shape[1] != 1:
            return super().forward(input, hx)
        state = hx.transpose(0, 1)  # a single step needs no loop: [B, 1, H]
        state = apply_gates(self.project_input(input), self.project_state(state), state)
        return state, state.transpose(0, 1)

    __call__ = forward


class PackedBidirectionalGRU(BidirectionalGRU):
    """For one sentence, call overhead exceeds the arithmetic, so both directions share calls."""

    def pack(self, input_bound: float | None) -> None:
        def concatenate(name: str) -> Tensor:
            return torch.cat([getattr(gru, name) for gru in (self.forward_gru, self.backward_gru)])

        weight, bias = concatenate("weight_hh_l0"), concatenate("bias_hh_l0")
        self.project_states = pack_projection(weight, bias, input_bound=1)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        if len(inputs) > 1 or not mask.all():
            return super().forward(inputs, mask)
        forward, backward = (gru.project_input(inputs[0]) for gru in self.children())  # type: ignore[operator]
        state, states = inputs.new_zeros(2, self.forward_gru.hidden_size), []
        for from_input in torch.stack([forward, backward.flip(0)], dim=1).unbind():  # [2, 3H]
            # Each state goes through both directions' weights; rows 0 and 3 are the matching ones.
            from_state = self.project_states(state).view(4, -1)[::3]
            state = apply_gates(from_input, from_state, state)
            states.append(state)
        forward, backward = torch.stack(states, dim=1)
        return torch.cat([forward, backward.flip(0)], dim=-1)[None]


class Identity(nn.Module):
    """Replaces dropout, which does nothing in inference but still costs a call."""

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs

    __call__ = forward

    def pack(self, input_bound: float | None) -> None:
        pass


class PackedGRUCell(nn.GRUCell):
    def pack(self, input_bound: float | None) -> None:
        self.project_input = pack_projection(self.weight_ih, self.bias_ih, input_bound)
        self.project_state = pack_projection(self.weight_hh, self.bias_hh, input_bound=1)

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        if hx is None:
            return super().forward(input)
        return apply_gates(self.project_input(input), self.project_state(hx), hx)


_PACKED_CLASSES: dict[type, Any] = {
    nn.Linear: PackedLinear,
    nn.GRUCell: PackedGRUCell,
    BidirectionalGRU: PackedBidirectionalGRU,
    **dict.fromkeys([nn.Dropout, nn.Dropout1d, SequenceDropout], Identity),
}


def pack_layers(network: nn.Module, input_bound: float | None = None) -> None:
    """Pack, in place, the layers that are not packed yet. Other modules stay as they are."""
    for module in network.modules():
        packed_class: Any = (
            PackedGRU if is_simple_gru(module) else _PACKED_CLASSES.get(type(module))
        )
        if packed_class:
            module.__class__ = packed_class
            packed_class.pack(module, input_bound)
