"""Treating a size such as d + 1, or 3, as any size at all, which keeps its sums in one piece."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.language import Formula
from derivations.tactics.context import attempt

Search = Callable[[Formula, Sequence[Formula]], Proof | None]


def with_plain_sizes(goal: Formula, assumptions: Sequence[Formula], search: Search) -> Proof | None:
    whole = lang.Items(goal, *assumptions)
    sizes = {size for v in whole.free if isinstance(v, lang.Var) for size in v.shape}
    special = sorted((s for s in sizes if s != lang.ONE and not isinstance(s, lang.Size)), key=hash)
    general = {size: lang.Size(f"#n{k}") for k, size in enumerate(special)}
    plain = attempt(_resized, whole, general) if general else None
    proof = search(plain[0], plain[1:]) if plain else None
    if proof:
        proof = attempt(kernel.specialise, proof, {new: old for old, new in general.items()})
    return proof or search(goal, assumptions)


_SIZED = lang.Var | lang.Index | lang.Zero | lang.Ones | lang.Identity


def _resized(node: Any, general: dict[lang.Expr, lang.Size]) -> Any:
    if not isinstance(node, lang.Node) or not node.children:
        return node
    if isinstance(node, _SIZED):
        return type(node)(*(general.get(arg) or _resized(arg, general) for arg in node.args))
    return type(node)(*(_resized(arg, general) for arg in node.args))
