"""What must hold for a statement to be defined, and what a proof may assume."""

from fractions import Fraction

import pytest

from derivations import language as lang
from derivations.language import (
    TRUE,
    Cases,
    Eq,
    ForAll,
    Implies,
    Index,
    Ne,
    Not,
    Size,
    Sum,
    Var,
    conditions,
    log,
    sqrt,
)
from derivations.language.conditions import presupposed

n = Size("n")
a, b, c, x, A = Var("a"), Var("b"), Var("c"), Var("x", n), Var("A", n, n)
i, j = Index("i", n), Index("j", n)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (a / 2 + x[i] + x[n] + A[1, j] ** 2, []),
        (a / a, [Ne(a, 0)]),
        (1 / log(a), [a > 0, Ne(log(a), 0)]),
        (sqrt(a) ** 2, [a >= 0]),
        (a ** Fraction(-1, 2), [a > 0]),
        (a**b, [(a > 0) | (Eq(a, 0) & (b >= 0))]),
        (A.inv @ A, [lang.Invertible(A)]),
        (x[i + 1], [i + 1 <= n]),
        (x[i - 1], [i - 1 >= 1]),
        (log(x), [ForAll(i, x[i, 1] > 0)]),
        (Sum(1 / x[i], i), [ForAll(i, Ne(x[i], 0))]),
        (Sum(1 / x[i], i, skip=j), [ForAll(i, Implies(Ne(i, j), Ne(x[i], 0)))]),
        (Sum(1 / a, Index("k", 2, n)), [Ne(a, 0)]),
        (lang.Derivative(log(a), a, at=b), [b > 0]),
        (lang.Definition("f", (a,), 1 / a)(b), [Ne(b, 0)]),
        (Cases((1 / a, a > 0), (0, TRUE)), [Implies(a > 0, Ne(a, 0))]),
        (Cases((1, a > 0), (0, a < 0)), [(a > 0) | (a < 0)]),
        (Implies(Ne(a, 0), Eq(a / a, 1)), []),
        (Implies(b > 0, 1 / a > 0), [Implies(b > 0, Ne(a, 0))]),
        (Implies(1 / a > 0, b > 0), [Ne(a, 0)]),
        (Eq(a, 0) | (1 / a > 0), [Implies(Not(Eq(a, 0)), Ne(a, 0))]),
        ((1 / a > 0) & (b > 0), [Implies(b > 0, Ne(a, 0))]),
        (Eq(b, 1 / a) & Eq(1 / a, c), [Ne(a, 0)]),
        (ForAll(a, Implies(a > 1, log(a) / b > 0)), [Ne(b, 0)]),
        (lang.Minimiser(a / b - log(a), a, b), [Ne(b, 0)]),
    ],
    ids=lambda value: "" if isinstance(value, list) else str(value),
)
def test_conditions(node, expected):
    assert list(conditions(node)) == expected


def test_a_counterexample_to_an_implication_has_both_parts_defined():
    assert presupposed(Implies(b > 0, 1 / a > 0), []) == (Ne(a, 0),)


def test_a_given_implication_keeps_its_guard():
    assert presupposed(TRUE, [Implies(b > 0, 1 / a > 0)]) == (Implies(b > 0, Ne(a, 0)),)


def test_the_base_of_a_real_power_is_not_taken_to_be_positive():
    assert presupposed(a ** (1 / b) >= 0, []) == (Ne(b, 0),)
