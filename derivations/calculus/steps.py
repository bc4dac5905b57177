"""A derivative worked out in steps that are small enough to teach from."""

from __future__ import annotations

from typing import Any

from derivations.calculus.derivatives import (
    differentiate,
    differentiator,
    work_out,
)
from derivations.calculus.indices import rename_apart
from derivations.calculus.rules import Differentiator
from derivations.calculus.terms import Term, term_of, terms_of
from derivations.calculus.tidying import times
from derivations.calculus.transposes import Symmetric
from derivations.language import Add, Call, Derivative, Expr, Mul, Sum, Trace, add_all, alike


def differentiation_steps(
    expr: Any, variable: Any, symmetric: Symmetric = ()
) -> list[tuple[Expr, str]]:
    """The successive right-hand sides for `Derivative(expr, variable)`, each with its reason.

    The last is `differentiate(expr, variable, symmetric)`.
    """
    wanted = Derivative(expr, variable)
    result = differentiate(expr, variable, symmetric)
    rules = differentiator(wanted, symmetric)
    body = rules.prepared(wanted.body)
    if not rules.varies(body):
        return [(result, "Nothing here depends on the variable, so the derivative is zero.")]
    steps = []
    while isinstance(body, Call) and not body.entrywise:
        body = rules.unfolded(body)
    if isinstance(wanted.body, Derivative):
        steps.append((rules.unworked(body), "Put in the first derivative."))
    elif isinstance(wanted.body, Call):
        steps.append((rules.unworked(body), "Write out the definition."))
    split = _term_by_term(body, rules)
    if split != rules.unworked(body):
        steps.append((split, _linearity_reason(body, rules)))
    rules.holding = True
    held = rules.of(body)
    worked = work_out(held, rules.symmetric)
    if worked != held:
        steps.append((held, _outer_reason(body, rules)))
        steps.append((worked, "Work out the inner derivatives."))
        steps.append((result, "Gather the signs and the constant factors."))
    else:
        steps.append((result, "Differentiate each part."))
    kept: list[tuple[Expr, str]] = []
    for value, reason in steps:
        value = rename_apart(value, wanted.position)
        if not alike(value, kept[-1][0] if kept else wanted):
            kept.append((value, reason))
    return [*kept[:-1], (result, (kept or steps)[-1][1])]


def _term_by_term(expr: Expr, rules: Differentiator) -> Expr:
    parts = []
    for term in terms_of(expr):
        if not rules.varies(term.expr):
            continue
        scale, rest = term.split(rules.varies)
        core = rest.expr
        if isinstance(core, Sum):
            inner: Expr = Sum(_term_by_term(core.body, rules), core.index, core.skip)
        elif terms_of(core) != [term_of(core)]:
            inner = _term_by_term(core, rules)
        else:
            inner = rules.unworked(core)
        parts.append(times(scale.expr, inner))
    return add_all(parts, rules.unworked(expr).shape)


def _linearity_reason(body: Expr, rules: Differentiator) -> str:
    terms = terms_of(body)
    parts = [term.split(rules.varies) for term in terms if rules.varies(term.expr)]
    remarks = []
    if any(scale != Term() for scale, _ in parts):
        remarks.append("constant factors stay in front")
    if len(parts) < len(terms):
        remarks.append("constant terms drop out")
    return "Differentiate term by term" + ("; " if remarks else "") + ", and ".join(remarks) + "."


def _outer_reason(body: Expr, rules: Differentiator) -> str:
    def is_product(term: Term) -> bool:
        rest = term.split(rules.varies)[1]
        factors = [base for base, _ in rest.scalars] + [f for f in rest.chain if rules.varies(f)]
        if len(factors) != 1 or any(power != 1 for _, power in rest.scalars):
            return len(factors) > 1
        core = factors[0]
        if isinstance(core, Sum | Add | Trace):
            return any(map(is_product, terms_of(core if isinstance(core, Add) else core.args[0])))
        return isinstance(core, Mul) and sum(map(rules.varies, core.args)) > 1

    if any(map(is_product, terms_of(body))):
        return "By the product rule, differentiate one factor at a time."
    return "By the chain rule, multiply the outer derivative by the inner one."
