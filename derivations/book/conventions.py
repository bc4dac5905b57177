"""The page on scaling conventions. The solvers confirm each conversion that it shows."""

from __future__ import annotations

from typing import Any

import solvers
from derivations.book.examples.wording import EXACT, X, Y, agreed, eq, number, take, tell
from derivations.language import Expr, Size, Var, as_expr, named, norm1, norm2
from derivations.render.document import Block, Code, Link, Math, Paragraph, Prose, Table

TITLE = "Scaling conventions"

m, w = Size("m"), Var("w", Size("d"))
lam, alpha = Var(r"\lambda"), Var(r"\alpha")
_RSS = named("RSS", norm2(Var("y", m) - Var("X", m, w.shape[0]) @ w))
_HALF = as_expr(1) / 2
RIDGE_PENALTY, LASSO_PENALTY = lam * norm2(w), lam * norm1(w)
NET_PENALTY = lam * (alpha * norm1(w) + (1 - alpha) / 2 * norm2(w))

#: The objective, the solvers' name for its scaling, its α, and where the book uses it.
_CONVENTIONS: tuple[tuple[Expr, Any, float, str], ...] = (
    (_RSS + RIDGE_PENALTY, "sum", 0, "Ridge here, and scikit-learn's `Ridge`"),
    (_HALF * _RSS + LASSO_PENALTY, "half", 1, "Lasso here"),
    (_RSS + LASSO_PENALTY, "sum", 1, "Lasso in many textbooks"),
    (
        _RSS / (2 * m) + NET_PENALTY,
        "mean",
        0.5,
        "Elastic net here, and scikit-learn's `Lasso` and `ElasticNet`",
    ),
    (
        _RSS + lam * (alpha * norm1(w) + (1 - alpha) * norm2(w)),
        "sum",
        0.5,
        "Elastic net with nothing halved",
    ),
)


def _fit(strength: float, mix: float, scaling: Any) -> Any:
    return solvers.elastic_net(X, Y, strength, mix, scaling=scaling, **EXACT).coef


def _converted(strength: float, mix: float, scaling: str) -> tuple[float, float]:
    """The λ and α that give the same fit in the scaling "mean"."""
    rows = len(X)
    l1 = strength * mix / {"mean": 1, "half": rows, "sum": 2 * rows}[scaling]
    l2 = strength * (1 - mix) / (1 if scaling == "mean" else rows)
    return l1 + l2, l1 / (l1 + l2)


def blocks() -> list[Block]:
    objectives: list[list[Prose]] = []
    fits: list[list[Prose]] = []
    for k, (objective, scaling, mix, use) in enumerate(_CONVENTIONS, 1):
        objectives.append([[str(k)], [Math.of(objective)], tell(use), [Code(scaling)]])
        same = _converted(2, mix, scaling)
        found = agreed(_fit(2, mix, scaling), _fit(*same, "mean"))
        fits.append([[str(k)], [number(found)], [eq("λ", same[0]), ", ", eq("α", same[1])]])
    return [
        Paragraph(
            [
                *tell(
                    "Books and libraries scale the same objective in different ways, so a value "
                    "of λ means nothing until its objective is named. Multiplying a whole "
                    "objective by a positive number moves no minimiser, so each convention is "
                    "another with a different λ and α. "
                ),
                "The conversions are derived in ",
                Link("scaling-conversions"),
                ". Write ",
                Math.of(_RSS.definition),
                *tell(" for m rows."),
            ]
        ),
        Table(
            [[], ["Objective"], ["Used for"], [Code("scaling")]],
            objectives,
            (0.05, 0.47, 0.35, 0.13),
        ),
        Paragraph(
            tell(
                "The last column is the option that selects the objective in `solvers`. In "
                "scikit-learn, λ is called `alpha` and α is called `l1_ratio`. An intercept is "
                "either a column of ones in X, and so penalised like any weight, or left free, "
                "as the solvers and scikit-learn leave it."
            )
        ),
        Paragraph(
            [
                *take(X=X, y=Y),
                *tell(
                    "With λ = 2, and α = 1/2 where there is one, the five objectives have five "
                    "different minimisers. Objective 4 reproduces each of them once its "
                    "parameters are converted."
                ),
            ],
            "Example.",
        ),
        Table(
            [["Objective"], ["Minimiser"], ["The same fit from objective 4"]],
            fits,
            (0.15, 0.3, 0.4),
        ),
    ]
