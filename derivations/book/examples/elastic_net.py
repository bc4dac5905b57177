"""Worked examples: the elastic net, and the scaling conventions."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

import solvers
from derivations.book.examples.lasso import lasso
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
    take,
    tell,
)
from derivations.render.document import Span


def net(lam: float, alpha: float, design: Any = X, y: Any = Y, scaling: Any = "mean") -> Any:
    return solvers.elastic_net(design, y, lam, alpha, scaling=scaling, **EXACT).coef


@example("elastic-net-coordinate-update")
def _update() -> list[Span]:
    first, second = islice(solvers.coordinate_steps(X, Y, 2, 0.5, intercept=False), 2)
    agreed(second.coef, [solvers.soft_threshold(step.rho, 3) / 5 for step in (first, second)])
    return take(X=X, y=Y, lam=2, alpha=0.5) + tell(
        "With m = 3 the threshold is 3 and the denominator is 5. From w = 0, "
        "`solvers.coordinate_steps` turns {} into {}, then {} into {}. Further sweeps lead to {}.",
        number(first.rho),
        eq("w₁", first.coef[0]),
        number(second.rho),
        eq("w₂", second.coef[1]),
        eq("w", net(2, 0.5)),
    )


@example("elastic-net-kkt")
def _conditions() -> list[Span]:
    w = net(2, 0.5)
    pull = X.T @ (Y - X @ w) / 3
    confirm(w > 0)
    return take(X=X, y=Y, lam=2, alpha=0.5) + tell(
        "`solvers.elastic_net` gives {}, where {}. Less the L2 term's pull, {}, each entry is "
        "{}, as it must be for a positive weight.",
        eq("w", w),
        eq("Xᵀ(y − Xw)/m", pull),
        eq("λ(1 − α)w", w),
        eq("λα", agreed(1, pull - w)),
    )


@example("elastic-net-limits")
def _limits() -> list[Span]:
    return take(X=X, y=Y, lam=1 / 3) + tell(
        "At α = 1, `solvers.elastic_net` gives {}, and at α = 0 it gives {}. These are the fits "
        "of `solvers.lasso` and `solvers.ridge`, in their own scalings, at mλ = 1.",
        number(agreed(net(1 / 3, 1), lasso(1))),
        number(agreed(net(1 / 3, 0), ridge(1))),
    )


@example("elastic-net-mixing")
def _mixing() -> list[Span]:
    w = net(4, 0.75, scaling="sum")
    mixed = 4 * (0.75 * np.abs(w).sum() + 0.25 * w @ w)
    agreed(2 * X.T @ (Y - X @ w) - 2 * w, 3 * np.sign(w))
    return take(X=X, y=Y) + tell(
        "The penalties λ₁ = 3 and λ₂ = 1 become λ = 4 and α = 3/4. With these, "
        "`solvers.elastic_net` gives {}, where the penalty is {} in either form.",
        eq("w", w),
        number(agreed(mixed, 3 * np.abs(w).sum() + w @ w)),
    )


@example("elastic-net-grouping")
def _grouping() -> list[Span]:
    design, y = np.array([[1.0, 1, 0], [1, 1, 1]]), np.array([4.0, 6])
    w = net(1, 0.5, design, y)
    agreed(w[0], w[1])
    return take(X=design, y=y, lam=1, alpha=0.5) + tell(
        "The first two columns are equal, and `solvers.elastic_net` gives them equal weights: "
        "{}. For lasso, any split of their total, {}, into two parts of one sign is optimal.",
        eq("w", w),
        number(net(1, 1, design, y)[:2].sum()),
    )


@example("elastic-net-many-features")
def _many_features() -> list[Span]:
    design, y = np.array([[1.0, 0, 1], [0, 1, 1]]), np.array([6.0, 6])
    w, sparse = net(1, 0.5, design, y), net(1, 1, design, y)
    confirm((np.count_nonzero(w), np.count_nonzero(sparse)) == (3, 1))
    return take(X=design, y=y, lam=1) + tell(
        "At α = 1/2, `solvers.elastic_net` uses all three features: {}. At α = 1 it uses one: {}.",
        eq("w", w),
        eq("w", sparse),
    )


@example("scaling-conversions")
def _conversions() -> list[Span]:
    w = agreed(lasso(1, scaling="mean"), lasso(3), lasso(6, scaling="sum"))
    return take(X=X, y=Y) + tell(
        "`solvers.lasso` gives the same {} with λ = 1 when the loss is RSS/(2m), with λ = 3 when "
        "it is ½RSS, and with λ = 6 when it is RSS.",
        eq("w", w),
    )
