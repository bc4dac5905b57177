"""Arithmetic with help: squares, summed facts, minimisers and the known equations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.kernel.atoms import Atom
from derivations.language import FALSE, Expr, Formula, Rel
from derivations.tactics.context import Context, attempt, subterms
from derivations.tactics.equations import reduced
from derivations.tactics.logic import negation
from derivations.tactics.reify import Reifier
from derivations.tactics.relations import Equations
from derivations.tactics.scalars import (
    atoms_in,
    conclude,
    gaps,
    relevant,
    usable_facts,
)
from derivations.tactics.squares import (
    Square,
    cauchy_schwarz,
    definite_forms,
    hidden_square,
    norm_square,
    quadratic_form,
    written_squares,
)
from derivations.tactics.sums import summed_facts

MOST_POINTS = 4


class Problem:
    """A goal, with a growing stock of facts that bear on it."""

    def __init__(self, context: Context, goal: Formula) -> None:
        self.context, self.goal = context, goal
        self.facts = usable_facts(context, goal)
        self.squares: dict[Expr, Square] = {}
        self.reify = Reifier(context, goal)
        self._span: Equations | None = None
        self._reduced: set[Expr] = set()

    def formulas(self) -> list[Formula]:
        return [self.goal, *(f.conclusion for f in relevant(self.context, self.goal, self.facts))]

    def atoms(self) -> list[Atom]:
        polys = (self.context.poly(gap) for formula in self.formulas() for gap in gaps(formula))
        return list(dict.fromkeys(factor for poly in polys for factor in atoms_in(poly)))

    def add_squares(self, squares: Iterable[Square | None]) -> None:
        for square in squares:
            if square and square.value not in self.squares:
                self.squares[square.value] = square
                self.facts.append(square.nonnegative)

    def points(self, shape: lang.Shape) -> list[Expr]:
        """Values at which to try a fact about all vectors of a shape."""
        about = lang.Items(*(self.formulas() if self.goal == FALSE else [self.goal]))
        found: list[Expr] = sorted((v for v in about.free if type(v) is lang.Var), key=hash)
        found += [
            point for optimum, _ in self.context.of_kind(lang.Optimum) for point in optimum.point
        ]
        return [point for point in dict.fromkeys(found[::-1]) if point.shape == shape][:MOST_POINTS]

    def reduce(self) -> None:
        """Add the reduced form of each comparison, where equations between arrays give one."""
        self._span = self._span or Equations(self.context, self.goal, scalars=False)
        values = [*gaps(self.goal), *(gap for fact in self.facts for gap in gaps(fact.conclusion))]
        for value in values:
            if value not in self._reduced:
                self._reduced.add(value)
                if proof := attempt(reduced, self._span, value):
                    self._reduced.update(gaps(proof.conclusion))
                    self.facts.append(proof)

    def conclude(self, goal: Formula | None = None) -> Proof | None:
        return conclude(self.context, self.goal if goal is None else goal, self.facts)


def _as_written(problem: Problem) -> None:
    context = problem.context
    problem.facts += summed_facts(context)
    problem.facts += _universals(problem)
    for formula in problem.formulas():
        problem.add_squares(written_squares(context, formula))
    for formula, fact in context.of_kind(Rel):
        if formula.op == "!=" and not formula.lhs.is_scalar:
            problem.facts += filter(None, [attempt(_nonzero_norm, context, formula, fact)])


def _nonzero_norm(context: Context, formula: Rel, fact: Proof) -> Proof:
    array = formula.lhs if isinstance(formula.rhs, lang.Zero) else formula.lhs - formula.rhs
    square = norm_square(context, array)
    small = square.value <= 0
    zero = kernel.deduce(
        small, norm_square(context.assuming(small), array).vanish(kernel.assume(small))
    )
    return context.arithmetic(square.value > 0, [zero, fact])


def _universals(problem: Problem) -> Iterator[Proof]:
    """Facts about all values, such as being a minimiser, at the points in play."""
    context = problem.context
    forms = {
        kernel.conjunct(kernel.unfold(fact), 1).conclusion for _, fact in definite_forms(context)
    }
    pending = [fact for formula, fact in context.of_kind(lang.ForAll) if formula not in forms]
    for fact in pending:
        variable = fact.conclusion.args[0]
        for point in problem.points(variable.shape) if isinstance(variable, lang.Var) else ():
            instance = kernel.instantiate(fact, point)
            if isinstance(instance.conclusion, lang.ForAll):
                pending.append(instance)
            else:
                yield instance


def _between_norms(problem: Problem) -> None:
    """Cauchy–Schwarz, for each two vectors whose norms are in the goal."""
    norms = (part for part in subterms(problem.goal) if isinstance(part, lang.Norm))
    vectors = dict.fromkeys(norm.arg for norm in norms if norm.kind == "2")
    for first, second in combinations(vectors, 2):
        if first.shape == second.shape and first.shape[1] == lang.ONE and not first.is_scalar:
            problem.facts.append(cauchy_schwarz(problem.context, first, second))


def _in_normal_form(problem: Problem) -> None:
    context = problem.context
    problem.reduce()
    sums = [factor for factor in problem.atoms() if factor.kind == "sum"]
    problem.add_squares(hidden_square(context, problem.reify, factor) for factor in sums)
    for matrix, fact in definite_forms(context):
        for point in problem.points((matrix.shape[0], lang.ONE)):
            problem.add_squares([attempt(quadratic_form, context, fact, point)])
    problem.reduce()


#: Each adds facts to a problem; z3 is asked after each, cheapest first.
STAGES: list[Callable[[Problem], None]] = [_as_written, _in_normal_form, _between_norms]


def prepared(context: Context, goal: Formula) -> Iterator[Problem]:
    problem = Problem(context, goal)
    for stage in STAGES:
        attempt(stage, problem)
        yield problem


def by_lemmas(context: Context, goal: Formula) -> Proof | None:
    return next((proof for p in prepared(context, goal) if (proof := p.conclude())), None)


def vanishing(context: Context) -> list[Proof]:
    """The equations that hold because the facts force a square to be zero."""
    if "vanishing" not in context.cache:
        context.cache["vanishing"] = []
        *_, problem = prepared(context, FALSE)
        for square in problem.squares.values():
            if small := problem.conclude(square.value <= 0):
                context.cache["vanishing"] += filter(None, [attempt(square.vanish, small)])
    return context.cache["vanishing"]


def _after_vanishing(context: Context) -> Context:
    new = [proof for proof in vanishing(context) if proof.conclusion not in context.facts]
    if not new:
        return context
    wider = context.knowing(*new)
    wider.cache["vanishing"] = []
    return wider


def by_vanishing(context: Context, goal: Rel) -> Proof | None:
    wider = _after_vanishing(context)
    return None if wider is context else context.effort.strategy(wider, goal, True)


def by_norm(context: Context, goal: Rel) -> Proof | None:
    """Two arrays are equal if the norm of their difference is at most zero."""
    square = norm_square(context, goal.lhs - goal.rhs)
    small = by_lemmas(context, square.value <= 0)
    return small and context.arithmetic(goal, [square.vanish(small)])


def by_refuting_a_fact(context: Context, goal: Formula) -> Proof | None:
    """Reach a contradiction by proving the opposite of something known."""
    wider = _after_vanishing(context)
    for formula, fact in reversed(context.facts.items()):
        denied = isinstance(formula, lang.Not) or (isinstance(formula, Rel) and formula.op == "!=")
        if denied and (isinstance(formula, lang.Not) or not formula.args[1].is_scalar):
            if proof := wider.prove(negation(formula)):
                return context.arithmetic(goal, [fact, proof])
    return None if wider is context else by_lemmas(wider, goal)
