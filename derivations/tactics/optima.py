"""Minimisers and maximisers. Every rival is compared; a zero gradient is never taken as enough."""

from __future__ import annotations

from collections.abc import Iterator

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.language import Expr, Optimum, substitute
from derivations.tactics.context import Context, attempt, generalise_all, subterms
from derivations.tactics.squares import (
    Square,
    as_weighted_square,
    norm_square,
    sum_of_squares,
)


def by_growth(context: Context, goal: Optimum) -> Proof:
    """Step from the point by any h: the objective grows by the squares of what h changes."""
    meaning = goal.meaning()
    feasible, beats = meaning.args if isinstance(meaning, lang.And) else (None, meaning)
    rivals: list[lang.Var] = []
    steps: list[lang.Var] = []
    for variable in goal.variables:
        rivals.append(context.fresh(variable, goal, *rivals, *steps))
        steps.append(context.fresh(variable.renamed("h"), goal, *rivals, *steps))
        beats = substitute(beats.args[1], {beats.args[0]: rivals[-1]})
    moved = [point + step for point, step in zip(goal.point, steps, strict=True)]
    squares = list(_changes(context, goal, moved))
    inner = context.knowing(*(square.nonnegative for square in squares))
    proof = generalise_all(
        steps, inner.need(substitute(beats, dict(zip(rivals, moved, strict=True))))
    )
    for rival, point in zip(rivals, goal.point, strict=True):
        proof = kernel.instantiate(proof, rival - point)
    proof = generalise_all(rivals, context.arithmetic(beats, [proof]))
    return kernel.fold(
        goal, proof if feasible is None else kernel.conjoin(context.need(feasible), proof)
    )


def _changes(context: Context, goal: Optimum, moved: list[Expr]) -> Iterator[Square]:
    """For each square in the objective, the square of the change in its root."""

    def change(root: Expr) -> Expr:
        there, here = (dict(zip(goal.variables, at, strict=True)) for at in (moved, goal.point))
        return substitute(root, there) - substitute(root, here)

    for part in subterms(goal.objective):
        square = None
        if part.free.isdisjoint(goal.variables):
            continue
        if (isinstance(part, lang.Norm) and part.kind == "2") or (
            isinstance(part, lang.Transpose) and isinstance(part.arg, lang.Add)
        ):
            square = attempt(norm_square, context, change(part.arg))
        elif isinstance(part, lang.Sum) and (found := as_weighted_square(context, part)):
            square = attempt(sum_of_squares, context, change(found[0]), *found[1:])
        if square:
            yield square
