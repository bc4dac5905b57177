"""Plain text in any language as TeX source that only shows it."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise

from derivations.language.symbols import GREEK
from derivations.render.prose import symbol_latex

_SPECIALS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}", "\xa0": "~"},
    **{"<": "{<}", ">": "{>}", '"': r"\textquotedbl{}", "•": r"\textbullet{}", "…": r"\dots{}"},
    **{"“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---"},
}
#: What pdfLaTeX can set beyond ASCII.
_LATIN = re.compile("[¡-¬®-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț„‚‹›€†‡™]")
_GREEK_LETTER = "[Ά-ώἀ-ῼ]"
_GREEK_WORD = re.compile(f"{_GREEK_LETTER}*[ά-ΰόύώἀ-ῼοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ]{_GREEK_LETTER}*")
_UNIT = re.compile("(?:[^\\W\\d_][\u0302-\u0304])|.", re.DOTALL)


def _character(unit: str, greek_prose: bool) -> str:
    if unit in _SPECIALS:
        return _SPECIALS[unit]
    if unit.isspace():
        return " "
    if unicodedata.category(unit[0]) in ("Cc", "Cf", "Cs"):
        return ""
    if unit.isascii() or (unit.isalpha() and _LATIN.match(unit)):
        return unit
    if not (greek_prose and unit in GREEK.values()) and (latex := symbol_latex(unit)):
        return rf"\ensuremath{{{latex}}}"
    # Chinese and Japanese have no spaces to break at.
    unspaced = unicodedata.name(unit[0], "").startswith(("CJK", "HIRAGANA", "KATAKANA"))
    return r"\hspace{0pt plus 1pt}" * unspaced + unit


def escape_tex(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    greek_prose = bool(_GREEK_WORD.search(text))
    units = _UNIT.findall(text)
    # The braces keep -- from becoming a dash.
    return "".join(
        "{}" * (unit == before == "-") + _character(unit, greek_prose)
        for before, unit in pairwise(["", *units])
    )


def beyond_latin(source: str) -> list[str]:
    """The characters of TeX source that need LuaLaTeX and a font that has them."""
    return sorted(c for c in set(source) if not c.isascii() and not _LATIN.match(c))
