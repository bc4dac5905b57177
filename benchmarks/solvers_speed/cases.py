"""The benchmark's data, and a judge that shares no code with any solver."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

# name: rows, columns, neighbour correlation, density
SHAPES = {
    "small": (442, 10, 0.0, 1.0),
    "tall": (20_000, 200, 0.0, 1.0),
    "wide": (200, 10_000, 0.0, 1.0),
    "correlated": (1000, 2000, 0.9, 1.0),
    "sparse": (5000, 50_000, 0.0, 0.001),
}


def make(name: str) -> tuple[Any, np.ndarray]:
    """A named shape, or any other written as ROWSxCOLUMNS[xCORRELATION[xDENSITY]].

    "small" is scikit-learn's diabetes data. Elsewhere 2% of the true coefficients (at least 20)
    are non-zero, and the signal's standard deviation is 3 times the noise's. y has variance 1,
    at which glmnet's elastic net is everyone else's.
    """
    if name == "small":
        from sklearn.datasets import load_diabetes

        X, y = load_diabetes(return_X_y=True)
        return X, y / y.std()
    spec = SHAPES.get(name) or [float(part) for part in name.split("x")]
    rows, columns = int(spec[0]), int(spec[1])
    correlation, density = [*spec[2:], *(0.0, 1.0)[len(spec) - 2 :]]
    rng = np.random.default_rng(0)
    if density < 1:
        shape = (rows, columns)
        X = sparse.random_array(
            shape, density=density, format="csc", rng=rng, data_sampler=rng.standard_normal
        )
    else:
        X = rng.standard_normal((rows, columns))
        for j in range(1, columns if correlation else 0):
            X[:, j] = correlation * X[:, j - 1] + np.sqrt(1 - correlation**2) * X[:, j]
    coef = np.zeros(columns)
    real = rng.choice(columns, min(columns, max(20, min(columns, rows * 5) // 50)), replace=False)
    coef[real] = rng.standard_normal(len(real))
    signal = X @ coef
    y = signal + signal.std() / 3 * rng.standard_normal(rows) + 1
    return X, y / y.std()


def task(name: str, X: Any, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The λ values and α of "fit", "path", "net" (the path at α = ½) or "cv"."""
    alpha = 0.5 if name == "net" else 1.0
    top = np.abs(X.T @ (y - y.mean())).max() / (len(y) * alpha)
    return (np.array([top / 20]) if name == "fit" else np.geomspace(top, top / 100, 100)), alpha


def worst_gap(X: Any, y: np.ndarray, lams: np.ndarray, alpha: float, fits: np.ndarray) -> float:
    """The largest primal-less-dual value over the objective at w = 0. A row of `fits` is (w, b)."""
    if len(fits) != len(lams):
        return np.inf
    m, centred, worst = len(y), y - y.mean(), 0.0
    for lam, fit in zip(lams, fits, strict=True):
        w, l1, l2 = fit[:-1], m * lam * alpha, m * lam * (1 - alpha)
        r = y - X @ w - fit[-1]
        primal = r @ r / 2 + l1 * np.abs(w).sum() + l2 * (w @ w) / 2
        r -= r.mean()
        pull = X.T @ r
        duals = []
        for s in [l1 / max(l1, np.abs(pull - l2 * w).max())] + [1.0] * bool(l2):
            over = np.maximum(s * np.abs(pull) - l1, 0)
            duals.append(
                s * r @ centred - s * s * (r @ r) / 2 - (over @ over / (2 * l2) if l2 else 0)
            )
        worst = np.maximum(worst, (primal - max(duals)) / (centred @ centred / 2))
    return float(worst)
