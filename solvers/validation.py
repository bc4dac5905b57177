"""Choosing λ and α by held-out error."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from solvers.design import Design, design_for
from solvers.fitting import (
    MAX_ITER,
    TOL,
    Settings,
    check_settings,
    fit_path,
    report,
    warn_unconverged,
)
from solvers.inputs import Data, as_floats, check_alpha, check_count, check_data
from solvers.objective import Array, Indices, Scaling
from solvers.paths import N_LAMS, lambda_grid
from solvers.progress import Progress, ProgressOption
from solvers.results import CrossValidation, Path

Split = tuple[Indices, Indices]


def _check_rows(index: Any, rows: int) -> Indices:
    index = np.asarray(index)
    if index.dtype == bool and index.shape == (rows,):
        index = np.flatnonzero(index)
    if index.ndim != 1 or index.dtype.kind not in "iu" or len(index) == 0:
        raise ValueError("folds must hold non-empty lists of row numbers")
    if index.min() < 0 or index.max() >= rows:
        raise ValueError(f"folds has a row number outside 0 to {rows - 1}")
    return index


def _splits(folds: Any, seed: int | None, data: Data) -> list[Split]:
    rows = len(data.y)
    if not hasattr(folds, "__iter__"):
        counted = np.arange(rows) if data.weights is None else np.flatnonzero(data.weights)
        if check_count("folds", folds, 2) > len(counted):
            raise ValueError(f"folds is {folds}, but X has only {len(counted)} rows to share out")
        if seed is not None:
            counted = np.random.default_rng(check_count("seed", seed, 0)).permutation(counted)
        labels = np.full(rows, -1)
        for fold, test in enumerate(np.array_split(counted, folds)):
            labels[test] = fold
        return [(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in range(folds)]
    pairs = list(folds)
    if not pairs or not all(hasattr(pair, "__len__") and len(pair) == 2 for pair in pairs):
        raise ValueError("folds must be a number, or a list of (training rows, test rows) pairs")
    splits = [(_check_rows(train, rows), _check_rows(test, rows)) for train, test in pairs]
    if data.weights is not None and not all(data.weights[i].any() for s in splits for i in s):
        raise ValueError("folds has a training or test set whose weights are all zero")
    return splits


def _held_out_errors(data: Data, test: Indices, fits: Path) -> Array:
    used = np.flatnonzero(fits.coefs.any(axis=0))
    X = data.X[test]
    X, coefs = (X[:, used], fits.coefs[:, used]) if len(used) < X.shape[1] / 2 else (X, fits.coefs)
    misses = X @ coefs.T
    misses += fits.intercepts
    misses -= data.y[test, None]
    weights = np.ones(len(test)) if data.weights is None else data.weights[test]
    return weights @ np.square(misses, out=misses) / weights.sum()


def _refit(design: Design, alphas: Array, grids: Array, errors: Array, settings: Settings) -> Path:
    """Fit all rows at the best point; of equally good λ, take the largest."""
    row = int(errors.min(axis=1).argmin())
    lam = grids[row][errors[row] == errors[row].min()].max()
    return report(fit_path(design, np.array([lam]), float(alphas[row]), settings), design, settings)


def cross_validate(
    X: Any,
    y: Any,
    lams: Any = None,
    alpha: Any = 1.0,
    *,
    folds: Any = 5,
    seed: int | None = 0,
    n_lams: int = N_LAMS,
    ratio: float | None = None,
    intercept: bool = True,
    scaling: Scaling = "mean",
    weights: Any = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    threads: int = 1,
    progress: ProgressOption = None,
) -> CrossValidation:
    """Choose λ, and α if several are given, by K-fold mean squared error, and refit.

    `folds` is K, or a list of (training rows, test rows). Rows are shuffled by `seed`, or kept
    in order if it is None. Weights apply to the grid, the fits and the errors. `threads` folds
    are fitted at once.
    """
    alphas = np.array([check_alpha(value) for value in np.atleast_1d(as_floats("alpha", alpha))])
    if len(alphas) == 0:
        raise ValueError("alpha is empty")
    settings, threads = check_settings(scaling, tol, max_iter), check_count("threads", threads)
    data = check_data(X, y, weights)
    design = design_for(data, intercept)
    grids = np.array(
        [lambda_grid(design, lams, a, settings.scaling, n_lams, ratio) for a in alphas]
    )
    splits = _splits(folds, seed, data)
    fold_errors = np.empty((*grids.shape, len(splits)))
    missed = np.zeros_like(fold_errors)

    def score(fold: int) -> None:
        train, test = splits[fold]
        training = design_for(data.rows(train), intercept)
        for row, grid in enumerate(grids):
            order = np.argsort(-grid, kind="stable")
            fits = fit_path(training, grid[order], alphas[row], settings, None, counter.advance)
            fold_errors[row, order, fold] = _held_out_errors(data, test, fits)
            missed[row, order, fold] = np.where(fits.converged, 0.0, fits.relative_gaps)

    with Progress(progress, fold_errors.size) as counter, ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(score, range(len(splits))))
    if missed.any():
        where = np.nonzero(missed)
        warn_unconverged(missed[where], grids[where[:2]], missed.size, settings)
    shares = np.array([design.weights[test].sum() for _, test in splits])
    errors, spread = _mean_and_error(fold_errors, shares)
    fit = _refit(design, alphas, grids, errors, settings)[0]
    return CrossValidation(fit, alphas, grids, errors, spread, fold_errors)


def _mean_and_error(values: Array, weights: Array) -> tuple[Array, Array]:
    """The weighted mean over the last axis, and its standard error. `values` is not kept."""
    shares = weights / weights.sum()
    mean = values @ shares
    deviations = values - mean[..., None]
    variance = np.square(deviations, out=deviations) @ shares
    return mean, np.sqrt(variance / max(len(shares) - 1, 1))


def leave_one_out(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    n_lams: int = N_LAMS,
    ratio: float | None = None,
    intercept: bool = True,
    weights: Any = None,
    tol: float = TOL,
) -> CrossValidation:
    """Choose λ > 0 for RSS + λ‖w‖² by exact leave-one-out error, from one factorisation."""
    from solvers.direct import can_factorise
    from solvers.spectral import Spectrum

    settings = check_settings("sum", tol)
    data = check_data(X, y, weights)
    design = design_for(data, intercept)
    if data.weights is not None and not data.weights.all():
        data = data.rows(np.flatnonzero(data.weights))
        design = design_for(data, intercept)
    grid = lambda_grid(design, lams, 0.0, "sum", n_lams, ratio)
    if design.rows < 2:
        raise ValueError("X must have at least 2 rows (of non-zero weight) to leave one out")
    if grid.min() == 0:
        raise ValueError("lams must be greater than 0 for leave-one-out")
    side = min(design.rows, design.width)
    if side > 10_000 and not can_factorise(design, side):
        raise ValueError(
            f"X is sparse, and leave-one-out needs a dense {side}×{side} matrix; "
            'use cross_validate(X, y, alpha=0, scaling="sum")'
        )
    misses, doubtful = Spectrum(design, grid.min()).left_out(grid)
    misses /= design.root
    order = np.argsort(-grid)
    for row in np.flatnonzero(doubtful):
        others = design_for(data.rows(np.delete(np.arange(design.rows), row)), intercept)
        fits = report(fit_path(others, grid[order], 0.0, settings), others, settings)
        misses[order, row] = data.y[row] - fits.predict(data.X[[row]])[0]
    errors, spread = _mean_and_error(np.square(misses, out=misses)[None], design.weights)
    alphas = np.zeros(1)
    fit = _refit(design, alphas, grid[None], errors, settings)[0]
    return CrossValidation(fit, alphas, grid[None], errors, spread)
