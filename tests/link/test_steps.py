"""Each step of the iterative solvers is the step that the catalogue derives."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solvers
from derivations.catalog import RESULTS
from solvers.testing import problems
from solvers.testing.strategies import entries, lams
from tests.link.exact import ROUNDING, Data, Objective, exactly, kept, rational, stated

pytestmark = pytest.mark.filterwarnings("ignore::solvers.ConvergenceWarning")
#: Often zero, where a problem's ties are.
starts = st.just((0,) * 5) | st.tuples(*[entries] * 5)


def first_sweep(problem, start):
    """Each update, with the weights that it started from."""
    X, y, lam, alpha = problem.X, problem.y, problem.lam, problem.alpha
    coef = np.array(start[: X.shape[1]], float)
    updates = solvers.coordinate_steps(
        X, y, lam, alpha, intercept=problem.intercept, scaling=problem.scaling, start=coef
    )
    for update in islice(updates, len(coef)):
        yield coef, update
        coef = update.coef


def assert_updates_are(formula, problem, start, **penalty):
    data = Data(problem.X, problem.y, problem.intercept)
    for before, update in first_sweep(problem, start):
        j, size = update.coordinate, data.lengths[update.coordinate]
        assert np.array_equal(np.delete(update.coef, j), np.delete(before, j))
        if size == 0:
            assert update.coef[j] == 0
        else:
            expected = data.value(formula, w=before, j=j + 1, **penalty)
            assert abs(Fraction(update.coef[j]) - expected) * size <= ROUNDING * data.reach(before)
        data.assert_intercept(update.coef, update.intercept)


@given(entries, st.just(0) | st.integers(0, 8) | lams)
def test_the_soft_threshold_has_both_derived_forms(z, threshold):
    forms = stated("soft-threshold-cases", 0)
    for form in (forms.lhs, forms.rhs):
        assert solvers.soft_threshold(z, threshold) == exactly(form, z=z, lam=threshold)


@given(problems(alpha=1.0, scaling="half"), starts)
def test_the_lasso_update(problem, start):
    assert_updates_are(kept("lasso-coordinate-update", "update"), problem, start, lam=problem.lam)


@given(problems(), starts)
def test_the_elastic_net_update(problem, start):
    update = kept("elastic-net-coordinate-update", "update")
    assert_updates_are(update, problem, start, **Objective(problem).penalty)


@given(problems(scaling="half"), starts)
def test_the_update_without_m_is_that_of_half_the_squares(problem, start):
    update = kept("elastic-net-coordinate-update", "update without m")
    assert_updates_are(update, problem, start, lam=problem.lam, alpha=problem.alpha)


@given(problems(alpha=1.0, scaling="half"), starts, st.integers(0, 3))
def test_a_proximal_step(problem, start, halvings):
    data = Data(problem.X, problem.y, problem.intercept)
    before = np.array(start[: data.d], float)
    t = 2.0**-halvings / (1 + 2 * data.lengths @ data.lengths)
    at = {"w": before, "t": t, "lam": problem.lam}
    assert all(data.value(condition, **at) for condition in RESULTS["proximal-gradient"].given)
    fit = solvers.proximal_gradient(
        problem.X,
        problem.y,
        problem.lam,
        step=t,
        intercept=problem.intercept,
        scaling="half",
        max_iter=1,
        start=before,
    )
    errors = np.abs(rational(fit.coef) - data.vector(kept("proximal-gradient", "step"), **at))
    assert np.all(errors <= ROUNDING * (np.abs(before) + t * data.lengths * data.reach(before)))


@given(problems(("tall", "wide", "rank_deficient", "constant", "duplicate", "tie")), starts)
def test_the_reported_gap_is_the_derived_one(problem, start):
    """Away from the solution, where the gap is large enough for a wrong formula to show."""
    objective = Objective(problem)
    m, flat = objective.m, np.zeros_like(problem.X)
    l1, l2 = m * objective.threshold, -m * objective.slope(np.ones(objective.d), X=flat)[0]
    for _, update in first_sweep(problem, start):
        at = {"w": update.coef, "lam1": l1, "lam2": l2}
        primal = objective.value(kept("duality-gap", "primal"), **at)
        assert primal == m * objective.at(update.coef)
        # The solvers try the residual, and the residual scaled down until it is feasible.
        residual = objective.y - objective.X @ rational(update.coef)
        steepest = m * np.abs(objective.slope(update.coef)).max()
        scaled = residual * (l1 / steepest if steepest > l1 else 1)
        if l2:
            dual, tried = kept("duality-gap", "dual"), (scaled, residual)
        else:
            dual, tried = kept("duality-gap", "lasso dual"), (scaled,)
            assert objective.value(kept("duality-gap", "feasible"), theta=scaled, **at)
        gap = primal - max(objective.value(dual, theta=theta, **at) for theta in tried)
        gap, unit = (float(objective.factor * value / m) for value in (gap, primal + 1))
        assert update.gap == pytest.approx(gap, abs=1e-8 * unit)
