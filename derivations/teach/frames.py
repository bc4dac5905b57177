"""A step with its answer blanked out. It is the question, and shows how to type the answer."""

from __future__ import annotations

from typing import Any

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.language import Expr, Formula, Node
from derivations.teach.tasks import Task

BLANK = r"\square"


def blank(like: Expr) -> Expr:
    return lang.Var(BLANK, *like.shape)


def blanks_in(frame: Node) -> list[Expr]:
    """One for each place, so a shape may come twice."""
    if isinstance(frame, lang.Var):
        return [frame] * (frame.name == BLANK)
    return [found for child in frame.children for found in blanks_in(child)]


def blanked(formula: Any, whole: bool = False) -> Formula:
    """With `whole`, the left side of a relation is blank too."""
    kind, args = type(formula), formula.args
    if isinstance(formula, lang.Rel):
        return kind(formula.op, blank(formula.lhs) if whole else formula.lhs, blank(formula.rhs))
    if isinstance(formula, lang.Optimum):
        return kind(*args[:2], [blank(value) for value in formula.point], formula.constraint)
    if isinstance(formula, lang.SameOptima):
        return kind(formula.first, blank(formula.second), *args[2:])
    if isinstance(formula, lang.Eigenvalue | lang.Invertible):
        return kind(blank(args[0]), *args[1:])
    if isinstance(formula, lang.Implies | lang.Iff | lang.Quantifier):
        return kind(args[0], blanked(args[1], whole))
    if isinstance(formula, lang.And | lang.Or | lang.Not):
        return kind(*(blanked(part, whole) for part in args))
    if isinstance(formula, lang.Normal):
        return kind(formula.variable, blank(formula.mean), blank(formula.covariance))
    return formula


def question(task: Task) -> Formula:
    return blanked(task.statement, whole=task.rule == Rule.COLLECT)


def answer_frame(task: Task) -> Formula:
    """The part of the question that the learner may type, without its premises."""
    return blanked(task.goal, whole=task.rule == Rule.COLLECT)
