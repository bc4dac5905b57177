"""What must hold for a statement to be defined."""

from __future__ import annotations

from functools import lru_cache

from derivations.language.expressions import (
    ONE,
    Div,
    Expr,
    Index,
    Pow,
    Variable,
    constant_value,
    integer_terms,
)
from derivations.language.formulas import (
    TRUE,
    Eq,
    ForAll,
    Formula,
    Implies,
    Invertible,
    Ne,
    Not,
    Optimum,
    Or,
    Quantifier,
    SameOptima,
    all_of,
)
from derivations.language.functions import Call, Cases, Derivative, Func
from derivations.language.matrices import Column, Entry, Fold, Row, Table
from derivations.language.node import Node
from derivations.language.substitution import axes, fresh, substitute


@lru_cache(maxsize=1 << 14)
def conditions(node: Node) -> tuple[Formula, ...]:
    """Denominators are non-zero, inverses exist, logarithms and roots are real, entries exist.

    Inner conditions come first. Under a quantifier or an optimum, a condition on the bound
    variable is left out: it limits that variable's range, and says nothing of the rest.
    """
    if isinstance(node, Variable):
        return ()
    if isinstance(node, Call):
        return conditions(node.unfolded)
    found: list[Formula] = []
    if isinstance(node, Cases):
        found += _branch_conditions(node)
    else:
        for position, child in enumerate(node.args):
            inner = conditions(child) if isinstance(child, Node) else ()
            found += _lift(node, inner) if position in node.scoped else inner
    return tuple(dict.fromkeys(found + own_conditions(node)))


def _lift(binder: Node, inner: tuple[Formula, ...]) -> list[Formula]:
    if isinstance(binder, Derivative):
        return [substitute(condition, {binder.variable: binder.at}) for condition in inner]
    if isinstance(binder, Quantifier | Optimum | SameOptima):
        return [condition for condition in inner if condition.free.isdisjoint(binder.bound)]
    assert isinstance(binder, Fold | Table)
    lifted = []
    for condition in inner:
        bound = binder.bound
        if isinstance(binder, Fold) and len(binder.skip) and binder.index in condition.free:
            index = fresh(binder.index, binder)
            kept = all_of([Ne(index, position) for position in binder.skip])
            bound, condition = (index,), Implies(kept, substitute(condition, {bound[0]: index}))
        lifted.append(over(bound, condition))
    return lifted


def over(indices: tuple[Index, ...], condition: Formula) -> Formula:
    """`condition` for every value of those `indices` that it mentions."""
    for index in reversed(indices):
        if index.low == index.high:
            condition = substitute(condition, {index: index.low})
        elif index in condition.free:
            condition = ForAll(index, condition)
    return condition


def _branch_conditions(cases: Cases) -> list[Formula]:
    found: list[Formula] = []
    passed: list[Formula] = []
    for value, guard in cases.args:
        reached = passed + ([] if guard == TRUE else [guard])
        for context, inner in ((passed, conditions(guard)), (reached, conditions(value))):
            found += [Implies(all_of(context), each) if context else each for each in inner]
        passed = [*passed, Not(guard)]
    return found


def own_conditions(node: Node) -> list[Formula]:
    """The conditions that the top of this tree adds to those of its parts."""
    found: list[Formula] = []
    if isinstance(node, Div) and not constant_value(node.denominator):
        found.append(Ne(node.denominator, 0))
    elif isinstance(node, Pow):
        found += _power_conditions(node)
    elif isinstance(node, Func) and node.name in ("log", "sqrt"):
        indices = () if node.is_scalar else axes(node)
        entry = node.arg[indices] if indices else node.arg
        found.append(over(indices, entry > 0 if node.name == "log" else entry >= 0))
    elif isinstance(node, Cases) and all(guard != TRUE for _, guard in node.args):
        found.append(Or(*(guard for _, guard in node.args)))
    for position, size in _positions(node):
        if not evidently_at_most(ONE, position):
            found.append(position >= 1)
        if not evidently_at_most(position, size):
            found.append(position <= size)
    return found


def _power_conditions(node: Pow) -> list[Formula]:
    base, exponent, power = node.base, node.exponent, constant_value(node.exponent)
    if power is None:
        if integer_terms(exponent) is None:
            return [Or(base > 0, Eq(base, 0) & (exponent >= 0))]
        return [Or(Ne(base, 0), exponent >= 0)]
    if power.denominator != 1:
        return [base >= 0 if power > 0 else base > 0]
    return [] if power >= 0 else [Ne(base, 0) if base.is_scalar else Invertible(base)]


def _positions(node: Node) -> list[tuple[Expr, Expr]]:
    if isinstance(node, Entry):
        return [(node.row, node.arg.shape[0]), (node.column, node.arg.shape[1])]
    if isinstance(node, Row | Column):
        return [(node.position, node.arg.shape[isinstance(node, Column)])]
    if isinstance(node, Derivative):
        return list(zip(node.position, node.variable.shape, strict=False))
    return []


def evidently_at_most(low: Expr, high: Expr) -> bool:
    """Whether low ≤ high, going by the ranges of indices and by sizes being at least 1."""
    if low == high:
        return True
    gap = high - low
    while True:
        terms = {symbol: count for symbol, count in (integer_terms(gap) or {}).items() if count}
        indices = [symbol for symbol in terms if isinstance(symbol, Index)]
        if not indices:
            growing = all(count > 0 for symbol, count in terms.items() if symbol != ONE)
            return growing and sum(terms.values()) >= 0
        # The innermost index first, since its range may mention the others.
        index = max(indices, key=lambda each: len(each.free))
        gap = gap + terms[index] * ((index.low if terms[index] > 0 else index.high) - index)
