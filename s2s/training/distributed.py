"""Several processes under torchrun. Without torchrun, the world size is 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed, nn

from s2s.acceleration import hardware


@dataclass(frozen=True)
class DistributedContext:
    device: torch.device
    rank: int = 0
    world_size: int = 1

    @property
    def is_main_process(self) -> bool:
        """Only the main process prints and writes files."""
        return self.rank == 0

    def log_message(self, message: str) -> None:
        if self.is_main_process:
            print(message, flush=True)

    def broadcast_object[Value](self, value: Value) -> Value:
        """The main process's `value`."""
        objects: list[Any] = [value]
        if self.world_size > 1:
            distributed.broadcast_object_list(objects, device=torch.device("cpu"))
        return objects[0]

    def all_reduce_max(self, *values: float) -> list[float]:
        """Each value's maximum over the processes, so that all agree on time and on stopping."""
        if self.world_size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
        return tensor.tolist()

    def wrap_module(self, module: nn.Module) -> nn.Module:
        """Make the backward pass average gradients over the processes."""
        return nn.parallel.DistributedDataParallel(module) if self.world_size > 1 else module


@contextmanager
def open_distributed_context(device_name: str | None) -> Iterator[DistributedContext]:
    device = hardware.select_device(device_name, int(os.environ.get("LOCAL_RANK", 0)))
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield DistributedContext(device)
        return
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield DistributedContext(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
