"""What a reader can tell from context, and what a printer must therefore spell out."""

from __future__ import annotations

from typing import Any

from derivations.language import expressions as ex
from derivations.language import matrices as mx
from derivations.language.node import Node
from derivations.language.substitution import fresh, substitute

_SIZELESS = (mx.Identity, mx.Ones, mx.Unit, ex.Zero)
_ARITHMETIC = (ex.Add, ex.Mul, ex.Neg, ex.Div, ex.Pow, ex.Transpose, mx.Hadamard)


def shows_size(expr: Node) -> bool:
    """Whether a reader can tell the size of this vector or matrix without its neighbours."""
    if not isinstance(expr, ex.Expr) or expr.is_scalar or isinstance(expr, _SIZELESS):
        return False
    return not isinstance(expr, _ARITHMETIC) or any(map(shows_size, expr.args))


def range_is_evident(fold: mx.Fold) -> bool:
    """Whether the index runs over a whole axis of something that it picks from."""
    picks: list[tuple[ex.Expr, ex.Expr]] = []
    for node in fold.body.walk():
        if isinstance(node, mx.Entry):
            picks += zip((node.row, node.column), node.arg.shape, strict=True)
        elif isinstance(node, mx.Row | mx.Column):
            picks.append((node.position, node.arg.shape[isinstance(node, mx.Column)]))
    sizes = {size for position, size in picks if position == fold.index}
    return fold.index.low == ex.ONE and sizes == {fold.index.high}


def unshadowed(node: Any) -> Any:
    """`node`, with a bound variable renamed if a different free one has its name."""
    for old in node.bound:
        new = fresh(old, *node.scope_free, taken=[v.name for v in node.bound if v != old])
        if new != old:
            args = [
                substitute(arg, {old: new}) if k in node.scoped or k == node.binds else arg
                for k, arg in enumerate(node.args)
            ]
            node = type(node)(*args)
    return node


def is_group(product: ex.Mul, position: int) -> bool:
    """Whether a product inside a product needs brackets: Xᵀ(Xw) and (xᵀy)z do, 2(λw) does not."""
    factor = product.args[position]
    while isinstance(factor, ex.Neg):
        factor = factor.arg
    if not isinstance(factor, ex.Mul):
        return False
    arrays = sum(not part.is_scalar for part in factor.args)
    if arrays and factor.is_scalar:
        return any(not part.is_scalar for part in product.args)
    earlier = product.args[:position]
    return any(not part.is_scalar for part in earlier) and len(factor.args) > 1 and arrays > 0
