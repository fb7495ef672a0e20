"""The parameter update: Muon for the inner matrices and AdamW for the rest, or Adam, or SGD."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW, Optimizer

from s2s.models.base import Network
from s2s.training.muon import Muon

_WEIGHT_DECAY = 0.05
_MAX_GRADIENT_NORM = 1.0
_INITIAL_LOSS_SCALE = 2.0**13
_LOSS_SCALE_GROWTH = 2 ** (1 / 1000)  # per step


class CombinedOptimizer:
    """Loss scaling, clipping and one decision to skip a step, shared by all optimizers.

    Every value is a tensor on the device, so that a step never waits for the host.
    """

    def __init__(self, network: Network, name: str, dtype: torch.dtype) -> None:
        device = network.output.weight.device
        self.names: dict[Tensor, str] = {p: key for key, p in network.named_parameters()}
        self.learning_rate = torch.zeros((), device=device)
        self.optimizers = _build_optimizers(network, name, self.learning_rate, dtype)
        self.clips_gradients = name != "sgd"  # the tutorial does not
        # Small gradients underflow in fp16 unless the loss is scaled up first.
        self.scales_loss = dtype == torch.float16
        self.loss_scale = torch.tensor(_INITIAL_LOSS_SCALE if self.scales_loss else 1.0).to(device)

    def minimize(self, loss: Tensor) -> None:
        """One update. If any gradient is not finite, no parameter or momentum changes."""
        for optimizer in self.optimizers:
            optimizer.zero_grad()
        (loss * self.loss_scale).backward()
        gradients = [parameter.grad for parameter in self.names if parameter.grad is not None]
        norm = nn.utils.get_total_norm(gradients, foreach=True) / self.loss_scale
        is_finite = norm.isfinite()
        excess = (norm / _MAX_GRADIENT_NORM).clamp(min=1) if self.clips_gradients else 1
        torch._foreach_div_(gradients, self.loss_scale * excess)
        for optimizer in self.optimizers:
            optimizer.found_inf = (~is_finite).float()  # type: ignore[attr-defined]
            optimizer.step()
        if self.scales_loss:
            self.loss_scale.mul_(torch.where(is_finite, _LOSS_SCALE_GROWTH, 0.5)).clamp_(min=1)

    def state_dict(self) -> dict[str, Any]:
        states = {
            self.names[p]: s for optimizer in self.optimizers for p, s in optimizer.state.items()
        }
        loss_scale = self.loss_scale.item() if self.scales_loss else None
        return {"parameters": states, "loss_scale": loss_scale}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for optimizer in self.optimizers:
            for parameter in optimizer.param_groups[0]["params"]:
                state = saved["parameters"].get(self.names[parameter], {})
                optimizer.state[parameter] = {k: v.to(parameter.device) for k, v in state.items()}
        if self.scales_loss and saved["loss_scale"]:
            self.loss_scale.fill_(saved["loss_scale"])


def _build_optimizers(
    network: Network, name: str, learning_rate: Tensor, dtype: torch.dtype
) -> list[Optimizer]:
    if name == "sgd":
        return [SGD(network.parameters(), learning_rate, fused=True)]
    embeddings = [module for module in network.modules() if isinstance(module, nn.Embedding)]
    vocabulary_weights = {module.weight for module in (*embeddings, network.output)}
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for parameter in network.parameters():
        is_inner_matrix = parameter.dim() == 2 and parameter not in vocabulary_weights
        (matrices if name == "muon" and is_inner_matrix else others).append(parameter)
    options: dict[str, Any] = {"fused": True, "capturable": learning_rate.is_cuda}
    adam = AdamW(others, learning_rate, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, **options)
    return [adam, Muon(matrices, learning_rate, _WEIGHT_DECAY, dtype)] if matrices else [adam]
