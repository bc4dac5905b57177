"""Every result of the catalogue is a lesson."""

import pytest

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.catalog import RESULTS
from derivations.evaluate import Effort, examine
from derivations.language.latex import to_latex
from derivations.proving import decide
from derivations.teach import pages, rules
from derivations.teach.frames import question
from derivations.teach.hints import STAGES
from derivations.teach.judge import Mark, judge_line
from derivations.teach.tasks import derived_steps, is_news

TRUE = [id for id, theorem in RESULTS.items() if theorem.expected != "refuted"]
MISTAKES = [id for id in RESULTS if id not in TRUE]


def before(task, tasks):
    return {each.number for each in tasks if each.number < task.number}


@pytest.mark.parametrize("id", TRUE)
def test_a_lesson_is_finished_by_its_own_relations(course, id):
    tasks, done = course.lesson(id).tasks, set()
    assert tasks
    for task in tasks:
        if task.number not in done:
            judgement = judge_line(tasks, to_latex(task.statement), done)
            assert judgement.mark == Mark.GOAL, task.statement
            done |= judgement.finished
    assert done >= {task.number for task in tasks}


@pytest.mark.parametrize("id", TRUE)
def test_no_step_is_left_out_because_it_cannot_be_typed(course, id):
    lesson = course.lesson(id)
    new = [task.statement for task in derived_steps(lesson.checked) if is_news(task)]
    assert new == [task.statement for task in lesson.tasks]


@pytest.mark.parametrize("id", TRUE)
def test_the_last_hint_is_an_answer(course, id):
    tasks = course.lesson(id).tasks
    for task in tasks:
        if task.goal != task.statement:
            assert judge_line(tasks, to_latex(task.goal), before(task, tasks)).mark == Mark.GOAL


@pytest.mark.parametrize("id", TRUE)
def test_copying_never_finishes_a_step(course, id):
    tasks = course.lesson(id).tasks
    for task in tasks:
        copies = ["0 = 0", to_latex(question(task)), *map(to_latex, task.premises[-1:])]
        copies += [to_latex(fact) for fact in task.known[-1:]]
        copies += [f"= {to_latex(start.value)}" for start in task.starts[-1:]]
        for line in copies:
            judgement = judge_line(tasks, line, before(task, tasks))
            assert not judgement.finished - before(task, tasks), (task.statement, line)
            assert judgement.mark != Mark.WRONG, (task.statement, line)


def test_lessons_come_after_those_that_they_use(course):
    seen = set()
    for id in course.theorems:
        assert set(course.checked(id).uses) <= seen
        seen.add(id)


def test_the_first_chapter_needs_no_matrix_algebra(course):
    for theorem in course.units[0].theorems:
        parts = lang.Items(*(step.statement for step in theorem.check().walk())).walk()
        assert not any(isinstance(part, lang.Transpose | lang.Invertible) for part in parts)


@pytest.mark.parametrize("id", RESULTS)
def test_every_page_is_typeset(course, id):
    lesson = course.lesson(id)
    written = [pages.lesson_page(course, id, mode) for mode in pages.modes_of(course, lesson)]
    for task in lesson.tasks:
        written += [pages.hint_html(course, lesson, task, stage) for stage in range(len(STAGES))]
        written.append(pages.sheet(course, lesson, before(task, lesson.tasks))["html"])
    assert all("<p" in html or "<math" in html for html in written)
    assert not any("latex-source" in html for html in written)


@pytest.mark.parametrize("id", TRUE)
def test_a_mutation_changes_one_line_and_is_false(course, id):
    lesson, slip = course.lesson(id), course.slip(id, 0)
    pairs = zip(lesson.steps, slip.derivation.walk(), strict=True)
    changed = {k: new for k, (old, new) in enumerate(pairs, 1) if old.statement != new.statement}
    assert list(changed) == [slip.wrong]
    step = changed[slip.wrong]
    assert step.rule not in (Rule.DEFINE, Rule.SUPPOSE)
    assert examine(step.statement, step.assumed, Effort.THOROUGH, shrink=False).counterexample


@pytest.mark.parametrize("id", MISTAKES)
def test_each_mistake_is_a_slip_to_find_in_its_correction(course, id):
    slip = course.slip(id, 0)
    assert slip.mistake.id == id and slip.refutation.verdict == "refuted"
    rounds = (course.slip(RESULTS[id].corrected_by, round) for round in range(1, 6))
    assert any(each.mistake and each.mistake.id == id for each in rounds)
    assert "Found it" in pages.accusation_html(course, slip, slip.wrong)
    assert "Found it" not in pages.accusation_html(course, slip, slip.wrong + 1)
    shown = pages.lesson_page(course, id, "slip")
    assert "refuted" not in shown and "false claim" not in shown and "statement false" not in shown


@pytest.mark.parametrize(
    "rule",
    [*rules.RULES, *rules.BOUNDS, rules.COLLECTING, rules.SOLVING_SCALAR, rules.SOLVING_SYSTEM],
    ids=lambda rule: rule.name,
)
def test_a_rule_in_a_hint_is_proved(rule):
    assert decide(rule.formula).verdict == "proved"
