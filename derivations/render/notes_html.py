"""The report as one offline page: each document typeset, with a mark on each step."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from derivations.notes.documents import (
    Code,
    Directive,
    Document,
    Format,
    Heading,
    Maths,
    Piece,
    Prose,
)
from derivations.render.mathml import embedded_math_css, to_mathml
from derivations.render.notes import Tally, link_headline, link_place, link_remarks
from derivations.render.notes_maths import (
    MARKS,
    PLACEHOLDER,
    placeholder,
    typeset,
    without_placeholders,
)
from derivations.render.notes_prose import as_markdown
from derivations.verdict import Verdict

if TYPE_CHECKING:
    from derivations.notes.link import Link

#: Stands at the top of every report, and tells it from a file that must not be overwritten.
SIGNATURE = '<meta name="generator" content="derive check">'


@cache
def _templates() -> Any:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("notes_page")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["mathml"] = lambda formula: Markup(to_mathml(formula))
    environment.globals.update(marks=MARKS, headline=link_headline, place=link_place)
    return environment.get_template("report.html").module


class _Article:
    """Renders the prose as Markdown, and puts each other piece in its place."""

    def __init__(self, document: Document, links: Sequence[Link], anchor: str) -> None:
        self._document = document
        self._steps: dict[Maths, list[tuple[str, Link]]] = defaultdict(list)
        for number, link in enumerate(links):
            self._steps[link.maths].append((f"{anchor}-{number}", link))
        #: The steps of inline formulas, which are listed when their paragraph ends.
        self._waiting: list[tuple[str, Link]] = []

    def html(self) -> Markup:
        markdown = MarkdownIt("js-default", {"breaks": self._document.format == Format.TEXT})
        markdown.disable(["code", "fence", "lheading"])
        rules = markdown.renderer.rules  # type: ignore[attr-defined]
        rules["text"] = rules["code_inline"] = self._text
        rules["image"] = lambda tokens, at, *_: '<span class="figure">[figure]</span>'
        rules["paragraph_open"] = lambda *_: '<div class="paragraph">'
        rules["paragraph_close"] = lambda *_: f"{self._listed()}</div>\n"
        rules["td_close"] = lambda *_: f"{self._listed()}</td>\n"
        source = "".join(self._markdown(*item) for item in enumerate(self._document.pieces))
        body = markdown.render(as_markdown(source, self._document.format))
        # Markdown drops some text, such as a link's title. No verdict is dropped with it.
        self._waiting += [step for steps in self._steps.values() for step in steps]
        return Markup(body + self._listed())

    def _markdown(self, number: int, piece: Piece) -> str:
        if isinstance(piece, Prose):
            return without_placeholders(piece.text)
        gap = "\n\n" if isinstance(piece, Heading) else ""
        return gap + placeholder(number) + gap

    def _text(self, tokens: Any, at: int, *_: object) -> str:
        html = PLACEHOLDER.sub(self._piece, str(escape(tokens[at].content)))
        return f"<code>{html}</code>" if tokens[at].type == "code_inline" else html

    def _piece(self, match: re.Match[str]) -> str:
        pieces, number = self._document.pieces, int(match[1])
        piece, templates = pieces[number] if number < len(pieces) else None, _templates()
        if isinstance(piece, Heading):
            parts = re.split(r"\$([^$]+)\$", piece.text)
            parts[::2] = [as_markdown(part, self._document.format) for part in parts[::2]]
            return str(templates.heading(min(piece.level + 1, 6), parts))
        if isinstance(piece, Code):
            return str(templates.code(piece.text.strip("\n"))) if piece.text.strip() else ""
        if isinstance(piece, Directive):
            self._waiting += self._steps.pop(piece.maths, []) if piece.maths else []
            return str(templates.directive(piece))
        if not isinstance(piece, Maths):
            return ""
        steps = self._steps.pop(piece, [])
        self._waiting += steps
        formula = typeset(piece, [link for _, link in steps])
        if not piece.display:
            return f'<span class="inline">{formula}</span>'
        tags = [label.name for label in piece.labels if label.tag]
        return f"{templates.display(formula, tags)}{self._listed()}"

    def _listed(self) -> str:
        format = self._document.format
        steps = [(anchor, link, link_remarks(link, format)) for anchor, link in self._waiting]
        self._waiting = []
        return str(_templates().steps(steps)) if steps else ""


def article_html(document: Document, links: Sequence[Link], anchor: str = "step") -> str:
    """One document's part of the page. `anchor` starts the ids of its steps."""
    slips = [
        (f"{anchor}-{number}", link)
        for number, link in enumerate(links)
        if link.result.verdict == Verdict.REFUTED and not link.deliberate
    ]
    body = _Article(document, links, anchor).html()
    return str(_templates().article(document, Tally.of(links), slips, body))


def page_html(articles: Sequence[str], tally: Tally, errors: Sequence[str] = ()) -> str:
    styles = (Path(__file__).with_name("notes_page") / "report.css").read_text(encoding="utf-8")
    head = Markup(f"{SIGNATURE}\n<style>{styles}{embedded_math_css()}</style>")
    return str(_templates().page(head, [Markup(html) for html in articles], tally, errors))
