"""Substitution never captures, and `alike` looks past the names of bound variables only."""

import pytest
from hypothesis import given

from derivations import language as lang
from derivations.evaluate import evaluate
from derivations.language import (
    Derivative,
    Exists,
    ForAll,
    Index,
    ShapeError,
    Size,
    Sum,
    Var,
    alike,
    substitute,
)
from tests import strategies

m, n = Size("m"), Size("n")
a, b, x, A = Var("a"), Var("b"), Var("x", n), Var("A", n, n)
i, j = Index("i", n), Index("j", n)


def test_a_sum_does_not_capture():
    result = substitute(Sum(a * x[i], i), {a: x[i]})
    assert evaluate(result, {x: [1, 2], i: 2}) == 6


def test_a_derivative_does_not_capture():
    assert evaluate(substitute(Derivative(a * b, a), {b: a}), {a: 5}) == 5


def test_a_derivative_is_taken_before_its_variable_is_replaced():
    assert evaluate(substitute(Derivative(a**2, a), {a: 3})) == 6


def test_a_quantifier_does_not_capture():
    assert alike(substitute(Exists(a, a > b), {b: a}), Exists(b, b > a))


def test_a_definition_does_not_capture():
    weighted = lang.Definition("f", (a,), Sum(a * x[i], i))
    assert evaluate(lang.unfold(weighted(x[i])), {x: [1, 2], i: 1}) == 3


def test_sizes_that_merge_do_not_capture():
    outer = Index("i", m)
    result = substitute(Sum(x[i] * outer, i), {m: n})
    assert evaluate(result, {x: [1, 2], i: 2}) == 6


def test_a_range_follows_the_index_that_bounds_it():
    k = Index("k", i)
    assert evaluate(substitute(Sum(x[k], k), {i: 2}), {x: [1, 2, 4]}) == 3


def test_a_skipped_position_is_outside_the_sum():
    assert alike(substitute(Sum(x[i], i, skip=j), {j: i}), Sum(x[j], j, skip=i))


def test_variables_are_replaced_all_at_once():
    assert substitute(a - b, {a: b, b: a}) == b - a


def test_a_value_must_have_the_shape_of_its_variable():
    with pytest.raises(ShapeError):
        substitute(2 * x, {x: a})


def test_chance_cannot_enter_an_expectation():
    with pytest.raises(ShapeError):
        substitute(lang.Expect(a), {a: lang.RandomVar("s")})


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (Sum(x[i], i), Sum(x[j], j), True),
        (Sum(Sum(A[i, j], j), i), Sum(Sum(A[j, i], i), j), True),
        (Sum(Sum(A[i, j], j), i), Sum(Sum(A[j, i], j), i), False),
        (Sum(A[i, j], i), Sum(A[j, j], j), False),
        (Sum(a, i), Sum(a, Index("i", m)), False),
        (Sum(Sum(x[i], i), i), Sum(Sum(x[i], j), i), False),
        (ForAll(a, a > 0), Exists(a, a > 0), False),
        (Derivative(a**2, a), Derivative(b**2, b), False),
        (Derivative(a**2, a), Derivative(b**2, b, at=a), True),
    ],
)
def test_alike(first, second, same):
    assert alike(first, second) is same


@given(strategies.expressions() | strategies.formulas())
def test_renaming_to_a_bound_name_and_back_changes_nothing(tree):
    for old, name in ((Index("r", strategies.m), "i"), (Var("u", strategies.d), "v")):
        new = old.renamed(name)
        assert alike(substitute(substitute(tree, {old: new}), {new: old}), tree)
