"""Formulas are computed from their objectives, so another objective gives another formula."""

import sys
from dataclasses import replace

import pytest

from derivations.catalog import RESULTS
from derivations.catalog import one_variable as line
from derivations.catalog.symbols import X, b, gram, i, identity, j, lam, m, rss, v, w, y
from derivations.catalog.symbols import soft_threshold as S
from derivations.language import Eq, Sum, norm1, norm2
from derivations.proving import decide

column = X[:, j]
rho = column.T @ (y - X @ w + w[j] * column)


@pytest.fixture
def rederive(monkeypatch):
    """Run a result again, with one name in its module standing for another objective."""

    def run(id, name, objective):
        theorem = RESULTS[id]
        # The results that it cites keep their own objectives.
        original = theorem.check()
        monkeypatch.setattr(sys.modules[theorem.body.__module__], name, objective)
        return original, replace(theorem).check()

    return run


@pytest.mark.parametrize(
    ("id", "name", "objective", "key", "expected"),
    [
        (
            "ridge-gradient",
            "ridge_objective",
            rss / m + lam * norm2(w),
            "gradient",
            2 * X.T @ (X @ w - y) / m + 2 * lam * w,
        ),
        (
            "ridge-solution",
            "ridge_objective",
            rss + lam * norm2(w - v),
            "solution",
            (gram + lam * identity).inv @ (X.T @ y + lam * v),
        ),
        ("ols-gradient", "rss", rss / 2, "gradient", X.T @ (X @ w - y)),
        (
            "simple-intercept",
            "line_error",
            line.line_error + m * b**2,
            "intercept",
            Sum(y[i] - line.w * line.x[i], i) / (2 * m),
        ),
        (
            "lasso-kkt",
            "lasso_objective",
            rss + lam * norm1(w),
            "slope",
            2 * X.T @ (y - X @ w),
        ),
        (
            "lasso-coordinate-update",
            "lasso_objective",
            rss / 2 + 2 * lam * norm1(w),
            "update",
            S(rho, 2 * lam) / norm2(column),
        ),
    ],
)
def test_another_objective_gives_another_formula(rederive, id, name, objective, key, expected):
    original, changed = rederive(id, name, objective)
    assert decide(Eq(changed.values[key], expected), [lam > 0]).verdict == "proved"
    assert decide(Eq(original.values[key], expected), [lam > 0]).verdict == "refuted"


def test_a_printed_formula_is_refuted_once_its_objective_changes(rederive):
    _, changed = rederive("ols-gradient", "rss", rss / 2)
    assert changed.verdict == "refuted"
    assert changed.failed_step.statement == changed.statements[0]
