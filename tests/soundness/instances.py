"""Awkward expressions, awkward values for them, and a direct reading of the normal form."""

import itertools
from fractions import Fraction

import mpmath

from derivations import language as lang
from derivations.evaluate import EvaluationError, evaluate
from derivations.kernel.atoms import UNIT
from derivations.language import ONE, SCALAR
from derivations.tactics.reify import variable_of
from tests.strategies import EVERYTHING, Generator, d, m

#: The nodes that have a value without a distribution or a function being chosen.
CONCRETE = EVERYTHING - {"expectation", "covariance", "unknown"}
_RESIZINGS = [{}] * 6 + [{m: d}, {m: d + 1}, {d: 2}, {m: 3, d: 2}, {m: 2 * d}, {d: m + 1}]
_POOLS = [(0, 1), (-1, 0, 1), (-2, -1, 0, 1, 2, 3), (1, 2, 3, 4), (-3, -1, 2, 5, Fraction(1, 2))]
real = mpmath.mp.clone()
real.dps = 60


class AwkwardGenerator(Generator):
    """Adds shifted positions, irregular ranges, names that clash and derivatives at a point."""

    def _position(self, size):
        position = super()._position(size)
        if size == ONE or self.rng.random() < 0.7:
            return position
        free = lang.Index(self.rng.choice("ijt"), size)
        return self.rng.choice((free, free, position + 1, position - 1, size + 1 - position))

    def _index(self, size, ranged=False):
        index = super()._index(size, ranged)
        if ranged and self.rng.random() < 0.3:
            r = self._position(size)
            ends = [(1, size - 1), (0, size - 1), (3, size), (1, r), (r, size), (1, r - 1), (1, 2)]
            return lang.Index(index.name, *self.rng.choice(ends))
        return index

    def _derivative(self, shape, depth):
        node = super()._derivative(shape, depth)
        if self.rng.random() < 0.6:
            return node
        point = self._any(node.variable.shape, depth)
        return lang.Derivative(node.body, node.variable, point, node.position)

    def _cases(self, shape, depth):
        if self.rng.random() < 0.5:
            return super()._cases(shape, depth)
        op = self.rng.choice(("=", "!=", "<", ">="))
        guard = lang.Rel(op, self._position(self._size()), self._position(self._size()))
        return lang.Cases((self._any(shape, depth), guard), (self._any(shape, depth), lang.TRUE))

    def _real_power(self, shape, depth):
        if shape == SCALAR:
            powers = (Fraction(1, 2), Fraction(2, 3), Fraction(-3, 2), 0, m, self._position(m))
            return self._any(shape, depth) ** self.rng.choice((*powers, self._leaf(shape)))

    def resized(self, node):
        return lang.substitute(node, self.rng.choice(_RESIZINGS))


def draw_values(rng, *nodes):
    """Small sizes, and entries full of zeros and ties. None if an index has an empty range."""
    free = sorted(lang.Items(*nodes).free, key=lambda v: (len(v.free), v.name, hash(v)))
    values = {v: rng.choice((1, 1, 2, 2, 3)) for v in free if isinstance(v, lang.Size)}
    pool = rng.choice(_POOLS)
    for v in free:
        if isinstance(v, lang.Index):
            low, high = (int(evaluate(end, values)) for end in (v.low, v.high))
            if low > high:
                return None
            values[v] = rng.randint(low, high)
    counts = dict(values)
    for v in free:
        if isinstance(v, lang.Var):
            rows, columns = (int(evaluate(size, counts)) for size in v.shape)
            grid = [[rng.choice(pool) for _ in range(columns)] for _ in range(rows)]
            values[v] = grid[0][0] if v.is_scalar else grid
    return values


def holds(formulas, values):
    return all(evaluate(formula, values) is True for formula in formulas)


def value_or_none(expr, values):
    try:
        return evaluate(expr, values)
    except EvaluationError:
        return None


def as_real(number):
    if isinstance(number, int | Fraction):
        return real.mpf(number.numerator) / number.denominator
    return real.mpf(number)


def _total(terms):
    """A sum, with what is only rounding taken as 0."""
    terms = list(terms)
    total = real.fsum(terms)
    return total if abs(total) > 1e-45 * max(map(abs, terms), default=0) else real.zero


class Reading:
    """The value of a normal form. A zero denominator raises, even in a term that cancels."""

    def __init__(self, values):
        self.values = values
        self.sizes = {v.name: n for v, n in values.items() if isinstance(v, lang.Size)}
        self.known = {}

    def whole(self, form, names):
        return sum(
            count * (1 if s == UNIT else self.sizes[s.label] if s.kind == "size" else names[s])
            for s, count in form
        )

    def poly(self, poly, names):
        return _total(
            as_real(c) * real.fprod(self.atom(a, names) ** as_real(e) for a, e in term)
            for term, c in poly.items()
        )

    def atom(self, atom, names):
        # An axis of length 1 may go unnamed.
        names = {name: names.get(name, 1) for name in sorted(atom.names)}
        key = atom, *names.values()
        if key not in self.known:
            self.known[key] = real.mpf(self._atom(atom, names))
        return self.known[key]

    def _atom(self, atom, names):
        if atom.kind in ("name", "size"):
            return self.whole(((atom, 1),), names)
        places = [self.whole(form, names) for form in atom.indices]
        match atom.kind:
            case "pi":
                return real.pi
            case "delta" | "step":
                return int(places[0] == 0 if atom.kind == "delta" else places[0] >= 0)
            case "entry" | "symmetric":
                return self._entry(atom.label, places)
        ranges = [range(1, self.whole(name.indices[1], names) + 1) for name in atom.bound]
        terms = [
            self.poly(atom.args[0], names | dict(zip(atom.bound, choice, strict=True)))
            for choice in itertools.product(*ranges)
        ]
        if atom.kind in ("det", "inverse") or atom.label == ("rank",):
            width = len(ranges[-1]) if ranges else 1
            matrix = real.matrix([terms[k : k + width] for k in range(0, len(terms), width)])
            return self._of_matrix(atom.kind, matrix, places)
        if atom.bound:
            return {"sum": _total, "product": real.fprod, "opaque": max}[atom.kind](terms)
        if atom.kind == "log":
            return -real.log(1 / abs(terms[0]))
        return {"group": real.mpf, "abs": abs}.get(atom.kind, getattr(real, atom.kind, None))(
            *terms
        )

    def _of_matrix(self, kind, matrix, places):
        singular_values = real.svd_r(matrix, compute_uv=False)
        rank = sum(value > 1e-40 * max(singular_values) for value in singular_values)
        if kind == "opaque":
            return rank
        if kind == "det":
            return real.det(matrix) if rank == matrix.rows else 0
        if rank < matrix.rows:
            raise ZeroDivisionError("a singular matrix is inverted")
        inside = all(1 <= place <= matrix.rows for place in places)
        return real.chop((matrix**-1)[places[0] - 1, places[1] - 1], 1e-50) if inside else 7

    def _entry(self, label, places):
        variable = variable_of(label)
        if variable.is_scalar:
            return as_real(self.values[variable])
        grid, rest = self.values[variable], iter(places)
        row, column = (1 if size == ONE else next(rest) for size in variable.shape)
        inside = 1 <= row <= len(grid) and 1 <= column <= len(grid[0])
        # Outside its range an entry has no stated value, so none may be relied on.
        return as_real(grid[row - 1][column - 1] if inside else (row + column) % 3)
