"""Muon: momentum, orthogonalized so that all directions learn equally (Jordan et al. 2024)."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

_MOMENTUM = 0.95
_MAX_BLOCK_ROWS = {"cpu": 128, "cuda": 512}


class Muon(Optimizer):
    """For matrices only. Like PyTorch's fused optimizers, it skips a step if `found_inf` is 1.

    `torch.optim.Muon` orthogonalizes each whole matrix in bf16. On two cores that takes a quarter
    of a step, and far more without bf16, so this one works on blocks of rows.
    """

    found_inf: Tensor

    def __init__(
        self, matrices: Iterable[Tensor], lr: Tensor, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        learning_rate = group["lr"] * (1 - self.found_inf)
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
            if not self.state[matrix]:
                self.state[matrix]["velocity"] = torch.zeros_like(matrix)
        for matrices in by_shape.values():
            velocities = [self.state[matrix]["velocity"] for matrix in matrices]
            velocity = torch.stack(velocities)
            gradient = torch.stack([matrix.grad for matrix in matrices])
            gradient = torch.where(self.found_inf > 0, velocity, gradient)
            velocity.lerp_(gradient, 1 - _MOMENTUM)
            direction = orthogonalize(gradient.lerp_(velocity, _MOMENTUM), self.dtype)  # Nesterov
            torch._foreach_copy_(velocities, velocity.unbind())
            torch._foreach_mul_(matrices, 1 - learning_rate * group["weight_decay"])
            torch._foreach_sub_(matrices, (direction * learning_rate).unbind())


def orthogonalize(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring each block's singular values near 1, then scale to the size of an Adam step."""
    _, row_count, column_count = matrices.shape
    max_rows = _MAX_BLOCK_ROWS[matrices.device.type]
    block_rows = next(n for n in range(min(row_count, max_rows), 0, -1) if row_count % n == 0)
    x = matrices.view(-1, block_rows if block_rows >= max_rows // 2 else row_count, column_count)
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):  # Newton-Schulz iteration
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x.view_as(matrices).float() * (0.2 * max(x.shape[1:]) ** 0.5)
