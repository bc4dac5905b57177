"""The steps that every objective shares: its name, its derivatives, and its expansion."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement

import derivations.language as dl
from derivations import calculus
from derivations.authoring import Derivation, equals
from derivations.authoring.record import Rule
from derivations.calculus import tidy
from derivations.language import Eq, Expr, Formula, Var
from derivations.solve.analysis import Analysis
from derivations.solve.solution import Formulas


def inner(first: Expr, second: Expr) -> Expr:
    """The sum of the products of the entries."""
    if first.is_scalar:
        return first * second
    if first.shape[0] == dl.ONE:
        return first @ second.T
    return first.T @ second if first.shape[1] == dl.ONE else dl.Trace(first.T @ second)


class Argument:
    """A derivation about one objective, and the names that it has introduced so far."""

    def __init__(self, d: Derivation, analysis: Analysis, formulas: Formulas) -> None:
        self.d, self.analysis, self.formulas = d, analysis, formulas
        self.problem, self.names = analysis.problem, analysis.names
        self.unknowns, self.known = self.problem.unknowns, analysis.assumptions.known
        written = self.problem.objective
        if isinstance(written, dl.Call) and written.arguments == self.unknowns:
            self.loss = written.definition
        else:
            self.loss = d.let(self.names.new(*"JLF"), written, "The objective.", of=self.unknowns)
        self.here = self.loss(*self.unknowns)
        kind = dl.Maximiser if self.problem.maximise else dl.Minimiser
        self.best = kind(self.here, self.unknowns, self.unknowns)
        #: For each unknown, the name of the gradient of the smooth part, oriented for a minimum.
        self.slopes: dict[Var, Expr] = {}

    def worsening(self, point: Sequence[Expr], start: Sequence[Expr] | None = None) -> Expr:
        """How much worse `point` is than `start`, which by default is the unknowns themselves."""
        there, here = self.loss(*point), self.loss(*(start or self.unknowns))
        return here - there if self.problem.maximise else there - here

    def moved(self, unknown: Var, value: Expr) -> list[Expr]:
        return [value if each == unknown else each for each in self.unknowns]

    def derivatives(self) -> None:
        d, analysis = self.d, self.analysis
        smooth, shown = self.here, self.here
        if analysis.objective != self.problem.objective:
            d.step(Eq(self.here, analysis.objective), "Write the sums as products of matrices.", ())
            shown = analysis.objective
        if analysis.weights:
            why = "The smooth part: all but the L1 term."
            part = d.let(self.names.new(*"fFE"), analysis.smooth, why, of=self.unknowns)
            smooth = shown = part(*self.unknowns)
        for unknown in self.unknowns:
            found = self._derive(dl.Derivative(smooth, unknown), shown, unknown)
            slope = found.rhs
            self.formulas.gradient[unknown] = d.keep(f"gradient {unknown.name}", slope)
            noun = "derivative" if unknown.is_scalar else "gradient"
            d.conclude(found, f"This is the {noun}.", found)
        if analysis.has_corners:
            return
        for first, second in combinations_with_replacement(self.unknowns, 2):
            self._second_derivative(smooth, first, second)

    def _derive(self, wanted: Expr, body: Expr, variable: Expr) -> dl.Rel:
        """`wanted` is the derivative of something that equals `body`."""
        symmetric = self.analysis.symmetric
        steps = calculus.differentiation_steps(body, variable, symmetric)
        if wanted != dl.Derivative(body, variable):
            steps.insert(0, (dl.Derivative(body, variable), "Put in what was found above."))
        links = (equals(value, why, self.known) for value, why in steps)
        return self.d.chain(wanted, *links, rule=Rule.DIFFERENTIATE)

    def _second_derivative(self, smooth: Expr, first: Var, second: Var) -> None:
        body, slope, variable = dl.Derivative(smooth, first), self.formulas.gradient[first], second
        whole = first.is_scalar or second.is_scalar or first.shape[1] == second.shape[1] == dl.ONE
        if not whole:
            # The Hessian of a matrix has four axes, so show how the gradient changes with an entry.
            variable = second[dl.axes(second, slope, smooth)]
        wanted = dl.Derivative(body, variable)
        found = self._derive(wanted, slope, variable)
        value = found.rhs
        if whole:
            self.formulas.hessian[first, second] = value
        self.d.keep(f"hessian {first.name} {second.name}", value)
        noun = "the Hessian" if whole and len(self.unknowns) == 1 else "a block of the Hessian"
        noun = "the second derivative" if self.unknowns == (first,) and first.is_scalar else noun
        self.d.conclude(found, f"This is {noun}.", found)

    def name_slopes(self) -> None:
        part = " of the smooth part" if self.analysis.weights else ""
        why = f"Name {'minus ' * self.problem.maximise}the gradient{part}."
        for unknown, slope in self.formulas.gradient.items():
            letter = "g" if dl.ONE in unknown.shape else "G"
            name = self.names.new(f"{letter}_{{{unknown.name}}}" if self.unknowns[1:] else letter)
            self.slopes[unknown] = self.d.let(name, tidy(self.problem.oriented(slope)), why)

    def name_form(self) -> None:
        why = "The terms of degree two" + ", with their sign changed" * self.problem.maximise
        name, analysis = self.names.new(*"QRP"), self.analysis
        self.form = self.d.let(name, analysis.form, f"{why}.", of=analysis.directions)

    def convexity(self) -> None:
        analysis = self.analysis
        directions, assumed = analysis.directions, analysis.convexity
        claim = self.form(*directions) >= 0
        why = "It is made of squares, with weights that are not negative."
        if assumed is None:
            self.convex = self.d.step(dl.for_all(directions, claim), why, self.known)
            return
        then = "So it is never negative."
        with self.d.suppose(for_any=directions, why="Take any move.", then=then) as block:
            if isinstance(assumed, dl.ForAll) or not directions[0].is_scalar:
                assumed = self.d.instance(assumed, *directions, why="This is assumed.")
            self.d.step(claim, "That is the same expression, up to a positive factor.", assumed)
        self.convex = block.statement

    def form_at(self, *moves: Expr) -> tuple[Expr, Formula]:
        """The quadratic part along a move, and the step that says it is not negative."""
        fact = self.d.instance(self.convex, *moves, why="The quadratic part is never negative.")
        return self.form(*moves), fact
