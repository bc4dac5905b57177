"""Properties that a text may mention in passing, without saying which symbol has them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from derivations import language as lang
from derivations.language import ONE, Eq, Formula, Var
from derivations.notes.effort import glance
from derivations.notes.questions import Sense


def _having(quality: str, x: Var) -> Formula | None:
    rows, columns = x.shape
    if quality == "centred" and rows != ONE:
        return Eq(x.T @ lang.Ones(rows), 0)
    if quality == "unit" and rows != ONE:
        return Eq(x.T @ x, lang.Identity(columns) if columns != ONE else 1)
    if quality == "projection" and x.is_square and x.name != x.name.lower():
        return Eq(x @ x, x) if x.is_scalar else Eq(x @ x, x) & Eq(x.T, x)
    if quality == "binary" and not x.is_scalar:
        return Eq(lang.Hadamard(x, x), x)
    if quality == "binary" and x.name.startswith("y"):
        return Eq(x * x, x)
    return None


def _candidates(claim: Formula, qualities: Collection[str]) -> Iterator[Formula]:
    variables = sorted((v for v in claim.free if type(v) is Var), key=lambda v: v.name)
    for quality in sorted(qualities):
        found = [each for x in variables if (each := _having(quality, x)) is not None]
        yield from found
        if len(found) > 1:
            yield lang.And(*found)


def excuse(sense: Sense, qualities: Collection[str]) -> Formula | None:
    """One of these qualities, of some symbol, under which a failing link seems to hold."""
    for assumption in _candidates(sense.claim, qualities):
        finding = glance(sense.claim, (*sense.given, assumption))
        if finding.supports:
            return assumption
    return None
