"""An author's formula as MathML, with each verdict's mark over its relation sign."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from derivations.notes.documents import Maths
from derivations.render.mathml import try_mathml
from derivations.verdict import Verdict

if TYPE_CHECKING:
    from derivations.notes.link import Link

MARKS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "○",
    Verdict.REFUTED: "✗",
    Verdict.ASSUMED: "•",
    Verdict.UNDECIDED: "?",
    Verdict.UNREAD: "…",
}
#: A number between two private-use characters holds a place while text goes through a converter.
PLACEHOLDER = re.compile("\ue000([0-9]{1,9})\ue001")
#: What TeX and MathJax accept and the converter does not, and what looks the same.
_RESPELLINGS = [
    (r"\\(begin|end)\{(?:split|eqnarray\*?)\}", r"\\\1{aligned}"),
    (r"\\begin\{array\}\{\}", r"\\begin{array}{llllll}"),
    (r"\\[mh]box\b", r"\\text"),
    (r"(\\[bB]igg?[lr]?)\s*\{(\\?[^a-zA-Z\\]|\\[a-zA-Z]+)\}", r"\1\2 "),
]
_STRUCTURAL = {"begin", "end", "left", "middle", "right", "limits", "nolimits", "hline", "color"}


def placeholder(number: int) -> str:
    return f"\ue000{number}\ue001"


def without_placeholders(text: str) -> str:
    return re.sub("[\ue000\ue001]", "\ufffd", text)


def _laid_out(latex: str, environment: str) -> str:
    """The text in an environment that can hold its rows and columns."""
    if environment.endswith("eqnarray"):
        return rf"\begin{{darray}}{{rcl}}{latex}\end{{darray}}"
    rows = r"\\" in latex and (environment in ("gather", "multline") or r"\begin" not in latex)
    if rows or "align" in environment:
        layout = "aligned" if "&" in latex else "gathered"
        return rf"\begin{{{layout}}}{latex}\end{{{layout}}}"
    return latex


def _named_if_unknown(command: re.Match[str]) -> str:
    name = command[1]
    if name is None or name in _STRUCTURAL:
        return command[0]
    known = any(try_mathml(command[0] + arguments) for arguments in ("{1}{1}{1}", "(", "{red}{1}"))
    return command[0] if known else rf"\mathtt{{\backslash {name}}}"


def _attempts(latex: str, environment: str) -> Iterator[str]:
    """Ever looser forms of a formula, for as long as none can be typeset."""
    for pattern, replacement in _RESPELLINGS:
        latex = re.sub(pattern, replacement, latex)
    yield _laid_out(latex, environment)
    latex = re.sub(r"\\([a-zA-Z]+)|\\.", _named_if_unknown, latex)
    yield _laid_out(latex, environment)
    latex = re.sub(r"\\(left|right|middle)(\.|(?![a-zA-Z]))", " ", latex)
    yield _laid_out(latex, environment)
    yield _laid_out(latex, "align")


def _marked(text: str, links: Sequence[Link]) -> str:
    limit = len(text)
    for number, link in sorted(enumerate(links), key=lambda item: item[1].sign, reverse=True):
        start, end = link.sign
        if start < end <= limit and link.result.verdict != Verdict.UNREAD:
            mark = rf"\overset{{\text{{{placeholder(number)}}}}}{{{text[start:end]}}}"
            text, limit = text[:start] + mark + text[end:], start
    return text


def typeset(maths: Maths, links: Sequence[Link]) -> Markup:
    """What cannot be typeset with its marks is typeset without, or else shown as written."""

    def mark(match: re.Match[str]) -> str:
        verdict = links[int(match[1])].result.verdict
        return f'<mtext class="mark {verdict}">{MARKS[verdict]}</mtext>'

    text = without_placeholders(maths.text)
    for latex in () if maths.problem else (_marked(text, links), text):
        for attempt in _attempts(latex, maths.environment):
            if html := try_mathml(attempt, maths.display):
                return Markup(re.sub(f"<mtext[^<>]*>{PLACEHOLDER.pattern}</mtext>", mark, html))
    return Markup('<code class="latex-source">{}</code>').format(maths.text)
