"""The solvers against scikit-learn, on its diabetes data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold

import solvers

X, y = load_diabetes(return_X_y=True)
RAW = load_diabetes(scaled=False).data
TIGHT = {"tol": 1e-13, "max_iter": 1_000_000}
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, len(y))

CASES = {
    "ols": (solvers.ols, (), linear_model.LinearRegression()),
    "ridge": (solvers.ridge, (0.3,), linear_model.Ridge(0.3)),
    "lasso": (solvers.lasso, (0.1,), linear_model.Lasso(0.1, **TIGHT)),
    "net": (solvers.elastic_net, (0.01, 0.7), linear_model.ElasticNet(0.01, l1_ratio=0.7, **TIGHT)),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("data", [X, RAW], ids=["scaled", "raw"])
def test_fit(name, intercept, weights, data):
    solve, arguments, peer = CASES[name]
    fit = solve(data, y, *arguments, intercept=intercept, weights=weights)
    peer.set_params(fit_intercept=intercept).fit(data, y, sample_weight=weights)
    assert_allclose(fit.coef, peer.coef_, rtol=1e-6, atol=1e-8)
    assert_allclose(fit.intercept, peer.intercept_, rtol=1e-7)
    assert fit.certificate.converged
    assert 0 <= fit.certificate.relative_gap <= 1e-8


def test_simple():
    fit = solvers.simple(RAW[:, 2], y)
    assert_allclose([fit.coef[0], fit.intercept], np.polyfit(RAW[:, 2], y, 1))


@pytest.mark.parametrize("accelerate", [True, False])
def test_proximal_gradient(accelerate):
    fit = solvers.proximal_gradient(X, y, 0.1, accelerate=accelerate)
    assert fit.certificate.converged
    assert_allclose(fit.coef, linear_model.Lasso(0.1, **TIGHT).fit(X, y).coef_, atol=1e-3)


@pytest.mark.parametrize("alpha", [1.0, 0.5])
def test_path(alpha):
    path = solvers.path(X, y, alpha=alpha)
    lams, coefs, _ = linear_model.enet_path(X, y - y.mean(), l1_ratio=alpha, **TIGHT)
    assert_allclose(path.lams, lams)
    assert_allclose(path.coefs, coefs.T, atol=1e-5)
    assert path.converged.all()


def test_cross_validation():
    ours = solvers.cross_validate(X, y, alpha=[0.9, 1.0], seed=None, n_lams=30)
    peer = linear_model.ElasticNetCV(l1_ratio=[0.9, 1.0], alphas=30, cv=KFold(5), **TIGHT).fit(X, y)
    assert_allclose(ours.fold_errors, peer.mse_path_, rtol=1e-7)
    assert_allclose([ours.lam, ours.alpha], [peer.alpha_, peer.l1_ratio_])
    assert_allclose(ours.coef, peer.coef_, atol=1e-5)


def test_leave_one_out():
    lams = np.geomspace(10, 1e-4, 12)
    ours = solvers.leave_one_out(X, y, lams)
    peer = linear_model.RidgeCV(lams, store_cv_results=True).fit(X, y)
    assert_allclose(ours.errors[0], peer.cv_results_.mean(axis=0))
    assert_allclose(ours.coef, peer.coef_)
