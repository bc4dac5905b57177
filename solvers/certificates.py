"""The duality gap, with room left for rounding.

Take X and y centred (if there is an intercept) and with row i scaled by √sᵢ, and let
r = y − Xw. For P(w) = ½‖r‖² + l1‖w‖₁ + l2/2·‖w‖² and any vector θ,

    D(θ) = θᵀy − ½‖θ‖² − Σⱼ S(xⱼᵀθ, l1)²/(2·l2)      if l2 > 0,
    D(θ) = θᵀy − ½‖θ‖²,  given that ‖Xᵀθ‖∞ ≤ l1       if l2 = 0,

is at most P(u) for every u, so gap = P(w) − D(θ) is at least P(w) − min P. The dual point is
θ = s·r with s = min(1, l1/‖Xᵀr − l2·w‖∞); if l2 > 0, s = 1 is tried too and the smaller gap
kept. The gap is summed as ½‖r − θ‖² + Σⱼ[h(wⱼ) + h*(xⱼᵀθ) − wⱼxⱼᵀθ], where h is the penalty on
one coefficient and h* its conjugate: no term is negative, so nothing cancels.

The KKT residual is the largest, over j, of |gⱼ − l1·sign(wⱼ)| where wⱼ ≠ 0 and of
max(|gⱼ| − l1, 0) where wⱼ = 0, for g = Xᵀr − l2·w.

`quick_measures` adds worst-case bounds for float64 rounding. Where those are too loose to reach
`tol`, `careful_measures` takes r in θ from a refined solution held in double-double arithmetic.
All return the objective, the gap and the KKT residual, in the units of P.
"""

from __future__ import annotations

import math

import numpy as np

from solvers.design import Design
from solvers.kernels.gap import measure
from solvers.objective import EPS, Array, Indices
from solvers.refinement import Refined

OBJECTIVE, GAP, KKT = range(3)


def reach(design: Design, index: Indices, coefs: Array) -> Array:
    """‖y‖ + Σ‖xⱼ‖|wⱼ| for each row: the size of the terms that make up its residual."""
    return design.y_norm + np.abs(coefs) @ design.norms[index]


def _intercept_error(design: Design, terms: Array, count: int) -> Array:
    """What the rounding of ȳ − x̄ᵀw may add to the residual's length, given Σ|x̄ⱼwⱼ|."""
    return (count + 4) * EPS * math.sqrt(design.m) * (abs(design.y_mean) + terms)


def dual_measures(design: Design, duals: Array, coefs: Array, residuals: Array, l2: Array) -> Array:
    """Measure ridge rows w = Zᵀa at θ = l2·a. As Zᵀθ = l2·w, the gap is ½‖r − θ‖² and rounding.

    This spares a product with Z. The KKT residual is given by its bound ‖xⱼ‖·‖r − θ‖.
    """
    rounding = 2 * (design.long_rounding + design.width * EPS)
    trace, lengths = design.norms @ design.norms, np.linalg.norm(duals, axis=1)
    squares = np.einsum("tj,tj->t", coefs, coefs)
    mismatch = np.linalg.norm(residuals - l2[:, None] * duals, axis=1)
    distance = mismatch + rounding * (design.y_norm + (trace + l2) * lengths)
    distance += _intercept_error(
        design, np.sqrt(squares) * np.linalg.norm(design.x_mean), design.width
    )
    out = np.empty((len(coefs), 3))
    out[:, OBJECTIVE] = 0.5 * (np.einsum("ti,ti->t", residuals, residuals) + l2 * squares)
    out[:, GAP] = (
        0.5 * (distance**2 + l2 * trace * (rounding * lengths) ** 2) + 8 * EPS * l2 * squares
    )
    out[:, KKT] = mismatch * design.norms.max()
    return out


def quick_measures(
    design: Design,
    index: Indices,
    coefs: Array,
    correlations: Array,
    rss: Array,
    l1: Array,
    l2: Array,
) -> Array:
    """Measure rows of coefficients on the columns `index`; the others must satisfy KKT."""
    size, norms = reach(design, index, coefs), design.norms[index]
    error = (design.rounding + len(index) * EPS) * size
    lengths = np.empty((len(coefs), 2))
    long_error = (design.long_rounding + design.rounding + len(index) * EPS) * size
    lengths[:, 0] = np.sqrt(rss + 2 * long_error * size)
    lengths[:, 1] = long_error + _intercept_error(
        design, np.abs(coefs) @ np.abs(design.x_mean[index]), len(index)
    )
    out = np.empty((len(coefs), 3))
    coefs, correlations = np.ascontiguousarray(coefs), np.ascontiguousarray(correlations)
    measure(coefs, correlations, error, norms, lengths, l1, l2, out)
    out[:, OBJECTIVE] += 0.5 * rss
    # An RSS that has lost digits to cancellation must send the fit to `careful_measures`.
    out[:, GAP] += error * size
    return out


def careful_measures(anchor: Refined, coef: Array, intercept: float, l1: float, l2: float) -> Array:
    """Measure any `coef` and `intercept`, with the anchor's residual as the dual point."""
    design = anchor.design
    residual = design.root * anchor.residual[0]
    difference, uncertainty = anchor.residual_change(coef, intercept)
    length = float(np.linalg.norm(residual)) * (1 + design.long_rounding)
    distance = float(np.linalg.norm(difference)) * (1 + design.long_rounding) + uncertainty
    correlation = anchor.correlation[0]
    error = 2 * EPS * np.abs(correlation) + design.long_rounding**2 * design.raw_norms * length
    own = correlation + design.correlate(difference[None])[0] * (design.norms > 0)
    out = np.empty((2, 3))
    measure(
        np.array([coef, coef]),
        np.array([correlation, own]),
        np.ones(2),
        error,
        np.array([[length, distance]] * 2),
        np.full(2, l1),
        np.full(2, l2),
        out,
    )
    gap, kkt = out[0, GAP], out[1, KKT]
    if l1 == l2 == 0:
        # Least squares has the dual point r − (r's projection on the columns).
        gap = min(gap, 0.5 * (distance + 2 * anchor.remaining) ** 2)
    if design.intercept:
        kkt = max(kkt, abs(design.root @ difference))
    residual += difference
    return np.array([out[0, OBJECTIVE] + 0.5 * residual @ residual, gap, kkt])
