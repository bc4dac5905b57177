"""The mathematics of least squares, ridge, lasso and elastic net, one module a chapter."""

from dataclasses import dataclass
from types import ModuleType

from derivations.authoring import Theorem
from derivations.catalog import (
    elastic_net,
    lasso,
    lasso_optimality,
    least_squares,
    mistakes,
    moments,
    one_variable,
    penalties,
    ridge,
    ridge_effects,
    soft_threshold,
)


@dataclass(frozen=True)
class Chapter:
    title: str
    introduction: str
    theorems: tuple[Theorem, ...]


def _chapter(title: str, introduction: str, *modules: ModuleType) -> Chapter:
    theorems = (
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Theorem) and value.body.__module__ == module.__name__
    )
    return Chapter(title, introduction, tuple(theorems))


CHAPTERS = (
    _chapter(
        "One variable",
        "Fit a straight line to points, using only sums and derivatives.",
        one_variable,
    ),
    _chapter(
        "Least squares",
        "With many features, matrices say the same things more briefly.",
        least_squares,
    ),
    _chapter(
        "Bias and variance",
        "Treat the data as random, and ask how far off a fit is on average.",
        moments,
    ),
    _chapter(
        "Penalties", "Charging for large weights trades some fit for a simpler model.", penalties
    ),
    _chapter(
        "Ridge",
        "A penalty on the squared length of the weights keeps a closed form.",
        ridge,
        ridge_effects,
    ),
    _chapter(
        "Lasso",
        "A penalty on the sizes of the weights sets some of them to exactly zero.",
        soft_threshold,
        lasso,
        lasso_optimality,
    ),
    _chapter(
        "Elastic net",
        "Mixing the two penalties selects features and keeps groups together.",
        elastic_net,
    ),
    _chapter(
        "Mistakes", "Statements that are often printed, each with a counterexample.", mistakes
    ),
)
RESULTS = {theorem.id: theorem for chapter in CHAPTERS for theorem in chapter.theorems}
