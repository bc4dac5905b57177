import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from solvers import estimators

NAMES = ["LinearRegression", "Ridge", "Lasso", "ElasticNet", "RidgeCV", "LassoCV", "ElasticNetCV"]
X, y = load_diabetes(return_X_y=True)


def peer(name):
    estimator = getattr(linear_model, name)()
    tight = "Lasso" in name or "Net" in name
    return estimator.set_params(tol=1e-12, max_iter=100_000) if tight else estimator


@pytest.mark.filterwarnings("ignore::solvers.RankWarning")
@pytest.mark.parametrize("name", NAMES)
def test_scikit_learn_checks(name):
    results = check_estimator(getattr(estimators, name)(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", NAMES)
def test_defaults_fit_the_same_model(name):
    ours, theirs = getattr(estimators, name)().fit(X, y), peer(name).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-7)
    assert ours.certificate_.converged
    assert set(ours.get_params()) - {"tol"} <= set(theirs.get_params())


def test_grid_search_over_a_pipeline():
    grid = {"elasticnet__alpha": [0.01, 0.3, 3], "elasticnet__l1_ratio": [0.5, 1]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), model), grid).fit(X, y)
        for model in (estimators.ElasticNet(), peer("ElasticNet"))
    )
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)


def test_several_targets():
    targets = np.column_stack([y, X[:, 0]])
    ours, theirs = estimators.Ridge().fit(X, targets), linear_model.Ridge().fit(X, targets)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-10)


def test_warm_start_saves_sweeps(regression):
    data = regression(50, 300, correlation=0.8)
    model = estimators.Lasso(0.01, warm_start=True).fit(data.X, data.y)
    cold = model.n_iter_
    assert model.fit(data.X, data.y).n_iter_ < cold / 3


def test_errors_use_scikit_learns_names():
    with pytest.raises(ValueError, match=r"^alpha must"):
        estimators.Lasso(-1).fit(X, y)
    with pytest.raises(ValueError, match=r"^l1_ratio must"):
        estimators.ElasticNetCV(l1_ratio=[0.5, 2]).fit(X, y)
