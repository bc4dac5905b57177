"""A document's prose as Markdown that reads well on a page of its own."""

from __future__ import annotations

import re

from derivations.notes.documents import Format

_Rules = list[tuple[str, str]]
_MARKDOWN: _Rules = [
    (r"^[ \t]{0,40}:::+ ?(?:\{[^{}\n]{0,200}\}|[\w-]+)?", "\n"),
    (r"^[ \t]{0,40}(?:!!!|\?\?\?\+?) +(\w+)(?: +\"([^\n]*)\")?", r"\n**\1** \2\n"),
    (r"^:[\w-]+:(?:`[^`\n]*`| [^\n]*)?$|^\([\w:-]+\)=$", ""),
    (r"</?(?:br|div|span|center|p|img|font|a|b|i|em|strong|details|summary)\b[^<>]{0,400}>", " "),
    (r"\{[a-z:]{1,20}\}(?=`)|:[a-z]{1,20}:(?=`)", ""),
]
_OPTIONS = r"(?:<[^<>\n]{0,40}>)?(?:\[[^\[\]\n]{0,200}\])?"
_TEX: _Rules = [
    (r"``|''", '"'),
    (r"(?<!\\)([*_`#])", r"\\\1"),
    (r"\\\\(?:\[[^\[\]\n]{0,20}\])?|~|\\[ ,;!]", " "),
    (r"\\(?:label|index|[vh]space|includegraphics|bibliography\w*|color|textcolor|setlength)\*?"
     rf"{_OPTIONS}\{{[^{{}}]{{0,400}}\}}", ""),
    (r"\\begin\{(theorem|lemma|proof|definition|example|remark|corollary|proposition)\*?\}",
     r"\n\n**\1** "),
    (rf"\\(?:begin|end)\{{[^{{}}]{{0,40}}\}}{_OPTIONS}", "\n\n"),
    (r"\\item\b(?:<[^<>\n]{0,40}>)?", "\n- "),
    (r"\\textbf\{([^{}]{1,400})\}", r"**\1**"),
    (r"\\(?:emph|textit)\{([^{}]{1,400})\}", r"*\1*"),
    (r"\\(La)?TeX\b", r"\1TeX"),
    (r"\\(?:cite\w*|[cC]?ref|autoref)\{([^{}]{0,400})\}", r"[\1]"),
    (r"\\(?!eqref)[a-zA-Z@]+\*?", ""),
]  # fmt: skip
_COMMON: _Rules = [(r"\\(?:eq)?ref\{([^{}]{0,400})\}", r"(\1)")]


def as_markdown(prose: str, format: Format) -> str:
    """Markup that only the author's own toolchain could typeset is left out."""
    tex = format == Format.TEX
    for pattern, replacement in (_TEX if tex else _MARKDOWN) + _COMMON:
        prose = re.sub(pattern, replacement, prose, flags=re.M)
    return re.sub(r"(?<!\\)[{}]", "", prose) if tex else prose
