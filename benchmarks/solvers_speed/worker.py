"""Runs one Python solver at a time, in whichever environment has it.

Each line of input is: FOLDER SOLVER TASK ALPHA TOL. The answer is the CPU seconds of one run, or
"nan" if the solver does not apply; the fits go to FOLDER/fits.bin, one (w, b) after another.
Every solver below takes (X, y, lams, alpha, options) and returns (coefs, intercepts).
"""

import contextlib
import functools
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse

MANY = 1_000_000


def centred_path(run, X, y):
    """For the path functions that fit no intercept, as their own estimators call them."""
    x_mean = np.asarray(X.mean(axis=0)).ravel()
    if sparse.issparse(X):
        coefs = run(X, y - y.mean(), X_offset=x_mean, X_scale=np.ones(len(x_mean)))
    else:
        coefs = run(X - x_mean, y - y.mean())
    return coefs.T, y.mean() - x_mean @ coefs


def single(estimator, X, y):
    estimator.fit(X, y)
    return estimator.coef_[None], np.atleast_1d(estimator.intercept_)


def sklearn_cd(X, y, lams, alpha, options, gram=False):
    from sklearn.linear_model import ElasticNet, enet_path

    options = {"l1_ratio": alpha, "precompute": gram, **options}
    if "tol" in options:
        options["max_iter"] = MANY
    if len(lams) == 1:
        return single(ElasticNet(lams[0], **options), X, y)
    return centred_path(
        lambda X, y, **s: enet_path(X, y, alphas=lams, copy_X=False, **options, **s)[1], X, y
    )


def sklearn_gram(X, y, lams, alpha, options):
    if sparse.issparse(X) or X.shape[1] > 5000:
        raise NotImplementedError
    return sklearn_cd(X, y, lams, alpha, options, gram=True)


def sklearn_lars(X, y, lams, alpha, options):
    from sklearn.linear_model import lars_path

    if sparse.issparse(X) or alpha < 1:
        raise NotImplementedError

    def run(X, y):
        knots, _, coefs = lars_path(
            X, y, Gram="auto", method="lasso", alpha_min=lams[-1], max_iter=10_000, copy_X=False
        )
        position = np.interp(-lams, -knots, np.arange(len(knots)))
        left = np.minimum(position.astype(int), len(knots) - 2)
        return coefs[:, left] * (left + 1 - position) + coefs[:, left + 1] * (position - left)

    return centred_path(run, X, y)


def celer(X, y, lams, alpha, options):
    from celer import ElasticNet, celer_path

    if len(lams) == 1:
        return single(ElasticNet(lams[0], l1_ratio=alpha, **options), X, y)
    options = {"alphas": lams, "l1_ratio": alpha, "prune": True, **options}
    return centred_path(lambda X, y, **s: celer_path(X, y, "lasso", **options, **s)[1], X, y)


def skglm(X, y, lams, alpha, options):
    from skglm import ElasticNet, Lasso

    model = Lasso(lams[0], **options) if alpha == 1 else ElasticNet(lams[0], alpha, **options)
    if len(lams) == 1:
        return single(model, X, y)
    fits = model.path(X, y, lams)[1]
    return fits[:-1].T, fits[-1]


def adelie(X, y, lams, alpha, options):
    import adelie as ad

    options = {"early_exit": False, "progress_bar": False, "max_iters": MANY, **options}
    matrix = ad.matrix.sparse(X) if sparse.issparse(X) else X
    state = ad.grpnet(matrix, ad.glm.gaussian(y), alpha=alpha, lmda_path=lams, **options)
    return state.betas, state.intercepts


def ours(X, y, lams, alpha, options):
    import solvers

    if len(lams) == 1:
        fit = solvers.elastic_net(X, y, lams[0], alpha, **options)
        return fit.coef[None], np.array([fit.intercept])
    path = solvers.path(X, y, lams, alpha, **options)
    return path.coefs, path.intercepts


def cross_validate(solve, X, y, lams, alpha, options):
    """Five paths, their held-out errors, and one fit at the best λ, which is returned."""
    if solve is ours:
        import solvers

        with warnings.catch_warnings(action="error"):
            result = solvers.cross_validate(X, y, lams, alpha, seed=None, **options)
        return result.coef[None], np.array([result.intercept]), result.lam
    errors = np.zeros(len(lams))
    for test in np.array_split(np.arange(len(y)), 5):
        train = np.delete(np.arange(len(y)), test)
        rows = X[train] if sparse.issparse(X) else X.T.take(train, axis=1).T
        coefs, intercepts = solve(rows, y[train], lams, alpha, options)
        predicted = X[test] @ coefs.T
        predicted = predicted.toarray() if sparse.issparse(predicted) else predicted
        errors += np.sum((predicted + intercepts - y[test, None]) ** 2, axis=0)
    best = lams[[errors.argmin()]]
    return *solve(X, y, best, alpha, options), best[0]


@functools.lru_cache(2)
def load(folder, order):
    y = np.fromfile(folder / "y.bin")
    if (folder / "indptr.bin").exists():
        pattern = [np.fromfile(folder / f"{part}.bin", np.int32) for part in ("indices", "indptr")]
        shape = (len(y), len(pattern[1]) - 1)
        X = sparse.csc_matrix((np.fromfile(folder / "X.bin"), *pattern), shape=shape)
        return X.tocsr() if order == "C" else X, y
    return np.asarray(np.fromfile(folder / "X.bin").reshape(-1, len(y)).T, order=order), y


def answer(folder, name, task, alpha, tol):
    X, y = load(folder, "C" if name == "ours_C" else "F")
    solve = ours if name.startswith("ours") else globals()[name]
    run = functools.partial(cross_validate, solve) if task == "cv" else solve
    lams = np.fromfile(folder / "lams.bin")
    options = {} if tol == "default" else {"tol": float(tol)}
    start, runs = time.process_time(), 0
    while runs == 0 or time.process_time() - start < 0.05:
        coefs, intercepts, *chosen = run(X, y, lams, float(alpha), options)
        runs += 1
    seconds = (time.process_time() - start) / runs
    coefs = coefs.toarray() if sparse.issparse(coefs) else coefs
    np.column_stack([coefs, intercepts]).tofile(folder / "fits.bin")
    np.array(chosen or lams).tofile(folder / "fitted_lams.bin")
    return seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        folder, *request = line.rstrip("\n").split("\t")
        seconds = np.nan
        with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(NotImplementedError):
            seconds = answer(Path(folder), *request)
        print(seconds, flush=True)
