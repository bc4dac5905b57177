"""A regression problem, seen through the catalogue's own expressions in rational arithmetic."""

from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np
import sympy

from derivations.catalog import RESULTS, symbols
from derivations.evaluate import evaluate
from derivations.language import Var

#: Float64 rounding, with room for the few dozen operations behind each number.
ROUNDING = 1e-13
#: The entry of `scaling-conversions` for each of the solvers' other scalings.
CONVENTIONS = {"half": "half lasso", "sum": "elastic net"}

rational = np.frompyfunc(Fraction, 1, 1)
_slope, _weight, _threshold = Var("g"), Var("u"), Var("t")
_subgradient = symbols.subgradient_conditions(_slope, _weight, _threshold)


def _proved(result):
    checked = RESULTS[result].check()
    if checked.verdict != "proved":
        raise RuntimeError(f"{result} is {checked.verdict}, so its formulas are no standard")
    return checked


def kept(result, key):
    """An expression that a result computed on its way to being proved."""
    return _proved(result).values[key]


def stated(result, part):
    return _proved(result).statements[part]


def exactly(node, **values):
    """The value of `node`. Keywords are the names of its variables, with `lam` and `alpha`."""
    names = {"lam": r"\lambda", "lam1": r"\lambda_1", "lam2": r"\lambda_2"}
    names |= {name: "\\" + name for name in ("alpha", "mu", "theta")}
    known = {names.get(key, key): np.asarray(v, object).tolist() for key, v in values.items()}
    wanted = {variable.name for variable in node.free}
    value = evaluate(node, {name: v for name, v in known.items() if name in wanted})
    return np.array(value, object) if isinstance(value, list) else value


def length(vector):
    return float(np.linalg.norm(np.asarray(vector, float)))


class Data:
    """X and y, centred as `ridge-intercept` says if there is an intercept."""

    def __init__(self, X, y, intercept):
        self.raw, self.has_intercept = {"X": X, "y": y}, intercept
        self.m, self.d = X.shape
        self.X, self.y = rational(X), rational(y)
        if intercept:
            self.X, self.y = (
                exactly(kept("ridge-intercept", f"centred {name}"), **self.raw) for name in "Xy"
            )
        self.X, self.y = np.reshape(self.X, X.shape), np.reshape(self.y, y.shape)
        self.lengths = np.array([length(column) for column in self.X.T])

    def value(self, node, **values):
        return exactly(node, **{"X": self.X, "y": self.y, **values})

    def vector(self, node, **values):
        return np.ravel(self.value(node, **values))

    def reach(self, w):
        """The size of the terms of a residual, to which its rounding is proportional."""
        return length(self.y) + self.lengths @ np.abs(np.asarray(w, float))

    def assert_intercept(self, coef, intercept):
        if not self.has_intercept:
            assert intercept == 0
            return
        best = exactly(kept("ridge-intercept", "intercept"), w=coef, **self.raw)
        size = np.max(np.abs(self.raw["y"]) + np.abs(self.raw["X"]) @ np.abs(coef))
        assert abs(Fraction(intercept) - best) <= ROUNDING * size


class Objective(Data):
    """A problem in any scaling, as the catalogue's elastic net at the λ and α that match it."""

    def __init__(self, problem):
        super().__init__(problem.X, problem.y, problem.intercept)
        self.penalty = {"lam": Fraction(problem.lam), "alpha": Fraction(problem.alpha)}
        #: The problem's own objective, over the catalogue's.
        self.factor = 1
        if key := CONVENTIONS.get(problem.scaling):
            converted = kept("scaling-conversions", key)
            _, lam, alpha = converted.arguments
            # "half" differs from the catalogue's by a factor alone, so it keeps any α.
            alpha = symbols.alpha if problem.scaling == "half" else alpha
            ratio = kept("scaling-conversions", f"{key} objective") / converted
            self.factor = self.value(ratio, y=np.ones(self.m), w=np.zeros(self.d), **self.penalty)
            self.penalty = {
                name: exactly(formula, m=self.m, **self.penalty)
                for name, formula in (("lam", lam), ("alpha", alpha))
            }

    def value(self, node, **values):
        return super().value(node, **{**self.penalty, **values})

    def at(self, w):
        """The objective at `w`, with the best intercept."""
        return self.value(symbols.elastic_net_objective, w=w)

    def of(self, fit):
        """The objective of a fit, with the intercept that it came with."""
        y = rational(self.raw["y"]) - Fraction(fit.intercept)
        return self.value(symbols.elastic_net_objective, X=self.raw["X"], y=y, w=fit.coef)

    def slope(self, w, **values):
        return self.vector(kept("elastic-net-kkt", "slope"), w=w, **values)

    @cached_property
    def null(self):
        return self.at(np.zeros(self.d))

    @cached_property
    def threshold(self):
        return self.value(kept("elastic-net-kkt", "threshold"))

    @cached_property
    def pull(self):
        return self.slope(np.zeros(self.d))

    @cached_property
    def curvature(self):
        """The slope is `pull` − `curvature` @ w."""
        return np.array([self.pull - self.slope(unit) for unit in np.eye(self.d)])

    def violations(self, w):
        """For each weight, how far its slope is from one that meets the subgradient conditions."""
        return np.array(
            [
                min(
                    abs(near - slope)
                    for near in (slope, self.threshold, -self.threshold)
                    if exactly(_subgradient, g=near, u=weight, t=self.threshold)
                )
                for slope, weight in zip(self.slope(w), w, strict=True)
            ]
        )

    def minimiser(self, hint):
        """Weights that meet the catalogue's conditions exactly. The hint only saves time."""
        patterns = product((0, 1, -1), repeat=self.d)
        for signs in sorted(patterns, key=lambda signs: np.abs(signs - np.sign(hint)).sum()):
            signs, w = np.array(signs, object), rational(np.zeros(self.d))
            used = np.flatnonzero(signs)
            system = sympy.Matrix(self.curvature[np.ix_(used, used)])
            if len(used):
                if system.det() == 0:
                    continue
                part = system.solve(sympy.Matrix((self.pull - self.threshold * signs)[used]))
                w[used] = [Fraction(entry.p, entry.q) for entry in part]
            if self.value(kept("elastic-net-kkt", "conditions"), w=w):
                return w
        raise AssertionError("no weights meet the catalogue's conditions")
