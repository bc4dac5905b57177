"""Inequalities between sums, from inequalities between their terms."""

from __future__ import annotations

from collections.abc import Iterator

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.kernel.atoms import Atom, Linear, Poly, at
from derivations.kernel.indices import rename, value_of
from derivations.kernel.polynomials import combination, multiply, power
from derivations.kernel.sums import sum_over
from derivations.language import Expr, Index, Rel
from derivations.tactics.context import Context, attempt, over_indices
from derivations.tactics.reify import Reifier, integer_of, name_of


def excess(relation: Rel) -> Expr:
    """The side that is claimed to be larger, less the other."""
    return relation.rhs - relation.lhs if "<" in relation.op else relation.lhs - relation.rhs


def add_up(context: Context, term: Expr, indices: list[Index], nonnegative: Proof) -> list[Proof]:
    """From a proof that `term` ≥ 0 at new indices, that its sum is ≥ 0; then the bounds by each
    term, innermost sum first."""
    bounds = []
    for index in reversed(indices):
        term = lang.Sum(term, index)
        law = kernel.axiom("nonnegative-terms", term)
        both = kernel.detach(law, kernel.generalise(index, nonnegative))
        nonnegative = kernel.conjunct(both, 0)
        bounds.append(kernel.conjunct(both, 1))
    return [nonnegative, *bounds]


def summed_facts(context: Context) -> Iterator[Proof]:
    """Each known inequality about all indices, added up over them."""
    for formula, fact in context.of_kind(lang.ForAll):
        bound, body = over_indices(formula)
        if bound and isinstance(body, Rel) and body.op in ("<", "<=", ">", ">="):
            yield from attempt(_summed, context, bound, fact) or ()


def _summed(context: Context, bound: list[Index], fact: Proof) -> list[Proof]:
    indices = [index.renamed(f"#s{k}") for k, index in enumerate(bound)]
    instance = context.at(fact, *indices)
    assert isinstance(instance.conclusion, Rel)
    term = excess(instance.conclusion)
    total, *bounds = add_up(context, term, indices, context.arithmetic(term >= 0, [instance]))
    if instance.conclusion.op in ("<", ">") and len(indices) == 1:
        first = indices[0].low
        parts = [context.at(bounds[0], first), context.at(fact, first)]
        return [context.arithmetic(total.conclusion.args[1] > 0, parts)]
    return [total]


def general_terms(context: Context, poly: Poly, *beside: lang.Node) -> Iterator[tuple[Poly, Index]]:
    """Ways to write `poly` as one sum: its general term, and the index."""
    sums = [a for term in poly for a, e in term if a.kind == "sum" and e > 0]
    for size in sorted({name.indices[1] for factor in sums for name in factor.bound}):
        index = context.fresh(Index("i", integer_of(size)), *beside)
        yield combination((_open(t, size, name_of(index)), c) for t, c in poly.items()), index


def _open(term: tuple, size: Linear, root: Atom) -> Poly:
    options = [
        (_is_buried(name, factor), name, factor)
        for factor, exponent in term
        if factor.kind == "sum" and exponent > 0
        for name in factor.bound
        if name.indices[1] == size
    ]
    if not options:
        return multiply({term: 1}, power(value_of(size), -1))
    _, name, factor = max(options)
    body = sum_over(factor.args[0], *(other for other in factor.bound if other != name))
    return multiply({term: 1}, {((factor, -1),): 1}, rename(body, {name: at(root)}))


def _is_buried(name: Atom, total: Atom) -> bool:
    """An index inside a function cannot be summed away, so it is the one to compare terms at."""
    [term] = total.args[0]
    return any(name in a.names and a.args and a.kind != "inverse" for a, _ in term)


def by_terms(context: Context, goal: Rel) -> Proof | None:
    """Compare two sums term by term."""
    reify = Reifier(context, goal)
    for poly, index in general_terms(context, context.poly(excess(goal)), goal):
        term = reify(poly)
        claim = Rel({"<": ">", "<=": ">="}.get(goal.op, goal.op), term, 0)
        if proof := context.prove(claim, thorough=len(context.effort.open_goals) < 6):
            law = kernel.generalise(index, proof)
            if goal.op == "=":
                row, column = Index("#row", 1), Index("#column", 1)
                return context.algebra(goal, [kernel.Multiple(law, lang.ONE, (index, row, column))])
            return context.arithmetic(goal, _summed(context, [index], law))
    return None
