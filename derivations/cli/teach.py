"""`derive teach`."""

from __future__ import annotations

import os
import socket
import threading
import webbrowser
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from derivations.cli.progress import Progress
from derivations.cli.targets import sort_targets
from derivations.cli.terminal import BadInput, Exit, complain, say

if TYPE_CHECKING:
    from derivations.authoring import Theorem

#: The browser keeps a learner's work by address, so the port is the same each time if it can be.
USUAL_PORT = 8765


def _named(names: tuple[str, ...]) -> list[Theorem]:
    targets = sort_targets(names)
    if targets.notes:
        raise BadInput(
            f"{targets.notes[0]} is neither an id nor a Python file of derivations. "
            "`derive list` lists the ids."
        )
    for id, count in Counter(theorem.id for theorem in targets.theorems).items():
        if count > 1:
            raise BadInput(f"Two derivations have the id {id}. Give each its own.")
    with Progress() as progress:
        for count, theorem in enumerate(targets.theorems):
            progress.show(theorem.id, count, len(targets.theorems))
            theorem.check()
    for checked in (theorem.check() for theorem in targets.theorems):
        if not checked.ok:
            complain(
                f"{checked.id} is {checked.verdict}, but should be {checked.expected}, so it "
                "cannot be taught. `derive check` on it says more."
            )
            raise click.exceptions.Exit(Exit.FAILED)
    return targets.theorems


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT))
        complain(f"Port {USUAL_PORT} is taken. Work saved there will not show at this address.")
    try:
        return socket.create_server((host, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise BadInput(f"Cannot use port {port}: {reason}. Choose another with --port.") from None


@click.command("teach")
@click.argument("names", nargs=-1, metavar="[ID | FILE.py]...")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"The port to listen on; 0 is any free one.  [default: {USUAL_PORT} if it is free]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=15,
    show_default=True,
    metavar="SECONDS",
    help="How long the check of one line may take.",
)
def command(names: tuple[str, ...], port: int | None, no_browser: bool, time_limit: float) -> None:
    """Open lessons in the browser, in which each line that you write is checked.

    With no argument, open the list of lessons. The server can be reached from this computer only,
    and runs until you press Ctrl+C.
    """
    from derivations.catalog import RESULTS
    from derivations.teach.course import Course
    from derivations.teach.guards import LOOPBACK
    from derivations.teach.server import serve
    from derivations.teach.sheets import LESSON

    named = _named(names) if names else []
    course = Course([theorem for theorem in named if RESULTS.get(theorem.id) is not theorem])
    path = LESSON.format(course.targets[named[0].id].anchor) if len(named) == 1 else "/"
    with _listen(LOOPBACK, port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}{path}"

        def announce() -> None:
            say(f"The lessons are at {address}")
            say("Press Ctrl+C to stop.")
            if not no_browser:
                # A browser in the terminal would hold up the server that it is waiting for.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

        with suppress(KeyboardInterrupt):
            serve(course, listener, time_limit, announce)
