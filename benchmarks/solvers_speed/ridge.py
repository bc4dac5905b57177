"""Least squares and ridge against scikit-learn, interleaved, in CPU time on one thread."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from cases import SHAPES, make
from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from threadpoolctl import threadpool_limits

import solvers

REPEATS = 3


def seconds(run: Callable[[], Any]) -> float:
    start, runs = time.process_time(), 0
    while runs == 0 or time.process_time() - start < 0.05:
        run()
        runs += 1
    return (time.process_time() - start) / runs


def contests(X: Any, y: np.ndarray) -> dict[str, tuple[Callable[[], Any], ...]]:
    """For each task, our call and then each of scikit-learn's ways to do it."""
    unit = (X * X).sum() / X.shape[1]
    lam, lams = unit / 10, unit * np.geomspace(100, 0.01, 100)
    tasks: dict[str, tuple[Callable[[], Any], ...]] = {
        "OLS": (lambda: solvers.ols(X, y), lambda: LinearRegression().fit(X, y)),
        "ridge": (lambda: solvers.ridge(X, y, lam), lambda: Ridge(lam).fit(X, y)),
    }
    if sparse.issparse(X):
        tasks["ridge path"] = (
            lambda: solvers.ridge_path(X, y, lams),
            lambda: [Ridge(each).fit(X, y) for each in lams],
        )
        return tasks
    # One target for each penalty shares the factorisation, or the Gram matrix, between them.
    targets = np.tile(y[:, None], len(lams))
    tasks["ridge path"] = (
        lambda: solvers.ridge_path(X, y, lams),
        lambda: Ridge(lams, solver="svd").fit(X, targets),
        lambda: Ridge(lams, solver="cholesky").fit(X, targets),
    )
    tasks["leave-one-out"] = (
        lambda: solvers.leave_one_out(X, y, lams),
        lambda: RidgeCV(lams).fit(X, y),
    )
    return tasks


def main() -> None:
    warnings.simplefilter("ignore", solvers.RankWarning)
    warnings.simplefilter("error", solvers.ConvergenceWarning)
    print("| Data | Task | Ours, ms | scikit-learn, ms | Ratio |\n|---|---|--:|--:|--:|")
    for shape in sys.argv[1:] or SHAPES:
        for task, runs in contests(*make(shape)).items():
            runs[0]()
            with threadpool_limits(1):
                times = np.min([[seconds(run) for run in runs] for _ in range(REPEATS)], axis=0)
            ours, theirs = 1e3 * times[0], 1e3 * times[1:].min()
            print(
                f"| {shape} | {task} | {ours:.4g} | {theirs:.4g} | {theirs / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
