"""The options of `derive check`, as its parts and its worker processes receive them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

#: The lists of the JSON report, "results" and "problems", as they are gathered.
Output = dict[str, list[Any]]


@dataclass(frozen=True)
class CheckOptions:
    given: tuple[str, ...]
    macros: tuple[Path, ...]
    strict: bool
    as_json: bool
    #: A file name, or "-" for standard output.
    html: str | None
    verbose: bool
    quiet: bool
    format: str | None
    encoding: str
    jobs: int | None
