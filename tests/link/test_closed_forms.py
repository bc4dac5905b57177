"""The direct solvers give the values of the catalogue's formulas."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solvers
from derivations.catalog import RESULTS
from derivations.catalog.symbols import ridge_objective
from solvers.design import design_for
from solvers.inputs import check_data
from solvers.spectral import GRADED, Spectrum
from solvers.testing import KINDS, datasets
from solvers.testing.strategies import entries, lams
from tests.link.exact import ROUNDING, Data, exactly, kept, length, stated

FULL_RANK = ("tall", "badly_scaled", "shifted")
intercepts = st.booleans()


def data_of(kinds, **limits):
    return st.sampled_from(kinds).flatmap(lambda kind: datasets(kind, **limits))


def assert_same_weights(data, coef, expected, condition=1):
    """Equal but for rounding, with each weight measured by its part in the fit."""
    errors = np.abs((np.array([*map(Fraction, coef)]) - expected).astype(float))
    assert np.all(errors * data.lengths <= condition * ROUNDING * data.reach(expected))


@given(data_of(FULL_RANK, max_columns=1))
def test_the_line_has_the_derived_slope_and_intercept(dataset):
    X, y = dataset
    points = {"x": X[:, 0], "y": y}
    assert exactly(*RESULTS["simple-slope"].given, **points)
    fit, data = solvers.simple(X[:, 0], y), Data(X, y, intercept=True)
    for form in ("slope", "expanded"):
        slope = exactly(kept("simple-slope", form), **points)
        assert_same_weights(data, fit.coef, np.array([slope]))
    intercept = exactly(kept("simple-intercept", "intercept"), w=slope, **points)
    size = np.abs(y).max() + np.abs(X).max() * abs(slope)
    assert abs(Fraction(fit.intercept) - intercept) <= ROUNDING * size


@given(entries, st.lists(entries, min_size=1, max_size=8))
def test_a_constant_x_gives_one_of_the_best_lines(x0, y):
    with pytest.warns(solvers.RankWarning):
        fit = solvers.simple([x0] * len(y), y)
    intercept = exactly(kept("simple-constant-x", "intercept"), x_0=x0, y=y, w=fit.coef[0])
    assert fit.intercept == pytest.approx(float(intercept), abs=ROUNDING * 8)


@pytest.mark.filterwarnings("ignore::solvers.RankWarning")
@given(data_of(KINDS), intercepts)
def test_least_squares_solves_the_normal_equations_at_any_rank(dataset, intercept):
    fit, data = solvers.ols(*dataset, intercept=intercept), Data(*dataset, intercept)
    system = kept("normal-equations", "system")
    residual = data.vector(system.lhs - system.rhs, w=fit.coef)
    assert np.all(np.abs(residual) <= ROUNDING * data.lengths * data.reach(fit.coef))
    data.assert_intercept(fit.coef, fit.intercept)


@given(data_of(FULL_RANK), intercepts)
def test_least_squares_is_the_derived_solution_at_full_rank(dataset, intercept):
    X, y = dataset
    fit = solvers.ols(X, y, intercept=intercept)
    weights = np.append(fit.coef, fit.intercept) if intercept else fit.coef
    if intercept:
        X = exactly(kept("design-matrix", "design"), X=X).astype(float)
    data = Data(X, y, intercept=False)
    assert_same_weights(data, weights, data.vector(kept("normal-equations", "solution")))


@given(data_of(KINDS), lams, intercepts)
def test_the_ridge_gradient_vanishes(dataset, lam, intercept):
    fit, data = solvers.ridge(*dataset, lam, intercept=intercept), Data(*dataset, intercept)
    gradient = data.vector(kept("ridge-gradient", "gradient"), w=fit.coef, lam=lam)
    size = (data.lengths + lam**0.5) * (data.reach(fit.coef) + lam**0.5 * length(fit.coef))
    assert fit.certificate.converged
    assert np.all(np.abs(gradient) <= fit.certificate.kkt + ROUNDING * size)
    data.assert_intercept(fit.coef, fit.intercept)


@given(data_of(KINDS), lams, intercepts)
def test_ridge_is_the_derived_solution(dataset, lam, intercept):
    X, y = dataset
    fit = solvers.ridge(X, y, lam, intercept=intercept)
    formula = kept("ridge-intercept" if intercept else "ridge-solution", "solution")
    expected = np.ravel(exactly(formula, X=X, y=y, lam=lam))
    data = Data(X, y, intercept)
    least, reached = (data.value(ridge_objective, w=w, lam=lam) for w in (expected, fit.coef))
    assert 0 <= reached - least <= Fraction(fit.certificate.gap)
    # Ridge is not refined beyond its certificate, so the system magnifies its rounding.
    system = square(data, "shifted", lam).astype(float)
    scale = np.sqrt(np.diagonal(system))
    assert_same_weights(data, fit.coef, expected, np.linalg.cond(system / np.outer(scale, scale)))


def spectrum_of(matrix):
    """The rising eigenvalues and the eigenvectors of a rational matrix, from 60 digits."""
    with mpmath.workdps(60):
        rows = [[mpmath.mpf(v.numerator) / v.denominator for v in row] for row in matrix]
        values, vectors = mpmath.eigsy(mpmath.matrix(rows))
    return np.array(values.tolist(), float).ravel(), np.array(vectors.tolist(), float).T


def square(data, key, lam):
    return np.reshape(data.value(kept("eigenvalue-shift", key), lam=lam), (data.d, data.d))


@given(data_of(KINDS), lams, intercepts)
def test_the_ridge_path_divides_by_the_shifted_eigenvalues(dataset, lam, intercept):
    data = Data(*dataset, intercept)
    found = Spectrum(design_for(check_data(*dataset), intercept), lam).values
    # The solver leaves out eigenvalues that the shape of X makes zero.
    found = np.sort(np.append(found, np.zeros(data.d - len(found))))
    lifted = stated("eigenvalue-shift", 0).args[1].value
    shifted = np.array([float(exactly(lifted, mu=mu, lam=lam)) for mu in found])
    expected = spectrum_of(square(data, "shifted", lam))[0]
    # Rounding moves each eigenvalue by a share of the largest. Where that would be too much, the
    # solver takes singular values, and only the roots move so.
    graded = expected[-1] > 2 * GRADED * expected[0]
    size = np.sqrt(expected * expected[-1]) if graded else expected[-1]
    assert np.all(np.abs(shifted - expected) <= ROUNDING * size)


@given(datasets("tall"), st.lists(lams, min_size=4, max_size=4, unique=True), intercepts)
def test_ridge_shrinks_each_eigenvector_by_the_derived_factor(dataset, grid, intercept):
    data = Data(*dataset, intercept)
    plain = solvers.ols(*dataset, intercept=intercept).coef
    path = solvers.ridge_path(*dataset, grid, intercept=intercept)
    for mu, v in zip(*spectrum_of(square(data, "gram", 0)), strict=True):
        for lam, coef in zip(path.lams, path.coefs, strict=True):
            factor = float(exactly(kept("ridge-shrinkage", "factor"), mu=mu, lam=lam))
            assert v @ coef == pytest.approx(factor * v @ plain, abs=1e-10 * (1 + length(plain)))
