"""The book as a PDF, compiled in a scratch directory by a TeX engine from the PATH."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.book import tex
from derivations.book.contents import Book
from derivations.book.errors import BookError
from derivations.book.files import Files, write_files

_PACKAGES = "texlive-latex-recommended texlive-fonts-recommended lmodern"
_SECONDS, _MOST_RUNS = 600, 5
_OTHERWISE = "The formats tex and html need no TeX."


def _install(lua: bool) -> str:
    packages = _PACKAGES + " texlive-luatex" * lua
    return f"Install TeX Live, MacTeX or MiKTeX (on Debian or Ubuntu: apt install {packages})."


def _engine(lua: bool) -> str:
    names = ["lualatex"] if lua else ["pdflatex", "lualatex", "xelatex"]
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        need = (
            "Text beyond the Latin alphabet needs lualatex"
            if lua
            else "A PDF needs pdflatex, lualatex or xelatex"
        )
        raise BookError(f"{need} on the PATH. {_install(lua)} {_OTHERWISE}")
    return found


def _explain(log: str, lua: bool) -> str:
    if lost := re.search(r"Missing character: There is no (\S+) \(U\+(\w+)\)", log):
        return (
            f"TeX found no font with the character {lost[1]} (U+{lost[2]}). Install the Noto fonts "
            "(on Debian or Ubuntu: apt install fonts-noto-core fonts-noto-cjk), or use the "
            "format html."
        )
    if missing := re.search(r"File `([^']+)' not found|(?:module '|Error in )(luaotfload)", log):
        return f"TeX lacks {missing[1] or missing[2]}. {_install(lua)} {_OTHERWISE}"
    error = re.search(r"^!.*(\n.+){0,3}", log, re.MULTILINE)
    said = error[0] if error else log[-400:]
    return f"TeX stopped. The format tex writes the source, to look into.\n{said}"


def compile_tex(directory: Path, name: str = "book") -> str:
    """Run TeX on `name`.tex until its references settle, and return the log."""
    lua = (directory / "fonts.tex").exists()
    command = [
        _engine(lua),
        "-no-shell-escape",
        "-halt-on-error",
        "-interaction=nonstopmode",
        f"{name}.tex",
    ]
    # A fixed date makes the same book the same file; the wide log keeps each message on one line.
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ, "max_print_line": "1000"}
    state = None
    for _ in range(_MOST_RUNS):
        try:
            run = subprocess.run(
                command,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise BookError(f"TeX did not finish in {_SECONDS} seconds.") from None
        log = (run.stdout + run.stderr).decode(errors="replace")
        if run.returncode:
            raise BookError(_explain(log, lua))
        before, state = state, (directory / f"{name}.aux").read_bytes()
        if state == before:
            break
    return log


def files(book: Book) -> Files:
    with TemporaryDirectory(prefix="derive-book-") as scratch:
        write_files(Path(scratch), tex.files(book))
        compile_tex(Path(scratch))
        return {"book.pdf": Path(scratch, "book.pdf").read_bytes()}
