import random

import pytest

import derivations.language as dl
from derivations.language import ONE

M, D = dl.Size("m"), dl.Size("d")
Z = dl.Var("z")
LOGISTIC = dl.Definition(r"\sigma", [Z], 1 / (1 + dl.exp(-Z)))
SOFTPLUS = dl.Definition("s", [Z], dl.log(1 + dl.exp(Z)))
NAMES = {
    (ONE, ONE): "ab",
    (D, ONE): "wc",
    (M, ONE): "y",
    (M, D): "X",
    (D, D): "A",
    (M, M): "C",
}


class Expressions:
    """Random expressions that are defined everywhere and have no kink at a generic point."""

    def __init__(self, seed, polynomial=False):
        self.random, self.polynomial = random.Random(seed), polynomial

    def size(self):
        return self.random.choice([M, D, D])

    def leaf(self, rows, columns):
        if (rows, columns) not in NAMES:
            return self.leaf(columns, rows).T
        return dl.Var(self.random.choice(NAMES[rows, columns]), rows, columns)

    def make(self, rows, columns, depth, indices=()):
        pick = self.random.choice

        def sub(r=rows, c=columns, scope=indices):
            return self.make(r, c, depth - 1, scope)

        def position(size):
            return pick([index for index in indices if index.high == size] or [ONE])

        if depth <= 0:
            if (rows, columns) == dl.SCALAR and indices:
                r, c = pick(indices).high, pick([ONE, self.size()])
                return dl.Entry(self.leaf(r, c), position(r), position(c))
            return self.leaf(rows, columns)
        n = self.size()
        k = dl.Index(pick("ijk"), n)
        inside = (*(index for index in indices if index.name != k.name), k)
        skip = [index for index in inside[:-1] if index.high == n][: pick([0, 1])]
        options = [
            lambda: sub() + sub(),
            lambda: sub() - sub(),
            lambda: pick([2, -1, 0, 1, M]) * sub() / pick([1, 2, 3, M]),
            lambda: sub(ONE, ONE) * sub(),
            lambda: sub(rows, n) @ sub(n, columns),
            lambda: sub(rows, n) @ sub(n, columns),
            lambda: sub(rows, ONE) @ sub(ONE, columns),
            lambda: sub(columns, rows).T,
            lambda: dl.Hadamard(sub(), sub()),
            lambda: dl.Sum(sub(scope=inside), k, skip),
            lambda: dl.named("f", sub()),
        ]
        if not self.polynomial:
            options += [
                lambda: dl.Func(pick(["tanh", "sin", "abs"]), sub()),
                lambda: pick([LOGISTIC, SOFTPLUS])(sub()),
                lambda: dl.log(LOGISTIC(sub())),
                lambda: sub() / (1 + sub(ONE, ONE) ** 2),
                lambda: dl.Max(sub(), dl.Num("0.123")),
            ]
        if (rows, columns) == dl.SCALAR:
            options += [
                lambda: dl.norm2(sub(n, pick([ONE, self.size()]))),
                lambda: dl.Trace(sub(n, n)),
                lambda: sub() ** pick([2, 3]),
                lambda: dl.Entry(sub(n, D), position(n), position(D)),
                lambda: sub(n, ONE)[position(n)],
                lambda: dl.Sum(sub(scope=inside) * sub(scope=inside), k),
                lambda: dl.Block([sub(ONE, n), sub()]) @ dl.Block([sub(n, ONE)], [sub()]),
            ]
            if not self.polynomial:
                options += [
                    lambda: dl.Det(sub(n, n)),
                    lambda: dl.norm1(sub(n, ONE)),
                    lambda: dl.Norm(sub(n, ONE) + dl.Ones(n)),
                    lambda: dl.Product(sub(scope=inside), k),
                    lambda: dl.sqrt(1 + sub() ** 2),
                ]
        elif rows == columns:
            options += [lambda: dl.Diag(sub(rows, ONE)), lambda: sub() ** 2]
            options += [lambda: sub() + dl.Identity(rows)]
            if not self.polynomial:
                options.append(lambda: ((root := sub()).T @ root + dl.Identity(rows)).inv)
        elif columns == ONE:
            row = dl.Index("p", rows)
            options += [
                lambda: sub(rows, n)[:, position(n)],
                lambda: sub(n, rows)[position(n), :].T,
                lambda: dl.Diagonal(sub(rows, rows)),
                lambda: sub(ONE, ONE) * dl.Ones(rows),
                lambda: dl.Table(sub(ONE, ONE, (*indices, row)), row),
            ]
        return pick(options)()


@pytest.fixture
def expressions():
    return Expressions
