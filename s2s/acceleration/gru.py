"""`nn.GRU` for a CPU: the same parameters and results, with fewer and larger operations."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

Projection = Callable[[Tensor], Tensor]

_MINUS_ONE = torch.tensor(-1.0)


def apply_gates(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """`models.layers.compute_gru_step`, given W x and U h, each [·, 3H]."""
    sizes = [2 * state.shape[-1], state.shape[-1]]
    gates_x, candidate_x = from_input.split_with_sizes(sizes, -1)
    gates_h, candidate_h = from_state.split_with_sizes(sizes, -1)
    reset, update = (gates_x + gates_h).sigmoid_().chunk(2, -1)
    return torch.lerp(_tanh(torch.addcmul(candidate_x, reset, candidate_h)), state, update)


def _tanh(x: Tensor) -> Tensor:
    """In fp32 as 2σ(2x) - 1, because PyTorch's sigmoid is ten times faster than its tanh."""
    if x.dtype != torch.float32:
        return x.tanh()
    return torch.add(_MINUS_ONE, (x + x).sigmoid_(), alpha=2)


def is_simple_gru(module: nn.Module) -> bool:
    """Whether `module` is the one form of `nn.GRU` that the subclasses implement."""
    return (
        type(module) is nn.GRU
        and module.num_layers == 1
        and module.batch_first
        and module.bias
        and not module.bidirectional
    )


class UnrolledGRU(nn.GRU):
    """For training. Autograd would compute the gradient of U at every step and add them up.

    Here the steps' output gradients are collected first, for one large product.
    """

    weight_ih_l0: Tensor
    weight_hh_l0: Tensor
    bias_ih_l0: Tensor
    bias_hh_l0: Tensor

    def project_inputs(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight_ih_l0, self.bias_ih_l0)

    def build_state_projection(self, from_inputs: Tensor) -> Projection:
        """U h, to be called once for each step of `from_inputs` [B, T, 3H]."""
        batch_size, step_count, _ = from_inputs.shape
        weight, bias = (x.to(from_inputs.dtype) for x in (self.weight_hh_l0, self.bias_hh_l0))
        states: list[Tensor] = []
        shape = step_count, batch_size
        biases = iter(_DeferredWeightGradient.apply(weight, bias, shape, states).unbind())
        constant_weight = weight.detach().T

        def project_state(state: Tensor) -> Tensor:
            states.append(state.detach())
            return torch.addmm(next(biases), state, constant_weight)

        return project_state

    def forward(self, input: Any, hx: Tensor | None = None) -> tuple[Any, Tensor]:
        if not isinstance(input, Tensor) or input.dim() != 3:
            return super().forward(input, hx)
        # W x does not depend on the state, so it is computed for all steps at once.
        from_inputs = self.project_inputs(input)
        project_state = self.build_state_projection(from_inputs)
        if hx is None:
            state = from_inputs.new_zeros(len(input), self.hidden_size)
        else:
            state = hx[0].to(from_inputs.dtype)
        states = []
        for from_input in from_inputs.unbind(dim=1):
            state = apply_gates(from_input, project_state(state), state)
            states.append(state)
        return torch.stack(states, dim=1), state[None]


class _DeferredWeightGradient(torch.autograd.Function):
    """Returns the bias for every step, and so receives the gradient of every step's U h."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor, shape: Any, states: list[Tensor]) -> Tensor:
        ctx.states = states  # filled as the steps run
        return bias.expand(*shape, -1)

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor, Tensor, None, None]:
        grad_output = grad_output.flatten(0, 1)
        return grad_output.T @ torch.cat(ctx.states), grad_output.sum(dim=0), None, None


def unroll_grus(network: nn.Module) -> None:
    for module in filter(is_simple_gru, network.modules()):
        module.__class__ = UnrolledGRU
