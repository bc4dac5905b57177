"""Whether lines that are true also do what a task asks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.language import Eq, Expr, Formula, Node, Rel
from derivations.teach.forms import flipped, form, is_constant, likeness
from derivations.teach.jobs import does_job, undifferentiated, vocabulary
from derivations.teach.tasks import Claim, Start, Task, claims_in, joined
from derivations.teach.truth import follows

#: The signs that each sign implies.
_IMPLIED = {
    "=": ("=", "<=", ">="),
    "<": ("<", "<=", "!="),
    ">": (">", ">=", "!="),
    "succ": ("succ", "succeq"),
    "prec": ("prec", "preceq"),
}


def unknown_of(equation: Rel) -> Expr:
    """The w of Aw = b."""
    last = equation.lhs
    while isinstance(last, lang.Mul | lang.Neg):
        last = last.args[-1]
    return last


def _opaque(node: Any) -> Any:
    """`node` with each named value as a mere letter, so that its formula proves nothing."""
    if isinstance(node, lang.Call) and not node.arguments and not node.random:
        return lang.Var(node.definition.name, *node.shape)
    if isinstance(node, lang.Variable | lang.Definition) or not isinstance(node, Node):
        return node
    return type(node)(*map(_opaque, node.args)) if node.children else node


def _with_ends(claims: Sequence[Claim]) -> Iterator[Claim]:
    """The claims, and how the two ends compare of each chain that they form."""
    chains: list[tuple[tuple[Formula, ...], Rel]] = []
    for claim in claims:
        yield claim
        link = claim.formula
        if isinstance(link, Rel):
            longer = [
                ((*dict.fromkeys([*premises, *claim.premises]),), Rel(op, chain.lhs, link.rhs))
                for premises, chain in chains
                if chain.rhs == link.lhs and (op := joined([chain.op, link.op]))
            ]
            yield from (Claim(*chain) for chain in longer)
            chains = list(dict.fromkeys([*chains, (claim.premises, link), *longer]))


def claims_of(lines: Sequence[Claim]) -> list[Claim]:
    every = [claim for premises, line in lines for claim in claims_in(line, premises)]
    return list(dict.fromkeys(_with_ends(every)))


@dataclass
class Progress:
    """A task, and the true claims that a learner has made."""

    task: Task
    claims: Sequence[Claim]
    #: Whether the learner has not been asked this yet. A line must then match it more closely.
    ahead: bool = False

    def __post_init__(self) -> None:
        self.claims = [*self.claims, *self._tidied_solutions()]

    def _tidied_solutions(self) -> Iterator[Claim]:
        """Having solved for b, a learner may rewrite the solution as "b = …"."""
        for equation, solution in self.task.solved[-1:]:
            for premises, line in self.claims:
                if premises == (equation,) and line.args[:2] == solution.args[:2]:
                    same = Eq(solution.rhs, line.args[2])
                    yield from [Claim((), same)] * follows(same, self.task.assumed)

    def is_done(self) -> bool:
        return self._is_met(self.task.statement, ())

    def _is_met(self, goal: Formula, premises: tuple[Formula, ...]) -> bool:
        compound = isinstance(goal, lang.And | lang.ForAll | lang.Implies | lang.Iff)
        for claim in reversed(self.claims):
            fits = form(claim.formula) == form(goal)
            if fits or (not compound and self._does(claim.formula, goal, premises)):
                if self._stands(claim, premises):
                    return True
        if isinstance(goal, lang.And):
            return all(self._is_met(part, premises) for part in goal.args)
        if isinstance(goal, lang.ForAll):
            return self._is_met(goal.body, premises)
        return compound and self._is_met(goal.args[1], (*premises, goal.args[0]))

    def _stands(self, claim: Claim, premises: tuple[Formula, ...]) -> bool:
        """Whether a claim needs no premise but those of the goal."""
        stated = set(map(form, premises))
        extra = [each for each in claim.premises if form(each) not in stated]
        if extra and self.ahead and not self.task.settles:
            return False
        facts = (*self.task.assumed, *premises)
        thorough = not self.ahead or self.task.rule in (Rule.COLLECT, Rule.SOLVE)
        return all(follows(each, facts, thorough) for each in extra)

    def _does(self, line: Formula, goal: Formula, premises: tuple[Formula, ...]) -> bool:
        return self._matches(line, goal, premises) and form(line) not in self._said

    def _matches(self, line: Formula, goal: Formula, premises: tuple[Formula, ...]) -> bool:
        if isinstance(line, Rel) and isinstance(goal, Rel):
            if form(line.lhs) == form(line.rhs):
                return False
            if any(self._relates(each, goal, premises) for each in (line, flipped(line))):
                return True
            if self.task.rule == Rule.COLLECT or (goal.op == "=" and type(goal.lhs) is lang.Var):
                return False
        elif self._is_respelling(line, goal, premises):
            return True
        return not self.ahead and self._is_rearrangement(line, goal, premises)

    @cached_property
    def _said(self) -> set[str]:
        facts = (*self.task.known, *self.task.premises)
        claims = (claim for fact in facts for claim in claims_in(fact))
        return {form(claim.formula) for claim in claims}

    def _equal(self, first: Expr, second: Expr, premises: tuple[Formula, ...]) -> bool:
        if first.shape != second.shape:
            return False
        facts = () if self.task.absurd else (*self.task.assumed, *premises)
        return form(first) == form(second) or follows(Eq(first, second), facts)

    def _relates(self, line: Rel, goal: Rel, premises: tuple[Formula, ...]) -> bool:
        task = self.task
        if task.rule == Rule.COLLECT:
            return self._collects(line, goal)
        starts = task.starts if goal == task.goal else (Start(goal.lhs, goal.op),)
        if line.rhs.shape != goal.rhs.shape or not self._arrives(line.rhs, starts, goal):
            return False
        start = next((each for each in starts if form(each.value) == form(line.lhs)), None)
        if start is None:
            # The left side in another spelling. Of 0, there are too many spellings.
            start = starts[-1]
            if task.rule == Rule.SOLVE or type(start.value) is lang.Var or is_constant(goal.rhs):
                return False
            nearer = likeness(line.lhs, start.value) > likeness(line.lhs, goal.rhs)
            if not (nearer or any(undifferentiated(line.lhs))):
                return False
            if not self._equal(line.lhs, start.value, premises):
                return False
        if start.op not in _IMPLIED.get(line.op, (line.op,)):
            return False
        exact = start.op == "=" and not task.absurd
        return exact or self._equal(line.rhs, goal.rhs, premises)

    def _arrives(self, value: Expr, starts: Sequence[Start], goal: Rel) -> bool:
        """Whether `value`, if it is equal to the goal's right side, is as far along."""
        if self.task.rule == Rule.SOLVE:
            return goal.lhs not in value.free and not any(undifferentiated(value))
        if self.task.rule == Rule.DIFFERENTIATE:
            left, before = undifferentiated(value), undifferentiated(goal.lhs)
            return left <= undifferentiated(goal.rhs) and (left < before or not any(left))
        sources = [start.value for start in starts]
        if goal.op != "=":
            return form(value) not in map(form, sources)
        return does_job(value, sources, goal.rhs, strict=self.ahead)

    def _collects(self, line: Rel, goal: Rel) -> bool:
        """All of the unknown is on the left with nothing else, and no solution has been added."""
        unknown = unknown_of(goal)
        if line.op != "=" or type(unknown) is not lang.Var or any(undifferentiated(line.lhs)):
            return False
        if unknown in line.rhs.free or unknown not in line.lhs.free:
            return False
        without = lang.substitute(line.lhs, {unknown: lang.zero(unknown.shape)})
        return follows(Eq(without, 0), ()) and follows(goal, (line, *self._signs), thorough=True)

    def _is_respelling(self, line: Formula, goal: Formula, premises: tuple[Formula, ...]) -> bool:
        """The same notion, such as being an eigenvalue, said of equal things."""
        if isinstance(line, lang.Optimum) and isinstance(goal, lang.Optimum):
            if (line.variables, line.maximises) != (goal.variables, goal.maximises):
                return False
            return (
                line.unique >= goal.unique
                and form(line.constraint) == form(goal.constraint)
                and self._equal(line.objective, goal.objective, premises)
                and all(map(self._equal, line.point, goal.point, [premises] * len(goal.point)))
            )
        if type(line) is not type(goal) or len(line.args) != len(goal.args):
            return False
        return all(
            self._equal(ours, theirs, ())
            if isinstance(ours, Expr) and isinstance(theirs, Expr)
            else ours == theirs
            for ours, theirs in zip(line.args, goal.args, strict=True)
        )

    @cached_property
    def _signs(self) -> tuple[Formula, ...]:
        """Assumptions such as λ > 0, which allow a line to be scaled."""
        claims = (claim for fact in self.task.assumed for claim in claims_in(fact))
        plain = (claim.formula for claim in claims if not claim.premises)
        return tuple(fact for fact in plain if isinstance(fact, Rel) and fact.op != "=")

    def _is_rearrangement(self, line: Formula, goal: Formula, premises: Sequence[Formula]) -> bool:
        """Whether the goal follows at once from this line, and not without it."""
        if self.task.rule in (Rule.DIFFERENTIATE, Rule.REWRITE) or is_constant(line):
            return False
        if isinstance(line, lang.And | lang.ForAll | lang.Implies | lang.Iff):
            return False
        source = lang.Items(*(premises or self.task.known[-1:]))
        dropped = vocabulary(source).keys() - vocabulary(goal).keys()
        if not dropped.isdisjoint(vocabulary(line)):
            return False
        wanted = _opaque(goal)
        for background in (tuple(map(_opaque, self._signs)), ()):
            if not follows(wanted, background):
                return follows(wanted, (_opaque(line), *background))
        return False
