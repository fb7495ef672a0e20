"""`topk` for the wide rows of a vocabulary."""

import numpy as np
import torch
from numpy.typing import NDArray

_MAX_ARGMAX_PASSES = 8


def select_top_k(
    table: NDArray[np.float32], k: int
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Each row's k largest values, and their columns. A value of -inf has an arbitrary column.

    NumPy's vectorized `argmax` is over ten times faster than one `topk`, so it is called k times.
    """
    if k > _MAX_ARGMAX_PASSES:
        top = torch.from_numpy(table).topk(k)
        return top.values.numpy(), top.indices.numpy()
    rows = np.arange(len(table))
    values, columns = np.empty((k, len(rows)), table.dtype), np.empty((k, len(rows)), np.int64)
    for rank in range(k):
        columns[rank] = best = table.argmax(axis=1)
        values[rank] = table[rows, best]
        table[rows, best] = -np.inf
    np.maximum.at(table, (rows, columns), values)  # restores the table
    return values.T, columns.T
