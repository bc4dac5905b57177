"""LaTeX documents."""

from __future__ import annotations

import re
from pathlib import PurePath

from derivations.notes.documents.model import Code, Directive, Heading
from derivations.notes.documents.scanner import INLINE_PARTS, MATHS_RULES, Scanner

_LEVELS = {"title": 1, "part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4}
_LEVELS |= {"frametitle": 4, "paragraph": 5, "subparagraph": 6}
_CODE = "[vV]erbatim|lstlisting|minted|alltt|pycode|pyblock|python|sageblock|Sinput|Soutput"
_HIDDEN = "comment|tikzpicture|tikzcd|pspicture|picture|filecontents|thebibliography"
_BRACED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}+\}){0,400}+"
_OPTIONS = r"(?:<[^<>\n]{0,40}>)?(?:\[[^\[\]]{0,400}\])?"
_UNESCAPED_PERCENT = re.compile(r"(?<!\\)(?:\\\\)*%")
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse)[a-zA-Z]*|else|fi)\b")


class TexScanner(Scanner):
    rules = re.compile(
        r"(?=[\\$%<])(?:(?P<comment>%)"
        rf"|(?P<verbatim>\\begin\s*\{{(?P<kind>(?:{_CODE}|{_HIDDEN})\*?)\}})"
        r"|(?P<chunk>^<<[^\n]{0,400}>>=)"
        r"|(?P<verb>\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s{\[])[^\n]{0,400}?(?P=mark)"
        rf"|\\(?:url|href|lstinline|mintinline\{{\w+\}}){_OPTIONS}\{{[^{{}}\n]{{0,2000}}\}})"
        rf"|(?P<heading>\\(?P<level>{'|'.join(_LEVELS)})\*?{_OPTIONS}\s*\{{(?P<title>{_BRACED})\}})"
        rf"|(?P<frame>\\begin\{{frame\}}{_OPTIONS}\{{(?P<frame_title>{_BRACED})\}})"
        r"|(?P<input>\\(?:input|include|subfile)\s*\{(?P<braced>[^{}\n]{1,400})\}"
        r"|\\input[ \t]+(?P<bare>[^\s{}\\%]{1,400})"
        r"|\\(?:sub)?import\*?\{(?P<folder>[^{}\n]{0,400})\}\{(?P<file>[^{}\n]{1,400})\})"
        rf"|(?P<package>\\(?:usepackage|RequirePackage){_OPTIONS}\{{(?P<names>[^{{}}]{{1,400}})\}})"
        r"|(?P<disabled>\\iffalse\b)"
        r"|(?P<preamble>\\documentclass\b)|(?P<body>\\begin\s*\{document\})"
        r"|(?P<finish>\\end\s*\{document\}|^\\endinput\b)"
        rf"|{MATHS_RULES})",
        re.M | re.S,
    )
    inline_parts = re.compile(f"{INLINE_PARTS}|%.*")
    #: How many pieces came before this file's preamble, if it has one.
    _before_preamble: int | None = None

    def commented_out(self, offset: int, since: int) -> bool:
        start = max(since, self.source.line_start(offset))
        return bool(_UNESCAPED_PERCENT.search(self.text, start, offset))

    def on_inline(self, match: re.Match[str]) -> int:
        """In TeX a lone dollar is never a price."""
        return super().on_inline(match) or self.unclosed(match)

    def on_verbatim(self, match: re.Match[str]) -> int:
        stop, end = self.span_of(re.escape(rf"\end{{{match['kind']}}}"), match.end())
        if re.match(_CODE, match["kind"]):
            self.builder.add(Code(self.text[match.end() : stop], self.source.place(match.start())))
        return end

    def on_chunk(self, match: re.Match[str]) -> int:
        stop, end = self.span_of("^@", match.end())
        self.builder.add(Code(self.text[match.end() : stop], self.source.place(match.start())))
        return end

    def on_verb(self, match: re.Match[str]) -> None:
        return None

    def on_heading(self, match: re.Match[str]) -> int:
        level = _LEVELS[match["level"]]
        self.builder.add(Heading(match["title"].strip(), level, self.source.place(match.start())))
        return match.end()

    def on_frame(self, match: re.Match[str]) -> int:
        place = self.source.place(match.start())
        self.builder.add(Heading(match["frame_title"].strip(), _LEVELS["frametitle"], place))
        return match.end()

    def on_input(self, match: re.Match[str]) -> int:
        name = match["braced"] or match["bare"] or str(PurePath(match["folder"], match["file"]))
        name = name.strip().strip('"')
        names = [name] if name.endswith(".tex") else [f"{name}.tex", name]
        self.builder.include(names, self.source.place(match.start()), TexScanner.scan)
        return match.end()

    def on_package(self, match: re.Match[str]) -> int:
        """A package of the project's own gives its macros; an installed one is not looked for."""
        for name in match["names"].split(","):
            path = self.builder.project.find([f"{name.strip()}.sty"], lambda *_: None)
            if path is not None:
                self.builder.take_macros(path, TexScanner.scan)
        return match.end()

    def on_disabled(self, match: re.Match[str]) -> int:
        depth = 0
        for word in _CONDITIONAL.finditer(self.text, match.start()):
            depth += word[1].startswith("if") - (word[1] == "fi")
            if depth == 0 or (depth == 1 and word[1] == "else"):
                return word.end()
        self.builder.problem(
            self.source.place(match.start()), r"\iffalse has no \fi, so the rest was not read"
        )
        return len(self.text)

    def on_preamble(self, match: re.Match[str]) -> int:
        self.builder.flush()
        self._before_preamble = len(self.builder.pieces)
        return match.end()

    def on_body(self, match: re.Match[str]) -> int:
        if (count := self._before_preamble) is not None:
            self.builder.flush()
            pieces = self.builder.pieces
            pieces[count:] = [p for p in pieces[count:] if isinstance(p, Directive | Heading)]
            self._before_preamble = None
        return match.end()

    def on_finish(self, match: re.Match[str]) -> int:
        return len(self.text)
