"""scikit-learn estimators, with scikit-learn's names and objectives.

Here, as there, `alpha` is λ and `l1_ratio` is α. `tol` bounds the relative duality gap, and
`certificate_` holds the evidence.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
    from sklearn.model_selection import check_cv
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "solvers.estimators needs scikit-learn 1.6 or later: pip install 'scikit-learn>=1.6'"
    ) from error
from joblib import effective_n_jobs

from solvers import models, validation
from solvers.fitting import MAX_ITER, TOL
from solvers.inputs import as_floats, check_fraction, check_lam, check_number
from solvers.objective import Array
from solvers.paths import N_LAMS
from solvers.results import CrossValidation, Fit

SPARSE = ["csc", "csr"]


class _Linear(RegressorMixin, BaseEstimator):
    fit_intercept: bool
    tol: float

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        """Fit column `target` of y. `options` are `intercept`, `weights` and `tol`."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        several = isinstance(self, MultiOutputMixin)
        X, y = validate_data(self, X, y, accept_sparse=SPARSE, multi_output=several, y_numeric=True)
        if np.isscalar(sample_weight):
            sample_weight = np.full(len(y), sample_weight)
        options = {"intercept": self.fit_intercept, "weights": sample_weight, "tol": self.tol}
        columns = y.reshape(len(y), -1).T
        fits = [self._solve(X, column, target, options) for target, column in enumerate(columns)]

        def collect(values: list[Any]) -> Any:
            return values[0] if y.ndim == 1 else np.array(values)

        self.coef_ = collect([fit.coef for fit in fits])
        self.intercept_ = collect([fit.intercept for fit in fits])
        self.certificate_ = collect([fit.certificate for fit in fits])
        self.dual_gap_ = collect([fit.certificate.gap for fit in fits])
        self.n_iter_ = collect([fit.sweeps for fit in fits])
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse=SPARSE, reset=False)
        return X @ self.coef_.T + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearRegression(MultiOutputMixin, _Linear):
    """Minimise RSS. `rank_` is the rank of the centred X."""

    def __init__(self, *, fit_intercept: bool = True, tol: float = TOL) -> None:
        self.fit_intercept, self.tol = fit_intercept, tol

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        fit = models.ols(X, y, **options)
        self.rank_ = fit.rank
        return fit


class Ridge(MultiOutputMixin, _Linear):
    """Minimise RSS + alpha·‖w‖²."""

    def __init__(self, alpha: float = 1.0, *, fit_intercept: bool = True, tol: float = TOL) -> None:
        self.alpha, self.fit_intercept, self.tol = alpha, fit_intercept, tol

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        return models.ridge(X, y, check_lam(self.alpha, "alpha"), **options)


class ElasticNet(MultiOutputMixin, _Linear):
    """Minimise RSS/(2m) + alpha·[l1_ratio·‖w‖₁ + (1 − l1_ratio)/2·‖w‖²]."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        warm_start: bool = False,
    ) -> None:
        self.alpha, self.l1_ratio, self.fit_intercept = alpha, l1_ratio, fit_intercept
        self.max_iter, self.tol, self.warm_start = max_iter, tol, warm_start

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        earlier = np.atleast_2d(getattr(self, "coef_", []))
        usable = self.warm_start and target < len(earlier) and earlier.shape[1] == X.shape[1]
        lam, mix = check_lam(self.alpha, "alpha"), check_number("l1_ratio", self.l1_ratio, high=1)
        start = earlier[target] if usable else None
        return models.elastic_net(X, y, lam, mix, max_iter=self.max_iter, start=start, **options)


class Lasso(ElasticNet):
    """Minimise RSS/(2m) + alpha·‖w‖₁."""

    l1_ratio = 1.0

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        warm_start: bool = False,
    ) -> None:
        self.alpha, self.fit_intercept = alpha, fit_intercept
        self.max_iter, self.tol, self.warm_start = max_iter, tol, warm_start


class _Validated(_Linear):
    """`alphas` is a grid or its length. `cross_validation_` has the errors, and `plot()`."""

    alphas: Any
    cv: Any

    def _grid(self) -> dict[str, Any]:
        if self.alphas is None or isinstance(self.alphas, int | np.integer):
            return {"n_lams": N_LAMS if self.alphas is None else self.alphas}
        return {"lams": [check_lam(lam, "alphas") for lam in as_floats("alphas", self.alphas).flat]}

    def _folds(self, X: Any, y: Array) -> list[Any]:
        return list(check_cv(self.cv).split(X, y))

    def _keep(self, result: CrossValidation) -> Fit:
        self.cross_validation_, self.alpha_ = result, result.lam
        return result.fit


class RidgeCV(_Validated):
    """`Ridge` with alpha chosen by exact leave-one-out or, given `cv`, K-fold squared error."""

    def __init__(
        self,
        alphas: Any = (0.1, 1.0, 10.0),
        *,
        fit_intercept: bool = True,
        cv: Any = None,
        tol: float = TOL,
    ) -> None:
        self.alphas, self.fit_intercept, self.cv, self.tol = alphas, fit_intercept, cv, tol

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        options = options | self._grid()
        if self.cv is None:
            if len(y) == 1:
                raise ValueError("leave-one-out needs more than 1 sample")
            result = validation.leave_one_out(X, y, **options)
        else:
            folds = self._folds(X, y)
            result = validation.cross_validate(X, y, alpha=0, scaling="sum", folds=folds, **options)
        self.best_score_ = -float(result.errors.min())
        return self._keep(result)


class ElasticNetCV(_Validated):
    """`ElasticNet` with alpha, and l1_ratio if several are given, chosen by K-fold error."""

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float = 1e-3,
        alphas: Any = N_LAMS,
        fit_intercept: bool = True,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        cv: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.l1_ratio, self.eps, self.alphas, self.fit_intercept = (
            l1_ratio,
            eps,
            alphas,
            fit_intercept,
        )
        self.max_iter, self.tol, self.cv, self.n_jobs = max_iter, tol, cv, n_jobs

    def _solve(self, X: Any, y: Array, target: int, options: dict[str, Any]) -> Fit:
        mixes = as_floats("l1_ratio", self.l1_ratio).flat
        result = validation.cross_validate(
            X,
            y,
            alpha=[check_number("l1_ratio", mix, high=1) for mix in mixes],
            ratio=check_fraction("eps", self.eps),
            folds=self._folds(X, y),
            max_iter=self.max_iter,
            threads=effective_n_jobs(self.n_jobs),
            **options | self._grid(),
        )
        assert result.fold_errors is not None
        rows = 0 if len(result.alphas) == 1 else slice(None)
        self.l1_ratio_ = result.alpha
        self.alphas_, self.mse_path_ = result.lams[rows], result.fold_errors[rows]
        return self._keep(result)


class LassoCV(ElasticNetCV):
    """`Lasso` with alpha chosen by K-fold error."""

    l1_ratio = 1.0

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        alphas: Any = N_LAMS,
        fit_intercept: bool = True,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        cv: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps, self.alphas, self.fit_intercept = eps, alphas, fit_intercept
        self.max_iter, self.tol, self.cv, self.n_jobs = max_iter, tol, cv, n_jobs
