"""Bounds on exponentials and logarithms. All of them come from exp(x) ≥ 1 + x."""

from __future__ import annotations

from itertools import combinations

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.kernel.atoms import frozen
from derivations.language import Expr
from derivations.tactics.context import Context, attempt, subterms
from derivations.tactics.problem import Problem

MOST_EXPONENTS = 4


def _tangents(context: Context, exponent: Expr) -> list[Proof]:
    for condition in lang.conditions(exponent):
        context.need(condition)
    return [kernel.axiom("exp-tangent", side) for side in (exponent, -exponent)]


def by_tangents(problem: Problem) -> Proof | None:
    """Try the tangent at each exponent or logarithm in play, and at each difference of two."""
    context, atoms = problem.context, problem.atoms()
    waves = [problem.reify(a.args[0]) for a in atoms if a.kind in ("sin", "cos")]
    problem.add(kernel.axiom("pythagoras", angle) for angle in waves)
    if not any(factor.kind in ("exp", "log") for factor in atoms):
        return problem.conclude()
    found = [
        part.arg if part.name == "exp" else part
        for formula in problem.formulas()
        for part in subterms(formula)
        if isinstance(part, lang.Func) and part.name in ("exp", "log") and part.is_scalar
    ]
    found += [problem.reify(a.args[0]) for a in atoms if a.kind == "exp"]
    found += [problem.reify.atom(a) for a in atoms if a.kind == "log"]
    distinct: dict[object, Expr] = {}
    for value in found:
        distinct.setdefault(frozen(context.poly(value)), value)
    exponents = list(distinct.values())[:MOST_EXPONENTS]
    singles = [attempt(_tangents, context, value) or [] for value in exponents]
    pairs = [attempt(_tangents, context, a - b) or [] for a, b in combinations(exponents, 2)]
    # One at a time first: z3 slows sharply with each unknown that a fact ties in.
    together = [[law for laws in group for law in laws] for group in (singles, pairs)]
    for laws in (*singles, *pairs, *together):
        if laws and (proof := problem.conclude(*laws)):
            return proof
    return None
