"""The best value of one entry, when all the others are held fixed."""

from __future__ import annotations

import derivations.language as dl
from derivations import calculus
from derivations.authoring import equals
from derivations.calculus.linear import cancelled
from derivations.catalog import soft_threshold as scalar
from derivations.catalog.soft_threshold import soft_threshold_minimum
from derivations.catalog.symbols import lam, soft_threshold
from derivations.language import Expr, Formula
from derivations.solve.argument import Argument
from derivations.solve.optimality import Entries
from derivations.solve.solution import Update


def parabola(argument: Argument, each: Entries) -> tuple[Expr, Expr, Expr]:
    """a and z of the smooth part along one entry, times a positive factor; and that factor."""
    analysis = argument.analysis
    smooth, symmetric = argument.problem.oriented(analysis.smooth), analysis.symmetric
    position = each.indices if len(each.indices) != 1 else each.indices[0]
    a, z, _ = calculus.coordinate_problem(smooth, each.unknown, position, symmetric)
    if a == dl.ZERO:
        return a, z, dl.ONE
    scaled = cancelled(a, z)
    return scaled if analysis.assumptions.holds(scaled[2] > 0) else (a, z, dl.ONE)


def coordinate_update(argument: Argument, each: Entries) -> None:
    d, unknown, u = argument.d, each.unknown, argument.names.spare("vuzxq")
    a, z, scale = parabola(argument, each)
    if a == dl.ZERO:
        return
    threshold = calculus.tidy(scale * each.weight)
    subscript = "".join(index.name for index in each.indices) or unknown.name
    why = f"How strongly the smooth part pulls {each.value} away from zero."
    rho = d.let(argument.names.new(rf"\rho_{{{subscript}}}", rf"\zeta_{{{subscript}}}"), z, why)

    def with_entry(value: Expr) -> list[Expr]:
        if unknown.is_scalar:
            return argument.moved(unknown, value)
        if value == dl.ZERO:
            return argument.moved(unknown, unknown - each.step(each.value))
        return argument.moved(unknown, unknown + each.step(value - each.value))

    change = argument.worsening(with_entry(u), with_entry(dl.ZERO))
    why = f"Set {each.value} to {u}, and keep the terms that depend on it."
    curve = calculus.tidy(a * u**2 / 2 - rho * u + threshold * abs(u))
    d.chain(change if scale == dl.ONE else scale * change, equals(curve, why, ()))
    penalised = unknown in argument.analysis.weights
    new = soft_threshold(rho, threshold) if penalised else rho
    new = new if a == dl.ONE else new / a
    kind = dl.UniqueMaximiser if argument.problem.maximise else dl.UniqueMinimiser
    best = kind(argument.loss(*with_entry(u)), u, new)

    def at_vertex() -> Formula:
        if not penalised:
            return d.step(best, "This is the vertex of the parabola.", ())
        at = {scalar.a: a, scalar.z: rho, lam: threshold}
        known = d.recall(soft_threshold_minimum, "This is the problem in one variable.", at, part=2)
        facts = [known, *argument.known]
        return d.step(best, "The two objectives have the same optimum.", facts, opaque=new)

    if argument.analysis.assumptions.holds(a > 0):
        d.step(a > 0, "The parabola is not flat.", argument.known)
        update = at_vertex()
    else:
        why, then = "Suppose that the parabola is not flat.", "So it has one best value."
        with d.suppose(a > 0, why=why, then=then) as block:
            at_vertex()
        update = block.statement
    d.conclude(update, f"This is the coordinate update for {each.value}.", update)
    d.keep(f"update {unknown.name}", new)
    argument.formulas.updates.append(Update(unknown, each.indices, new, rho, a, each.weights))
