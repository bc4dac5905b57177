"""The property tests can fail: each of these bugs, put into the solvers, is caught."""

from dataclasses import replace
from functools import wraps

import numpy as np
import pytest

import solvers
from solvers import models, objective
from tests.link import test_closed_forms as closed_forms
from tests.link import test_optimality as optimality
from tests.link import test_steps as steps

pytestmark = pytest.mark.filterwarnings("ignore::solvers.ConvergenceWarning")


class Caught(BaseException):
    """Not an Exception, so that Hypothesis stops at once and spends no time on shrinking."""


def update_without_m(monkeypatch):
    """S(ρ, λα)/(‖x‖² + λ(1 − α)), for the objective that divides the error by m."""
    right = objective.penalty_for

    def wrong(lam, alpha, scaling, m):
        return right(lam / m if scaling == "mean" else lam, alpha, scaling, m)

    monkeypatch.setattr(objective, "penalty_for", wrong)


def half_the_penalty(monkeypatch):
    right = objective.penalty_for
    monkeypatch.setattr(objective, "penalty_for", lambda lam, *rest: right(lam / 2, *rest))


def penalised_intercept(monkeypatch):
    right = models.elastic_net

    def wrong(X, y, lam, alpha, *, intercept=True, **options):
        if not intercept:
            return right(X, y, lam, alpha, intercept=False, **options)
        design = np.column_stack([X, np.ones(len(y))])
        fit = right(design, y, lam, alpha, intercept=False, **options)
        return replace(fit, coef=fit.coef[:-1], intercept=fit.coef[-1])

    for module in (solvers, models):
        monkeypatch.setattr(module, "elastic_net", wrong)


CAUGHT_BY = {
    update_without_m: (
        steps.test_the_elastic_net_update,
        optimality.test_every_solution_meets_the_subgradient_conditions,
        optimality.test_converted_penalties_give_the_same_fit,
    ),
    half_the_penalty: (
        steps.test_the_lasso_update,
        steps.test_a_proximal_step,
        closed_forms.test_the_ridge_gradient_vanishes,
        optimality.test_the_gap_bounds_the_distance_to_the_exact_minimum,
    ),
    penalised_intercept: (
        closed_forms.test_ridge_is_the_derived_solution,
        optimality.test_every_solution_meets_the_subgradient_conditions,
    ),
}


@pytest.mark.parametrize(
    ("bug", "check"),
    [(bug, check) for bug, checks in CAUGHT_BY.items() for check in checks],
    ids=lambda function: function.__name__.removeprefix("test_"),
)
def test_a_seeded_bug_is_caught(bug, check, monkeypatch):
    on_example = check.hypothesis.inner_test

    def until_it_fails(*arguments, **keywords):
        try:
            on_example(*arguments, **keywords)
        except AssertionError as failure:
            raise Caught from failure

    monkeypatch.setattr(check.hypothesis, "inner_test", wraps(on_example)(until_it_fails))
    bug(monkeypatch)
    with pytest.raises(Caught):
        check()
