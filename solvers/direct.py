"""Least squares and ridge by factorisation."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from solvers.certificates import GAP, careful_measures, quick_measures
from solvers.design import Design
from solvers.factorisation import cholesky, factorise
from solvers.objective import Array, intercept_for
from solvers.refinement import Refined

# Up to this condition number, a Gram matrix alone gives ten digits or more.
WELL_CONDITIONED = 1e6
# Dense matrices of up to this side may be made from a sparse X.
SPARSE_DIRECT_SIDE = 2000


class Solution(NamedTuple):
    """`measures` is the objective, the gap and the KKT residual."""

    coef: Array
    intercept: float
    measures: Array
    rank: int | None = None


def can_factorise(design: Design, columns: int) -> bool:
    return columns * min(columns, design.rows) <= max(SPARSE_DIRECT_SIDE**2, design.entries)


def ridge_measures(design: Design, coefs: Array, l2: Array) -> Array:
    """Quick measures for rows of dense coefficients."""
    if design.rows >= design.width and can_factorise(design, design.width) and design.has_gram:
        correlations, rss = design.gram.evaluate(coefs)
    else:
        correlations, rss = design.evaluate(design.all_columns, coefs)
    return quick_measures(design, design.every, coefs, correlations, rss, 0 * l2, l2)


def _quick_solution(design: Design, coef: Array, l2: float) -> Solution:
    measures = ridge_measures(design, coef[None], np.array([l2]))[0]
    return Solution(coef, float(intercept_for(coef, design.x_mean, design.y_mean)), measures)


def _by_gram(design: Design, l2: float) -> Solution | None:
    solve = cholesky(design.gram.matrix, l2, WELL_CONDITIONED)
    return None if solve is None else _quick_solution(design, solve(design.gram.xy), l2)


def _by_kernel(design: Design, l2: float) -> Solution | None:
    """For wide X: w = Zᵀ(ZZᵀ + l2·I)⁻¹y."""
    kernel = design.kernel()
    if design.intercept:
        # Centring leaves one null direction, which the target does not have.
        kernel += np.outer(kernel.trace() / design.rows * design.unit, design.unit)
    solve = cholesky(kernel, l2, WELL_CONDITIONED)
    if solve is None or (l2 == 0 and (design.raw_norms > 1e6 * design.norms).any()):
        return None
    solution = _quick_solution(design, design.spread(solve(design.target)[None])[0], l2)
    return solution._replace(rank=design.most_rank)


def _by_iteration(design: Design, l2: float, max_iter: int) -> Solution:
    """For sparse X too large to factor. From w = 0, LSMR tends to the least-norm solution."""
    from scipy.sparse.linalg import LinearOperator, lsmr

    operator = LinearOperator(
        (design.rows, design.width),
        matvec=lambda coef: design.combine(design.all_columns, coef[None])[0],
        rmatvec=lambda residual: design.correlate(residual[None])[0],
        dtype=float,
    )
    coef = lsmr(operator, design.target, math.sqrt(l2), 1e-14, 1e-14, 0, max_iter)[0]
    return _quick_solution(design, coef, l2)


def stationary(design: Design, solution: Solution, tol: float) -> bool:
    """Do the normal equations hold to `tol`, each on the scale of its own column?"""
    correlations = design.evaluate(design.all_columns, solution.coef[None])[0][0]
    return bool(np.all(np.abs(correlations) <= tol * design.norms * math.sqrt(design.yy)))


def refined_ridge(design: Design, l2: float) -> tuple[Refined, int]:
    index = np.flatnonzero(design.norms)
    if len(index) == 0:
        anchor = Refined(design, np.zeros(design.width), design.y_mean)
        anchor.remaining = 0.0
        return anchor, 0
    if design.rows >= design.width:
        gram, xy = design.gram.matrix[np.ix_(index, index)], design.gram.xy
    else:
        gram, xy = None, design.xy
    inverse = factorise(design, index, l2, gram, exact=l2 > 0)
    coef = np.zeros(design.width)
    coef[index] = inverse.solve(xy[index])
    anchor = Refined(design, coef, intercept_for(coef, design.x_mean, design.y_mean))
    anchor.refine(index, inverse.solve, np.zeros(design.width), l2)
    return anchor, inverse.rank


def solve_ridge(design: Design, l2: float, target: float, max_iter: int) -> Solution:
    """Minimise ½RSS + l2/2·‖w‖², for l2 ≥ 0, by the quickest method that is accurate."""
    side = min(design.rows, design.width)
    quick = None
    if design.entries < design.rows * design.width and (
        not can_factorise(design, side) or (l2 > 0 and side**2 > 16 * design.entries + 1e5)
    ):
        quick = _by_iteration(design, l2, max_iter)
    elif design.rows < design.width:
        quick = _by_kernel(design, l2)
    elif l2 > 0:
        quick = _by_gram(design, l2)
    if quick is not None and quick.measures[GAP] <= target:
        return quick
    if not can_factorise(design, design.width):
        return quick or _by_iteration(design, l2, max_iter)
    anchor, rank = refined_ridge(design, l2)
    if design.yy == 0:
        return Solution(np.zeros(design.width), design.y_mean, np.zeros(3), rank)
    coef, intercept = anchor.rounded()
    return Solution(coef, intercept, careful_measures(anchor, coef, intercept, 0.0, l2), rank)
