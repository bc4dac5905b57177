"""Every solution meets the catalogue's optimality conditions, and its certificate holds."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solvers
from solvers.testing import KINDS, datasets, problems
from solvers.testing.strategies import alphas, lams
from tests.link.exact import ROUNDING, Data, Objective, exactly, kept, stated

pytestmark = pytest.mark.filterwarnings("error::solvers.ConvergenceWarning")
TIGHT = 1e-12
#: Plain gradient steps take too long on the ill-conditioned kinds.
GENTLE = ("tall", "wide", "constant", "duplicate", "tie")


def solve(problem, solver=None, **options):
    """By the function that a user would call for this α."""
    X, y, lam, alpha = problem.X, problem.y, problem.lam, problem.alpha
    options |= {"intercept": problem.intercept, "scaling": problem.scaling}
    if solver is None and alpha in (0, 1):
        return (solvers.lasso if alpha else solvers.ridge)(X, y, lam, **options)
    return (solver or solvers.elastic_net)(X, y, lam, alpha, **options)


def assert_conditions_hold(problem, fit):
    objective = Objective(problem)
    violations = objective.violations(fit.coef)
    # Moving one weight gains violation²/(2·curvature), and the tolerance allows no more gain.
    curvatures = np.diagonal(objective.curvature)
    assert np.all(violations**2 <= 2 * curvatures * Fraction(TIGHT) * objective.null)
    objective.assert_intercept(fit.coef, fit.intercept)


def assert_certificate_holds(problem, fit, tol=1e-8):
    objective, certificate = Objective(problem), fit.certificate
    reached, least = objective.of(fit), objective.at(objective.minimiser(fit.coef))
    assert 0 <= objective.factor * (reached - least) <= Fraction(certificate.gap)
    assert certificate.converged
    assert certificate.gap <= tol * objective.factor * objective.null * (1 + ROUNDING)
    assert certificate.objective == pytest.approx(
        float(objective.factor * reached), abs=float(tol * objective.factor * objective.null)
    )


@given(problems())
def test_every_solution_meets_the_subgradient_conditions(problem):
    assert_conditions_hold(problem, solve(problem, tol=TIGHT))


@given(problems(GENTLE))
def test_proximal_gradient_meets_the_subgradient_conditions(problem):
    assert_conditions_hold(problem, solve(problem, solvers.proximal_gradient, tol=TIGHT))


@given(problems(alpha=1.0, scaling="half"))
def test_lasso_is_as_good_as_a_point_that_meets_its_own_conditions_exactly(problem):
    fit, objective = solve(problem), Objective(problem)
    best = objective.minimiser(fit.coef)
    assert objective.value(kept("lasso-kkt", "conditions"), w=best, lam=problem.lam)
    assert objective.of(fit) - objective.at(best) <= 1e-8 * objective.null


@given(problems())
def test_the_gap_bounds_the_distance_to_the_exact_minimum(problem):
    assert_certificate_holds(problem, solve(problem))


@given(problems(alpha=alphas.filter(bool)))
def test_the_reported_kkt_residual_is_the_largest_violation(problem):
    objective = Objective(problem)
    options = {"intercept": problem.intercept, "scaling": problem.scaling}
    update = next(
        solvers.coordinate_steps(problem.X, problem.y, problem.lam, problem.alpha, **options)
    )
    largest = objective.factor * objective.violations(update.coef).max()
    size = objective.factor * objective.lengths.max() * objective.reach(update.coef)
    assert update.kkt == pytest.approx(float(largest), abs=ROUNDING * float(size))


@given(problems(alpha=alphas.filter(bool)))
def test_every_fit_of_a_path_is_optimal(problem):
    options = {"intercept": problem.intercept, "scaling": problem.scaling}
    grid = problem.lam * np.array([4, 1, 0.25])
    path = solvers.path(problem.X, problem.y, grid, problem.alpha, **options)
    for position, lam in enumerate(grid):
        assert_certificate_holds(replace(problem, lam=lam), path[position])


@given(st.sampled_from(KINDS).flatmap(datasets), st.booleans())
def test_lam_max_is_where_zero_becomes_optimal(dataset, intercept):
    data, large_enough = Data(*dataset, intercept), stated("lasso-lambda-max", 0).args[1]
    found = solvers.lam_max(*dataset, intercept=intercept, scaling="half")
    slack = ROUNDING * data.lengths.max() * data.reach(np.zeros(data.d)) + 1e-300
    assert data.value(large_enough, lam=found + slack)
    assert not data.value(large_enough, lam=found - slack)


#: For each entry of `scaling-conversions`, how a user asks for that objective.
CALLS = {
    "ridge": lambda X, y, lam, alpha, **options: solvers.ridge(X, y, lam, **options),
    "half lasso": lambda X, y, lam, alpha, **options: solvers.lasso(
        X, y, lam, scaling="half", **options
    ),
    "lasso": lambda X, y, lam, alpha, **options: solvers.lasso(X, y, lam, scaling="sum", **options),
    "elastic net": lambda X, y, lam, alpha, **options: solvers.elastic_net(
        X, y, lam, alpha, scaling="sum", **options
    ),
}


@given(st.sampled_from(list(CALLS)), datasets("tall"), lams, alphas, st.booleans())
def test_converted_penalties_give_the_same_fit(convention, dataset, lam, alpha, intercept):
    data, options = Data(*dataset, intercept), {"intercept": intercept, "tol": TIGHT}
    fit = CALLS[convention](*dataset, lam, alpha, **options)
    converted = (
        float(exactly(formula, m=data.m, lam=lam, alpha=alpha))
        for formula in kept("scaling-conversions", convention).arguments[1:]
    )
    same = solvers.elastic_net(*dataset, *converted, **options)
    objective = kept("scaling-conversions", f"{convention} objective")
    ours, theirs, null = (
        float(data.value(objective, w=w, lam=lam, alpha=alpha))
        for w in (fit.coef, same.coef, np.zeros(data.d))
    )
    assert ours == pytest.approx(theirs, abs=2 * TIGHT * null)
    assert fit.certificate.objective == pytest.approx(ours, abs=2 * TIGHT * null)
