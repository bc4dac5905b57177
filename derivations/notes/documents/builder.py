"""Collects the pieces of one document while its files are scanned."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from derivations.notes.documents import limits
from derivations.notes.documents.files import Project
from derivations.notes.documents.macros import ExpansionError, Macros
from derivations.notes.documents.maths import fill
from derivations.notes.documents.model import (
    Directive,
    DirectiveKind,
    DocumentError,
    Label,
    Maths,
    Piece,
    Place,
    Problem,
    Prose,
    Source,
)
from derivations.notes.documents.tokens import MalformedError, Token, tokenize

_GIVEN = re.compile(r"[\s%]*given\s*[:：]", re.I)
_WRONG = re.compile(r"[\s%]*wrong[\s-]+on[\s-]+purpose\b", re.I)
_REFERENCE = re.compile(r"\(?\\(eq|c|auto)?ref\s*\{[^{}]*\}\)?")


class Builder:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.macros = Macros()
        self.pieces: list[Piece] = []
        self.problems: dict[Problem, None] = {}
        self._prose: list[str] = []
        self._prose_place: Place | None = None
        self._size = 0

    def admit(self, source: Source) -> None:
        self._size += len(source.text)
        if self._size > limits.MAX_TEXT:
            raise DocumentError(
                f"{source.file}: the document is over the limit of {limits.MAX_TEXT:,} characters"
            )
        self.macros.allow_for(source.text)

    def prose(self, text: str, source: Source, offset: int) -> None:
        if text:
            self._prose_place = self._prose_place or source.place(offset)
            self._prose.append(text)

    def add(self, piece: Piece) -> None:
        self.flush()
        self.pieces.append(piece)

    def flush(self) -> None:
        if self._prose_place is not None:
            self.pieces.append(Prose("".join(self._prose), self._prose_place))
        self._prose, self._prose_place = [], None

    def problem(self, place: Place, message: str, *, error: bool = False) -> None:
        self.problems[Problem(place, message, error)] = None

    def expanded(self, raw: Maths, tokens: Iterable[Token]) -> Maths:
        """The piece with its macros expanded, or as written and with the reason why not."""
        if raw.end - raw.start > limits.MAX_FORMULA:
            problem = f"the formula is over the limit of {limits.MAX_FORMULA:,} characters"
            return replace(raw, text=raw.text[:80], problem=problem)
        try:
            return fill(raw, self.macros.expand(tokens, raw.source))
        except ExpansionError as error:
            self.problem(error.place, str(error), error=True)
            return replace(raw, problem=str(error))
        except MalformedError as error:
            return replace(raw, problem=str(error))

    def maths(self, maths: Maths) -> None:
        """Add it, unless it held only definitions or a reference to another formula."""
        if _REFERENCE.fullmatch(maths.text):
            self.prose(maths.text, maths.source, maths.start)
        elif maths.text or maths.problem:
            self.add(maths)

    def label_last(self, name: str) -> None:
        """Give the last display a label that was written after it."""
        last = self.pieces[-1] if self.pieces else None
        if isinstance(last, Maths) and last.display:
            self.pieces[-1] = replace(last, labels=(*last.labels, Label(name, len(last.text))))

    def comment(self, source: Source, start: int, end: int) -> None:
        """Take the directive from a comment, if it holds one."""
        if given := _GIVEN.match(source.text, start, end):
            body = source.text[given.end() : end]
            raw = written(source, given.end(), end, (given.end(), end), display=False)
            tokens = (t for t in tokenize(source.text, given.end(), end) if t.text != "$")
            maths = self.expanded(raw, tokens)
            if body.strip():
                self.add(Directive(DirectiveKind.GIVEN, source.place(start), maths))
        elif _WRONG.match(source.text, start, end):
            marker = Directive(DirectiveKind.WRONG, source.place(start))
            last = self.pieces[-1] if self.pieces else None
            if isinstance(last, Maths) and _just_before(last, source, start):
                self.pieces.insert(len(self.pieces) - 1, marker)
            else:
                self.add(marker)

    def include(
        self, names: Iterable[str], place: Place, scan: Callable[[Builder, Source], None]
    ) -> None:
        """Scan the first of these files that exists, if it lies in the project's folder."""
        path = self.project.find(names, lambda why, error: self.problem(place, why, error=error))
        if path is not None:
            self.scan_file(path, scan)

    def scan_file(self, path: Path, scan: Callable[[Builder, Source], None]) -> None:
        with self.project.reading(path) as source:
            scan(self, source)

    def take_macros(self, path: Path, scan: Callable[[Builder, Source], None]) -> None:
        """Scan a file for its macros and directives, and leave out its text."""
        self.flush()
        count = len(self.pieces)
        self.scan_file(path, scan)
        self.flush()
        self.pieces[count:] = [p for p in self.pieces[count:] if isinstance(p, Directive)]


def written(source: Source, start: int, end: int, body: tuple[int, int], *, display: bool) -> Maths:
    """A piece whose text is the span `body` of the source, exactly as it stands."""
    return Maths(source.text[slice(*body)], display, "", (), source, start, end, range(*body))


def _just_before(maths: Maths, source: Source, offset: int) -> bool:
    """Whether only punctuation lies between the formula and a comment on the same line."""
    between = re.compile(r"[ \t.,;。，]*(<!--|%)")
    return maths.source is source and bool(between.fullmatch(source.text, maths.end, offset))
