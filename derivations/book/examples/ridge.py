"""Worked examples: penalties in general, and ridge."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.optimize import brentq

import solvers
from derivations.book.examples.least_squares import TRUTH, fits_over_noise, least_squares
from derivations.book.examples.wording import (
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

_GRAM, _SHIFTED = X.T @ X, X.T @ X + np.eye(2)


def ridge(lam: float, design: Any = X, y: Any = Y) -> Any:
    return solvers.ridge(design, y, lam, intercept=False).coef


@example("penalty-zero")
def _no_penalty() -> list[Span]:
    w = agreed(least_squares(), ridge(0), solvers.lasso(X, Y, 0, intercept=False).coef)
    return take(X=X, y=Y, lam=0) + tell(
        "`solvers.ridge`, `solvers.lasso` and `solvers.ols` all give {}.", eq("w", w)
    )


@example("penalty-monotone")
def _monotone() -> list[Span]:
    fits = [ridge(lam) for lam in (0, 1, 3)]
    penalties, losses = [w @ w for w in fits], [rss(w) for w in fits]
    confirm((np.diff(penalties) < 0) & (np.diff(losses) > 0))
    return take(X=X, y=Y) + tell(
        "As λ goes through 0, 1 and 3, the fit from `solvers.ridge` has penalty ‖w‖² of {}, {} "
        "and {}, and RSS of {}, {} and {}.",
        *map(number, penalties + losses),
    )


@example("penalty-constraint")
def _constraint() -> list[Span]:
    w = ridge(1)
    rival = w[::-1]
    confirm(rss(rival) > rss(w))
    return take(X=X, y=Y, lam=1) + tell(
        "`solvers.ridge` gives {}, with {} and {}. No point within that bound does better: {} "
        "has the same penalty, and an RSS of {}.",
        eq("w", w),
        eq("‖w‖²", agreed(w @ w, rival @ rival)),
        eq("RSS", rss(w)),
        number(rival),
        number(rss(rival)),
    )


@example("constraint-penalty")
def _multiplier() -> list[Span]:
    lam = brentq(lambda lam: np.sum(ridge(lam) ** 2) - 5, 0.01, 100, xtol=1e-13)
    return take(X=X, y=Y, t=5) + tell(
        "Least squares has {}, so the bound binds. Raising λ until the fit from `solvers.ridge` "
        "meets it gives {} and {}.",
        eq("‖w‖²", np.sum(least_squares() ** 2)),
        eq("λ", lam),
        eq("w", ridge(lam)),
    )


@example("ridge-gradient")
def _gradient() -> list[Span]:
    plain, w = least_squares(), ridge(1)
    before, after = (-2 * X.T @ (Y - X @ u) + 2 * u for u in (plain, w))
    return take(X=X, y=Y, lam=1) + tell(
        "At the least-squares fit {} only the penalty pulls, and the gradient is {}. At the fit "
        "from `solvers.ridge`, {}, it is {}.",
        number(plain),
        number(agreed(before, 2 * plain)),
        eq("w", w),
        number(agreed(after, 0)),
    )


@example("ridge-solution")
def _solution() -> list[Span]:
    return take(X=X, y=Y, lam=1) + tell(
        "Then {} and {}. `solvers.ridge` gives {}, which solves that system. Least squares gives "
        "{}.",
        eq("XᵀX + λI", _SHIFTED),
        eq("Xᵀy", X.T @ Y),
        eq("w", agreed(ridge(1), np.linalg.solve(_SHIFTED, X.T @ Y))),
        number(least_squares()),
    )


@example("eigenvalue-shift")
def _shift() -> list[Span]:
    before, after = np.linalg.eigvalsh(_GRAM), np.linalg.eigvalsh(_SHIFTED)
    return take(X=X, lam=1) + tell(
        "The eigenvalues of {} are {} and {}. Those of {} are {} and {}.",
        eq("XᵀX", _GRAM),
        *map(number, before),
        eq("XᵀX + λI", _SHIFTED),
        *map(number, agreed(after, before + 1)),
    )


@example("ridge-positive-definite")
def _definite() -> list[Span]:
    design, y = np.ones((1, 2)), np.array([3.0])
    before = np.linalg.eigvalsh(design.T @ design)
    after = np.linalg.eigvalsh(design.T @ design + np.eye(2))
    confirm(after > 0)
    return take(X=design, y=y, lam=1) + tell(
        "XᵀX is singular, with eigenvalues {} and {}. After the shift they are {} and {}, and "
        "`solvers.ridge` gives the one solution, {}.",
        *map(number, (*before, *after)),
        eq("w", ridge(1, design, y)),
    )


@example("ridge-conditioning")
def _conditioning() -> list[Span]:
    before, after = np.linalg.cond(_GRAM), np.linalg.cond(_SHIFTED)
    nudged = Y + np.array([1, 0, -1])
    moves = least_squares(X, nudged) - least_squares(), ridge(1, X, nudged) - ridge(1)
    confirm(after < before)
    return take(X=X, y=Y, lam=1) + tell(
        "The condition number falls from {} to {}. Changing y to {} moves the fit from "
        "`solvers.ols` by {}, and the fit from `solvers.ridge` by only {}.",
        *map(number, (before, after, nudged, *moves)),
    )


@example("ridge-shrinkage")
def _shrinkage() -> list[Span]:
    parts = []
    for v in np.array([[1.0, 1.0], [1.0, -1.0]]):
        mu = v @ _GRAM @ v / 2
        parts += [
            number(v),
            eq("μ", mu),
            number(agreed(v @ ridge(1) / (v @ least_squares()), mu / (mu + 1))),
        ]
    return take(X=X, y=Y, lam=1) + tell(
        "`solvers.ols` gives {} and `solvers.ridge` gives {}. Along {}, where {}, ridge keeps "
        "{}. Along {}, where {}, it keeps {}.",
        number(least_squares()),
        number(ridge(1)),
        *parts,
    )


@example("ridge-intercept")
def _intercept() -> list[Span]:
    fit, raised = solvers.ridge(X, Y, 1), solvers.ridge(X, Y + 10, 1)
    agreed(fit.intercept, Y.mean() - X.mean(axis=0) @ fit.coef, raised.intercept - 10)
    w = agreed(fit.coef, raised.coef, ridge(1, X - X.mean(axis=0), Y - Y.mean()))
    return take(X=X, y=Y, lam=1) + tell(
        "`solvers.ridge` gives {} and {}, and the same weights on centred data with no "
        "intercept. Adding 10 to every target leaves the weights alone and gives {}.",
        eq("w", w),
        eq("b", fit.intercept),
        eq("b", raised.intercept),
    )


@example("ridge-moments")
def _moments() -> list[Span]:
    fits, inverse = fits_over_noise(lambda y: ridge(1, X, y)), np.linalg.inv(_SHIFTED)
    bias = agreed(fits.mean(axis=0) - TRUTH, -inverse @ TRUTH)
    covariance = agreed(np.cov(fits.T, bias=True), inverse @ _GRAM @ inverse)
    return take(X=X, lam=1) + tell(
        "Let the true weights be {}, and each noise term 1 or −1 with equal chance. Over the 8 "
        "cases the fits from `solvers.ridge` have bias {} and covariance {}. Least squares has "
        "no bias, but covariance {}.",
        *map(number, (TRUTH, bias, covariance, np.linalg.inv(_GRAM))),
    )
