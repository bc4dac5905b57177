"""One meaning for each name in a derivation.

A cited result brings its own definitions, and one may share its name with a different one here.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

from derivations.authoring.record import Checked, Step
from derivations.language import Definition, Node, alike
from derivations.language.names import read_name
from derivations.language.statement_printing import definitions_in


def _primed(name: str, primes: int) -> str:
    parsed = read_name(name)
    base = f"{{{parsed.latex}}}" if "^" in parsed.scripts else parsed.latex
    return base + "'" * primes


def with_distinct_names(checked: Checked) -> Checked:
    """`checked`, in which a second meaning of J is called J′, a third J′′, and so on."""
    written = [*checked.given, *checked.statements, *(step.statement for step in checked.walk())]
    meanings: dict[str, list[Definition]] = {}
    names: dict[Definition, str] = {}
    for definition in definitions_in(*written):
        known = meanings.setdefault(definition.name, [])
        place = next((k for k, other in enumerate(known) if alike(other, definition)), len(known))
        known += [definition] * (place == len(known))
        if place:
            names[definition] = _primed(definition.name, place)
    if not names:
        return checked

    @cache
    def renamed(node: Any) -> Any:
        if not isinstance(node, Node) or not node.children:
            return node
        first, *rest = map(renamed, node.args)
        return type(node)(names.get(node, first), *rest)  # type: ignore[call-overload]

    def step(old: Step) -> Step:
        return replace(old, statement=renamed(old.statement), substeps=(*map(step, old.substeps),))

    return replace(
        checked,
        given=tuple(map(renamed, checked.given)),
        statements=tuple(map(renamed, checked.statements)),
        steps=tuple(map(step, checked.steps)),
    )
