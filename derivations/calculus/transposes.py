"""Moving a transpose inwards, and seeing that a matrix is symmetric."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from derivations.calculus.terms import (
    Term,
    map_children,
    product_of,
    signature,
    term_of,
    terms_of,
    total,
)
from derivations.language import (
    ONE,
    Add,
    Block,
    Call,
    Diag,
    Expr,
    Identity,
    Pow,
    Sum,
    Transpose,
    Zero,
)

Symmetric = Collection[Expr]


def transposed(expr: Expr, symmetric: Symmetric = ()) -> Expr:
    """The transpose, with (AB)ᵀ written as BᵀAᵀ. A sum keeps its brackets."""
    return expr if expr.is_scalar else transposed_term(term_of(expr), symmetric).expr


def transposed_term(term: Term, symmetric: Symmetric = ()) -> Term:
    chain = product_of(_transposed_factor(factor, symmetric) for factor in reversed(term.chain))
    return Term(term.coefficient, term.scalars) * chain


def _transposed_factor(factor: Expr, symmetric: Symmetric) -> Expr:
    if isinstance(factor, Transpose):
        return factor.arg
    if isinstance(factor, Zero):
        return Zero(factor.shape[1], factor.shape[0])
    if is_symmetric(factor, symmetric):
        return factor
    if isinstance(factor, Sum):
        return Sum(transposed(factor.body, symmetric), factor.index, factor.skip)
    if isinstance(factor, Block):
        columns = zip(*factor.args, strict=True)
        return Block(*([transposed(block, symmetric) for block in each] for each in columns))
    if isinstance(factor, Add) and factor.shape[0] == ONE:
        return total([transposed_term(t, symmetric) for t in terms_of(factor)], factor.T.shape)
    return Transpose(factor)


def is_symmetric(expr: Expr, symmetric: Symmetric = ()) -> bool:
    """Whether `expr` is its own transpose by its form, granted that those in `symmetric` are."""
    if not expr.is_square:
        return False
    if expr.is_scalar or expr in symmetric or isinstance(expr, Identity | Diag | Zero):
        return True
    if isinstance(expr, Pow | Transpose | Sum):
        return is_symmetric(expr.args[0], symmetric)
    if isinstance(expr, Call):
        return is_symmetric(expr.unfolded, symmetric)
    if not isinstance(expr, Add) and term_of(expr) == Term(chain=(expr,)):
        return False
    terms = terms_of(expr)
    mirror = [transposed_term(term, symmetric) for term in terms]
    padding = Zero(*expr.shape)
    first, second = (Add(total(each, expr.shape), padding) for each in (terms, mirror))
    return signature(first) == signature(second)


def use_symmetry(node: Any, symmetric: Symmetric) -> Any:
    """`node` without the transposes of symmetric matrices."""
    node = map_children(node, lambda child: use_symmetry(child, symmetric))
    return node.arg if isinstance(node, Transpose) and is_symmetric(node.arg, symmetric) else node
