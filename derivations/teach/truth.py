"""Whether a learner's line holds at its place in a derivation."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.evaluate import Effort, examine
from derivations.language import Formula, Rel
from derivations.language.conditions import presupposed
from derivations.proving import decide, judge
from derivations.tactics import new_context, search
from derivations.teach.forms import flipped, form, is_constant
from derivations.teach.lines import links_of
from derivations.teach.tasks import Task, claims_in
from derivations.verdict import Result, Verdict

HOLDS = (Verdict.PROVED, Verdict.TESTED)
_ABSURD = "what is supposed here will prove impossible, so there are no numbers to try it on"
_WITNESS_STEPS = 30_000


@lru_cache(maxsize=1 << 12)
def follows(claim: Formula, facts: tuple[Formula, ...], thorough: bool = False) -> bool:
    """Whether the kernel proves it, where all is defined: by default, with no real argument."""
    assumed = (*facts, *presupposed(claim, facts))
    proof = search(new_context().assuming(*assumed), claim, thorough)
    return bool(proof and lang.alike(proof.conclusion, claim) and proof.hypotheses <= {*assumed})


class Referee:
    """`later` are the open tasks after `task` that stand under the same assumptions."""

    def __init__(self, task: Task, later: Sequence[Task]) -> None:
        self.task, self.later = task, later
        last = later[-1] if later else task
        #: What the lesson itself shows under these assumptions, here or further on.
        self.shown = tuple(
            dict.fromkeys([task.statement, *task.known, *last.known, last.statement])
        )

    def results(self, line: Formula) -> tuple[Result, ...]:
        """A verdict on each link of the line, up to the first that does not hold."""
        results: list[Result] = []
        passed = {form(start.value) for start in self.task.starts}
        for link in links_of(line):
            for premises in self._settings(link, passed):
                result = self._verdict(link, premises)
                if result.verdict != Verdict.REFUTED:
                    break
            results.append(result)
            if result.verdict not in HOLDS:
                break
            if isinstance(link, Rel) and form(link.lhs) in passed and not is_constant(link.rhs):
                passed.add(form(link.rhs))
        return tuple(results)

    def _settings(self, link: Formula, passed: Collection[str]) -> list[tuple[Formula, ...]]:
        """The premises under which a link may be meant.

        A learner who is asked for a gradient may go on to set it to zero and solve. But a formula
        for the gradient gets no such help: where it is zero, a wrong sign would pass.
        """
        own = self.task.premises
        if isinstance(link, lang.Implies | lang.Iff):
            return [own[:k] for k in range(len(own))] or [()]
        if own or not isinstance(link, Rel) or link.op != "=":
            return [own]
        sides = (link.lhs, link.rhs)
        if any(form(side) in passed for side in sides) and not any(map(is_constant, sides)):
            return [own]
        solving = (each for each in self.later if each.rule in (Rule.COLLECT, Rule.SOLVE))
        ahead = [each.premises for each in solving if self.task.number in each.settles]
        # Or they may still be thinking of the equation that they have just solved.
        behind = [
            (equation,)
            for equation, solution in self.task.solved[-1:]
            if solution.lhs in sides and form(solution.rhs) in passed
        ]
        return [own, *(ahead[:1] or behind)]

    def _verdict(self, link: Formula, premises: tuple[Formula, ...]) -> Result:
        task, given = self.task, (*self.task.assumed, *premises)
        spellings = (link, flipped(link)) if isinstance(link, Rel) else (link,)
        for fact in (*premises, *self.shown):
            for claim in claims_in(fact):
                stands = claim.formula.free == link.free and set(claim.premises) <= set(premises)
                if stands and any(lang.alike(claim.formula, each) for each in spellings):
                    verdict = Verdict.TESTED if fact in task.tested else Verdict.PROVED
                    return Result(verdict, link, given)
        if task.absurd:
            return self._despite_contradiction(link, given)
        finding = examine(link, given, Effort.QUICK)
        if finding.counterexample:
            return judge(link, given, None, finding)
        if not finding.doubtful:
            lemmas = (*dict.fromkeys([*given, *(f for f in self.shown if f not in task.tested)]),)
            if follows(link, given) or follows(link, lemmas):
                return Result(Verdict.PROVED, link, given)
        return decide(link, given)

    def _despite_contradiction(self, link: Formula, given: tuple[Formula, ...]) -> Result:
        """Anything follows from a contradiction, so a line must follow from less than all of it."""
        respelled = form(link) in (form(claim.formula) for claim in claims_in(self.task.statement))
        if respelled and follows(link, (*given, self.task.statement), thorough=True):
            return Result(Verdict.PROVED, link, given)
        for fewer in (given[:k] + given[k + 1 :] for k in range(len(given))):
            if examine(link, fewer, Effort.QUICK, shrink=False, steps=_WITNESS_STEPS).supports:
                if follows(link, fewer, thorough=True):
                    return Result(Verdict.PROVED, link, given)
        return Result(Verdict.UNDECIDED, link, given, reason=_ABSURD)

    def unmet(self, result: Result) -> tuple[Formula, ...]:
        """What a line needs in order to be defined, and that can fail here."""
        assert result.claim is not None
        if not lang.conditions(result.claim):
            return ()
        outright = (fact for fact in self.shown if not isinstance(fact, lang.Implies | lang.And))
        granted = {form(each) for fact in outright for each in (fact, *lang.conditions(fact))}
        granted |= set(map(form, lang.conditions(self.task.statement)))
        return tuple(
            condition
            for condition in lang.conditions(result.claim)
            if form(condition) not in granted
            and not follows(condition, (*result.given, *self.task.known))
            and decide(condition, result.given).verdict == Verdict.REFUTED
        )
