"""What the arguments of `derive check` name: results of the catalogue, Python files or notes."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from derivations.cli.terminal import BadInput

if TYPE_CHECKING:
    from derivations.authoring import Theorem

STANDARD_INPUT = "-"


@dataclass
class Targets:
    theorems: list[Theorem] = field(default_factory=list)
    #: Files, folders and standard input.
    notes: list[str] = field(default_factory=list)


def sort_targets(arguments: Sequence[str]) -> Targets:
    """No arguments name the whole catalogue. A Python file is run only when it is named."""
    if not arguments:
        from derivations.catalog import RESULTS

        return Targets(list(RESULTS.values()))
    targets = Targets()
    for argument in dict.fromkeys(arguments):
        if argument.endswith(".py") and os.path.isfile(argument):
            targets.theorems += _own_theorems(Path(argument))
        elif argument == STANDARD_INPUT or os.path.exists(argument):
            targets.notes.append(argument)
        else:
            targets.theorems.append(_catalogued(argument))
    return targets


def _catalogued(name: str) -> Theorem:
    path = Path(name)
    if path.suffix or os.sep in name:
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        near = [str(path.with_name(other)) for other in get_close_matches(path.name, beside, 1)]
        raise BadInput(f"There is no file or folder {name}.{_did_you_mean(near)}")
    from derivations.catalog import RESULTS

    if name in RESULTS:
        return RESULTS[name]
    near = get_close_matches(name, RESULTS) + [id for id in RESULTS if name and name.lower() in id]
    advice = _did_you_mean(list(dict.fromkeys(near))[:4])
    raise BadInput(
        f"{name} is not a result, a file or a folder.{advice} `derive list` lists the ids."
    )


def _did_you_mean(names: Sequence[str]) -> str:
    return f" Did you mean {' or '.join(names)}?" if names else ""


def _own_theorems(path: Path) -> list[Theorem]:
    from derivations.authoring import load_theorems

    try:
        with redirect_stdout(sys.stderr):  # What the file prints must not spoil --json.
            theorems = load_theorems(path)
    except (Exception, SystemExit) as error:
        raise BadInput(describe_failure(error, path)) from None
    if not theorems:
        raise BadInput(f"{path} defines no derivation.")
    return theorems


def describe_failure(error: BaseException, path: Path) -> str:
    """An exception from a user's Python file, at the last line of that file that it passed."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    lines = [f.lineno for f in frames if os.path.realpath(f.filename) == os.path.realpath(path)]
    if isinstance(error, SyntaxError):
        lines.append(error.lineno)
    where = f"{path}:{lines[-1]}" if lines else path
    return f"{where}: {type(error).__name__}: {error}"
