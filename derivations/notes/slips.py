"""Signs that a failing link is a slip, and not something that the text knows and we do not."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from derivations import language as lang
from derivations.latex.evidence import core
from derivations.latex.scope import name_of
from derivations.latex.syntax import Tree, replaced
from derivations.latex.unparse import unparse
from derivations.notes.effort import glance, settle_edit
from derivations.notes.factors import lost_factor
from derivations.notes.questions import Sense
from derivations.repair import Kind, edits, find_repairs
from derivations.verdict import Repair

#: Edits that mend slips of the pen. Others, such as a dropped term, are how assumptions look.
_SLIPS = (Kind.SIGN, Kind.FACTOR, Kind.TRANSPOSE, Kind.ORDER, Kind.POWER, Kind.INVERSE, Kind.INDEX)
MOST_REORDERINGS = 8


class Slip(NamedTuple):
    repair: Repair | None = None
    #: Something usual, such as symmetry, under which the link holds as it stands.
    assumption: lang.Formula | None = None


def _is_rounded(claim: lang.Formula) -> bool:
    return any(isinstance(node, lang.Num) and node.value.denominator > 1 for node in claim.walk())


def near_miss(sense: Sense, loose: bool, inner_signs: bool, derived: bool) -> Slip:
    found = glance(sense.claim, sense.given).counterexample
    if found is None:
        return Slip()
    repairs = find_repairs(sense.claim, sense.given, settle_edit, found)
    for repair in repairs:
        if repair.assumption is not None:
            return Slip(assumption=repair.assumption)
    for repair in repairs:
        edit = next((e for e in edits(sense.claim, sense.given) if e.formula == repair.claim), None)
        kind = edit.kind if edit else Kind.FACTOR
        if inner_signs and (kind != Kind.SIGN or edit is None or len(edit.path) < 2):
            continue
        if kind == Kind.FACTOR and (loose or (_is_rounded(sense.claim) and not sense.claim.free)):
            continue
        if kind in _SLIPS[: None if getattr(sense.claim, "op", "=") == "=" else 2]:
            return Slip(repair)
    sure = derived and not loose and not _is_rounded(sense.claim)
    return Slip(lost_factor(sense, found) if sure else None)


def is_stray(sense: Sense) -> bool:
    """Whether a side that breaks a sound chain can only be a slip: it brings in nothing new."""
    claim = sense.claim
    if not isinstance(claim, lang.Rel) or _is_rounded(claim):
        return False
    square = any(v.is_square and not v.is_scalar for v in claim.free)
    return not square and _written(claim.rhs) <= _written(claim.lhs)


def _written(node: lang.Node) -> set[lang.Node]:
    """The real variables and the names that show, with no definition unfolded."""
    if isinstance(node, lang.Var) or (isinstance(node, lang.Call) and not node.arguments):
        return {node}
    shown = node.arguments if isinstance(node, lang.Call) else node.children
    return set().union(*map(_written, shown))


def is_closed(sense: Sense) -> bool:
    """Whether an equation is plain algebra, with the same symbols on both sides.

    None may be of a kind that tends to have unspoken properties: an estimate, a square matrix, or
    a second random variable.
    """
    claim = sense.claim
    if (
        sense.reader.chosen
        or sense.reader.doubts.keys() - sense.reader.harmless
        or _is_rounded(claim)
    ):
        return False
    if not isinstance(claim, lang.Rel) or claim.op != "=":
        return False
    left, right = (
        {v for v in side.free if not isinstance(v, lang.Size)} for side in claim.args[1:]
    )
    if not any(isinstance(node, lang.Derivative) for node in claim.walk()):
        if _written(claim.lhs) != _written(claim.rhs):
            return False
    if left != right or sum(variable.random for variable in left) > 1:
        return False
    if any(isinstance(node, lang.Unknown) for node in claim.walk()):
        return False
    # N, N₁ and N₂ are likely to be tied by a total that only the words state.
    letters = [name_of(v.name).letter for v in claim.free if v.is_scalar]
    if len(set(letters)) < len(letters):
        return False
    names = sense.reader.guessed
    return not any(
        (variable.is_square and not variable.is_scalar)
        or (variable in names and bool(names[variable].accents) and len(left) > 1)
        or "0" in variable.name
        or (variable.random and (len(left) > 1 or not variable.is_scalar))
        for variable in left
    )


def _toggled(factor: Tree) -> Tree:
    return factor[0] if factor.kind == "transpose" else Tree("transpose", [factor])


def _factors(tree: Tree) -> list[Tree]:
    if tree.kind == "apply" and len(tree.parts) == 2 and tree[1].kind == "sum":
        return [tree[0], Tree("group", [tree[1]], "(")]
    return list(tree.parts) if tree.kind == "product" else []


def _partners(claim: Tree, row: Tree) -> list[Tree]:
    """What follows this transposed factor elsewhere in the link."""
    pairs = (pair for node in claim.walk() for pair in pairwise(_factors(node)))
    return list(dict.fromkeys(second for first, second in pairs if first == row))


def _reorderings(claim: Tree) -> Iterator[tuple[str, Tree]]:
    for node in claim.walk():
        factors = _factors(node)
        arrays = [
            k
            for k, each in enumerate(factors)
            if any(n.is_capital or n.font == "bold" for n in each.free)
        ]
        for k in (k for k in range(len(factors) - 1) if k in arrays or k + 1 in arrays):
            pair = factors[k : k + 2]
            if all(each.free for each in pair):
                swapped = Tree("product", [*factors[:k], *pair[::-1], *factors[k + 2 :]])
                words = f"factors in the wrong order: it holds with {unparse(swapped)}"
                yield words, replaced(claim, {node: swapped})
        if factors and factors[-1].kind == "transpose":
            for partner in _partners(claim, factors[-1]):
                longer = Tree("product", [*factors, partner])
                yield (
                    f"a missing factor: it holds with {unparse(longer)}",
                    replaced(claim, {node: longer}),
                )
        for k in (k for k in arrays if core(factors[k]).name.is_capital):
            turned = Tree("product", [*factors[:k], _toggled(factors[k]), *factors[k + 1 :]])
            yield (
                f"a wrong transpose: it holds with {unparse(turned)}",
                replaced(claim, {node: turned}),
            )


def _completions(claim: Tree) -> Iterator[tuple[str, Tree]]:
    left, right = claim[0], claim[2]
    arrays = [
        node
        for node in dict.fromkeys(left.walk())
        if node.is_letter
        and (
            node.name.font == "bold"
            or node.name.is_capital
            or Tree("transpose", [node]) in left.walk()
        )
    ]
    terms = right.parts if right.kind == "sum" else [right]
    for term in (term[0] if term.kind == "minus" else term for term in terms):
        factors = _factors(term) or [term]
        for array in arrays:
            for longer in ([*factors, array], [_toggled(array), *factors], [array, *factors]):
                mended = Tree("product", longer)
                words = f"a lost factor: it holds with {unparse(mended)}"
                yield words, claim.having([left, claim[1], replaced(right, {term: mended})])


def reorderings(claim: Tree, derived: bool) -> Iterator[tuple[str, Tree]]:
    """The link with two neighbours swapped, a matrix transposed or a factor put back."""
    yield from islice(_reorderings(claim), MOST_REORDERINGS)
    yield from islice(_completions(claim), MOST_REORDERINGS * derived)
