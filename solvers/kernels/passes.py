"""Single passes over a dense X, in whichever order it is stored."""

import numpy as np

from solvers.kernels import fast, strict
from solvers.objective import Array, Indices


@fast
def moments_by_row(X: Array, origin: Array, weights: Array, target: Array, out: Array) -> None:
    """For each column, with x measured from `origin`: Σsx, Σsx² and Σx·target."""
    total, squares, products = out[0], out[1], out[2]
    for i in range(X.shape[0]):
        weight, value = weights[i], target[i]
        for j in range(X.shape[1]):
            x = X[i, j] - origin[j]
            total[j] += weight * x
            squares[j] += weight * x * x
            products[j] += value * x


@fast
def moments_by_column(Xt: Array, origin: Array, weights: Array, target: Array, out: Array) -> None:
    """`moments_by_row` for the transpose."""
    for j in range(Xt.shape[0]):
        total = squares = products = 0.0
        first = origin[j]
        for i in range(Xt.shape[1]):
            x = Xt[j, i] - first
            total += weights[i] * x
            squares += weights[i] * x * x
            products += target[i] * x
        out[0, j], out[1, j], out[2, j] = total, squares, products


@strict
def gather_by_row(
    X: Array, first: int, index: Indices, origin: Array, drift: Array, root: Array, out: Array
) -> None:
    """Copy centred, weighted columns, from row `first` on, into the rows of `out`."""
    tile = 64
    for start in range(0, out.shape[1], tile):
        stop = min(start + tile, out.shape[1])
        for k in range(len(index)):
            j = np.uint64(index[k])
            for i in range(np.uint64(start), np.uint64(stop)):
                row = np.uint64(first + i)
                out[k, i] = ((X[row, j] - origin[j]) - drift[j]) * root[row]


@strict
def gather_by_column(
    Xt: Array, first: int, index: Indices, origin: Array, drift: Array, root: Array, out: Array
) -> None:
    """`gather_by_row` for the transpose."""
    scale = root[first:]
    for k in range(len(index)):
        j = index[k]
        column, coarse, fine = Xt[j, first:], origin[j], drift[j]
        for i in range(out.shape[1]):
            out[k, i] = ((column[i] - coarse) - fine) * scale[i]
