"""Worked examples: lasso."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

import solvers
from derivations.book.examples.ridge import ridge
from derivations.book.examples.wording import (
    EXACT,
    X,
    Y,
    agreed,
    confirm,
    eq,
    example,
    number,
    rss,
    take,
    tell,
)
from derivations.render.document import Span


def lasso(lam: float, design: Any = X, y: Any = Y, scaling: Any = "half") -> Any:
    return solvers.lasso(design, y, lam, scaling=scaling, **EXACT).coef


def _objective(w: Any, lam: float) -> float:
    return rss(w) / 2 + lam * float(np.abs(w).sum())


@example("soft-threshold-cases")
def _cases() -> list[Span]:
    z = np.array([-3.0, -1, 0, 1, 5])
    cases = np.select([z > 2, z < -2], [z - 2, z + 2], 0)
    return take(z=z, lam=2) + tell(
        "`solvers.soft_threshold` gives {}: the entries within 2 of zero become zero, and the "
        "others move 2 towards it.",
        number(agreed(solvers.soft_threshold(z, 2), cases)),
    )


@example("soft-threshold-minimum")
def _one_dimension() -> list[Span]:
    # With the column (1, 1) and y = (z, 0), lasso's objective is this one plus a constant.
    found = [
        agreed(lasso(1, np.ones((2, 1)), [z, 0])[0], solvers.soft_threshold(z, 1) / 2)
        for z in (5, 0.5)
    ]
    return take(a=2, lam=1) + tell(
        "For z = 5, `solvers.lasso` finds the minimiser {}, as the formula does. For z = 1/2 the "
        "kink wins, and it is {}.",
        *map(number, found),
    )


@example("lasso-coordinate-update")
def _update() -> list[Span]:
    first, second = islice(solvers.coordinate_steps(X, Y, 1, scaling="half", intercept=False), 2)
    values = [_objective(np.zeros(2), 1), first.objective, second.objective]
    confirm(np.diff(values) < 0)
    agreed(second.coef, [solvers.soft_threshold(step.rho, 1) / 2 for step in (first, second)])
    return take(X=X, y=Y, lam=1) + tell(
        "From w = 0, `solvers.coordinate_steps` thresholds {} to get {}, then {} to get {}. The "
        "objective falls from {} to {} to {}, and further sweeps lead to {}.",
        number(first.rho),
        eq("w₁", first.coef[0]),
        number(second.rho),
        eq("w₂", second.coef[1]),
        *map(number, values),
        eq("w", lasso(1)),
    )


@example("lasso-kkt")
def _conditions() -> list[Span]:
    w = lasso(4)
    pull = X.T @ (Y - X @ w)
    agreed((pull[0], w[1]), (4, 0))
    confirm((w[0] > 0) & (abs(pull[1]) < 4))
    return take(X=X, y=Y, lam=4) + tell(
        "`solvers.lasso` gives {}, where {}. The first entry equals λ, as it must for a positive "
        "weight. The second is less than λ, so its weight stays at zero.",
        eq("w", w),
        eq("Xᵀ(y − Xw)", pull),
    )


@example("lasso-lambda-max")
def _largest() -> list[Span]:
    top = agreed(solvers.lam_max(X, Y, scaling="half", intercept=False), np.abs(X.T @ Y).max())
    return take(X=X, y=Y) + tell(
        "Then {}. At {}, `solvers.lasso` gives {}. At {} the first feature has come in: {}.",
        eq("Xᵀy", X.T @ Y),
        eq("λ", top),
        eq("w", agreed(lasso(top), 0)),
        eq("λ", top - 1),
        eq("w", lasso(top - 1)),
    )


@example("lasso-orthonormal")
def _orthonormal() -> list[Span]:
    design, y = np.array([[3.0, -4], [4, 3]]) / 5, np.array([1.0, 3])
    z = design.T @ y
    return take(X=design, y=y, lam=2) + tell(
        "Least squares gives {}. `solvers.lasso` gives {}, or {} if the loss is not halved, and "
        "`solvers.ridge` gives {}.",
        eq("Xᵀy", z),
        number(agreed(lasso(2, design, y), solvers.soft_threshold(z, 2))),
        number(agreed(lasso(2, design, y, "sum"), solvers.soft_threshold(z, 1))),
        number(agreed(ridge(2, design, y), z / 3)),
    )


@example("proximal-gradient")
def _proximal() -> list[Span]:
    w = solvers.soft_threshold(X.T @ Y / 3, 4 / 3)
    last = solvers.proximal_gradient(X, Y, 4, step=1 / 3, scaling="half", **EXACT)
    values = [
        _objective(np.zeros(2), 4),
        _objective(w, 4),
        agreed(last.certificate.objective, _objective(lasso(4), 4)),
    ]
    confirm(np.diff(values) < 0)
    return take(X=X, y=Y, lam=4, t=1 / 3) + tell(
        "One step from w = 0 reaches {}, and the objective falls from {} to {}. "
        "`solvers.proximal_gradient` goes on to the minimum, {}.",
        number(w),
        *map(number, values),
    )


@example("duality-gap")
def _gap() -> list[Span]:
    guess = np.array([1.0, 0.0])
    gap = solvers.certify(X, Y, guess, None, 4, model="lasso", scaling="half").certificate.gap
    excess = _objective(guess, 4) - _objective(lasso(4), 4)
    confirm(0 < excess <= gap)
    return take(X=X, y=Y, lam1=4, lam2=0) + tell(
        "For the guess {}, `solvers.certify` reports a gap of {} without knowing the minimum. "
        "The guess is in fact {} above it.",
        eq("w", guess),
        number(gap),
        number(excess),
    )


@example("lasso-max-features")
def _few_features() -> list[Span]:
    design = np.array([[1.0, 0, 2], [0, 1, 1]])
    w = lasso(0.5, design, [3, 4])
    confirm(np.count_nonzero(w) == 2)
    return take(X=design, y=[3, 4], lam=0.5) + tell(
        "There are three features but two rows, and `solvers.lasso` gives {}, with two non-zeros.",
        eq("w", w),
    )
