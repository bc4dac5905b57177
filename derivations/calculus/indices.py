"""Index notation: naming bound indices, and writing matrix expressions entry by entry."""

from __future__ import annotations

from typing import Any

from derivations.calculus.terms import Term, map_children, term_of
from derivations.calculus.tidying import tidy, times
from derivations.language import (
    ONE,
    ZERO,
    Add,
    Call,
    Entry,
    Expr,
    Fold,
    Func,
    Hadamard,
    Index,
    Items,
    Max,
    Min,
    Mul,
    Node,
    Norm,
    Pow,
    Sum,
    Table,
    Trace,
    Transpose,
    Variable,
    constant_value,
    fresh,
    substitute,
)
from derivations.language.conditions import evidently_at_most


def within(position: Expr, index: Index) -> bool:
    """Whether `position` is plainly one of the values that `index` takes."""
    return evidently_at_most(index.low, position) and evidently_at_most(position, index.high)


def rename_apart(node: Any, *beside: Node) -> Any:
    """`node` with no bound index that hides a free name, or an index bound further out."""
    return _rename(node, frozenset(v.name for each in (node, *beside) for v in each.free))


def _rename(node: Any, taken: frozenset[str]) -> Any:
    if isinstance(node, Fold | Table):
        indices = []
        for old in node.bound:
            indices.append(fresh(old, node, taken=taken))
            if old.high != ONE:
                taken |= {indices[-1].name}
        body = substitute(node.body, dict(zip(node.bound, indices, strict=True)))
        binder = indices[0] if isinstance(node, Fold) else Items(*indices)
        return type(node)(_rename(body, taken), binder, *node.args[2:])
    return map_children(node, lambda child: _rename(child, taken))


def entry(expr: Expr, row: Expr = ONE, column: Expr = ONE) -> Expr:
    """One entry of `expr`, with matrix products, norms and traces written as sums."""
    return rename_apart(tidy(_entry(tidy(expr), row, column)))


def _entry(expr: Expr, row: Expr, column: Expr) -> Expr:
    if expr.is_scalar:
        return _lowered(expr)
    if isinstance(expr, Add):
        return Add(*(_entry(arg, row, column) for arg in expr.args))
    if isinstance(expr, Transpose):
        return _entry(expr.arg, column, row)
    if isinstance(expr, Sum):
        index = fresh(expr.index, expr, row, column)
        body = substitute(expr.body, {expr.index: index})
        return Sum(_entry(body, row, column), index, expr.skip)
    term = term_of(expr)
    if not term.coefficient:
        return ZERO
    if term != Term(chain=(expr,)):
        scale = _lowered(Term(term.coefficient, term.scalars).expr)
        return times(scale, _chain_entry(term.chain, row, column))
    if isinstance(expr, Pow) and (power := constant_value(expr.exponent) or 0) > 1:
        return _chain_entry((expr.base,) * int(power), row, column)
    if isinstance(expr, Hadamard | Func | Max | Min) or (isinstance(expr, Call) and expr.entrywise):
        return _lowered(tidy(Entry(expr.meaning(), row, column)))
    picked = tidy(Entry(expr, row, column))
    return picked if picked == Entry(expr, row, column) else _lowered(picked)


def _chain_entry(chain: tuple[Expr, ...], row: Expr, column: Expr) -> Expr:
    first, rest = chain[0], chain[1:]
    if not rest:
        return _entry(first, row, column)
    if first.shape[1] == ONE:
        return times(_entry(first, row, ONE), _chain_entry(rest, ONE, column))
    index = fresh(Index("i", first.shape[1]), row, column, *chain)
    body = times(_entry(first, row, index), _chain_entry(rest, index, column))
    return Sum(body, index)


def _lowered(expr: Any) -> Any:
    """A scalar in index notation."""
    if isinstance(expr, Variable) or (isinstance(expr, Expr) and not expr.is_scalar):
        return expr
    if isinstance(expr, Entry):
        return _entry(*expr.args)
    if isinstance(expr, Mul) and not all(factor.is_scalar for factor in expr.args):
        term = term_of(expr)
        if term == Term(scalars=((expr, 1),)):
            return _chain_entry(expr.args, ONE, ONE)
        return times(term.coefficient, *(_lowered(base) ** power for base, power in term.scalars))
    if isinstance(expr, Pow) and isinstance(expr.base, Norm) and expr.base.kind == "2":
        return _lowered(tidy(expr.base.squares() ** (expr.exponent / 2)))
    if isinstance(expr, Norm | Trace):
        return _lowered(tidy(expr.meaning()))
    return map_children(expr, _lowered)
