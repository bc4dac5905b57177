"""The pages of the lessons, and the parts of them that the browser asks for later."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from derivations import language as lang
from derivations.book.contents import Book, Chapter, Section
from derivations.book.graph import graph_svg
from derivations.language.latex import to_latex
from derivations.render import outline
from derivations.render.document import Block, Display, Link, Math, Paragraph, Span, joined
from derivations.render.html import page, templates
from derivations.render.instances import counterexample_blocks
from derivations.render.mathml import to_mathml
from derivations.teach import sheets
from derivations.teach.course import Course, Lesson
from derivations.teach.feedback import sentence
from derivations.teach.frames import answer_frame
from derivations.teach.hints import STAGES, hint
from derivations.teach.jobs import vocabulary
from derivations.teach.requests import LONGEST_LINE
from derivations.teach.slips import Slip
from derivations.teach.tasks import Task

MODES = {"watch": "Watch", "do": "Do", "slip": "Find the slip"}
_HEAD = (
    '<link rel="stylesheet" href="/assets/lesson.css">\n'
    '<script type="module" src="/assets/lesson.js"></script>'
)
_TOP = (
    '<a href="/">Lessons</a> <a href="/figures">Figures</a> <a href="/graph">Dependency graph</a>'
)
#: Notation that is slow to type: what its key shows, and what it inserts.
_KEYS = {
    r"\frac{a}{b}": r"\frac{\square}{\square}",
    r"A^\top": r"^\top ",
    r"A^{-1}": r"^{-1}",
    r"\|a\|^2": r"\|\square\|^2",
}


@cache
def _templates() -> Environment:
    return templates().overlay(loader=PackageLoader("derivations.teach"), cache_size=20)


def _render(name: str, **values: Any) -> str:
    return _templates().get_template(f"{name}.html").render(html=Markup, **values)


def _page(title: str, name: str, bottom: str = "", **values: Any) -> str:
    return page(title, _render(name, **values), "/assets/", _HEAD, top=_TOP, bottom=bottom)


def notice_page(title: str, words: str) -> str:
    return _page(title, "notice", heading=title, words=words, body="")


def index_page(course: Course) -> str:
    return _page("Lessons", "index", course=course, writer=sheets.LessonWriter(course.targets))


def figures_page() -> str:
    from derivations.teach.figures import figures

    return _page("Figures", "figures", ids=list(figures()))


def graph_page(course: Course) -> str:
    chapters = [
        Chapter(
            unit.title,
            [],
            [
                Section(course.targets[t.id].anchor, f"{k}.{n}", t.title, [], course.checked(t.id))
                for n, t in enumerate(unit.theorems, 1)
            ],
        )
        for k, unit in enumerate(course.units, 1)
    ]
    graph = graph_svg(Book("", [], chapters, course.targets), sheets.LESSON)
    words = "An arrow points from a lesson to one that it builds on."
    return _page("Dependency graph", "notice", heading="Dependency graph", words=words, body=graph)


def modes_of(course: Course, lesson: Lesson) -> list[str]:
    has = {"watch": True, "do": bool(lesson.tasks), "slip": True}
    if course.is_mistake(lesson.checked.id):
        has["slip"] = course.slip(lesson.checked.id, 0) is not None
    return [mode for mode in MODES if has[mode]]


def _turns(course: Course, id: str, writer: sheets.LessonWriter) -> str:
    ids = list(course.theorems)
    place = ids.index(id)
    return " ".join(
        f'<a rel="{rel}" href="{sheets.LESSON.format(target.anchor)}">'
        f"{words.format(writer.title(target.title))}</a>"
        for rel, k, words in (("prev", place - 1, "← {}"), ("next", place + 1, "{} →"))
        if 0 <= k < len(ids) and (target := course.targets[ids[k]])
    )


def _watch(course: Course, lesson: Lesson) -> dict[str, Any]:
    checked = lesson.checked
    writer = sheets.Watching(course.targets, checked)
    argument = outline.argument(checked)
    ending = [*counterexample_blocks(checked.result), *outline.verdict(checked)]
    body = writer.blocks([outline.statement(checked), *argument])
    return {"body": body, "ending": writer.blocks(ending)}


def _slip(course: Course, slip: Slip | None) -> dict[str, Any]:
    writer = sheets.Suspecting(course.targets)
    if slip is None:
        return {"body": "", "noun": ""}
    if slip.derivation is None:
        claims = (writer.claim(checked, k) for k, checked in enumerate(slip.claims, 1))
        return {"body": "".join(claims), "noun": "claim"}
    blocks = [*sheets.setting(slip.derivation), outline.steps(slip.derivation.steps)]
    return {"body": writer.blocks(blocks), "noun": "line"}


def lesson_page(course: Course, id: str, mode: str, round: int = 0) -> str:
    lesson, writer = course.lesson(id), sheets.LessonWriter(course.targets)
    checked = lesson.checked
    if mode == "watch":
        values = _watch(course, lesson)
    elif mode == "do":
        values = {"body": writer.blocks(sheets.setting(checked))}
    else:
        values = _slip(course, course.slip(id, round))
    opening = [] if mode == "slip" else outline.paragraphs(checked.motivation)
    if checked.uses and mode != "slip":
        opening.append(Paragraph(["It builds on ", *joined(map(Link, checked.uses)), "."]))
    return _page(
        f"{checked.title}: {MODES[mode]}",
        mode,
        _turns(course, id, writer),
        lesson=lesson,
        anchor=course.targets[id].anchor,
        heading=writer.title(checked.title),
        is_mistake=course.is_mistake(id),
        opening=writer.blocks(opening),
        has_figure=course.is_catalogued(id),
        mode=mode,
        modes={each: MODES[each] for each in modes_of(course, lesson)},
        round=round,
        longest=LONGEST_LINE,
        **values,
    )


def _keys(task: Task) -> list[tuple[str, str]]:
    """For each key, its face as HTML and the LaTeX that it types."""
    whole = lang.Items(task.statement, *task.known)
    names = (trait for trait in vocabulary(whole).values() if not isinstance(trait, str))
    plain = (name for name in names if not getattr(name, "arguments", ()))
    keys = {latex: latex + " " for latex in sorted(map(to_latex, plain)) if "\\" in latex}
    for index in (part.index for part in whole.walk() if isinstance(part, lang.Sum)):
        limits = f"_{{{to_latex(index)}={to_latex(index.low)}}}^{{{to_latex(index.high)}}}"
        keys[rf"\textstyle\sum_{{{to_latex(index)}}}"] = rf"\sum{limits} "
    return [(to_mathml(face), latex) for face, latex in (keys | _KEYS).items()]


def sheet(course: Course, lesson: Lesson, done: Collection[int]) -> dict[str, Any]:
    """The lines so far, and what the browser needs in order to ask the next question."""
    task = next((task for task in lesson.tasks if task.number not in done), None)
    asked = [each.number for each in lesson.tasks]
    writer = sheets.Doing(course.targets, task, asked)
    found = {
        "html": writer.blocks([outline.steps(lesson.checked.steps)]),
        "step": task and task.number,
        "finished": len(set(asked).intersection(done)),
        "total": len(asked),
    }
    if task is None:
        return found | {"ending": writer.blocks([outline.statement(lesson.checked)])}
    keys = _render("keys", keys=_keys(task), frame=to_latex(answer_frame(task)))
    return found | {"keys": keys, "continues": bool(task.starts)}


def hint_html(course: Course, lesson: Lesson, task: Task, stage: int) -> str:
    blocks = hint(task, lesson.steps[task.number - 1], stage)
    line = to_latex(task.goal) if stage == len(STAGES) - 1 else ""
    body = sheets.LessonWriter(course.targets).blocks(blocks)
    return _render("hint", stage=STAGES[stage], body=body, line=line)


def accusation_html(course: Course, slip: Slip, number: int) -> str:
    writer = sheets.LessonWriter(course.targets)
    if number != slip.wrong:
        said = writer.paragraph(Paragraph(["Look again."], "That one holds."))
        return f'<div class="attempt true">{said}</div>'
    words: list[Span] = sentence(slip.name)
    if slip.refutation.reason:
        words += sentence(slip.refutation.reason)
    blocks: list[Block] = [Paragraph(words, "Found it.")]
    blocks += outline.paragraphs(slip.mistake.motivation) if slip.mistake else []
    blocks += counterexample_blocks(slip.refutation)
    if slip.right is not None:
        blocks += [Paragraph(["The right line is"]), Display(Math.of(slip.right))]
    return f'<div class="attempt goal">{writer.blocks(blocks)}</div>'
