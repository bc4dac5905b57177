"""How an expression depends on a variable, and its value where that variable is zero."""

from __future__ import annotations

from typing import Any

from derivations.calculus.indices import entry, rename_apart, within
from derivations.calculus.rules import unit_matrix
from derivations.calculus.sums import resum
from derivations.calculus.terms import map_children, whole_exponent
from derivations.calculus.tidying import tidy
from derivations.language import (
    ONE,
    Add,
    Block,
    Call,
    Column,
    Delta,
    Diag,
    Diagonal,
    Div,
    Entry,
    Expect,
    Expr,
    Hadamard,
    Items,
    Mul,
    Neg,
    Norm,
    Pow,
    Row,
    Sum,
    Table,
    Trace,
    Transpose,
    substitute,
    zero,
)

_LINEAR = Neg | Transpose | Sum | Table | Entry | Row | Column | Diag | Diagonal | Trace | Expect


def unfold_in(node: Any, *variables: Expr) -> Any:
    """`node` with those definitions unfolded that depend on any of `variables`."""
    if node.free.isdisjoint(variables):
        return node
    if isinstance(node, Call):
        return unfold_in(node.unfolded, *variables)
    return map_children(node, lambda part: unfold_in(part, *variables))


def degree(node: Any, *variables: Expr) -> int | None:
    """The degree of a polynomial in `variables`, as it is written; None if it is not one."""
    if node.free.isdisjoint(variables):
        return 0
    if node in variables:
        return 1
    if isinstance(node, Call):
        return degree(node.unfolded, *variables)
    if isinstance(node, _LINEAR) or (
        isinstance(node, Div) and degree(node.args[1], *variables) == 0
    ):
        return degree(node.args[0], *variables)
    if isinstance(node, Pow):
        base, power = node.base, whole_exponent(node)
        if power is None or power < 0:
            return None
        if isinstance(base, Norm) and base.kind == "2" and power % 2 == 0:
            base = base.arg
        inner = degree(base, *variables)
        return None if inner is None else inner * power
    if isinstance(node, Add | Block | Items | Mul | Hadamard):
        parts = [found for arg in node.args if (found := degree(arg, *variables)) is not None]
        if len(parts) == len(node.args):
            return sum(parts) if isinstance(node, Mul | Hadamard) else max(parts)
    return None


def leading_part(expr: Expr, *variables: Expr) -> Expr:
    """The terms of highest degree in a polynomial, with its squares and brackets kept."""

    def part(node: Any, wanted: int | None) -> Any:
        if isinstance(node, Expr) and degree(node, *variables) != wanted:
            return zero(node.shape)
        if not wanted:
            return node
        if isinstance(node, Add | Block | Items):
            return map_children(node, lambda child: part(child, wanted))
        if isinstance(node, Pow) and isinstance(node.base, Norm):
            return Norm(top(node.base.arg)) ** node.exponent
        return map_children(node, top)

    def top(node: Any) -> Any:
        return part(node, degree(node, *variables))

    return tidy(top(unfold_in(expr, *variables)))


def at_zero(expr: Expr, variable: Expr) -> Expr:
    """`expr` where `variable` is zero. For an entry w[j], sums over w come to skip j."""
    if not isinstance(variable, Entry):
        return tidy(substitute(unfold_in(expr, variable), {variable: zero(variable.shape)}))
    lowered = rename_apart(tidy(resum(entry(unfold_in(expr, variable.arg)))), variable)
    return rename_apart(tidy(_without(lowered, variable, frozenset())), variable)


def _without(node: Any, gone: Entry, apart: frozenset[Expr]) -> Any:
    """`apart` holds the indices that are known to differ from the position of `gone`."""
    whole, position = gone.arg, gone.column if gone.arg.shape[0] == ONE else gone.row
    if whole not in node.free:
        return node
    if isinstance(node, Entry) and node.arg == whole:
        if ONE in whole.shape and not apart.isdisjoint((node.row, node.column)):
            return node
        return (ONE - Delta(node.row, gone.row) * Delta(node.column, gone.column)) * node
    if node == whole:
        return whole - gone * unit_matrix(whole.shape, gone.row, gone.column)
    if isinstance(node, Sum) and ONE in whole.shape and whole[node.index] in node.body.walk():
        if position in node.skip:
            return Sum(_without(node.body, gone, apart | {node.index}), node.index, node.skip)
        if not len(node.skip) and within(position, node.index):
            own = substitute(node.body, {node.index: position})
            return _without(Sum(node.body, node.index, position) + own, gone, apart)
    return map_children(node, lambda part: _without(part, gone, apart))
