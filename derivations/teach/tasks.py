"""The questions that a derivation asks: one for each step that a learner can be expected to write.

Definitions, suppositions, citations and summaries are shown, not asked.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from derivations import language as lang
from derivations.authoring.chains import Link, overall
from derivations.authoring.record import Checked, Rule, Step
from derivations.language import Expr, Formula, Rel
from derivations.language.latex import to_latex
from derivations.latex import Ambiguous, Scope, Unread, read_in
from derivations.teach.forms import form
from derivations.verdict import Verdict

_ASKED = (Rule.DIFFERENTIATE, Rule.COLLECT, Rule.SOLVE, Rule.REWRITE, Rule.DEDUCE, Rule.CONCLUDE)
#: Ends of a chain can be joined only by these.
CHAINED = ("=", "<", "<=", ">", ">=")


class Start(NamedTuple):
    """An expression from which a calculation may start, and how it compares with the end."""

    value: Expr
    op: str


class Claim(NamedTuple):
    """A part of a statement, with the premises under which it stands."""

    premises: tuple[Formula, ...]
    formula: Formula


@dataclass(frozen=True)
class Task:
    """It holds no proof, so that it can be sent to another process."""

    #: The step's number in the book.
    number: int
    rule: Rule
    statement: Formula
    assumed: tuple[Formula, ...]
    known: tuple[Formula, ...]
    #: The steps of the lesson that rest on instances, not on a proof.
    tested: frozenset[Formula]
    #: Of a calculation: what it has passed through so far, the latest last.
    starts: tuple[Start, ...]
    #: Whether what is assumed here will turn out to be contradictory.
    absurd: bool
    #: All the statements of the lesson, for their symbols.
    vocabulary: lang.Items
    #: The earlier tasks that only lead up to this one, and that answering it settles too.
    settles: frozenset[int] = frozenset()

    @property
    def premises(self) -> tuple[Formula, ...]:
        """The P of a step P ⟹ Q or P ⟺ Q, which the question states."""
        return core(self.statement).premises

    @property
    def goal(self) -> Formula:
        """What the learner writes."""
        return core(self.statement).formula

    @property
    def solved(self) -> list[tuple[Formula, Rel]]:
        """Each equation that has been solved so far, with its `unknown = solution`."""
        pairs = (fact.args for fact in self.known if isinstance(fact, lang.Iff))
        return [
            (equation, solution)
            for equation, solution in pairs
            if isinstance(solution, Rel) and solution.op == "=" and type(solution.lhs) is lang.Var
        ]

    @cached_property
    def scopes(self) -> tuple[Scope, ...]:
        """Where a name has two meanings, the nearest comes first, and then the oldest."""
        lines = (*self.known, self.statement, self.goal)
        nearest, oldest = (Scope.of(self.vocabulary) for _ in range(2))
        for node, other in zip(lines, reversed(lines), strict=True):
            nearest.objects |= Scope.of(node).objects
            oldest.objects |= Scope.of(other).objects
        return (nearest,) if nearest.objects == oldest.objects else (nearest, oldest)


def core(statement: Formula) -> Claim:
    """What a statement comes to, past its "for all" and its premises."""
    premises: list[Formula] = []
    while isinstance(statement, lang.ForAll | lang.Implies | lang.Iff):
        premises += [] if isinstance(statement, lang.ForAll) else [statement.args[0]]
        statement = statement.args[1]
    return Claim(tuple(premises), statement)


def claims_in(formula: Formula, premises: tuple[Formula, ...] = ()) -> Iterator[Claim]:
    """`formula`, and all that it asserts outright or under premises."""
    yield Claim(premises, formula)
    if isinstance(formula, lang.And):
        for part in formula.args:
            yield from claims_in(part, premises)
    elif isinstance(formula, lang.ForAll):
        yield from claims_in(formula.body, premises)
    elif isinstance(formula, lang.Implies | lang.Iff):
        first, second = formula.args
        if isinstance(formula, lang.Iff):
            yield from claims_in(first, (*premises, second))
        yield from claims_in(second, (*premises, first))


def joined(ops: Sequence[str]) -> str | None:
    """How the ends of a chain compare; None if its signs do not say."""
    if len(ops) == 1:
        return ops[0]
    if not set(ops) <= set(CHAINED) or {"<", ">"} <= {op[0] for op in ops}:
        return None
    return overall([Link(op, None, "") for op in ops])


def _starts(step: Step, chain: Sequence[Rel]) -> tuple[Start, ...]:
    goal = core(step.statement).formula
    if not isinstance(goal, Rel) or step.rule == Rule.COLLECT:
        return ()
    if chain:
        links = [*chain, goal]
        ops = [joined([link.op for link in links[k:]]) for k in range(len(links))]
        return tuple(Start(link.lhs, op) for link, op in zip(links, ops, strict=True) if op)
    equations = (fact for fact in step.known if isinstance(fact, Rel) and fact.op == "=")
    same = [fact.rhs for fact in equations if fact.lhs == goal.lhs][-1:]
    fresh_start = step.rule in (Rule.DIFFERENTIATE, Rule.SOLVE)
    return tuple(Start(value, goal.op) for value in [goal.lhs, *([] if fresh_start else same)])


def is_news(task: Task) -> bool:
    """Whether the step says something that is not already on the page, in any spelling."""
    goal = task.goal
    # These have no part to leave blank, so the question would be the answer.
    if goal in (lang.TRUE, lang.FALSE) or isinstance(goal, lang.Independent):
        return False
    if isinstance(goal, Rel) and form(goal.lhs) == form(goal.rhs):
        return False
    said = {
        form(claim.formula)
        for fact in (*task.known, *task.premises)
        for claim in claims_in(fact)
        if not (claim.premises and fact in task.assumed)
    }
    parts = goal.args if isinstance(goal, lang.And) else (goal,)
    return not all(form(part) in said for part in parts)


def _can_be_typed(task: Task) -> bool:
    try:
        read = read_in(task.scopes[0], to_latex(task.statement)).claim
    except (Unread, Ambiguous, lang.ShapeError):
        return False
    return form(read) == form(task.statement)


def _walk(steps: Sequence[Step], absurd: bool = False) -> Iterator[tuple[Step, list[Rel], bool]]:
    """In the order of `Checked.walk`, with the links before each step in its chain."""
    absurd = absurd or any(step.statement == lang.FALSE for step in steps)
    chain: list[Rel] = []
    for step in steps:
        yield from _walk(step.substeps, absurd)
        chain = chain if step.continues else []
        yield step, chain, absurd
        chain = [*chain, step.statement] if isinstance(step.statement, Rel) else []


def _leads_to(earlier: Task, task: Task) -> bool:
    """Whether `task` works on what `earlier` arrives at."""
    reached = earlier.goal
    if earlier.assumed != task.assumed or not isinstance(reached, Rel):
        return False
    if task.rule not in (Rule.COLLECT, Rule.SOLVE):
        values = {start.value for start in task.starts}
        return task.rule == earlier.rule and {reached.lhs, reached.rhs} <= values
    sources = task.premises or task.known[-1:]
    return any(reached == each or reached.rhs in each.args[1:2] for each in sources)


def derived_steps(checked: Checked) -> list[Task]:
    """A task for each step that is worked out, whether or not it is worth asking."""
    vocabulary = lang.Items(*checked.given, *(step.statement for step in checked.walk()))
    steps = checked.walk()
    tested = frozenset(step.statement for step in steps if step.result.verdict == Verdict.TESTED)
    every: list[Task] = []
    for number, (step, chain, absurd) in enumerate(_walk(checked.steps), 1):
        if step.result.verdict == Verdict.REFUTED:
            break
        if step.rule not in _ASKED:
            continue
        facts = step.statement, step.assumed, step.known, tested
        task = Task(number, step.rule, *facts, _starts(step, chain), absurd, vocabulary)
        before = [each for each in every if _leads_to(each, task)]
        settles = frozenset().union(*({each.number, *each.settles} for each in before))
        every.append(replace(task, settles=settles))
    return every


def tasks_of(checked: Checked) -> tuple[Task, ...]:
    asked = filter(is_news, derived_steps(checked))
    # Without the scopes that were built on the way, which are not worth sending.
    return tuple(replace(task) for task in asked if _can_be_typed(task))
