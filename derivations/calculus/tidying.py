"""Light clean-up that keeps the author's order and brackets."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from derivations.calculus.terms import (
    Term,
    content,
    map_children,
    merged,
    product_of,
    signature,
    term_of,
    terms_of,
    total,
    whole_exponent,
)
from derivations.calculus.transposes import is_symmetric, transposed
from derivations.language import (
    ONE,
    ZERO,
    Add,
    Block,
    Cases,
    Column,
    Delta,
    Diag,
    Diagonal,
    Div,
    Entry,
    Expect,
    Expr,
    Func,
    Hadamard,
    Identity,
    Mul,
    Neg,
    Node,
    Norm,
    Num,
    Ones,
    Pow,
    Row,
    Sum,
    Table,
    Trace,
    Transpose,
    Unit,
    Zero,
    add_all,
    as_expr,
    integer_terms,
    substitute,
    zero,
)

_AT_ZERO = {"exp": ONE, "cos": ONE, "cosh": ONE, "log": None}


def tidy(expr: Any) -> Any:
    """Drop zeros, ones and double transposes, gather signs and numbers, and add like terms.

    The result equals `expr` wherever `expr` is defined. A statement is tidied side by side.
    """
    return _tidy(expr if isinstance(expr, Node) else as_expr(expr))


@lru_cache(maxsize=1 << 14)
def _tidy(node: Node) -> Any:
    node = map_children(node, _tidy)
    rule = _RULES.get(type(node))
    return rule(node) if rule else node


def times(*factors: Any) -> Expr:
    return tidy(Mul(ONE, *factors))


def is_zero(expr: Expr) -> bool:
    return expr == ZERO or isinstance(expr, Zero)


def _sum(node: Add) -> Expr:
    return total(merged(terms_of(node)), node.shape)


def _product(node: Expr) -> Expr:
    term = term_of(node)
    result = Term(term.coefficient)
    for base, power in term.scalars:
        factor = _contracted(base.args) if isinstance(base, Mul) else _without_number(base)
        if not factor.coefficient and power < 0:
            return node
        result *= _as_before(factor, result) ** power
    result *= _contracted(term.chain)
    return result.expr


def _as_before(factor: Term, earlier: Term) -> Term:
    """A bracket as ± an earlier one, so that (a - b)(b - a) becomes a square."""
    bracket = replace(factor, coefficient=Fraction(1)).expr
    if isinstance(bracket, Add):
        for base, _ in earlier.scalars:
            for sign in (1, -1) if isinstance(base, Add) else ():
                if signature(base) == signature(
                    total([t.scaled(sign) for t in terms_of(bracket)], bracket.shape)
                ):
                    return term_of(base).scaled(sign * factor.coefficient)
    return factor


def _without_number(factor: Expr) -> Term:
    """2a + 2b as 2(a + b), and -a + b as -(a - b)."""
    if isinstance(factor, Transpose) and isinstance(factor.arg, Add):
        inner = _without_number(factor.arg)
        return replace(inner, chain=(inner.chain[0].T,))
    if not isinstance(factor, Add):
        return term_of(factor)
    terms = terms_of(factor)
    number = content(terms)
    if number.denominator != 1:
        number = Fraction(1)
    if terms and terms[0].coefficient < 0:
        number = -number
    return term_of(total([term.scaled(1 / number) for term in terms], factor.shape)).scaled(number)


def _contracted(chain: tuple[Expr, ...]) -> Term:
    for position, pair in enumerate(pairwise(chain)):
        if (shorter := _contract(*pair)) is not None:
            return term_of(times(*chain[:position], shorter, *chain[position + 2 :]))
    result = Term()
    for factor in chain:
        result *= _without_number(factor)
    return result


def _contract(left: Expr, right: Expr) -> Expr | None:
    """The product of two neighbours, if it is simpler than they are."""
    lying = left.arg if isinstance(left, Transpose) else None
    if isinstance(right, Unit):
        return Column(left, right.position)
    if isinstance(lying, Unit):
        return Row(right, lying.position)
    if left.is_square and right.is_square and (left == right.inv or right == left.inv):
        return Identity(left.shape[0])
    if isinstance(lying, Ones) and lying.shape[1] == ONE and isinstance(right, Diag):
        return transposed(right.arg)
    if isinstance(right, Ones) and right.shape[1] == ONE:
        if isinstance(left, Diag):
            return left.arg
        if lying == right:
            return right.shape[0]
    if isinstance(left, Block) and isinstance(right, Block) and (_selects(left) or _selects(right)):
        return block_product(left, right)
    return None


def _selects(matrix: Block) -> bool:
    return all(isinstance(block, Identity | Zero | Num) for row in matrix.args for block in row)


def block_product(left: Block, right: Block) -> Expr | None:
    """The product block by block; None if the two are cut in different places."""
    if [block.shape[1] for block in left.args[0]] != [row[0].shape[0] for row in right.args]:
        return None
    columns = list(zip(*right.args, strict=True))
    return Block(
        *([add_all(list(map(Mul, row, column))) for column in columns] for row in left.args)
    )


def _power(node: Pow) -> Expr:
    exponent = whole_exponent(node)
    if node.is_scalar:
        return ONE if node.base == ONE else _product(node)
    if exponent == 0 or isinstance(node.base, Identity):
        return Identity(node.shape[0])
    return node.base if exponent == 1 else node


def _transpose(node: Transpose) -> Expr:
    if is_symmetric(node.arg):
        return node.arg
    term = term_of(node.arg)
    if len(term.chain) > 1:
        return replace(term, chain=(Mul(*term.chain).T,)).expr
    return node if isinstance(node.arg, Add | Block | Sum) else transposed(node.arg)


def _linear(node: Any) -> Expr:
    """A linear operation, with the number in front of it."""
    inner = term_of(node.args[0])
    if not inner.coefficient:
        return zero(node.shape)
    if inner.coefficient == 1:
        return node
    bare = replace(inner, coefficient=Fraction(1)).expr
    return times(inner.coefficient, type(node)(bare, *node.args[1:]))


def _indexed_sum(node: Sum) -> Expr:
    if node.index.low == node.index.high and not len(node.skip):
        return tidy(substitute(node.body, {node.index: node.index.low}))
    return _linear(Sum(_without_number(node.body).expr, node.index, node.skip))


def _diag(node: Diag) -> Expr:
    if node.is_scalar:
        return node.arg
    term = term_of(node.arg)
    if term.chain == (Ones(node.shape[0]),):
        return replace(term, chain=(Identity(node.shape[0]),)).expr
    return _linear(node)


def _trace(node: Trace) -> Expr:
    term = term_of(node.arg)
    scale, chain = Term(term.coefficient, term.scalars).expr, term.chain
    if not chain or is_zero(scale):
        return scale
    for position, factor in enumerate(chain):
        if factor.shape[0] == ONE:
            return times(scale, Mul(*chain[position:], *chain[:position]))
    if isinstance(chain[0], Identity):
        return times(scale, node.arg.shape[0])
    return node if scale == ONE else times(scale, Trace(product_of(chain).expr))


def _hadamard(node: Hadamard) -> Expr:
    if node.is_scalar:
        return times(*node.args)
    first, second = map(term_of, node.args)
    scale = Term(first.coefficient, first.scalars) * Term(second.coefficient, second.scalars)
    parts = [product_of(term.chain).expr for term in (first, second)]
    kept = [part for part in parts if not isinstance(part, Ones)] or parts[:1]
    return (scale * term_of(Hadamard(*kept) if len(kept) == 2 else kept[0])).expr


def _function(node: Func) -> Expr:
    if node.arg == ZERO:
        value = _AT_ZERO.get(node.name, ZERO)
        return node if value is None else value
    return ZERO if (node.name, node.arg) == ("log", ONE) else node


def _norm(node: Norm) -> Expr:
    term = _without_number(node.arg)
    if not term.coefficient:
        return ZERO
    return Norm((-term).expr, node.kind) if term.coefficient < 0 else node


def _delta(node: Delta) -> Expr:
    gap = integer_terms(node.args[0] - node.args[1]) or {}
    symbols = {symbol for symbol, count in gap.items() if count}
    return ONE if not symbols else ZERO if symbols == {ONE} else node


def _entry(node: Entry) -> Expr:
    arg, row, column = node.args
    if arg.is_scalar:
        return arg
    if isinstance(arg, Transpose):
        return tidy(Entry(arg.arg, column, row))
    if isinstance(arg, Row):
        return tidy(Entry(arg.arg, arg.position, column))
    if isinstance(arg, Column):
        return tidy(Entry(arg.arg, row, arg.position))
    if isinstance(arg, Identity | Ones | Unit | Diag | Diagonal):
        return tidy(Entry(arg.meaning(), row, column))
    if isinstance(arg, Table):
        return tidy(substitute(arg.body, dict(zip(arg.bound, (row, column), strict=True))))
    return _linear(node)


def _slice(node: Row | Column) -> Expr:
    arg, position = node.args
    lying = isinstance(node, Row)
    if node.is_scalar:
        return tidy(Entry(arg, position, ONE) if lying else Entry(arg, ONE, position))
    if node.shape == arg.shape:
        return arg
    if isinstance(arg, Transpose):
        return tidy((Column if lying else Row)(arg.arg, position).T)
    if isinstance(arg, Identity | Diag):
        unit = Unit(position, arg.shape[0])
        return times(arg[position, position], unit.T if lying else unit)
    return _linear(node)


def _block(node: Block) -> Expr:
    blocks = [block for row in node.args for block in row]
    if all(map(is_zero, blocks)):
        return zero(node.shape)
    return blocks[0] if len(blocks) == 1 else node


def _cases(node: Cases) -> Expr:
    values = {value for value, _ in node.args}
    return values.pop() if len(values) == 1 else node


_RULES: dict[type, Any] = {
    Add: _sum,
    Mul: _product,
    Neg: _product,
    Div: _product,
    Pow: _power,
    Transpose: _transpose,
    Sum: _indexed_sum,
    Expect: lambda node: _linear(node) if node.arg.random else node.arg,
    Diagonal: _linear,
    Table: _linear,
    Diag: _diag,
    Trace: _trace,
    Hadamard: _hadamard,
    Func: _function,
    Delta: _delta,
    Entry: _entry,
    Row: _slice,
    Column: _slice,
    Block: _block,
    Cases: _cases,
    Norm: _norm,
    Identity: lambda node: ONE if node.is_scalar else node,
    Ones: lambda node: ONE if node.is_scalar else node,
    Zero: lambda node: zero(node.shape),
}
