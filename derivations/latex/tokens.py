"""LaTeX as tokens that know their place, with fonts resolved and spacing removed."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from derivations.language import symbols
from derivations.latex import vocabulary as known
from derivations.latex.errors import DEEPEST, LONGEST, Unread


class Token(NamedTuple):
    #: letter, digit, word (a name), prose, op, gap, begin, end or unknown.
    kind: str
    text: str
    start: int
    end: int
    #: The font of a letter or digit; "left" or "right" for a bar whose side is written.
    style: str = ""


_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|\.\.\.|:=|=:|<=|>=|!=|%[^\n]*|\S", re.DOTALL)
_HAN = re.compile(r"[\u3400-\u9fff]+")
_COMBINING = {mark: known.ACCENTS.get(macro, r"\bar") for macro, mark in symbols.ACCENTS.items()}
_SMALL = {
    tiny: (mark, full)
    for mark, table in (("_", symbols.SUBSCRIPTS), ("^", symbols.SUPERSCRIPTS))
    for full, tiny in table.items()
}
_PLAIN_SIGNS = frozenset("+-=<>()[]{}^_,;:./*|'&!?")
_LOOSE_ALONE = frozenset(("letter", "digit", "word", "op"))
_TAKES_ARGUMENT = frozenset(("^", "_", r"\frac", r"\sqrt", r"\binom", *known.ACCENTS.values()))


def tokenize(text: str) -> list[Token]:
    if len(text) > LONGEST:
        message = f"the formula has {len(text):,} characters, and the limit is {LONGEST:,}"
        raise Unread(message, text, LONGEST, len(text))
    return _join_words(_Scanner(text).scan(0, len(text), "", 0))


def bracket_step(token: Token) -> int:
    """1 for what opens a bracket, a group or an environment, and -1 for what closes one."""
    if token.kind == "op":
        return (token.text in known.OPENERS) - (token.text in known.CLOSERS)
    return (token.kind == "begin") - (token.kind == "end")


def connective(token: Token) -> str | None:
    """The role of a piece of prose, by its first word: "and", "if", "for" and so on."""
    return _connective(token.text) if token.kind == "prose" else None


def _connective(words: str) -> str | None:
    if words.lower().startswith("if and only if"):
        return "iff"
    if words.lower() == "only if":
        return "then"
    if words.lower() in ("as long as", "so long as"):
        return "if"
    if words in ("true", "false"):
        return "remark"
    first = words.split()[0].rstrip(",:") if words.split() else ""
    return known.CONNECTIVES.get(first.lower()) or known.CONNECTIVES.get(first.lower().rstrip("."))


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text

    def argument(self, at: int, stop: int) -> tuple[int, int, int]:
        """The start and end of the argument that begins at `at`, and where it is over."""
        first = _LEXEME.search(self.text, at, stop)
        if first is None:
            raise Unread("an argument is missing here", self.text, max(at - 1, 0), at)
        if first[0] in known.FONTS or first[0] in known.ACCENTS:
            last: re.Match[str] | None = first
            while last and (last[0] in known.FONTS or last[0] in known.ACCENTS):
                at, last = last.end(), _LEXEME.search(self.text, last.end(), stop)
            after = self.argument(at, stop)[2]
            return first.start(), after, after
        if first[0] != "{":
            return first.start(), first.end(), first.end()
        depth = 0
        for match in _LEXEME.finditer(self.text, first.start(), stop):
            depth += (match[0] == "{") - (match[0] == "}")
            if depth == 0:
                return first.end(), match.start(), match.end()
        raise Unread("this brace is never closed", self.text, first.start(), first.end())

    def scan(self, at: int, stop: int, font: str, depth: int) -> list[Token]:
        if depth > DEEPEST:
            raise Unread(f"the formula is nested more than {DEEPEST} deep", self.text, at, at + 1)
        out: list[Token] = []
        while match := _LEXEME.search(self.text, at, stop):
            lexeme, start, at = match[0], match.start(), match.end()
            if lexeme == "{":
                first, last, at = self.argument(start, stop)
                self.group(out, self.scan(first, last, font, depth + 1), start, at)
            elif lexeme in "^_" and font:
                first, last, at = self.argument(at, stop)
                out.append(Token("op", lexeme, start, match.end()))
                self.group(out, self.scan(first, last, "", depth + 1), start, at)
            elif lexeme in known.FONT_SWITCHES:
                self.styled(out, known.FONT_SWITCHES[lexeme], start, at, stop, stop, font, depth)
                break
            elif lexeme[0] == "\\":
                at = self.command(out, lexeme, start, at, stop, font, depth)
            elif han := _HAN.match(self.text, start, stop):
                at = han.end()
                out.append(_phrase(han[0], start, at))
            elif lexeme[0] != "%" and lexeme != "~":
                _character(out, lexeme, start, at, font)
        return _over(out)

    def group(self, out: list[Token], inner: list[Token], start: int, end: int) -> None:
        """Braces are invisible, so they count only where they hold a whole formula together."""
        wanted = bool(out) and out[-1].kind == "op" and out[-1].text in _TAKES_ARGUMENT
        alone = len(inner) == 1 and inner[0].kind in _LOOSE_ALONE
        if not wanted and not _is_balanced(inner):
            out += inner
        elif alone:
            out.append(inner[0] if not wanted else inner[0]._replace(end=end))
        else:
            out += [Token("op", "{", start, start + 1), *inner, Token("op", "}", end - 1, end)]

    def command(
        self, out: list[Token], name: str, start: int, at: int, stop: int, font: str, depth: int
    ) -> int:
        """Adds the tokens of one command, and returns where its arguments end."""
        text = self.text
        if name in known.LETTERS:
            out.append(Token("letter", name, start, at, font))
        elif name in known.SIGNS:
            side = {"lv": "left", "rv": "right"}.get(name[1:3].lower(), "")
            out.append(Token("op", known.SIGNS[name], start, at, side))
            if name == r"\\" and (skip := re.match(r"\[-?[\d.]+\s*[a-z]{2}\]", text[at:stop])):
                at += skip.end()
        elif name in known.ACCENTS:
            out.append(Token("op", known.ACCENTS[name], start, at))
        elif name in known.DELIMITER_SIZES:
            at = self.delimiter(out, name, start, at, stop)
        elif name in known.FONTS or name in known.UPRIGHT or name in known.TEXTS:
            first, last, at = self.argument(at + text.startswith("*", at), stop)
            self.styled(out, name, start, first, last, at, font, depth)
        elif name[1:] in known.FUNCTIONS or name == r"\#":
            out.append(Token("word", name[1:].replace("#", "number"), start, at))
        elif name in known.GAPS:
            out.append(Token("gap", "", start, at))
        elif name in (r"\begin", r"\end"):
            at = self.environment(out, name[1:], start, at, stop)
        elif name in known.SHORTHANDS:
            letter, style = known.SHORTHANDS[name]
            out.append(Token("letter", letter, start, at, style))
        elif name not in known.INVISIBLE:
            at = self.wrapper(out, name, start, at, stop, font, depth)
        return at

    def delimiter(self, out: list[Token], size: str, start: int, at: int, stop: int) -> int:
        first, last, at = self.argument(at, stop)
        written = self.text[first:last].strip()
        sign = {"<": r"\langle", ">": r"\rangle"}.get(written) or known.SIGNS.get(written, written)
        opens = size == r"\left" or size.endswith("l")
        side = "left" if opens else "right" if size == r"\right" or size.endswith("r") else ""
        if sign != ".":
            out.append(Token("op", sign, start, at, side))
        return at

    def environment(self, out: list[Token], kind: str, start: int, at: int, stop: int) -> int:
        first, last, at = self.argument(at, stop)
        name = self.text[first:last].strip().rstrip("*")
        if kind == "begin" and name in ("array", "alignat", "alignedat", "subarray"):
            at = self.argument(at, stop)[2]
        out.append(Token(kind, name, start, at))
        return at

    def wrapper(
        self, out: list[Token], name: str, start: int, at: int, stop: int, font: str, depth: int
    ) -> int:
        def argument() -> list[Token]:
            nonlocal at
            first, last, at = self.argument(at + self.text.startswith("*", at), stop)
            return self.scan(first, last, font, depth + 1)

        if name in known.DROPS_ARGUMENT or name == r"\hspace":
            at = self.argument(at + self.text.startswith("*", at), stop)[2]
            out += [Token("gap", "", start, at)] * (name == r"\hspace")
        elif name in known.KEEPS_ARGUMENT or name == r"\textcolor":
            if name == r"\textcolor":
                at = self.argument(at, stop)[2]
            out += argument()
            if name.endswith("brace") and (note := re.match(r"\s*[_^]", self.text[at:stop])):
                at = self.argument(at + note.end(), stop)[2]
        elif name in (r"\xrightarrow", r"\xRightarrow", r"\xlongequal"):
            at = self.argument(at, stop)[2]
            sign = {"r": r"\to", "R": r"\implies", "l": "="}[name[2]]
            out.append(Token("op", sign, start, at))
        elif name in known.FENCING:
            bar, inner = known.FENCING[name], argument()
            out += [Token("op", bar, start, start + len(name), "left"), *inner]
            out.append(Token("op", bar, at - 1, at, "right"))
        elif name in (r"\underset", r"\overset", r"\stackrel"):
            first, last, at = self.argument(at, stop)
            base, above = argument(), self.text[first:last]
            if len(base) == 1 and base[0].text in known.RELATIONS | {r"\implies", r"\iff"}:
                out.append(Token("op", _annotated(base[0].text, above), start, at))
            elif name == r"\underset" and base and (_is_operator(base) or _is_operator(out + base)):
                out += [*base, Token("op", "_", first, first)]
                self.group(out, self.scan(first, last, "", depth + 1), first, at)
            else:
                out += base
        else:
            out.append(Token("unknown", name, start, at))
        return at

    def styled(
        self,
        out: list[Token],
        command: str,
        start: int,
        first: int,
        last: int,
        end: int,
        font: str,
        depth: int,
    ) -> None:
        written = self.text[first:last]
        compact = re.sub(r"\\[,;:! ]|[\s~]", "", written)
        if command in known.TEXTS and (len(compact) != 1 or not compact.isascii()):
            inner = self.words(first, last, depth)
        elif _is_word(command, compact):
            spaced = re.sub(r"\\[,;:! ]|~", " ", written).strip()
            inner = [_phrase(spaced, start, end)]
        else:
            style = "bold" if command == r"\textbf" else known.FONTS.get(command, "")
            kept = font if not style or font in ("cal", "bb") else style
            inner = self.scan(first, last, kept, depth + 1)
        if len(inner) == 1:
            inner = [inner[0]._replace(start=start, end=end)]
        if out and out[-1].kind == "op" and out[-1].text in _TAKES_ARGUMENT:
            self.group(out, inner, start, end)
        else:
            out += inner

    def words(self, first: int, last: int, depth: int) -> list[Token]:
        """Text, which may hold maths between dollars and arithmetic between names."""
        out: list[Token] = []
        pattern = r"\$([^$]*)\$|(?<=\s)[-+](?=\s)|[+=]|(?:(?!\s[-+]\s)[^$+=])+"
        for match in re.compile(pattern).finditer(self.text, first, last):
            words = re.sub(r"\\[,;:! ]|~|\s+", " ", match[0]).replace("\\_", "_").strip()
            if match[1] is not None:
                out += self.scan(*match.span(1), "", depth + 1)
            elif words in ("+", "-", "=", ",", "."):
                out.append(Token("op", words, *match.span()))
            elif words:
                if words[0] in ",;":
                    out.append(Token("op", ",", match.start(), match.start() + 1))
                out.append(_phrase(words.lstrip(",; ") or "and", *match.span()))
        return out


def _is_word(command: str, compact: str) -> bool:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.-]+", compact) or re.fullmatch("d[a-z]", compact):
        return False
    if command in known.UPRIGHT:
        return bool(re.fullmatch(r"[A-Za-z]{2}[A-Za-z0-9.-]*|s\.t\.?|i\.i\.d\.?", compact))
    return compact in known.BARE_WORDS or _looks_like_word(compact)


def _looks_like_word(letters: str) -> bool:
    """Five letters with a vowel are a word, unless they run in order, as in abcde."""
    return bool(re.fullmatch(r"(?=.*[aeiou])[A-Za-z][a-z]{4,}", letters)) and (
        list(letters) != sorted(letters)
    )


def _phrase(words: str, start: int, end: int) -> Token:
    if words.replace(" ", "") in known.FUNCTIONS:
        return Token("word", words.replace(" ", ""), start, end)
    is_prose = (
        _connective(words) or words.endswith((":", "：")) or words.startswith(("(", "（", "["))
    )
    return Token("prose" if is_prose else "word", words, start, end)


def _annotated(sign: str, note: str) -> str:
    if sign == "=" and re.search(r"def|\\Delta|\\triangle", note):
        return ":="
    return "!=" if sign == "=" and re.search(r"(?<!\\)!|\bset\b", note) else sign


def _is_operator(tokens: list[Token]) -> bool:
    ending = "".join(token.text for token in tokens[-8:] if token.text not in "{}")
    return ending.endswith(("min", "max", "mize", "mise", "sup", "inf", "lim", r"\sum", r"\prod"))


def _is_balanced(tokens: list[Token]) -> bool:
    depth = bars = 0
    for token in tokens:
        depth += bracket_step(token)
        bars += token.text in ("|", r"\|")
        if depth < 0:
            return False
    return depth == 0 and (bars % 2 == 0 or len(tokens) > 2)


def _over(tokens: list[Token]) -> list[Token]:
    """a \\over b as a fraction."""
    for k, token in enumerate(tokens):
        if token.text == r"\over":
            opens, closes = token._replace(text="{"), token._replace(text="}")
            top, bottom = tokens[:k], tokens[k + 1 :]
            return [token._replace(text=r"\frac"), opens, *top, closes, opens, *bottom, closes]
    return tokens


def _character(out: list[Token], char: str, start: int, end: int, font: str) -> None:
    if char.isascii() and char.isalnum():
        out.append(Token("digit" if char.isdigit() else "letter", char, start, end, font))
    elif char in _PLAIN_SIGNS or char in known.SIGNS:
        out.append(Token("op", known.SIGNS.get(char, char), start, end))
    elif command := symbols.MACROS.get(char):
        kind = "letter" if command in known.LETTERS else "op"
        out.append(Token(kind, known.SIGNS.get(command, command), start, end, font))
    elif char in _COMBINING and out:
        out.insert(-1, Token("op", _COMBINING[char], out[-1].start, end))
    elif char in _SMALL:
        mark, full = _SMALL[char]
        if out and out[-1].style == mark:
            out.pop()
        else:
            out += [Token("op", mark, start, end), Token("op", "{", start, end)]
        _character(out, full, start, end, "")
        out.append(Token("op", "}", start, end, mark))
    elif (plain := unicodedata.normalize("NFKD", char)) != char:
        described = unicodedata.name(char, "")
        style = "bb" if "DOUBLE-STRUCK" in described else "bold" if "BOLD" in described else font
        for each in plain.strip():
            _character(out, each, start, end, "cal" if "SCRIPT" in described else style)
    elif unicodedata.category(char) != "Cf":
        out.append(Token("unknown", char, start, end))


def _join_words(tokens: list[Token]) -> list[Token]:
    """Bare letters that spell a name, as in Var(X); arg and min; a negated sign."""
    out: list[Token] = []
    k = 0
    while k < len(tokens):
        token, stop = tokens[k], k + 1
        scripted = bool(out) and out[-1].text in ("^", "_")
        if token.kind == "letter" and len(token.text) == 1 and not scripted:
            token, stop = _spelled(tokens, k)
        if token.text == "s" and [t.text for t in tokens[k + 1 : k + 4]] == [".", "t", "."]:
            token, stop = Token("prose", "s.t.", token.start, tokens[k + 3].end), k + 4
        before = out[-1].text if out else ""
        if before == "number" and token.kind in ("word", "prose"):
            token = Token("word", f"number {token.text}", out.pop().start, token.end)
        elif _stands_for_value(token, before, tokens[stop].text if stop < len(tokens) else ""):
            token = token._replace(kind="word")
        elif before == "arg" and token.text in ("min", "max"):
            token = token._replace(text="arg" + token.text, start=out.pop().start)
        elif before == r"\not" and token.text in ("=", r"\in"):
            sign = r"\ne" if token.text == "=" else r"\notin"
            token = token._replace(text=sign, start=out.pop().start)
        elif before == "{" and token.text == "}" and (len(out) < 2 or out[-2].text not in "^_}"):
            out.pop()
            k = stop
            continue
        out.append(token)
        if len(out) > 2 and out[-3].text == "{" and token.text == "}" and out[-2].kind == "word":
            out[-3:] = [out[-2]]
        k = stop
    return out


def _stands_for_value(token: Token, before: str, after: str) -> bool:
    """Whether a phrase stands where only a quantity can, as in "in-sample error = …"."""
    beside = before in ("=", "+", "-") or (after == "=" and not before) or before + after == "{}"
    return beside and connective(token) == "remark"


def _spelled(tokens: list[Token], first: int) -> tuple[Token, int]:
    stop = first + 1
    while (
        stop < min(len(tokens), first + 24)
        and tokens[stop].kind == "letter"
        and len(tokens[stop].text) == 1
        and tokens[stop].start <= tokens[stop - 1].end + 1
        and (tokens[stop].start == tokens[stop - 1].end or tokens[stop].end != tokens[stop].start)
    ):
        stop += 1
    for last in range(stop, first + 1, -1):
        run = tokens[first:last]
        letters = "".join(token.text for token in run)
        width = run[-1].end - run[0].start
        following = tokens[last].text if last < len(tokens) else ""
        alone = first > 0 and tokens[first - 1].text == "{" and following == "}"
        opens = following in ("(", "[", r"\{", "_", "^")
        if (
            (
                letters in known.BARE_WORDS
                and width <= len(letters) + opens
                and (opens or last > first + 2)
            )
            or (letters in known.LABELS and alone)
            or (width == len(letters) and _looks_like_word(letters))
        ):
            return _phrase(letters, run[0].start, run[-1].end), last
    return tokens[first], first + 1
