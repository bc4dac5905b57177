"""Coordinate descent on a working set, for a run of penalties, each warm-started by the last."""

import math

import numpy as np

from solvers.kernels import fast, strict
from solvers.kernels.cholesky import dot, subtract_multiple
from solvers.kernels.newton import Factor, newton, newton_cost
from solvers.objective import EPS, Array, Indices

# Multiplications that are too few to be worth saving.
NEGLIGIBLE_WORK = 2e4


@strict
def shrink(z: float, threshold: float) -> float:
    """The soft threshold S(z, threshold)."""
    return z - min(max(z, -threshold), threshold)


@strict
def coordinate_update(rho: float, squared_norm: float, l1: float, l2: float) -> float:
    """The best wⱼ with the others held: S(ρⱼ, l1)/(‖xⱼ‖² + l2), where ρⱼ = xⱼᵀ(r + xⱼwⱼ)."""
    curvature = squared_norm + l2
    return shrink(rho, l1) / curvature if curvature > 0 else 0.0


@fast
def _stopping_gap(w: Array, c: Array, rss: float, l1: float, l2: float) -> float:
    """The lasso gap with the ridge term read as extra rows; never below the certified gap."""
    largest = norm1 = norm2 = aligned = 0.0
    for j in range(len(w)):
        pull = c[j] - l2 * w[j]
        largest = max(largest, abs(pull))
        norm1 += abs(w[j])
        norm2 += w[j] * w[j]
        aligned += w[j] * pull
    s = 1.0 if largest <= l1 else l1 / largest
    return 0.5 * (1 - s) * (1 - s) * (rss + l2 * norm2) + l1 * norm1 - s * aligned


@fast
def descend_on_gram(
    gram: Array,
    xy: Array,
    yy: float,
    factor: Factor,
    w: Array,
    l1s: Array,
    l2s: Array,
    target: float,
    max_sweeps: int,
    out: Array,
) -> None:
    """Sweep with Xᵀr held in a vector. A Newton step is taken once sweeps have cost as much."""
    n = len(w)
    c = factor.work[3, :n]
    for j in range(n):
        c[j] = xy[j]
    for j in range(n):
        if w[j] != 0:
            subtract_multiple(c, w[j], gram[j])
    for t in range(len(l1s)):
        l1, l2 = l1s[t], l2s[t]
        credit, moved, size = NEGLIGIBLE_WORK, np.inf, yy
        enough = 0.2 * l1 * target / yy
        for _ in range(max_sweeps):
            if credit >= newton_cost(factor, w):
                newton(gram, factor, w, c, l1, l2, enough)
                credit = NEGLIGIBLE_WORK
            rss = max(yy - dot(w, xy) - dot(w, c), 0.0)
            if _stopping_gap(w, c, rss, l1, l2) <= target or moved <= n * EPS * EPS * size:
                break
            moved, size = 0.0, yy
            for j in range(n):
                # A copy of an active column sits at the threshold; rounding must not let it in.
                if w[j] == 0 and abs(c[j]) <= l1 * (1 + 64 * EPS):
                    continue
                new = coordinate_update(c[j] + gram[j, j] * w[j], gram[j, j], l1, l2)
                size += gram[j, j] * new * new
                if new != w[j]:
                    subtract_multiple(c, new - w[j], gram[j])
                    moved += gram[j, j] * (new - w[j]) * (new - w[j])
                    w[j] = new
                    credit += n
        for j in range(n):
            out[t, j] = w[j]


@fast
def _column_dot(data: Array, indices: Indices, start: int, stop: int, r: Array) -> float:
    if len(indices) == 0:
        return dot(data[start:stop], r)
    total = 0.0
    for p in range(np.uint64(start), np.uint64(stop)):
        total += data[p] * r[np.uint64(indices[p])]
    return total


@fast
def _column_subtract(
    data: Array, indices: Indices, start: int, stop: int, scale: float, r: Array
) -> None:
    if len(indices) == 0:
        subtract_multiple(r[: stop - start], scale, data[start:stop])
    else:
        for p in range(np.uint64(start), np.uint64(stop)):
            r[np.uint64(indices[p])] -= scale * data[p]


@fast
def descend_on_columns(
    data: Array,
    indices: Indices,
    indptr: Indices,
    offsets: Array,
    squared_norms: Array,
    r: Array,
    w: Array,
    c: Array,
    l1s: Array,
    l2s: Array,
    target: float,
    max_sweeps: int,
    out: Array,
) -> bool:
    """Sweep with the residual held in `r`, which starts as y. Say if every penalty converged."""
    n = len(w)
    for j in range(n):
        _column_subtract(data, indices, indptr[j], indptr[j + 1], w[j], r)
    shift = dot(offsets, w)
    converged = True
    for t in range(len(l1s)):
        l1, l2 = l1s[t], l2s[t]
        for sweep in range(max_sweeps):
            for j in range(n):
                pull = _column_dot(data, indices, indptr[j], indptr[j + 1], r) + offsets[j] * shift
                new = coordinate_update(pull + squared_norms[j] * w[j], squared_norms[j], l1, l2)
                if new != w[j]:
                    _column_subtract(data, indices, indptr[j], indptr[j + 1], new - w[j], r)
                    shift += offsets[j] * (new - w[j])
                    w[j] = new
            if sweep % 5 == 0:
                for j in range(n):
                    c[j] = _column_dot(data, indices, indptr[j], indptr[j + 1], r)
                    c[j] += offsets[j] * shift
                if _stopping_gap(w, c, math.fabs(dot(r, r) - shift * shift), l1, l2) <= target:
                    break
        else:
            converged = False
        for j in range(n):
            out[t, j] = w[j]
    return converged
