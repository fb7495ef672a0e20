"""Batches of a few fixed shapes, gathered on the device: what CUDA graphs need."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Indices = NDArray[np.int64]

_LENGTH_GROWTH = 1.15  # from one bucket to the next: more padding, but fewer graphs


class Bucket(NamedTuple):
    rows: Indices
    batch_size: int
    source_length: int
    target_length: int


def build_buckets(
    source_lengths: Indices, target_lengths: Indices, batch_tokens: int
) -> list[Bucket]:
    """Group rows by length. A group too small for one batch joins its neighbour."""
    lengths = np.maximum(source_lengths, target_lengths)
    bands = np.ceil(np.log(lengths) / np.log(_LENGTH_GROWTH))
    groups: list[Indices] = []
    for band in np.unique(bands)[::-1]:
        rows = np.flatnonzero(bands == band)
        if groups and min(_count_padded(lengths[x]) for x in (groups[-1], rows)) < batch_tokens:
            rows = np.concatenate([groups.pop(), rows])
        groups.append(rows)
    buckets = []
    for rows in groups:
        batch_count = max(1, round(_count_padded(lengths[rows]) / batch_tokens))
        widths = int(source_lengths[rows].max()), int(target_lengths[rows].max())
        buckets.append(Bucket(rows, -(-len(rows) // batch_count), *widths))
    return buckets


def _count_padded(lengths: Indices) -> int:
    return len(lengths) * int(lengths.max())


def plan_batches(
    buckets: list[Bucket], repeat_counts: Indices, rng: np.random.Generator, device: torch.device
) -> list[tuple[Tensor, Bucket]]:
    """One epoch's shuffled batches. A bucket's last batch is filled up with its first rows."""
    batches: list[tuple[Tensor, Bucket]] = []
    for bucket in buckets:
        rows = rng.permutation(bucket.rows.repeat(repeat_counts[bucket.rows]))
        table = np.resize(rows, (-(-len(rows) // bucket.batch_size), bucket.batch_size))
        batches += [(batch, bucket) for batch in torch.from_numpy(table).to(device)]
    return [batches[index] for index in rng.permutation(len(batches))]


class DeviceRagged:
    """Rows of different lengths, resident on a device."""

    def __init__(self, values: NDArray[Any], lengths: Indices, device: torch.device) -> None:
        self.values = torch.from_numpy(values).to(device)
        self.lengths = torch.from_numpy(lengths).to(device)
        self.starts = self.lengths.cumsum(0) - self.lengths

    def pad_rows(self, rows: Tensor, width: int) -> Tensor:
        """[rows, width], padded with 0."""
        columns = torch.arange(width, device=rows.device)
        mask = columns < self.lengths[rows, None]
        return self.values[(self.starts[rows, None] + columns) * mask] * mask
