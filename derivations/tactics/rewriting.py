"""Replacing equals by equals, also inside functions and defined notions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.language import Eq, Expr, Formula, Rel, Var, substitute
from derivations.tactics.context import Context, Tactic, attempt


def reversed_equation(context: Context, equality: Proof) -> Proof:
    left = equality.conclusion.args[1]
    hole = context.fresh(Var("u", *left.shape), equality.conclusion)
    return kernel.rewrite(Eq(hole, left), hole, equality, context.algebra(Eq(left, left)))


def with_hole(node: Any, term: Expr, hole: Var) -> Any:
    """`node` with `hole` for each occurrence of `term` that no binder captures."""
    if isinstance(term, Var):
        return substitute(node, {term: hole})
    if node == term:
        return hole
    if not isinstance(node, lang.Node) or not term.free <= node.free:
        return node
    if node.averages and term.random:
        return node
    shielded = () if term.free.isdisjoint(node.bound) else node.scoped
    return type(node)(
        *(a if k in shielded else with_hole(a, term, hole) for k, a in enumerate(node.args))
    )


def rewritten(context: Context, proof: Proof, equality: Proof) -> Proof:
    """A fact with the equation's left side replaced by its right."""
    term = equality.conclusion.args[1]
    hole = Var("#hole", *term.shape)
    return kernel.rewrite(with_hole(proof.conclusion, term, hole), hole, equality, proof)


def prove_rewritten(
    context: Context, goal: Formula, equality: Proof, within: Context | None = None
) -> Proof | None:
    """Prove the goal with the equation's left side replaced by its right."""
    term, value = equality.conclusion.args[1:]
    hole = Var("#hole", *term.shape)
    template = with_hole(goal, term, hole)
    if hole not in template.free and within is None:
        return None
    inner = (within or context).need(substitute(template, {hole: value}))
    return kernel.rewrite(template, hole, reversed_equation(context, equality), inner)


def transitively(links: Sequence[Proof]) -> Proof:
    """From a R b, b R c and so on, how the first and the last compare."""
    proof = links[0]
    for link in links[1:]:
        (before, first, middle), (after, _, last) = proof.conclusion.args, link.conclusion.args
        a, b, c = (Var(f"#link{k}", *first.shape) for k in range(3))
        if str(after) == "=":
            proof = kernel.rewrite(Rel(before, first, a), a, link, proof)
        else:
            op = before if str(before) in ("<", ">") else after
            law = kernel.arithmetic(
                lang.Implies(Rel(before, a, b) & Rel(after, b, c), Rel(op, a, c))
            )
            law = kernel.specialise(law, {a: first, b: middle, c: last})
            proof = kernel.detach(law, kernel.conjoin(proof, link))
    return proof


def abstracted(
    context: Context, goal: Formula, terms: Sequence[Expr], derive: Tactic
) -> Proof | None:
    """Prove the goal for any values in place of `terms`, so that they are never multiplied out."""
    if not terms:
        return derive(context, goal)
    values = {Var(f"#any{k}", *term.shape): term for k, term in enumerate(terms)}

    def general(formula: Formula) -> Formula:
        for hole, term in values.items():
            formula = with_hole(formula, term, hole)
        return formula

    inner = Context(context.effort).assuming(*map(general, context.facts))
    proof = derive(inner, general(goal))
    return proof and context.close(kernel.specialise(proof, values))


def by_substitution(context: Context, goal: Formula) -> Proof | None:
    """Remove a variable that a known equation gives outright, from the goal and the facts."""
    for formula, fact in context.of_kind(Rel):
        for variable, value in ((formula.lhs, formula.rhs), (formula.rhs, formula.lhs)):
            solved = formula.op == "=" and type(variable) is Var and variable not in value.free
            if solved and (variable in goal.free or goal == lang.FALSE) and not value.random:
                equality = fact if variable is formula.lhs else reversed_equation(context, fact)
                others = [
                    attempt(rewritten, context, other, equality)
                    if variable in known.free
                    else other
                    for known, other in context.facts.items()
                    if other is not fact
                ]
                within = context.only(*filter(None, others))
                return prove_rewritten(context, goal, equality, within)
    return None


def by_rewriting(context: Context, goal: Formula) -> Proof | None:
    """Use a known equation whose left side stands, as written, in the goal."""
    for formula, fact in context.of_kind(Rel):
        if formula.op == "=" and formula.lhs.free and not isinstance(formula.lhs, lang.Variable):
            if not isinstance(formula.lhs, lang.Call) or formula.lhs.unfolded != formula.rhs:
                rest = context.only(
                    *(other for other in context.facts.values() if other is not fact)
                )
                if proof := attempt(prove_rewritten, rest, goal, fact):
                    return proof
    return None
