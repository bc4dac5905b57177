"""Marking a learner's line: is it true here, and which tasks does it finish?"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from derivations import language as lang
from derivations.language import Formula, Rel
from derivations.latex import Ambiguous, Unread
from derivations.proving import decide
from derivations.repair import find_repairs
from derivations.teach.forms import form, is_constant
from derivations.teach.goals import Progress, claims_of
from derivations.teach.lines import links_of, read_line, require_familiar
from derivations.teach.tasks import Claim, Task
from derivations.teach.truth import HOLDS, Referee
from derivations.verdict import Result, Verdict


class Mark(StrEnum):
    GOAL = "goal"
    #: It finishes a later task, but not this one.
    EARLY = "early"
    #: It holds, but finishes nothing.
    TRUE = "true"
    #: It holds, but says only what was already there, or nothing.
    IDLE = "idle"
    #: It holds where it is defined, which it need not be.
    PARTIAL = "partial"
    WRONG = "wrong"
    UNDECIDED = "undecided"
    UNREAD = "unread"

    @property
    def accepted(self) -> bool:
        return self in (Mark.GOAL, Mark.EARLY, Mark.TRUE, Mark.IDLE)


@dataclass(frozen=True)
class Judgement:
    mark: Mark
    #: One for each link of the line, up to the first that does not hold.
    results: tuple[Result, ...]
    #: The numbers of the tasks that the line finishes.
    finished: frozenset[int] = frozenset()
    #: Whether it holds under the task's own premises, so that the next line may build on it.
    carries: bool = False


def judge_line(
    tasks: Sequence[Task], text: str, done: Collection[int] = (), earlier: Sequence[str] = ()
) -> Judgement:
    """Mark `text` as an answer to the first task that is not `done`.

    `earlier` are the lines for that task that were found to carry.
    """
    task, *later = (each for each in tasks if each.number not in done)
    later = [each for each in later if each.assumed == task.assumed]
    before: list[Formula] = []
    for line in earlier:
        with suppress(Unread, Ambiguous, lang.ShapeError):
            before.append(read_line(task, line, before)[0])
    try:
        return _marked(Referee(task, later), read_line(task, text, before), before)
    except Unread as error:
        place = text, error.start, error.end
        return Judgement(Mark.UNREAD, (Result(Verdict.UNREAD, reason=error.message, place=place),))
    except Ambiguous as error:
        # Its advice is to declare shapes, which the lesson has done.
        reason = error.message.split("; declare")[0]
        return Judgement(Mark.UNDECIDED, (Result(Verdict.UNDECIDED, reason=reason),))
    except lang.ShapeError as error:
        return Judgement(Mark.WRONG, (Result(Verdict.REFUTED, reason=str(error)),))


def _marked(referee: Referee, readings: Sequence[Formula], before: Sequence[Formula]) -> Judgement:
    """A line is wrong only if it is written in the lesson's symbols, and fails however read."""
    failures = []
    for reading in readings:
        results = referee.results(reading)
        if results[-1].verdict in HOLDS:
            return _placed(referee, before, results)
        failures.append(results)
    require_familiar(referee.task, readings[0])
    for results in failures:
        if results[-1].verdict != Verdict.REFUTED:
            return Judgement(Mark.UNDECIDED, results)
    *good, last = failures[0]
    assert last.claim is not None
    repairs = find_repairs(last.claim, last.given, decide, last.counterexample)
    edits = tuple(repair for repair in repairs if repair.assumption is None)
    return Judgement(Mark.WRONG, (*good, replace(last, repairs=edits or repairs)))


def _is_idle(task: Task, before: Sequence[Formula], link: Formula) -> bool:
    if is_constant(link):
        return True
    if isinstance(link, Rel):
        sides = [link.lhs, link.rhs]
        sides += [side.unfolded for side in sides if isinstance(side, lang.Call)]
        if len(set(map(form, sides))) < len(sides):
            return True
    said = (*task.known, *task.premises, *(each for line in before for each in links_of(line)))
    return form(link) in map(form, said)


def _placed(referee: Referee, before: Sequence[Formula], results: tuple[Result, ...]) -> Judgement:
    """The mark for a line that holds."""
    task = referee.task
    results = tuple(replace(result, conditions=referee.unmet(result)) for result in results)
    if any(result.conditions for result in results):
        return Judgement(Mark.PARTIAL, results)
    made = [Claim(r.given[len(task.assumed) :], r.claim) for r in results if r.claim is not None]
    carries = all(set(claim.premises) <= set(task.premises) for claim in made)
    claims = claims_of([*(Claim(task.premises, line) for line in before), *made])
    finished = {task.number} if Progress(task, claims).is_done() else set()
    for each in reversed(referee.later):
        if each.number not in finished and Progress(each, claims, ahead=True).is_done():
            finished |= {each.number, *each.settles}
    if finished:
        mark = Mark.GOAL if task.number in finished else Mark.EARLY
    else:
        idle = all(_is_idle(task, before, claim.formula) for claim in made)
        mark = Mark.IDLE if idle else Mark.TRUE
    return Judgement(mark, results, frozenset(finished), carries)
