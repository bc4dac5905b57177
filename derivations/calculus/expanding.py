"""Multiplying out, and its opposite: taking out what all terms share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import Any

from derivations.calculus.errors import CalculusError
from derivations.calculus.indices import rename_apart
from derivations.calculus.sums import sum_of_term
from derivations.calculus.terms import (
    Term,
    map_children,
    merged,
    product_of,
    term_of,
    terms_of,
    total,
    tree_size,
    whole_exponent,
)
from derivations.calculus.tidying import tidy, times
from derivations.calculus.transposes import Symmetric, transposed_term, use_symmetry
from derivations.language import (
    ONE,
    Add,
    Column,
    Diag,
    Diagonal,
    Entry,
    Expect,
    Expr,
    Formula,
    Hadamard,
    Identity,
    Items,
    Mul,
    Norm,
    Pow,
    Row,
    Sum,
    Trace,
    Transpose,
    add_all,
    as_expr,
)

MOST_TERMS = 2000


def expand(expr: Any, symmetric: Symmetric = ()) -> Any:
    """Multiply out and add like terms. Sums are split, and their constants come out.

    Definitions keep their names. A statement is expanded side by side.
    """
    if isinstance(expr, Formula | Items):
        return map_children(expr, lambda part: expand(part, symmetric))
    expr = tidy(use_symmetry(as_expr(expr), symmetric))
    return rename_apart(total(expanded_terms(expr, tuple(symmetric)), expr.shape))


@lru_cache(maxsize=1 << 12)
def expanded_terms(expr: Expr, symmetric: tuple[Expr, ...] = ()) -> tuple[Term, ...]:
    found = []
    for term in terms_of(expr):
        factors: list[tuple[Term, ...]] = [(Term(term.coefficient),)]
        for base, power in term.scalars:
            factors += _power(base, power, symmetric)
        factors += [_factor(factor, symmetric) for factor in term.chain]
        found += _multiplied(factors)
    return tuple(_merged(found, symmetric))


def _merged(terms: list[Term], symmetric: Symmetric) -> list[Term]:
    """Like terms added, where xᵀAy is also like yᵀAx if A is symmetric."""
    spelling: dict[Expr, Expr] = {}
    found = []
    for term in terms:
        for base, _ in term.scalars:
            if isinstance(base, Mul) and base not in spelling:
                spelling[transposed_term(Term(chain=base.args), symmetric).expr] = base
                spelling[base] = base
        scalars = tuple((spelling.get(base, base), power) for base, power in term.scalars)
        found.append(Term() * replace(term, scalars=scalars))
    return merged(found)


def _multiplied(factors: Iterable[Iterable[Term]]) -> list[Term]:
    products = [Term()]
    for options in factors:
        products = merged(left * right for left in products for right in options)
        if len(products) > MOST_TERMS:
            raise CalculusError(f"multiplying this out gives more than {MOST_TERMS} terms")
    return [each for product in products for each in terms_of(tidy(product.expr))]


def _power(base: Expr, power: int, symmetric: tuple[Expr, ...]) -> list[tuple[Term, ...]]:
    if power < 0:
        return [(term_of(base) ** power,)]
    if isinstance(base, Norm) and base.kind == "2" and power % 2 == 0:
        values = base.arg.T if base.arg.shape[0] == ONE else base.arg
        return [expanded_terms(tidy(Trace(values.T @ values)), symmetric)] * (power // 2)
    return [_factor(base, symmetric)] * power


def _factor(factor: Expr, symmetric: tuple[Expr, ...]) -> tuple[Term, ...]:
    if isinstance(factor, Add):
        return expanded_terms(factor, symmetric)
    if isinstance(factor, Mul):
        return tuple(_multiplied(_factor(each, symmetric) for each in factor.args))
    if isinstance(factor, Pow) and (power := whole_exponent(factor) or 0) > 1:
        return tuple(_multiplied([expanded_terms(factor.base, symmetric)] * power))
    if isinstance(factor, Transpose):
        return tuple(transposed_term(t, symmetric) for t in expanded_terms(factor.arg, symmetric))
    if isinstance(factor, Hadamard):
        first, second = (expanded_terms(arg, symmetric) for arg in factor.args)
        parts = [Hadamard(left.expr, right.expr) for left in first for right in second]
    elif isinstance(factor, Sum):
        inner = expanded_terms(factor.body, symmetric)
        parts = [sum_of_term(term, factor.index, factor.skip) for term in inner]
    elif isinstance(factor, Trace | Entry | Row | Column | Diag | Diagonal | Expect):
        parts = [_linear_image(factor, term) for term in expanded_terms(factor.arg, symmetric)]
    else:
        return (term_of(factor),)
    return tuple(terms_of(tidy(add_all(parts, factor.shape))))


def _linear_image(operation: Expr, term: Term) -> Expr:
    scale, rest = term.split(lambda base: isinstance(operation, Expect) and base.random)
    if isinstance(operation, Expect) and not rest.expr.random:
        return term.expr
    return times(scale.expr, type(operation)(rest.expr, *operation.args[1:]))


def shortened(expr: Expr) -> Expr:
    """`expr`, or a shorter form of it with the factors that all its terms share taken out."""
    terms = terms_of(expr)
    if len(terms) < 2:
        return expr
    return min(expr, factored(terms, False), factored(terms, True), key=tree_size)


def factored(terms: list[Term], over_one_denominator: bool = False) -> Expr:
    shared = []
    for base in dict.fromkeys(base for term in terms for base, _ in term.scalars):
        powers = [dict(term.scalars).get(base, 0) for term in terms]
        if min(powers) > 0 or (min(powers) < 0 and (over_one_denominator or max(powers) < 0)):
            shared.append((base, min(powers)))
    common = Term(scalars=tuple(shared))
    after = _shared_start([term.chain[::-1] for term in terms])[::-1]
    chains = [term.chain[: len(term.chain) - len(after)] for term in terms]
    before = _shared_start(chains)
    middles = [product_of(chain[len(before) :]) for chain in chains]
    shape = next((middle.shape for middle in middles if middle.chain), middles[0].shape)
    rest = []
    for term, middle in zip(terms, middles, strict=True):
        padded = middle if middle.shape == shape else middle * term_of(Identity(shape[0]))
        rest.append(Term(term.coefficient, term.scalars) * common**-1 * padded)
    bracket = tidy(total(rest, shape))
    bracket = positive_first(min(bracket, expand(bracket), key=tree_size))
    return times(product_of(before).expr, bracket, common.expr, product_of(after).expr)


def _shared_start(chains: list[tuple[Expr, ...]]) -> list[Expr]:
    places = zip(*chains, strict=False)
    return [factors[0] for factors in takewhile(lambda each: len(set(each)) == 1, places)]


def positive_first(expr: Expr) -> Expr:
    """-a + b as b - a."""
    terms = terms_of(expr)
    if len(terms) < 2 or terms[0].coefficient > 0:
        return expr
    return total(sorted(terms, key=lambda term: term.coefficient < 0), expr.shape)
