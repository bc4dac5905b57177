"""A progress bar that appears on a terminal once a run turns out to be long."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Self

from derivations.cli.terminal import harmless

if TYPE_CHECKING:
    import rich.progress

PATIENCE_SECONDS = 1.0


class Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + PATIENCE_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def show(self, label: str, done: float, total: float) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = _start_bar()
        if self._bar is not None:
            task = self._bar.task_ids[0]
            self._bar.update(task, description=harmless(label), completed=done, total=total)


def _start_bar() -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.add_task("")
    bar.start()
    return bar
