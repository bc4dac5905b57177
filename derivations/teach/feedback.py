"""What the learner is told about a line, as HTML."""

from __future__ import annotations

import re
from html import escape

from derivations.language.latex import to_latex
from derivations.render.document import Block, Math, Paragraph, Span, joined
from derivations.render.html import HtmlWriter, formula_html
from derivations.render.instances import counterexample_blocks
from derivations.render.prose import with_maths
from derivations.teach.hints import aim
from derivations.teach.judge import Judgement, Mark
from derivations.teach.tasks import Task
from derivations.verdict import Result, Verdict

_HEADLINES = {
    Mark.GOAL: "Correct.",
    Mark.EARLY: "Correct, and it answers a later step.",
    Mark.TRUE: "True, but not yet the goal.",
    Mark.IDLE: "True, but it says nothing new.",
    Mark.PARTIAL: "True where it is defined, but it need not be defined.",
    Mark.WRONG: "That does not hold.",
    Mark.UNDECIDED: "I could not tell whether that holds.",
    Mark.UNREAD: "I could not read that.",
}
_SIGNS = {
    Verdict.PROVED: ("✓", "holds"),
    Verdict.TESTED: ("✓", "holds on every instance tried"),
    Verdict.REFUTED: ("✗", "does not hold"),
}


def sentence(text: str) -> list[Span]:
    """The engine's words, which start in lower case and have no full stop."""
    if re.match(r"[a-z]{2}|a ", text):  # not a symbol, whose case matters
        text = text[0].upper() + text[1:]
    return [*with_maths(f"{text.rstrip('.')}. ")]


def _link_html(result: Result, task: Task, writer: HtmlWriter) -> str:
    """One relation as it was read, with its mark and the premise under which it was judged."""
    if result.claim is None:
        return ""
    sign, meaning = _SIGNS.get(result.verdict, ("?", "undecided"))
    premises = result.given[len(task.assumed) :]
    domain = writer.prose(["given ", *joined(map(Math.of, premises))]) if premises else ""
    return (
        f'<div class="link {result.verdict}"><span class="sign" role="img" aria-label="{meaning}">'
        f'{sign}</span><div class="formula">{formula_html(to_latex(result.claim))}</div>'
        f'<span class="domain">{domain}</span></div>'
    )


def _typed_html(text: str, place: tuple[str, int, int] | None = None) -> str:
    start, end = place[1:] if place else (0, 0)
    marked = f"<mark>{escape(text[start:end])}</mark>" if end > start else ""
    return f'<code class="typed">{escape(text[:start])}{marked}{escape(text[end:])}</code>'


def _explanation(task: Task, judgement: Judgement) -> tuple[list[Span], list[Block]]:
    last, mark = judgement.results[-1], judgement.mark
    words = sentence(last.reason) if last.reason else []
    if mark == Mark.WRONG and last.repairs:
        name, _, remedy = last.repairs[0].description.partition(": ")
        words += [f"It looks like {name}: ", *with_maths(f"{remedy}.")]
    elif mark in (Mark.TRUE, Mark.IDLE, Mark.EARLY):
        words += ["For this step: "] * (mark == Mark.EARLY) + aim(task, last.claim)
    elif mark == Mark.PARTIAL:
        needs = [Math.of(each) for result in judgement.results for each in result.conditions]
        words += ["It needs ", *joined(needs), ", which is not assumed here."]
    elif mark == Mark.UNDECIDED:
        words.append("Try a smaller step.")
    if mark.accepted and any(each.verdict == Verdict.TESTED for each in judgement.results):
        words.append(" It held on every instance that I tried, though I found no proof.")
    return words, counterexample_blocks(Result(last.verdict, counterexample=last.counterexample))


def _attempt_html(mark: Mark, line: str, words: list[Span], blocks: list[Block]) -> str:
    said = HtmlWriter().blocks([Paragraph(words, _HEADLINES[mark]), *blocks])
    return f'<div class="attempt {mark}">{line}{said}</div>'


def feedback_html(task: Task, text: str, judgement: Judgement) -> str:
    results, writer = judgement.results, HtmlWriter()
    line = "".join(_link_html(result, task, writer) for result in results)
    line = line or _typed_html(text, results[-1].place)
    return _attempt_html(judgement.mark, line, *_explanation(task, judgement))


def unchecked_html(text: str, reason: str) -> str:
    """For a line whose check did not come to an end."""
    return _attempt_html(Mark.UNDECIDED, _typed_html(text), [reason], [])
