"""Reading files: their size, their encoding, and which of them a document may include."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from derivations.notes.documents import limits
from derivations.notes.documents.model import DocumentError, Source

UTF8 = "utf-8"


def read_stream(stream: BinaryIO, name: str, encoding: str, limit: int) -> str:
    """The text, with `\\n` for every line ending and no byte-order mark."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise DocumentError(f"{name}: the file is over the limit of {limit // 10**6} MB")
    advice = "If it was saved as GBK or UTF-16, save it as UTF-8, or pass --encoding gbk or utf-16"
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DocumentError(f"{name}:{line}: the encoding is not {encoding}. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DocumentError(f"{name}:{line}: a NUL byte, which {encoding} text never has. {advice}")
    return text.removeprefix("\ufeff")


def read_file(path: Path, encoding: str) -> str:
    notebook = path.suffix.lower() == ".ipynb"
    limit = limits.MAX_NOTEBOOK_BYTES if notebook else limits.MAX_TEXT
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path), encoding, limit)
    except OSError as error:
        raise DocumentError(f"{path}: {error.strerror}") from None


def project_folder(folder: Path) -> Path:
    """The Git repository that holds the folder, or else the folder itself."""
    folder = folder.resolve()
    return next((p for p in (folder, *folder.parents) if (p / ".git").exists()), folder)


class Project:
    """The files that one document draws on."""

    def __init__(self, path: Path | None, folder: Path | None, encoding: str) -> None:
        self._home = path.parent if path else Path()
        self._root = project_folder(folder or self._home)
        self._encoding = encoding
        self._open = [path] if path else []
        self._count = 0
        self.included: set[Path] = set()

    def find(self, names: Iterable[str], complain: Callable[[str, bool], None]) -> Path | None:
        """The file to include, or None after `complain(message, is_error)`."""
        names = [name if name.isprintable() else ascii(name) for name in names]
        beside = self._open[-1].parent if self._open else self._home
        # TeX looks from the main file, wherever the \input stands; Markdown looks from itself.
        paths = [base / name for base in (self._home, beside, self._root) for name in names]
        inside = [p for p in paths if Path(os.path.realpath(p)).is_relative_to(self._root)]
        path = next((p for p in inside if os.path.isfile(p)), None)
        if path is None and paths[0] not in inside:
            complain(f"{names[0]} is outside the project's folder, so it was not read", True)
        elif path is None:
            complain(f"{names[0]} was not found, so it was not read", False)
        elif any(path.resolve() == other.resolve() for other in self._open):
            complain(f"{names[0]} includes itself", True)
        elif len(self._open) > limits.MAX_INCLUDE_DEPTH:
            complain(f"includes nest deeper than the limit of {limits.MAX_INCLUDE_DEPTH}", True)
        else:
            return path
        return None

    @contextmanager
    def reading(self, path: Path) -> Iterator[Source]:
        self._count += 1
        if self._count > limits.MAX_INCLUDES:
            raise DocumentError(f"{path}: over the limit of {limits.MAX_INCLUDES:,} included files")
        self.included.add(path.resolve())
        self._open.append(path)
        try:
            yield Source(os.path.normpath(path), read_file(path, self._encoding))
        finally:
            self._open.pop()
