"""Random well-shaped expressions and statements over symbolic sizes.

`Generator(seed).expression()` and `.formula()` are seeded; `expressions()` and `formulas()` are the
same as Hypothesis strategies. `kinds` limits the nodes used, as in `kinds=POLYNOMIAL`.
Each name has one shape throughout, and `VARIABLES` lists the free variables that can occur.
"""

from fractions import Fraction
from random import Random

from hypothesis import strategies as st

from derivations import language as lang
from derivations.language import ONE, SCALAR

m, d = lang.Size("m"), lang.Size("d")
SHAPES = [(rows, columns) for rows in (ONE, m, d) for columns in (ONE, m, d)]
_NAMES = {
    SCALAR: ("a", "b", r"\lambda"),
    (m, ONE): ("x", "y"),
    (d, ONE): ("w", "u"),
    (m, d): ("X", "Z"),
    (d, m): ("W",),
    (m, m): ("P", "Q"),
    (d, d): ("A", "B"),
}
_BY_SHAPE = {shape: [lang.Var(name, *shape) for name in names] for shape, names in _NAMES.items()}
_RANDOM = {
    SCALAR: lang.RandomVar(r"\eta"),
    (m, ONE): lang.RandomVar(r"\epsilon", m),
    (d, ONE): lang.RandomVar(r"\xi", d),
}
_FREE_INDEX = {m: lang.Index("r", m), d: lang.Index("s", d)}
VARIABLES = (
    *(variable for group in _BY_SHAPE.values() for variable in group),
    *_RANDOM.values(),
    *_FREE_INDEX.values(),
)

#: Nodes whose value is a polynomial in the entries, and so is always defined.
POLYNOMIAL = frozenset(
    {
        *("add", "negate", "scale", "product", "power", "transpose", "sum", "entry", "table"),
        *("line", "delta", "constant", "hadamard", "diag", "diagonal", "trace", "squared_norm"),
        *("block", "call", "derivative"),
    }
)
#: With those that are smooth wherever they are defined.
SMOOTH = POLYNOMIAL | {
    *("divide", "inverse", "real_power", "function", "determinant", "fold_product", "unknown"),
    "pi",
}
EVERYTHING = SMOOTH | {
    *("kink", "extreme", "fold_extreme", "norm", "rank", "cases", "expectation", "covariance"),
}


class Generator:
    def __init__(self, seed, kinds=EVERYTHING):
        self.rng = seed if isinstance(seed, Random) else Random(seed)
        self.kinds = sorted(kinds)
        self._indices = []
        self._averaging = False

    def expression(self, shape=None, depth=3):
        shape = shape or self.rng.choice([SCALAR, SCALAR, *SHAPES])
        # A kind that cannot make this shape returns None.
        for kind in self.rng.sample(self.kinds, len(self.kinds)) if depth > 0 else ():
            node = getattr(self, f"_{kind}")(shape, depth - 1)
            if node is not None:
                return node
        return self._leaf(shape)

    def relation(self, depth=2):
        op = self.rng.choice(("=", "=", "=", "!=", "<=", "<", ">=", ">", "succeq", "prec"))
        shape = self.rng.choice(SHAPES) if op in ("=", "!=") else SCALAR
        shape = (self._size(),) * 2 if op in ("succeq", "prec") else shape
        return lang.Rel(op, self.expression(shape, depth), self.expression(shape, depth))

    def formula(self, depth=2):
        """A relation, or with depth to spare any other kind of statement."""
        rng, size, w = self.rng, self._size(), self._leaf_variable((d, ONE))

        def part():
            return self.formula(depth - 1)

        def objective():
            return lang.norm2(w - self.expression(w.shape, 1)) + self.expression(SCALAR, 1)

        def over_index():
            index = self._index(size)
            return rng.choice((lang.ForAll, lang.Exists))(index, self._under(index, part))

        def optimum():
            kind = rng.choice(
                (lang.Minimiser, lang.UniqueMinimiser, lang.Maximiser, lang.UniqueMaximiser)
            )
            constraint = rng.choice((lang.TRUE, lang.norm1(w) <= self._leaf(SCALAR)))
            return kind(objective(), w, self.expression(w.shape, 1), constraint)

        makers = (
            lambda: rng.choice((lang.And, lang.Or, lang.Implies, lang.Iff))(part(), part()),
            lambda: lang.Not(part()),
            lambda: rng.choice((lang.ForAll, lang.Exists))(w, part()),
            over_index,
            optimum,
            lambda: lang.SameOptima(objective(), objective(), w),
            lambda: lang.Invertible(self.expression((size, size), 1)),
            lambda: lang.Eigenvalue(self.expression(SCALAR, 1), self.expression((size, size), 1)),
            lambda: lang.Normal(_RANDOM[size, ONE], 0, self._leaf((size, size))),
            lambda: lang.Independent(*rng.sample(list(_RANDOM.values()), 2)),
        )
        return rng.choice(makers)() if depth > 0 and rng.random() < 0.7 else self.relation(1)

    def _any(self, shape, depth):
        """A part of some depth up to `depth`, so that trees are ragged."""
        return self.expression(shape, self.rng.choice((depth, depth, depth - 1, 0)))

    def _size(self):
        return self.rng.choice((m, d))

    def _leaf_variable(self, shape):
        return self.rng.choice(_BY_SHAPE[shape])

    def _leaf(self, shape):
        if shape[0] == ONE and shape[1] != ONE:
            return self._leaf(shape[::-1]).T
        if self._averaging and shape in _RANDOM and self.rng.random() < 0.6:
            return _RANDOM[shape]
        if shape == SCALAR:
            if self._indices and self.rng.random() < 0.6:
                return self._entry(SCALAR, 0)
            if self.rng.random() < 0.3:
                return lang.as_expr(self.rng.choice((1, 2, 3, 0.5, Fraction(1, 3), m, d)))
        return self._leaf_variable(shape)

    def _index(self, size, ranged=False):
        taken = {index.name for index, _ in self._indices}
        name = next(
            name for name in (*"ijklpq", *(f"i_{n}" for n in range(99))) if name not in taken
        )
        outer = [index for index, runs_over in self._indices if runs_over == size]
        if ranged and self.rng.random() < 0.25:
            ranges = [(2, size), *(r for i in outer for r in ((1, i), (i, size), (i + 1, size)))]
            return lang.Index(name, *self.rng.choice(ranges))
        return lang.Index(name, size)

    def _under(self, index, build, size=None):
        self._indices.append((index, size or index.high))
        node = build()
        self._indices.pop()
        return node

    def _position(self, size):
        if size == ONE:
            return ONE
        bound = [index for index, runs_over in self._indices if runs_over == size]
        return self.rng.choice(bound or [_FREE_INDEX[size], _FREE_INDEX[size], ONE, size])

    def _fold(self, kind, shape, depth):
        size = self._size()
        index = self._index(size, ranged=kind in (lang.Sum, lang.Product))
        skip = (self._position(size),) if self.rng.random() < 0.15 else ()
        return kind(self._under(index, lambda: self._any(shape, depth), size), index, skip)

    def _add(self, shape, depth):
        terms = [self._any(shape, depth) for _ in range(self.rng.choice((2, 2, 3)))]
        return lang.Add(terms[0], *(t if self.rng.random() < 0.6 else -t for t in terms[1:]))

    def _negate(self, shape, depth):
        return -self._any(shape, depth)

    def _scale(self, shape, depth):
        return self._any(SCALAR, depth) * self._any(shape, depth)

    def _product(self, shape, depth):
        inner = self.rng.choice((m, d, m, d, ONE))
        return self._any((shape[0], inner), depth) @ self._any((inner, shape[1]), depth)

    def _power(self, shape, depth):
        if shape[0] == shape[1]:
            return self._any(shape, depth) ** self.rng.choice((2, 2, 3))

    def _transpose(self, shape, depth):
        if shape != SCALAR:
            return self._any(shape[::-1], depth).T

    def _sum(self, shape, depth):
        return self._fold(lang.Sum, shape, depth)

    def _entry(self, shape, depth):
        if shape == SCALAR:
            rows = self._indices[-1][1] if self._indices else self._size()
            columns = self.rng.choice((ONE, ONE, m, d))
            array = self._any((rows, columns), depth)
            return lang.Entry(array, self._position(rows), self._position(columns))

    def _table(self, shape, depth):
        if shape[0] == ONE:
            return None
        i = self._index(shape[0])
        if shape[1] == ONE:
            return lang.Table(self._under(i, lambda: self._any(SCALAR, depth)), i)
        j = self._under(i, lambda: self._index(shape[1]))
        body = self._under(i, lambda: self._under(j, lambda: self._any(SCALAR, depth)))
        return lang.Table(body, i, j)

    def _line(self, shape, depth):
        size = self._size()
        if shape[0] == ONE != shape[1]:
            return lang.Row(self._any((size, shape[1]), depth), self._position(size))
        if shape[1] == ONE != shape[0]:
            return lang.Column(self._any((shape[0], size), depth), self._position(size))

    def _delta(self, shape, depth):
        if shape == SCALAR:
            size = self._size()
            return lang.Delta(self._position(size), self._position(size))

    def _constant(self, shape, depth):
        if shape != SCALAR:
            options = [lang.Ones(*shape)] * 2 + [lang.Zero(*shape)]
            options += [lang.Identity(shape[0])] * 4 * (shape[0] == shape[1])
            options += [lang.Unit(self._position(shape[0]), shape[0])] * 2 * (shape[1] == ONE)
            return self.rng.choice(options)

    def _hadamard(self, shape, depth):
        if shape != SCALAR:
            return lang.Hadamard(self._any(shape, depth), self._any(shape, depth))

    def _diag(self, shape, depth):
        if shape[0] == shape[1] != ONE:
            return lang.Diag(self._any((shape[0], ONE), depth))

    def _diagonal(self, shape, depth):
        if shape[1] == ONE != shape[0]:
            return lang.Diagonal(self._any((shape[0], shape[0]), depth))

    def _of_square(self, kind, shape, depth):
        if shape == SCALAR:
            return kind(self._any((self._size(),) * 2, depth))

    def _trace(self, shape, depth):
        return self._of_square(lang.Trace, shape, depth)

    def _determinant(self, shape, depth):
        return self._of_square(lang.Det, shape, depth)

    def _rank(self, shape, depth):
        return self._of_square(lang.Rank, shape, depth)

    def _array(self, depth):
        return self._any((self._size(), self.rng.choice((ONE, ONE, d))), depth)

    def _squared_norm(self, shape, depth):
        if shape == SCALAR:
            return lang.norm2(self._array(depth))

    def _norm(self, shape, depth):
        if shape == SCALAR:
            vector = self._any((self._size(), ONE), depth)
            return lang.Norm(vector, self.rng.choice(("0", "1", "2", "inf")))

    def _block(self, shape, depth):
        inner = self._size(), self.rng.choice((ONE, ONE, m, d))
        left = lang.Block([self._any((shape[0], size), depth - 1) for size in inner])
        return left @ lang.Block(*([self._any((size, shape[1]), depth - 1)] for size in inner))

    def _call(self, shape, depth):
        t = lang.Var("t")
        square_plus = lang.Definition("g", (t,), t**2 + _BY_SHAPE[SCALAR][0] * t)
        return square_plus(self._any(shape, depth))

    def _derivative(self, shape, depth):
        size, choice = self._size(), self.rng.random()
        if choice < 0.4 and shape in _BY_SHAPE:
            return lang.Derivative(self.expression(SCALAR, depth), self._leaf_variable(shape))
        if choice < 0.6 and ONE not in shape:
            body = self.expression((shape[0], ONE), depth)
            return lang.Derivative(body, self._leaf_variable((shape[1], ONE)))
        entry = self._leaf_variable((size, ONE))[self._position(size)]
        variable = entry if choice < 0.8 else self._leaf_variable(SCALAR)
        return lang.Derivative(self.expression(shape, depth), variable)

    def _divide(self, shape, depth):
        return self._any(shape, depth) / self._any(SCALAR, depth)

    def _inverse(self, shape, depth):
        if shape[0] == shape[1]:
            return self._any(shape, depth) ** self.rng.choice((-1, -1, -2))

    def _real_power(self, shape, depth):
        if shape == SCALAR:
            power = self.rng.choice(
                (Fraction(1, 2), Fraction(-3, 2), m, self._leaf_variable(shape))
            )
            return (self._any(shape, depth) ** 2 + 1) ** power

    def _function(self, shape, depth):
        name = self.rng.choice(("exp", "exp", "log", "sqrt", "tanh", "sinh", "cosh", "sin", "cos"))
        return lang.Func(name, self._any(shape, depth))

    def _fold_product(self, shape, depth):
        if shape == SCALAR:
            return self._fold(lang.Product, shape, depth)

    def _unknown(self, shape, depth):
        if shape == SCALAR:
            name, argument = self.rng.choice((("f", SCALAR), (r"\Omega", (d, ONE))))
            return lang.Unknown(name, self._any(argument, depth))

    def _pi(self, shape, depth):
        return lang.Pi() * self._any(shape, depth)

    def _kink(self, shape, depth):
        return lang.Func(self.rng.choice(("abs", "sign")), self._any(shape, depth))

    def _extreme(self, shape, depth):
        other = self._any(self.rng.choice((shape, SCALAR)), depth)
        return self.rng.choice((lang.Max, lang.Min))(self._any(shape, depth), other)

    def _fold_extreme(self, shape, depth):
        if shape == SCALAR:
            return self._fold(self.rng.choice((lang.Largest, lang.Smallest)), shape, depth)

    def _cases(self, shape, depth):
        guard = lang.Rel(self.rng.choice(("<", ">=")), self._any(SCALAR, depth), self._leaf(SCALAR))
        return lang.Cases((self._any(shape, depth), guard), (self._any(shape, depth), lang.TRUE))

    def _random(self, shape, depth):
        before, self._averaging = self._averaging, True
        node = self._any(shape, depth)
        self._averaging = before
        return node

    def _expectation(self, shape, depth):
        return lang.Expect(self._random(shape, depth))

    def _covariance(self, shape, depth):
        sizes = shape[:1] if shape[0] == shape[1] and self.rng.random() < 0.5 else shape
        return lang.Covariance(*(self._random((size, ONE), depth) for size in sizes))


_SEEDS = st.integers(0, 2**32 - 1)


def expressions(shape=None, depth=3, kinds=EVERYTHING):
    """Failures shrink towards shallow trees."""
    return st.builds(
        lambda levels, seed: Generator(seed, kinds).expression(shape, levels),
        st.integers(1, depth),
        _SEEDS,
    )


def formulas(depth=2, kinds=EVERYTHING):
    return st.builds(
        lambda levels, seed: Generator(seed, kinds).formula(levels), st.integers(0, depth), _SEEDS
    )
