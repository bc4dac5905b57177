"""The lessons that one server offers. Each is checked and prepared when it is first opened."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from threading import RLock

from derivations.authoring import Theorem
from derivations.authoring.record import Checked, Step
from derivations.book.contents import anchors_of
from derivations.catalog import CHAPTERS, RESULTS
from derivations.language.latex import to_latex
from derivations.render.document import Target
from derivations.teach import slips
from derivations.teach.tasks import Task, tasks_of
from derivations.teach.telling import as_told
from derivations.verdict import Verdict


@dataclass(frozen=True)
class Lesson:
    checked: Checked
    tasks: tuple[Task, ...]

    @cached_property
    def steps(self) -> list[Step]:
        return list(self.checked.walk())

    @cached_property
    def pickled_tasks(self) -> bytes:
        return pickle.dumps(self.tasks)

    @cached_property
    def version(self) -> str:
        """Changes with the lesson, so that saved work is never laid over other steps."""
        lines = [to_latex(step.statement) for step in self.steps]
        numbers = [task.number for task in self.tasks]
        return sha256(repr((lines, numbers)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Unit:
    """A chapter of lessons."""

    title: str
    introduction: str
    theorems: tuple[Theorem, ...]


def in_dependency_order(theorems: Sequence[Theorem]) -> list[Theorem]:
    """As given, except that each comes after those among them that it uses."""
    by_id = {theorem.id: theorem for theorem in theorems}
    ordered: dict[str, Theorem] = {}

    def place(id: str) -> None:
        if theorem := by_id.pop(id, None):
            for used in theorem.check().uses:
                place(used)
            ordered[id] = theorem

    for theorem in theorems:
        place(theorem.id)
    return list(ordered.values())


class Course:
    """A teacher's own derivations, if any, and the catalogue that they may cite."""

    def __init__(self, own: Sequence[Theorem] = ()) -> None:
        ids = {theorem.id for theorem in own}
        units = [Unit("Your lessons", "", (*in_dependency_order(own),))] + [
            Unit(each.title, each.introduction, (*(t for t in each.theorems if t.id not in ids),))
            for each in CHAPTERS
        ]
        self.units = [unit for unit in units if unit.theorems]
        self.theorems = {theorem.id: theorem for unit in self.units for theorem in unit.theorems}
        addresses = anchors_of(list(self.theorems))
        self.targets = {id: Target(t.title, addresses[id]) for id, t in self.theorems.items()}
        self.ids = {anchor: id for id, anchor in addresses.items()}
        #: Held while the engine runs in this process: z3 is not safe across threads.
        self.engine = RLock()
        self._lessons: dict[str, Lesson] = {}
        self._slips: dict[tuple[str, int], slips.Slip | None] = {}

    def is_catalogued(self, id: str) -> bool:
        return RESULTS.get(id) is self.theorems[id]

    def checked(self, id: str) -> Checked:
        with self.engine:
            return self.theorems[id].check()

    def ready(self, id: str) -> Lesson | None:
        return self._lessons.get(id)

    def lesson(self, id: str) -> Lesson:
        if id not in self._lessons:
            with self.engine:
                checked = as_told(self.checked(id))
                self._lessons[id] = Lesson(checked, tasks_of(checked))
        return self._lessons[id]

    def is_mistake(self, id: str) -> bool:
        return self.theorems[id].expected == Verdict.REFUTED

    def _printed_slips(self, id: str) -> Iterator[slips.Slip | None]:
        for theorem in self.theorems.values():
            if self.is_mistake(theorem.id) and id in (theorem.id, theorem.corrected_by):
                fix = self.theorems.get(theorem.corrected_by or "")
                related = [fix.id, *fix.check().uses] if fix else []
                truths = [self.lesson(each).checked for each in related if each in self.theorems]
                yield slips.from_mistake(self.lesson(theorem.id).checked, truths)

    def slip(self, id: str, round: int) -> slips.Slip | None:
        """Mutations, but for the rounds after the first that have a printed mistake to show."""
        if (id, round) not in self._slips:
            with self.engine:
                lesson = self.lesson(id)
                printed = [slip for slip in self._printed_slips(id) if slip]
                place = round if self.is_mistake(id) else round - 1
                if 0 <= place < len(printed):
                    self._slips[id, round] = printed[place]
                elif not self.is_mistake(id):
                    self._slips[id, round] = slips.mutation(lesson.checked, round)
        return self._slips.get((id, round))
