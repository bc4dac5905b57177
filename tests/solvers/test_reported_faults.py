"""Faults that users have reported against other libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import solvers

pytestmark = pytest.mark.filterwarnings("error")


def test_float32_with_many_rows():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(500_000, 3)) * [1, 100, 0.01] + [1000, 0, 1]).astype(np.float32)
    y = (X @ np.array([2, 0.03, 50]) + 7).astype(np.float32)
    assert_allclose(solvers.ols(X, y).coef, [2, 0.03, 50], rtol=1e-5)


@pytest.mark.parametrize("mean", [0, 1e3, 1e7])
def test_collinear_columns_give_the_least_norm(regression, mean):
    data = regression(300, 3)
    base = data.X + mean
    mix = np.array([[1, 0, 0, 0.1], [0, 1, 0, 0.7], [0, 0, 1, 0]])
    with pytest.warns(solvers.RankWarning, match="4 columns but rank 3"):
        fit = solvers.ols(base @ mix, data.y)
    assert fit.rank == 3
    assert_allclose(fit.coef, np.linalg.pinv(mix) @ solvers.ols(base, data.y).coef, rtol=1e-6)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_constant_column(regression, form):
    data = regression(30, 3)
    X = form(np.insert(data.X, 1, 0.1, axis=1))
    for solve in (solvers.lasso, solvers.ridge, solvers.proximal_gradient):
        expected = np.insert(solve(data.X, data.y, 0.1).coef, 1, 0)
        assert_allclose(solve(X, data.y, 0.1).coef, expected, rtol=1e-6)
    assert solvers.cross_validate(X, data.y).coef[1] == 0
    assert solvers.leave_one_out(X, data.y).coef[1] == 0
    with pytest.warns(solvers.RankWarning):
        assert solvers.ols(X, data.y).coef[1] == 0


def test_the_cross_validation_grid_follows_the_weights(regression):
    data = regression(40, 5)
    counts = data.rng.integers(0, 5, 40)
    weighted = solvers.cross_validate(data.X, data.y, weights=counts)
    repeated = solvers.cross_validate(data.X.repeat(counts, axis=0), data.y.repeat(counts))
    assert_allclose(weighted.lams, repeated.lams)
    assert not np.allclose(weighted.lams, solvers.cross_validate(data.X, data.y).lams)


@pytest.mark.parametrize("shape", [(60, 8), (20, 50), (900, 700)])
def test_sparse_weighted_ridge_is_dense_weighted_ridge(regression, shape):
    data = regression(*shape)
    X = np.where((0.3 if shape[0] < 100 else 2.2) < data.X, data.X, 0)
    dense = solvers.ridge(X, data.y, 0.5, weights=data.weights)
    other = solvers.ridge(sparse.csr_matrix(X), data.y, 0.5, weights=data.weights)
    assert_allclose(other.coef, dense.coef, atol=1e-9)
    assert_allclose(other.intercept, dense.intercept)


@pytest.mark.parametrize("shape", [(25, 4), (10, 30)])
@pytest.mark.parametrize("scale", [1e6, 1e12])
def test_ridge_cross_validation_is_ridge_under_large_weights(regression, shape, scale):
    data = regression(*shape)
    chosen = solvers.leave_one_out(data.X, data.y, [0.1, 1, 10], weights=data.weights * scale)
    direct = solvers.ridge(data.X, data.y, chosen.lam, weights=data.weights * scale)
    unscaled = solvers.ridge(data.X, data.y, chosen.lam / scale, weights=data.weights)
    assert_allclose(chosen.coef, direct.coef)
    assert_allclose(chosen.coef, unscaled.coef)


@pytest.mark.parametrize(
    "run",
    [
        lambda X, y: solvers.lasso(X, y, 1e-3, max_iter=1).certificate.converged,
        lambda X, y: solvers.proximal_gradient(X, y, 1e-3, max_iter=3).certificate.converged,
        lambda X, y: solvers.path(X, y, [0.1, 1e-3], max_iter=1).converged.all(),
        lambda X, y: not solvers.cross_validate(X, y, [1e-3], max_iter=1),
        lambda X, y: not list(solvers.coordinate_steps(X, y, 1e-3, max_iter=1)),
    ],
)
def test_a_poor_solution_comes_with_a_warning(regression, run):
    data = regression(150, 140, correlation=0.99)
    with pytest.warns(solvers.ConvergenceWarning, match="did not converge") as caught:
        assert not run(data.X, data.y)
    assert caught[0].filename == __file__
