"""Typesetting a line with what is new in it marked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.language import Node, Rel
from derivations.language.latex import LatexPrinter
from derivations.language.printing import Piece
from derivations.render.document import Line, Math
from derivations.teach.forms import likeness, pieces

#: lesson.css knows a change by its having a colour.
_MARK = r"{\color[RGB]{154,52,0} "
_SPLIT = (lang.Add, lang.Neg, lang.Mul, lang.Formula, lang.Items)
#: A statement that shares less than this with the one before is new as a whole.
_RELATED = 0.3


def new_parts(node: Node, before: Node) -> Iterator[Node]:
    """The terms and factors of `node` that `before` does not have."""
    if isinstance(node, lang.Expr) and pieces(node).keys() <= pieces(before).keys():
        return
    if isinstance(node, _SPLIT):
        for position, child in enumerate(node.args):
            if isinstance(child, Node) and position != node.binds:
                yield from new_parts(child, before)
    else:
        yield node


class _MarkingPrinter(LatexPrinter):
    def __init__(self, marked: set[Node]) -> None:
        self.marked = marked

    def piece(self, node: Node, size_is_shown: bool = False) -> Piece:
        if node not in self.marked:
            return super().piece(node, size_is_shown)
        plain = LatexPrinter().piece(node, size_is_shown)
        return replace(plain, text=f"{_MARK}{plain.text}}}")

    def beside(self, left: str, right: str) -> str:
        # Whether two factors need a dot between them depends on how the second starts.
        plain = right.removeprefix(_MARK)
        return super().beside(left, plain).removesuffix(plain) + right


@dataclass(frozen=True)
class MarkedLine(Line):
    #: The line above.
    before: Node | None = None

    @property
    def _printer(self) -> LatexPrinter:
        statement, before = self.step.statement, self.before
        if self.step.rule in (Rule.REWRITE, Rule.DIFFERENTIATE) and isinstance(statement, Rel):
            return _MarkingPrinter(set(new_parts(statement.rhs, statement.lhs)))
        if isinstance(statement, lang.Iff) and self.step.rule in (Rule.COLLECT, Rule.SOLVE):
            return _MarkingPrinter(set(new_parts(statement.args[1], statement.args[0])))
        if before is None or likeness(statement, before) < _RELATED:
            return LatexPrinter()
        return _MarkingPrinter(set(new_parts(statement, before)))

    @property
    def formula(self) -> Math:
        plain = super().formula
        ours = Math.of(self.step.statement).latex
        return replace(
            plain, latex=plain.latex.replace(ours, self._printer.text(self.step.statement))
        )

    @property
    def sides(self) -> tuple[Math, Math] | None:
        plain, statement = super().sides, self.step.statement
        if plain is None or not isinstance(statement, Rel):
            return None
        return plain[0], replace(plain[1], latex=" ".join(self._printer.sides(statement)[1:]))
