"""A training step as one CUDA graph for each batch shape.

A step launches thousands of small kernels. Replaying a graph launches them all in one call.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class _Capture(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class GraphedFunction:
    """Runs `function` once per call: eagerly for a new shape, and from a graph after that.

    A function that waits for the host cannot be captured, and always runs eagerly.
    """

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self.function = function
        self.captures: dict[tuple[torch.Size, ...], _Capture] = {}
        self._is_capturable: dict[tuple[torch.Size, ...], bool] = {}
        self._stream = torch.cuda.Stream()
        self._memory_pool = torch.cuda.graph_pool_handle()  # shared, as one graph runs at a time

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._is_capturable:
            output, self._is_capturable[shapes] = self._warm_up(inputs)
            return output
        if self._is_capturable[shapes] and shapes not in self.captures:
            try:
                self.captures[shapes] = self._capture(inputs)
            except RuntimeError:  # PyTorch does not report every synchronization in the warm-up
                self._is_capturable[shapes] = False
        if not self._is_capturable[shapes]:
            return self.function(*inputs)
        capture = self.captures[shapes]
        for static_input, tensor in zip(capture.inputs, inputs, strict=True):
            static_input.copy_(tensor)
        capture.graph.replay()
        return capture.output.clone()

    def _warm_up(self, inputs: Sequence[Tensor]) -> tuple[Tensor, bool]:
        """Lets libraries initialize on the capture stream, and detects host synchronization."""
        torch.cuda.synchronize()
        with warnings.catch_warnings(record=True) as caught, torch.cuda.stream(self._stream):
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                output = self.function(*inputs)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        torch.cuda.synchronize()
        return output, not any("called a synchronizing" in str(w.message) for w in caught)

    def _capture(self, inputs: Sequence[Tensor]) -> _Capture:
        graph, static_inputs = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
        with torch.cuda.graph(graph, self._memory_pool, self._stream):
            output = self.function(*static_inputs)
        return _Capture(graph, static_inputs, output)
