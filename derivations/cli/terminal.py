"""Writing to a terminal: any encoding, and no control codes but our own."""

from __future__ import annotations

import codecs
import io
import json
import os
import re
import sys
import unicodedata
from enum import IntEnum

import click


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERNAL_ERROR = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class BadInput(click.ClickException):
    exit_code = Exit.BAD_INPUT

    def format_message(self) -> str:
        return harmless(self.message)


_COLOURS = {
    "proved": "green",
    "tested": "cyan",
    "refuted": "red",
    "assumed": "blue",
    "undecided": "yellow",
    "unread": "magenta",
}
# Control codes other than tab and newline, and the marks that reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPELLINGS = {"−": "-", "·": "*", "×": "x", "≤": "<=", "≥": ">=", "≠": "!=", "‖": "||", "∈": "in"}
_SPELLINGS |= {"∑": "sum", "∂": "d", "∇": "grad", "√": "sqrt", "…": "...", "λ": "lambda"}
_SPELLINGS |= {"\u0302": "_hat", "\u0304": "_bar", "\u0303": "_tilde", "⇒": "=>", "→": "->"}


def harmless(text: str) -> str:
    """The text with each control code written out, so that a terminal only shows it."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def _coloured(verdict: str) -> str:
    return click.style(verdict, fg=_COLOURS[verdict], bold=verdict == "refuted")


def say(text: str = "", verdict: str | None = None) -> None:
    """Print text that may hold a user's own, with the first mention of the verdict in colour."""
    text = harmless(text)
    if verdict is not None and not os.environ.get("NO_COLOR"):
        text = re.sub(rf"(?<!\S){verdict}\b", _coloured(verdict), text, count=1)
    click.echo(text)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def complain(text: str) -> None:
    click.echo(harmless(text), err=True)


def describe_bug(error: Exception) -> str:
    if os.environ.get("DERIVE_DEBUG"):
        raise error
    return (
        f"Internal error: {type(error).__name__}: {error}\n"
        "This is a bug in derive. Set DERIVE_DEBUG=1 to see where it happened."
    )


def _spell(character: str) -> str:
    if character.isascii() or character in _SPELLINGS:
        return _SPELLINGS.get(character, character)
    if greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(character, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        kind = unicodedata.decomposition(character).split(" ")[0]
        return {"<super>": "^", "<sub>": "_"}.get(kind, "") + "".join(map(_spell, parts))
    return ascii(character)[1:-1]


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_spell, error.object[error.start : error.end])), error.end


def prepare_streams() -> None:
    """Spell out what the terminal's encoding lacks, where Python would raise an error."""
    codecs.register_error("spell-out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell-out")
