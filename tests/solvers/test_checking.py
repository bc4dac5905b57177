"""`certify`, `check_solver` and the strategies."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, Ridge

import solvers
from solvers.testing import SolverFailure, check_solver, datasets, ties

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def test_another_librarys_answers_are_optimal(regression):
    data = regression(50, 6)
    for model, name in [(Lasso(0.1, tol=1e-12), "lasso"), (Ridge(0.1), "ridge")]:
        model.fit(data.X, data.y)
        verdict = solvers.certify(data.X, data.y, model.coef_, model.intercept_, 0.1, model=name)
        assert verdict.optimal
        assert str(verdict).startswith("optimal")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"scaling": "half"}, "optimal for λ/m: the ½RSS convention"),
        ({"scaling": "sum"}, "the RSS convention"),
        ({"lam": 0.15}, "optimal for λ/2 = 0.15"),
        ({"lam": 0.123}, "optimal for λ = 0.123"),
        ({"alpha": 0.2}, "1 − α"),
        ({"lam": 0.2, "alpha": 0.35}, "optimal for λ = 0.2 and α = 0.35"),
        ({"intercept": False}, "no intercept"),
        ({"lam": 0.0}, "least squares"),
    ],
)
def test_mix_ups_are_named(regression, options, expected):
    data = regression(50, 6)
    fit = solvers.elastic_net(data.X, data.y, **{"lam": 0.3, "alpha": 0.8} | options)
    verdict = solvers.certify(data.X, data.y, fit.coef, fit.intercept, 0.3, 0.8)
    assert not verdict
    assert expected in verdict.message


def test_intercept_and_weight_mistakes_are_named(regression):
    data = regression(50, 6)
    *coef, b = solvers.lasso(np.c_[data.X, np.ones(50)], data.y, 0.3, intercept=False).coef
    assert "a penalised intercept" in solvers.certify(data.X, data.y, coef, b, 0.3).message
    fit = solvers.lasso(data.X, data.y, 0.3)
    assert "once the intercept is" in solvers.certify(data.X, data.y, fit.coef, 9, 0.3).message
    verdict = solvers.certify(data.X, data.y, fit.coef, fit.intercept, 0.3, weights=data.weights)
    assert "without weights" in verdict.message


def test_noise_is_optimal_for_nothing(regression):
    data = regression(50, 6)
    verdict = solvers.certify(data.X, data.y, data.rng.normal(size=6), 1.0, 0.3)
    least = solvers.lasso(data.X, data.y, 0.3).certificate.objective
    assert verdict.alternative is None
    assert verdict.excess == pytest.approx(verdict.certificate.objective - least)
    assert verdict.certificate.gap == pytest.approx(verdict.excess)


@pytest.mark.filterwarnings("ignore::solvers.RankWarning")
@pytest.mark.parametrize("model", ["ols", "ridge", "lasso", "elastic_net"])
def test_our_solvers_pass(model):
    assert check_solver(getattr(solvers, model), model, examples=10) >= 70


def student(X, y, lam, guard=True):
    """Coordinate descent for ½RSS + λ‖w‖₁."""
    w = np.zeros(X.shape[1])
    for _ in range(150):
        for j, x in enumerate(X.T):
            if x.any() or not guard:
                rho = x @ (y - X @ w + x * w[j])
                w[j] = np.sign(rho) * max(abs(rho) - lam, 0) / (x @ x)
    return w


def test_a_students_solver_passes_under_its_own_convention():
    assert check_solver(student, scaling="half", kinds=["tall"], examples=5, tol=1e-3) == 5


def test_the_wrong_convention_is_shrunk_and_named():
    with pytest.raises(SolverFailure, match="the ½RSS convention") as caught:
        check_solver(lambda *problem: solvers.lasso(*problem, scaling="half"))
    assert caught.value.problem.X.shape == (2, 1)
    assert str(caught.value.problem.X.tolist()) in str(caught.value)


def centres_in_place(X, y, lam):
    fit = solvers.lasso(X, y, lam)
    y -= y.mean()
    return fit


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("solve", "model", "expected"),
    [
        (lambda X, y: np.linalg.solve(X.T @ X, X.T @ y), "ols", "LinAlgError"),
        (lambda X, y, lam: student(X, y, len(y) * lam, guard=False), "lasso", "is NaN"),
        (lambda X, y, lam: None, "lasso", "cannot be used"),
        (centres_in_place, "lasso", "changed the X or y"),
    ],
)
def test_other_faults_are_named(solve, model, expected):
    with pytest.raises(SolverFailure, match=expected):
        check_solver(solve, model, kinds=["constant"], examples=10)


@quick
@given(st.data())
def test_datasets_are_of_their_kind(data):
    X, _ = data.draw(datasets("tall"))
    assert np.linalg.matrix_rank(X - X.mean(axis=0)) == X.shape[1]
    X, _ = data.draw(datasets("wide"))
    assert X.shape[0] < X.shape[1]
    X, _ = data.draw(datasets("rank_deficient"))
    assert np.linalg.matrix_rank(X) < X.shape[1]
    X, _ = data.draw(datasets("constant"))
    assert (np.ptp(X, axis=0) == 0).any()
    X, _ = data.draw(datasets("duplicate"))
    assert np.unique(X, axis=1).shape[1] < X.shape[1]


@quick
@given(ties(alpha=0.5, intercept=True, scaling="mean"))
def test_ties_are_exact(problem):
    pulls = np.abs(problem.X.T @ (problem.y - problem.y.mean()))
    assert len(problem.y) * problem.lam * problem.alpha in pulls or not pulls.any()
