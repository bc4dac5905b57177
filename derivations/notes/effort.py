"""A document has many links and each has many readings, so each gets only a short search."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derivations.evaluate import Effort, Finding, examine
from derivations.language import Formula
from derivations.proving import decide, find_proof, judge
from derivations.verdict import Result

#: Evaluator steps for a first look at one reading.
GLANCE = 60_000
#: Prover steps for a link, and for an edit that might mend one.
LINK, EDIT = 300, 150


#: Seconds of processor time for one link. Steps bound nearly every search; this is the last guard.
LAST_GUARD = 3.0


class OutOfTime(BaseException):
    """Not an `Exception`, so that no search takes it for the failure of one tactic."""


@contextmanager
def guarded() -> Iterator[None]:
    """Raises `OutOfTime` in the block, where the platform has a timer of processor time."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def stop(number: int, frame: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGVTALRM, stop)
    # It repeats, since an exception that lands in a finaliser is swallowed.
    signal.setitimer(signal.ITIMER_VIRTUAL, LAST_GUARD, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def glance(claim: Formula, given: Sequence[Formula]) -> Finding:
    return examine(claim, given, Effort.QUICK, shrink=False, steps=GLANCE)


def settle(claim: Formula, given: Sequence[Formula]) -> Result:
    """The verdict of `decide`, once a short search or a counterexample shows it to be quick."""
    if find_proof(claim, given, LINK) is None:
        finding = examine(claim, given, Effort.THOROUGH, shrink=False, steps=GLANCE)
        if finding.counterexample is None:
            return judge(claim, tuple(given), None, finding)
    return decide(claim, given)


def settle_edit(claim: Formula, given: Sequence[Formula]) -> Result:
    if find_proof(claim, given, EDIT) is None:
        return judge(claim, tuple(given), None, Finding())
    return decide(claim, given)
