"""Help in three stages: the idea, the rule, the line."""

from __future__ import annotations

from collections.abc import Iterable

from derivations import language as lang
from derivations.authoring.record import Rule, Step
from derivations.language import Formula, Node, Rel
from derivations.render.document import Block, Display, Link, Math, Paragraph, Span, joined
from derivations.teach import rules
from derivations.teach.forms import form, is_constant, likeness, pieces, size, written_parts
from derivations.teach.goals import unknown_of
from derivations.teach.jobs import Job, Trait, job_of, left_to_do, undifferentiated, vocabulary
from derivations.teach.tasks import Task

STAGES = ("The idea", "The rule", "The line")
_MOST_SHOWN, _FADING = 3, 0.85
_SOUGHT = {
    lang.Optimum: "Say at which point the objective is best.",
    lang.SameOptima: "Give the other objective that has the same optima.",
    lang.Eigenvalue: "Say which number the matrix multiplies the vector by.",
    lang.Invertible: "Say which matrix is now known to have an inverse.",
    lang.And: "There are several things to say. They may go on separate lines.",
}


def _named(traits: Iterable[Trait]) -> list[Span]:
    """Notions first, then the smallest parts."""
    ordered = sorted(dict.fromkeys(traits), key=lambda t: 0 if isinstance(t, str) else size(t))
    return joined(t if isinstance(t, str) else Math.of(t) for t in ordered[:_MOST_SHOWN])


def _job(task: Task) -> Job:
    if not isinstance(task.goal, Rel) or not task.starts:
        return Job({}, {})
    return job_of([task.starts[-1].value], task.goal.rhs)


def aim(task: Task, line: Formula | None = None) -> list[Span]:
    """What the task is after; with a true `line`, what that has left to do."""
    goal = task.goal
    if isinstance(goal, lang.Optimum) and isinstance(line, lang.Optimum):
        if goal.unique and not line.unique:
            return ["Say also that it is the only one, by putting it in braces."]
    if not isinstance(goal, Rel):
        sought = (words for kind, words in _SOUGHT.items() if isinstance(goal, kind))
        return [next(sought, "Put together what the lines above say.")]
    if task.rule == Rule.SOLVE:
        return ["Get ", Math.of(goal.lhs), " alone on one side, with none of it on the other."]
    if task.rule == Rule.COLLECT:
        unknown = Math.of(unknown_of(goal))
        return ["Put every term with ", unknown, " on one side, and the rest on the other."]
    if task.rule == Rule.DIFFERENTIATE:
        if not any(undifferentiated(goal.rhs)):
            return ["Work out every derivative, so that none is left."]
        names = [t for t in _job(task).removes.values() if isinstance(t, lang.Call)]
        if names:
            return ["Put in the formula for ", *_named(names), ", to see what is differentiated."]
        return ["Work from the outside in, so that less stands under each derivative."]
    if goal.op != "=":
        sought_bound = "an upper" if goal.op[0] in "<p" else "a lower"
        wanted = "what it cannot equal" if goal.op == "!=" else f"{sought_bound} bound"
        symbols = _named(t for t in vocabulary(goal.rhs).values() if not isinstance(t, str))
        return [
            f"Find {wanted}",
            *([" that uses ", *symbols] if symbols else [" with no unknown"]),
            ".",
        ]
    if is_constant(goal.rhs):
        return ["No symbol is left on the right side."]
    job = _job(task)
    if isinstance(line, Rel) and form(line.lhs) != form(line.rhs):
        job = left_to_do(job, line.rhs)
    words: list[Span] = ["Get rid of ", *_named(job.removes.values()), ". "] * bool(job.removes)
    words += ["Write it using ", *_named(job.brings.values()), "."] * bool(job.brings)
    if words:
        return words
    terms = len(goal.rhs.args) if isinstance(goal.rhs, lang.Add) else 1
    return [f"Rearrange it into {'a single term' if terms == 1 else f'{terms} terms'}."]


def _general_rules(task: Task) -> list[rules.Rule]:
    goal = task.goal
    if task.rule == Rule.COLLECT and not unknown_of(goal).is_scalar:  # type: ignore[arg-type]
        return [rules.COLLECTING]
    if task.rule == Rule.SOLVE:
        return [rules.SOLVING_SCALAR if goal.args[1].is_scalar else rules.SOLVING_SYSTEM]
    if not isinstance(goal, Rel) or not task.starts:
        return rules.rules_for([part for each in task.premises for part in written_parts(each)])
    source = task.starts[-1].value
    before, after = pieces(source), pieces(goal.rhs)
    changed: list[Node] = [part for key, part in (before | after).items() if key not in after]
    if task.rule == Rule.DIFFERENTIATE:
        return rules.rules_for([part for part in changed if isinstance(part, lang.Derivative)])
    if goal.op != "=":
        return rules.rules_for(changed, rules.BOUNDS)
    opened = [part.unfolded for part in changed if isinstance(part, lang.Call)]
    changed += [part for key, part in after.items() if key not in before]
    changed += [inner for body in opened for inner in written_parts(body)]
    changed += [inner for part in changed if isinstance(part, lang.Sum) for inner in part.children]
    return rules.rules_for(changed)


def _facts(task: Task, step: Step) -> list[Node]:
    """The definitions that come or go, and the earlier lines that the step seems to rest on."""
    if task.rule in (Rule.COLLECT, Rule.SOLVE):
        return []
    job, goal = _job(task), task.goal
    is_equation = isinstance(goal, Rel) and goal.op == "="
    traits = (*job.removes.values(), *job.brings.values()) if is_equation else ()
    found: list[Node] = [*dict.fromkeys(t.definition for t in traits if isinstance(t, lang.Call))]
    proof = step.result.proof
    if task.rule == Rule.DIFFERENTIATE or (is_equation and proof and not proof.hypotheses):
        return found
    passed = {start.value for start in task.starts}
    others = [fact for fact in task.known if not passed.issuperset(fact.args[1:])] or task.known
    # What changes says most about which fact was used; failing that, a recent line is likeliest.
    changing = lang.Items(*(t for t in traits if not isinstance(t, str))) if traits else goal
    scores = {
        fact: likeness(fact, changing) * _FADING**age for age, fact in enumerate(reversed(others))
    }
    best = sorted(scores, key=lambda fact: -scores[fact])[:2]
    return found + [fact for fact in best if scores[fact] > scores[best[0]] / 2]


def _rule(task: Task, step: Step) -> list[Block]:
    blocks: list[Block] = []
    if facts := _facts(task, step):
        blocks += [Paragraph(["Look at:"]), *(Display(Math.of(fact)) for fact in facts)]
    if step.cites:
        blocks.append(Paragraph(["See ", *joined(map(Link, step.cites)), "."]))
    for rule in _general_rules(task)[: _MOST_SHOWN - bool(blocks)]:
        blocks += [Paragraph([f"{rule.name}:"]), Display(Math.of(rule.formula))]
    return blocks or [Paragraph(["Plain algebra will do: multiply out, cancel and regroup."])]


def hint(task: Task, step: Step, stage: int) -> list[Block]:
    """`stage` is a position in `STAGES`."""
    if stage == 0:
        return [Paragraph(aim(task))]
    return _rule(task, step) if stage == 1 else [Display(Math.of(task.goal))]
