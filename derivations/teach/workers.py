"""Checking lines in other processes, so that a slow check delays nobody and can be killed."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import anyio
from anyio import to_process

from derivations.teach.feedback import feedback_html, unchecked_html
from derivations.teach.judge import Mark, judge_line
from derivations.teach.tasks import Task

#: Checks at once, and how many processes are kept ready for them.
MOST_WORKERS, WARM_WORKERS = 8, 2
_WARM_UP = (r"(a + b)^2 = a^2 + b^2", r"\|X w\|^2 + \lambda^2 \ge 0")


class Reply(NamedTuple):
    mark: str
    accepted: bool
    #: Whether the next line may build on this one.
    carries: bool
    finished: list[int]
    html: str


@lru_cache(maxsize=64)
def _tasks(pickled: bytes) -> tuple[Task, ...]:
    # The bytes come from the server's own lessons, never from a request.
    tasks: tuple[Task, ...] = pickle.loads(pickled)
    return tasks


def _reply(pickled: bytes, text: str, done: Sequence[int], earlier: Sequence[str]) -> Reply:
    tasks = _tasks(pickled)
    judgement = judge_line(tasks, text, done, earlier)
    task = next(task for task in tasks if task.number not in done)
    mark, html = judgement.mark, feedback_html(task, text, judgement)
    return Reply(str(mark), mark.accepted, judgement.carries, sorted(judgement.finished), html)


def _warm_up() -> None:
    """Pay for imports and for z3's first call before a learner is waiting."""
    from derivations.proving import prove

    for claim in _WARM_UP:
        prove(claim)
    unchecked_html("", "")


class Workers:
    """AnyIO starts a process when none is idle, and kills one whose call is cancelled."""

    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self._slots = anyio.Semaphore(MOST_WORKERS)
        self._limiter = anyio.CapacityLimiter(MOST_WORKERS)

    async def warm(self) -> None:
        async def one() -> None:
            await to_process.run_sync(_warm_up, cancellable=True, limiter=self._limiter)

        async with anyio.create_task_group() as group:
            for _ in range(WARM_WORKERS):
                group.start_soon(one)

    async def check(
        self, tasks: bytes, text: str, done: Sequence[int], earlier: Sequence[str]
    ) -> Reply:
        reason = f"The check was stopped after {self.time_limit:g} s. Try a smaller step."
        # The clock starts once there is room, so that others' checks do not use up the time.
        async with self._slots:
            try:
                with anyio.move_on_after(self.time_limit):
                    return await to_process.run_sync(
                        _reply, tasks, text, done, earlier, cancellable=True, limiter=self._limiter
                    )
            except Exception as error:
                logging.getLogger(__name__).warning("The check of %r failed: %r", text, error)
                reason = "The checker failed on it. Try writing it another way."
        return Reply(str(Mark.UNDECIDED), False, False, [], unchecked_html(text, reason))
