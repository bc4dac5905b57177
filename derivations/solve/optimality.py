"""The conditions that hold exactly at the optima of a convex quadratic, with or without L1."""

from __future__ import annotations

import derivations.language as dl
from derivations.authoring import at_least, equals
from derivations.calculus import entry
from derivations.calculus.rules import unit_matrix
from derivations.catalog import soft_threshold as scalar
from derivations.catalog.soft_threshold import soft_threshold_minimum
from derivations.catalog.symbols import lam, soft_threshold
from derivations.language import Eq, Expr, Formula, Index, Var
from derivations.solve.analysis import entry_of
from derivations.solve.argument import Argument, inner


class Entries:
    """One unknown, looked at entry by entry."""

    def __init__(self, argument: Argument, unknown: Var) -> None:
        axes = entry_of(unknown, argument.best)
        self.unknown, self._place = unknown, axes
        self.indices = tuple(axis for axis in axes if isinstance(axis, Index))
        self.unit = unit_matrix(unknown.shape, *axes)
        self.weights = argument.analysis.weights.get(unknown, dl.ZERO)
        self.hidden: list[Expr] = []
        if any(isinstance(node, dl.Table) for node in self.weights.walk()):
            name = argument.names.new("c", r"\omega")
            self.weights = argument.d.let(name, self.weights, "Name the weights of the penalty.")
            self.hidden.append(self.weights)
        self.weight = self.weights if self.weights.is_scalar else entry(self.weights, *axes)
        if self.weights != dl.ZERO:
            claim = dl.for_all([i for i in self.indices if i in self.weight.free], self.weight >= 0)
            why = "No weight of the penalty is negative."
            self.signed = argument.d.step(claim, why, argument.known)
        self.value = self.of(unknown)

    def of(self, array: Expr) -> Expr:
        return array if array.is_scalar else dl.Entry(array, *self._place)

    def step(self, length: Expr) -> Expr:
        return length if self.unknown.is_scalar else length * self.unit

    def total(self, term: Expr) -> Expr:
        for index in reversed(self.indices):
            term = dl.Sum(term, index)
        return term


def _kkt(slope: Expr, x: Expr, weight: Expr) -> Formula:
    """Some slope of the penalty at x cancels that of the smooth part."""
    away = dl.Implies(dl.Ne(x, 0), Eq(slope + weight * dl.sign(x), 0))
    return away & dl.Implies(Eq(x, 0), abs(slope) <= weight)


def optimality_conditions(argument: Argument, penalised: dict[Var, Entries]) -> Formula:
    """Prove that the unknowns are optimal exactly when the conditions hold; return that."""
    d, optimum = argument.d, argument.problem.optimum
    conditions: dict[Var, Formula] = {}
    for unknown, g in argument.slopes.items():
        conditions[unknown] = Eq(g, 0)
        if each := penalised.get(unknown):
            met = _kkt(each.of(g), each.value, each.weight)
            conditions[unknown] = dl.for_all(each.indices, met)
    joined = dl.all_of(list(conditions.values()))
    subject = "the KKT conditions" if penalised else "a zero gradient"
    with d.suppose(joined, why=f"Suppose {subject}.", then="So this is sufficient.") as sufficient:
        _sufficient(argument, penalised, joined)
    with d.suppose(
        argument.best, why=f"Now take any {optimum}.", then="So it is also necessary."
    ) as necessary:
        shown = [
            _subgradient_is_met(argument, penalised[unknown])
            if unknown in penalised
            else _slope_is_zero(argument, unknown)
            for unknown in argument.unknowns
        ]
        if len(shown) > 1:
            d.step(joined, "Put these together.", shown, opaque=list(argument.slopes.values()))
    make = d.conclude if penalised else d.step
    both = [necessary.statement, sufficient.statement]
    return make(dl.Iff(argument.best, joined), "Both directions hold.", both)


def _sufficient(argument: Argument, penalised: dict[Var, Entries], conditions: Formula) -> None:
    d, slopes = argument.d, list(argument.slopes.values())
    rivals = [argument.names.like(unknown, "uzrps") for unknown in argument.unknowns]
    moves = [rival - unknown for rival, unknown in zip(rivals, argument.unknowns, strict=True)]
    with d.suppose(for_any=rivals, why="Take any other point.", then="It is no better.") as beaten:
        bend, bends_up = argument.form_at(*moves)
        parts, bounds = [], []
        for unknown, rival, g in zip(argument.unknowns, rivals, slopes, strict=True):
            if each := penalised.get(unknown):
                there = each.of(rival)
                term = each.of(g) * (there - each.value)
                term += each.weight * (abs(there) - abs(each.value))
                facts, hidden = [conditions, each.signed], [*slopes, *each.hidden]
                why = "In each entry, the penalty rises at least as fast as the rest falls."
                bound = d.step(dl.for_all(each.indices, term >= 0), why, facts, opaque=hidden)
                if each.indices:
                    bound = d.step(
                        each.total(term) >= 0, "Add up the entries.", bound, opaque=hidden
                    )
                parts.append(each.total(term))
                bounds.append(bound)
            else:
                parts.append(inner(g, rival - unknown))
        if penalised:
            weights = [named for each in penalised.values() for named in each.hidden]
            facts = [*bounds, *([conditions] if len(penalised) < len(slopes) else [])]
            drop = at_least(
                bend, "The other terms are not negative.", facts, [*slopes, bend, *weights]
            )
        else:
            drop = equals(bend, "The gradient is zero.", conditions, [*slopes, bend])
        d.chain(
            argument.worsening(rivals),
            equals(dl.Add(*parts, bend), "Multiply out, and group the terms by degree.", ()),
            drop,
            at_least(0, "This was shown above.", bends_up, bend),
        )
    d.step(argument.best, f"So this is a {argument.problem.optimum}.", beaten.statement)


def _only(argument: Argument, unknown: Var, move: Expr) -> list[Expr]:
    return [move if each == unknown else dl.zero(each.shape) for each in argument.unknowns]


def _no_better(argument: Argument, unknown: Var, value: Expr, change: Expr, why: str) -> Formula:
    """At an optimum, the `change` from giving an unknown this value is not negative, for any t."""
    d, t, point = argument.d, argument.names.spare("tr"), argument.moved(unknown, value)
    with d.suppose(for_any=t, why=why, then="No such move does better.") as moves:
        compared = d.instance(argument.best, *point, why="Compare the two points.")
        d.chain(
            change,
            equals(argument.worsening(point), "This is the change in the objective.", ()),
            at_least(0, "By the comparison.", compared, [argument.loss(*point), argument.here]),
        )
    return moves.statement


def _slope_is_zero(argument: Argument, unknown: Var) -> Formula:
    """A short enough step against a gradient that is not zero would do better."""
    d, g = argument.d, argument.slopes[unknown]
    bend, bends_up = argument.form_at(*_only(argument, unknown, g))
    length = g**2 if g.is_scalar else dl.norm2(g)
    t = argument.names.spare("tr")
    why = "Step against the gradient, by any multiple of it."
    steps = _no_better(argument, unknown, unknown - t * g, t**2 * bend - t * length, why)
    defined = d.step(dl.Ne(bend + 1, 0), "So a short step can be chosen.", bends_up, opaque=bend)
    tried = d.instance(steps, length / (bend + 1), why="Take this one.")
    why = "The left side is minus a square, which must then be zero."
    flat = d.step(Eq(length, 0), why, [tried, defined], opaque=[bend, length])
    return d.step(Eq(g, 0), "Only zero has no length.", flat, opaque=g)


def _subgradient_is_met(argument: Argument, each: Entries) -> Formula:
    if not each.indices:
        return _entry_is_optimal(argument, each)
    with argument.d.suppose(
        for_any=each.indices, why="Take any entry.", then="The conditions hold for it."
    ) as block:
        _entry_is_optimal(argument, each)
    return block.statement


def _entry_is_optimal(argument: Argument, each: Entries) -> Formula:
    """A soft-threshold step from an entry that fails its conditions would do better."""
    d, unknown, x, weight = argument.d, each.unknown, each.value, each.weight
    g = each.of(argument.slopes[unknown])
    bend, bends_up = argument.form_at(*_only(argument, unknown, each.unit))
    t = argument.names.spare("tr")
    change = t**2 * bend + t * g + weight * (abs(x + t) - abs(x))
    moves = _no_better(argument, unknown, unknown + each.step(t), change, "Move it by any amount.")
    steep = dl.Mul(2, bend) + 1
    d.step(steep > 0, "So a slightly steeper parabola is never flat.", bends_up, opaque=bend)
    z = steep * x - g
    why = "A soft-threshold step, with that parabola."
    s = d.let(argument.names.new(*"sr"), soft_threshold(z, weight) / steep, why)
    met = d.recall(
        soft_threshold_minimum,
        "The threshold meets its own conditions.",
        {scalar.a: steep, scalar.z: z, lam: weight},
        part=0,
        stating=_kkt(g + steep * (s - x), s, weight),
    )
    tried = d.instance(moves, s - x, why="Try the move to it.")
    hidden = [s, bend, g, *each.hidden]
    why = "Any other value would do better than the optimum."
    still = d.step(Eq(s, x), why, [met, tried, bends_up, each.signed], opaque=hidden)
    why = "Put this into the conditions that the threshold meets."
    return d.step(_kkt(g, x, weight), why, [met, still], opaque=hidden)
