"""NIST's Statistical Reference Datasets for linear least squares, kept beside the checkout."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import solvers

FOLDER = Path(__file__).parents[3] / "shared" / "nist"
SETS = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
SETS += [f"Wampler{k}" for k in range(1, 6)]


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the NIST files are not in ../shared/nist")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("order", "CF")
def test_correct_digits(name, order):
    lines = (FOLDER / f"{name}.dat").read_text().splitlines()
    certified = dict(re.findall(r"^\s+B(\d+)\s+(\S+)", "\n".join(lines[30:60]), re.M))
    table = np.loadtxt(lines[60:])
    y, X, intercept = table[:, 0], table[:, 1:], "0" in certified
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(certified) + 1 - intercept)
    fit = solvers.ols(np.asarray(X, order=order), y, intercept=intercept)
    found = [fit.intercept] * intercept + list(fit.coef)
    pairs = zip(found, certified.values(), strict=True)
    error = max(abs(Fraction(value) / Fraction(truth) - 1) for value, truth in pairs)
    print(f"{name}: {-np.log10(max(float(error), 1e-15)):.1f} digits")
    assert error <= (1e-7 if name == "Filip" else 1e-13)
