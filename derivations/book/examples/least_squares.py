"""Worked examples: one variable, least squares, and bias and variance."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

import solvers
from derivations.book.examples.wording import (
    LINE_X,
    LINE_Y,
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

_LINE = take(x=LINE_X, y=LINE_Y)
_WITH_ONES = np.column_stack([LINE_X, np.ones(4)])
TRUTH = np.array([3.0, 1.0])


def _line() -> tuple[float, float]:
    fit = solvers.simple(LINE_X, LINE_Y)
    return fit.coef[0], fit.intercept


def _errors(w: float, b: float) -> Any:
    return LINE_Y - w * LINE_X - b


def least_squares(design: Any = X, y: Any = Y) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", solvers.RankWarning)
        return solvers.ols(design, y, intercept=False).coef


def fits_over_noise(fit: Callable[[Any], Any]) -> Any:
    """The weights for each of the 8 ways in which noise of ±1 can fall on `X @ TRUTH`."""
    return np.array([fit(X @ TRUTH + noise) for noise in product((-1.0, 1.0), repeat=len(X))])


@example("mse-scaling")
def _scaling() -> list[Span]:
    w, b = _line()
    mean = solvers.ols(LINE_X[:, None], LINE_Y, weights=np.full(4, 1 / 4))
    agreed((w, b), (mean.coef[0], mean.intercept))
    squares = _errors(w, b) ** 2
    return _LINE + tell(
        "`solvers.ols` gives {} and {} whether each squared error counts fully or a quarter. "
        "Only the least value differs: {} against {}.",
        eq("w", w),
        eq("b", b),
        number(squares.sum()),
        number(squares.mean()),
    )


@example("simple-gradient")
def _slopes() -> list[Span]:
    w, b = _line()
    start, end = (-2 * _errors(*point) @ _WITH_ONES for point in ((1, 1), (w, b)))
    return _LINE + tell(
        "At w = b = 1 the derivatives in w and b are {}, so the line is too high. At the fit "
        "from `solvers.simple`, {} and {}, they are {}.",
        number(start),
        eq("w", w),
        eq("b", b),
        number(agreed(end, 0)),
    )


@example("simple-intercept")
def _intercept() -> list[Span]:
    w, b = _line()
    return _LINE + tell(
        "`solvers.simple` gives {} and {}. With {} and {}, the formula gives the same: {}.",
        eq("w", w),
        eq("b", b),
        eq("x̄", LINE_X.mean()),
        eq("ȳ", LINE_Y.mean()),
        eq("ȳ − wx̄", agreed(LINE_Y.mean() - w * LINE_X.mean(), b)),
    )


@example("simple-slope")
def _slope() -> list[Span]:
    centred = LINE_X - LINE_X.mean()
    top, bottom = centred @ LINE_Y, centred @ centred
    return _LINE + tell(
        "The numerator is {} and the denominator is {}. `solvers.simple` gives their ratio, {}.",
        number(top),
        number(bottom),
        eq("w", agreed(_line()[0], top / bottom)),
    )


@example("simple-minimum")
def _joint_minimum() -> list[Span]:
    w, b = _line()
    best, other = (np.sum(_errors(*point) ** 2) for point in ((w, b), (1, 0)))
    confirm(best < other)
    return _LINE + tell(
        "`solvers.simple` gives {} and {}, where the squared errors add up to {}. The nearby "
        "line with w = 1 and b = 0 hits two of the points exactly, and still does worse: {}.",
        eq("w", w),
        eq("b", b),
        number(best),
        number(other),
    )


@example("simple-constant-x")
def _constant() -> list[Span]:
    design = np.column_stack([np.full(4, 2.0), np.ones(4)])
    lines = [(w, LINE_Y.mean() - 2 * w) for w in (0, 1)]
    least = agreed(
        rss(least_squares(design, LINE_Y), design, LINE_Y),
        *(rss(line, design, LINE_Y) for line in lines),
    )
    return take(x=design[:, 0], y=LINE_Y) + tell(
        "The least sum of squared errors that `solvers.ols` finds is {}. Both {} and {} reach it.",
        number(least),
        *(eq("(w, b)", line) for line in lines),
    )


@example("design-matrix")
def _design() -> list[Span]:
    fit = least_squares(_WITH_ONES, LINE_Y)
    total = agreed(rss(fit, _WITH_ONES, LINE_Y), np.sum(_errors(*fit) ** 2))
    return _LINE + tell(
        "With a column of ones the design is {}, and `solvers.ols` gives {}. The matrix form and "
        "the sum over the four points both come to {}.",
        number(_WITH_ONES),
        eq("(w, b)", fit),
        number(total),
    )


@example("ols-gradient")
def _gradient() -> list[Span]:
    w = least_squares()
    return take(X=X, y=Y) + tell(
        "At w = 0 the gradient is {}. At the fit from `solvers.ols`, {}, it is {}.",
        number(-2 * X.T @ Y),
        eq("w", w),
        number(agreed(2 * X.T @ (X @ w - Y), 0)),
    )


@example("normal-equations")
def _normal_equations() -> list[Span]:
    return take(X=X, y=Y) + tell(
        "Then {} and {}. `solvers.ols` gives {}, which solves the two equations.",
        eq("XᵀX", X.T @ X),
        eq("Xᵀy", X.T @ Y),
        eq("w", agreed(least_squares(), np.linalg.solve(X.T @ X, X.T @ Y))),
    )


@example("ols-minimum")
def _minimum() -> list[Span]:
    w, u = least_squares(), np.array([2.0, 1.0])
    return take(X=X, y=Y) + tell(
        "`solvers.ols` gives {}, with {}. At {} it is {}, larger by {}.",
        eq("w", w),
        eq("RSS", rss(w)),
        eq("u", u),
        number(rss(u)),
        eq("‖X(u − w)‖²", agreed(np.sum((X @ (u - w)) ** 2), rss(u) - rss(w))),
    )


@example("ols-reduces-to-simple")
def _reduces() -> list[Span]:
    return _LINE + tell(
        "`solvers.simple`, and `solvers.ols` on the design {}, both give {}.",
        number(_WITH_ONES),
        eq("(w, b)", agreed(least_squares(_WITH_ONES, LINE_Y), _line())),
    )


@example("gram-singular")
def _singular() -> list[Span]:
    design, y, null = np.array([[1.0, 2], [2, 4]]), np.array([5.0, 10]), np.array([2.0, -1])
    w, gram = least_squares(design, y), design.T @ design
    agreed(design @ w, design @ (w + null), y)
    return take(X=design, y=y) + tell(
        "The second column is twice the first, and {} has determinant {}. `solvers.ols` warns of "
        "the rank and gives the shortest solution, {}, but {} fits as well.",
        eq("XᵀX", gram),
        number(agreed(np.linalg.det(gram), 0)),
        number(w),
        number(w + null),
    )


@example("ols-moments")
def _moments() -> list[Span]:
    fits = fits_over_noise(lambda y: least_squares(X, y))
    covariance = agreed(np.cov(fits.T, bias=True), np.linalg.inv(X.T @ X))
    return take(X=X) + tell(
        "Let the true weights be {}, and each noise term 1 or −1 with equal chance, so that σ = "
        "1. Over the 8 cases the fits from `solvers.ols` have mean {} and covariance {}, which "
        "is the inverse of XᵀX.",
        number(TRUTH),
        number(agreed(fits.mean(axis=0), TRUTH)),
        number(covariance),
    )


@example("bias-variance")
def _bias_variance() -> list[Span]:
    point = np.array([1.0, 0.0])
    predictions = fits_over_noise(lambda y: solvers.ridge(X, y, 1, intercept=False).coef) @ point
    bias, variance = predictions.mean() - point @ TRUTH, predictions.var()
    error = np.mean([(point @ TRUTH + noise - predictions) ** 2 for noise in (-1, 1)])
    return take(X=X, lam=1) + tell(
        "Let the true weights be {}, and each noise term 1 or −1 with equal chance. At the new "
        "point {}, `solvers.ridge` has bias {} and variance {}. Its squared error, averaged over "
        "all 16 cases, is {}: the noise's 1, the squared bias and the variance.",
        number(TRUTH),
        number(point),
        number(bias),
        number(variance),
        number(agreed(error, 1 + bias**2 + variance)),
    )
