"""The ways to define a macro, each read into the one `Macro` type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import dataclass
from functools import cached_property

from derivations.notes.documents.model import Place
from derivations.notes.documents.tokens import MalformedError, Stream, Token, plain, tokenize


@dataclass(frozen=True)
class Parameter:
    #: An optional parameter's value when it is left out.
    default: tuple[str, ...] | None = None
    #: The tokens that end a delimited parameter of `\def`.
    closer: tuple[str, ...] = ()


@dataclass(frozen=True)
class Macro:
    #: Tokens, and the numbers of parameters counted from 0.
    body: tuple[str | int, ...]
    place: Place
    parameters: tuple[Parameter, ...] = ()
    #: The tokens that must follow the name of a `\def`.
    opener: tuple[str, ...] = ()
    #: Whether a star may follow the name and changes nothing that matters here.
    starred: bool = False
    #: Whether the body is a command of TeX itself, saved by `\let` before it was redefined.
    builtin: bool = False

    @cached_property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else f"#{part + 1}" for part in self.body)


Table = MutableMapping[str, Macro]


def macro_from_text(body: str, place: Place) -> Macro:
    """A macro with as many parameters as its body uses."""
    count = max(map(int, re.findall(r"#([1-9])", body)), default=0)
    return Macro(_body(tokenize(body), count), place, (Parameter(),) * count)


def _body(tokens: Iterable[Token], count: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    texts = (token.text for token in tokens)
    for text in texts:
        following = next(texts, "#") if text == "#" else "#"
        if following == "#":
            body.append(" " if text.isspace() else text)
        elif following in "123456789"[:count]:
            body.append(int(following) - 1)
        else:
            raise MalformedError(f"#{following} is not one of its parameters")
    return tuple(body)


def _texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _name(stream: Stream) -> str:
    name = plain(stream.argument())
    if not re.fullmatch(r"\\([a-zA-Z@]+|.)", name):
        raise MalformedError("the name of a macro is a backslash and letters")
    return name


def _parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = plain(stream.optional() or ()) or "0"
    if not re.fullmatch("[0-9]", count):
        raise MalformedError("a macro has from 0 to 9 parameters")
    parameters = [Parameter()] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter(_texts(default))
    return tuple(parameters)


def _newcommand(stream: Stream, table: Table, place: Place) -> None:
    stream.accept("*")
    name, parameters = _name(stream), _parameters(stream)
    table[name] = Macro(_body(stream.argument(), len(parameters)), place, parameters)


def _providecommand(stream: Stream, table: Table, place: Place) -> None:
    provided: Table = {}
    _newcommand(stream, provided, place)
    table.update({name: table.get(name, macro) for name, macro in provided.items()})


def _document_command(stream: Stream, table: Table, place: Place) -> None:
    name, kinds = _name(stream), Stream(stream.argument())
    body, parameters = stream.argument(), []
    while kinds.peek():
        kind = kinds.take().text
        if kind not in "mO":
            raise MalformedError(f"only the argument types m and O are known, not {kind}")
        parameters.append(Parameter(_texts(kinds.argument()) if kind == "O" else None))
    table[name] = Macro(_body(body, len(parameters)), place, tuple(parameters))


def _def(stream: Stream, table: Table, place: Place) -> None:
    name = _name(stream)
    delimiters: list[list[str]] = [[]]
    while (text := stream.take().text) != "{":
        if text == "#":
            stream.take()
            delimiters.append([])
        else:
            delimiters[-1].append(text)
    parameters = tuple(Parameter(closer=tuple(closer)) for closer in delimiters[1:])
    body = _body(stream.until("}"), len(parameters))
    table[name] = Macro(body, place, parameters, tuple(delimiters[0]))


def _let(stream: Stream, table: Table, place: Place) -> None:
    name = _name(stream)
    stream.accept("=")
    meaning = stream.take().text
    if meaning in (r"\relax", r"\undefined"):
        table[name] = Macro((name,), place, builtin=True)  # As if never defined.
    else:
        table[name] = table.get(meaning, Macro((meaning,), place, builtin=True))


def _operator(stream: Stream, table: Table, place: Place) -> None:
    star = ("*",) if stream.accept("*") else ()
    name = _name(stream)
    table[name] = Macro((r"\operatorname", *star, "{", *_body(stream.argument(), 0), "}"), place)


def _paired_delimiter(stream: Stream, table: Table, place: Place) -> None:
    name, left, right = _name(stream), _texts(stream.argument()), _texts(stream.argument())
    size = Parameter(default=())
    body: tuple[str | int, ...] = (r"\left", *left, 1, r"\right", *right)
    table[name] = Macro(body, place, (size, Parameter()), starred=True)


def _environment(stream: Stream, table: Table, place: Place) -> None:
    name, parameters = plain(stream.argument()), _parameters(stream)
    begin, end = _body(stream.argument(), len(parameters)), _body(stream.argument(), 0)
    table[rf"\begin{{{name}}}"] = Macro(begin, place, parameters)
    table[rf"\end{{{name}}}"] = Macro(end, place)


#: Each reads what follows its command from the stream, and enters the macro in the table.
DEFINERS: dict[str, Callable[[Stream, Table, Place], None]] = {
    r"\newcommand": _newcommand,
    r"\renewcommand": _newcommand,
    r"\DeclareRobustCommand": _newcommand,
    r"\providecommand": _providecommand,
    r"\NewDocumentCommand": _document_command,
    r"\RenewDocumentCommand": _document_command,
    r"\DeclareDocumentCommand": _document_command,
    r"\def": _def,
    r"\gdef": _def,
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\newenvironment": _environment,
    r"\renewenvironment": _environment,
}
