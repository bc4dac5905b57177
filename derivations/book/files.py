"""Writing a book's files without harming any other file.

A list of digests in the directory says what we wrote. A file is replaced only if it is still
exactly that, and no file is ever removed.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from derivations.book.errors import BookError

MANIFEST = ".derive-book.json"
#: Contents by path, from the book's directory and with forward slashes.
Files = Mapping[str, str | bytes]


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def _recorded(manifest: Path) -> dict[str, list[str]]:
    if not manifest.exists():
        return {}
    try:
        return {name: list(digests) for name, digests in json.loads(manifest.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise BookError(
            f"{manifest} is damaged. Remove it, or write to another directory."
        ) from None


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _in_the_way(path: Path, ours: list[str]) -> Path | None:
    for folder in path.parents:
        if os.path.lexists(folder) and not folder.is_dir():
            return folder
    if not os.path.lexists(path):
        return None
    replaceable = path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in ours
    return None if replaceable else path


def as_bytes(files: Files) -> dict[str, bytes]:
    return {
        name: data.encode(errors="replace") if isinstance(data, str) else data
        for name, data in files.items()
    }


def write_files(directory: Path, files: Files) -> None:
    contents, manifest = as_bytes(files), directory / MANIFEST
    recorded = _recorded(manifest)
    new = {name: [_digest(data)] for name, data in contents.items()}
    ours = {name: recorded.get(name, []) + digests for name, digests in new.items()}
    blocked = sorted({str(p) for name in new if (p := _in_the_way(directory / name, ours[name]))})
    if blocked:
        listed = ", ".join(blocked[:5]) + (f" and {len(blocked) - 5} more" if blocked[5:] else "")
        raise BookError(
            f"Nothing was written, because it would replace {listed}, which derive did not write "
            "or which changed since. Move that away, or write to another directory."
        )

    def record(digests: dict[str, list[str]]) -> None:
        lines = [
            f"{json.dumps(name)}: {json.dumps(each)}"
            for name, each in sorted((recorded | digests).items())
        ]
        _replace(manifest, ("{\n" + ",\n".join(lines) + "\n}\n").encode())

    # Both versions count as ours until all are written, so an interrupted run can be repeated.
    record(ours)
    for name, data in contents.items():
        _replace(directory / name, data)
    record(new)
