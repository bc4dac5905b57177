"""The closed form: solving the linear optimality conditions for one unknown after another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import derivations.language as dl
from derivations import calculus
from derivations.authoring import above, equals
from derivations.calculus import LinearSystem, tidy
from derivations.calculus.terms import Term, product_of, term_of, terms_of, total
from derivations.language import Eq, Expr, Formula, Var
from derivations.solve.analysis import Analysis
from derivations.solve.argument import Argument
from derivations.solve.assumptions import squares_in


class Stage(NamedTuple):
    #: The unknown's own condition, with the unknowns of earlier stages put in.
    equation: dl.Rel
    system: LinearSystem
    #: The system with a common left factor dropped. It then gives one optimum, perhaps of many.
    reduced: LinearSystem | None = None

    @property
    def solved(self) -> LinearSystem:
        return self.reduced or self.system


@dataclass
class Plan:
    stages: list[Stage]
    #: Why there is no closed form; empty if there is one.
    obstacle: str = ""
    #: Whether the closed form is shown to be the only optimum.
    unique: bool = True


def _regular(matrix: Expr) -> Formula:
    return dl.Ne(matrix, 0) if matrix.is_scalar else dl.Invertible(matrix)


def _divisors(system: LinearSystem) -> list[Expr]:
    return [side for side in (system.left, system.right) if dl.constant_value(side) is None]


def plan_elimination(analysis: Analysis) -> Plan:
    """Scalars such as an intercept go first, so that the rest is one matrix equation."""
    assumptions, unknowns = analysis.assumptions, analysis.problem.unknowns
    stages: list[Stage] = []
    before = [*assumptions.added]
    order = sorted(reversed(unknowns), key=lambda each: sum(n != dl.ONE for n in each.shape))
    for unknown in order:
        slope = _remaining_slope(analysis, unknown, stages)
        try:
            system = calculus.linear_system(Eq(slope, 0), unknown, assumptions.symmetric)
        except calculus.NotLinear as error:
            assumptions.added = before
            return Plan([], str(error))
        reduced = _without_common_factor(system, analysis) if len(unknowns) == 1 else None
        stages.append(Stage(Eq(slope, 0), system, reduced))
        for divisor in _divisors(stages[-1].solved):
            definite = _positive_form(analysis, stages, divisor)
            if definite is None and not assumptions.need(_regular(divisor)):
                assumptions.added = before
                return Plan([], f"{divisor} has no inverse")
    if stages[0].reduced:
        dropped = terms_of(stages[0].system.left)[0].chain[0]
        return Plan(stages, unique=assumptions.holds(_regular(dropped)))
    return Plan(stages)


def _remaining_slope(analysis: Analysis, unknown: Var, stages: list[Stage]) -> Expr:
    """The gradient in `unknown`, where the unknowns of `stages` have their best values."""

    def eliminated(expr: Expr) -> Expr:
        expr = calculus.unfold_in(expr, *analysis.problem.unknowns)
        for stage in stages:
            expr = dl.substitute(expr, {stage.system.unknown: stage.system.solution})
        return expr

    # Putting a mean into the objective first gives the same gradient, with both factors centred.
    if (
        stages
        and unknown.is_scalar
        and all(isinstance(stage.system.left, dl.Size) for stage in stages)
    ):
        symmetric = analysis.assumptions.symmetric
        return calculus.differentiate(eliminated(analysis.smooth), unknown, symmetric)
    return eliminated(analysis.slope(unknown))


def _without_common_factor(system: LinearSystem, analysis: Analysis) -> LinearSystem | None:
    """K(K + λI)a = Ky holds if (K + λI)a = y, which may be solvable where K is singular."""
    sides = terms_of(system.left), terms_of(system.target)
    starts = {term.chain[:1] for side in sides for term in side}
    if len(starts) != 1 or not (start := starts.pop()) or not start[0].is_square:
        return None
    if isinstance(start[0], dl.Identity) or any(len(term.chain) < 2 for term in sides[1]):
        return None
    identity = dl.Identity(start[0].shape[0])
    left, target = (
        total(
            [Term(t.coefficient, t.scalars) * product_of((identity, *t.chain[1:])) for t in side],
            old.shape,
        )
        for side, old in zip(sides, (system.left, system.target), strict=True)
    )
    reduced = system._replace(left=left, target=target)
    stage = Stage(system.equation, system, reduced)
    definite = _positive_form(analysis, [stage], left) is not None
    return reduced if definite or analysis.assumptions.holds(_regular(start[0])) else None


class Squares(NamedTuple):
    """vᵀAv as a sum of squares, which is positive whatever the `followers` are."""

    vector: Var
    form: Expr
    followers: dict[Var, Expr]


def _positive_form(analysis: Analysis, stages: list[Stage], matrix: Expr) -> Squares | None:
    """The squares that show the matrix of the last stage to be definite, if there are such."""
    if matrix.is_scalar:
        return None
    system, unknowns = stages[-1].solved, analysis.problem.unknowns
    v, followers = analysis.names.spare("vzxq", matrix.shape[0]), {}
    if len(stages) == 1:
        terms = [term_of(v.T) * term * term_of(v) for term in terms_of(matrix)]
        squares = squares_in(total(terms, dl.SCALAR), [v])
        if squares is None:
            return None
        form = dl.add_all([square.expr for square in squares])
    elif v.shape == system.unknown.shape:
        # What elimination leaves is the quadratic part, with the earlier unknowns following v.
        directions: dict[Expr, Var] = dict(zip(unknowns, analysis.directions, strict=True))
        moves = {each: dl.zero(each.shape) for each in directions} | {system.unknown: v}
        for stage in reversed(stages[:-1]):
            follows = calculus.leading_part(stage.system.solution, *unknowns)
            if analysis.problem.varies(follows):
                moves[stage.system.unknown] = tidy(dl.substitute(follows, moves))
                followers[directions[stage.system.unknown]] = moves[stage.system.unknown]
        point = [h if h in followers else moves[each] for each, h in directions.items()]
        form = tidy(analysis.problem.oriented(dl.Mul(2, system.scale)) * analysis.form_at(point))
    else:
        return None
    positive = analysis.assumptions.holds(dl.Implies(dl.Ne(v, 0), form > 0))
    return Squares(v, form, followers) if positive else None


def closed_form(argument: Argument, plan: Plan, optimal: Formula) -> None:
    """`optimal` is the step that equates being optimal with a zero gradient."""
    d, best = argument.d, argument.best
    flat, slopes = optimal.args[1], argument.slopes
    if not plan.stages:
        explicit = dl.all_of(
            [*dict.fromkeys(Eq(g, 0) for g in argument.formulas.gradient.values())]
        )
        same = d.step(dl.Iff(flat, explicit), "Write out the gradient.", ())
        d.conclude(
            dl.Iff(best, explicit), "These equations describe every optimum.", [optimal, same]
        )
        return
    links, solved, unique = [optimal], list[dl.Rel](), plan.unique
    for count, stage in enumerate(plan.stages):
        unknown, system = stage.system.unknown, stage.system.equation
        facts = _regularity(argument, plan.stages[: count + 1])
        answer = Eq(unknown, stage.solved.solution)
        condition = Eq(slopes[unknown], 0)
        why = f"Collect the terms in {unknown}."
        if solved:
            before = dl.all_of(solved)
            with d.suppose(
                before, why="Put in what is known.", then="So one unknown is gone."
            ) as block:
                why = f"Substitute it in the gradient in {unknown}."
                put = d.step(Eq(slopes[unknown], stage.equation.lhs), why, before)
                why = f"Collect the terms in {unknown}."
                collected = d.step(dl.Iff(stage.equation, system), why, ())
                d.step(dl.Iff(condition, system), "Join the two.", [put, collected])
            links.append(block.statement)
        else:
            links.append(d.step(dl.Iff(condition, system), why, ()))
        if len(plan.stages) == 1:
            why = "These are the optimality conditions."
            links = [d.conclude(dl.Iff(best, d.keep("system", system)), why, links)]
        if stage.reduced:
            shorter = stage.reduced.equation
            why = "Both sides start with the same factor."
            if unique:
                factor = _regular(terms_of(stage.system.left)[0].chain[0])
                factor = d.step(factor, "It follows from the assumptions.", argument.known)
                links.append(d.step(dl.Iff(system, shorter), why, factor))
            else:
                links.append(d.step(dl.Implies(shorter, system), why, ()))
            system = shorter
        if system != answer:
            why = "Divide." if stage.solved.left.is_scalar else "Multiply by the inverse."
            links.append(d.step(dl.Iff(system, answer), why, facts))
        solved.append(answer)
    answers = dl.all_of(solved[::-1])
    if not unique:
        d.conclude(dl.Implies(answers, best), f"This is a {argument.problem.optimum}.", links)
    else:
        why = f"So there is exactly one {argument.problem.optimum}."
        d.conclude(dl.Iff(best, answers), why, links)
    for answer in reversed(solved):
        argument.formulas.optimum[answer.lhs] = d.keep(f"solution {answer.lhs.name}", answer.rhs)


def _regularity(argument: Argument, stages: list[Stage]) -> list[Formula]:
    """The steps that show that the last stage can be solved."""
    d, analysis, system = argument.d, argument.analysis, stages[-1].solved
    facts = []
    for divisor in _divisors(system):
        fact = _regular(divisor)
        if fact in argument.known:
            facts.append(fact)
        elif (form := _positive_form(analysis, stages, divisor)) is not None:
            facts.append(_definite(argument, divisor, form))
        elif divisor.is_scalar:
            facts.append(d.step(fact, "The coefficient is not zero.", argument.known))
        else:
            why = "By the assumptions, this matrix sends no vector but zero to zero."
            facts.append(d.step(fact, why, argument.known))
    return facts


def _definite(argument: Argument, matrix: Expr, squares: Squares) -> Formula:
    v, form = squares.vector, dl.substitute(squares.form, squares.followers)
    hidden = [move for move in squares.followers.values() if move.children]
    d, why, then = argument.d, "Take any vector but zero.", "So the form is positive."
    with d.suppose(dl.Ne(v, 0), for_any=v, why=why, then=then) as positive:
        d.chain(
            v.T @ matrix @ v,
            equals(form, "Multiply out, and recognise squares.", ()),
            above(0, "No term is negative, and one is positive.", argument.known, hidden),
        )
    definite = d.step(dl.Succ(matrix, 0), "The matrix is also symmetric.", positive.statement)
    why = "A positive definite matrix has an inverse."
    return d.step(dl.Invertible(matrix), why, definite, opaque=matrix)
