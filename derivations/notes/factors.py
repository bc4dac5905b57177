"""Looking for the factor that a line has lost, among those that the line before it has."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from derivations import language as lang
from derivations.evaluate import Counterexample, Replay
from derivations.language import Expr, Mul, Rel
from derivations.notes.effort import glance, settle_edit
from derivations.notes.questions import Sense
from derivations.repair.changes import Site
from derivations.repair.editing import replaced, sites
from derivations.verdict import Repair, Verdict

MOST_FACTORS, MOST_EDITS, MOST_PROOFS, LARGEST_FACTOR = 24, 400, 2, 24
_HOLDS_TERMS = (
    lang.Add,
    lang.Neg,
    Rel,
    lang.Sum,
    lang.Func,
    lang.Call,
    lang.Derivative,
    lang.Items,
)


def _may_be_one(factor: Expr) -> bool:
    """Whether a text may know it to be 1 or I, as with Σ yⱼ, ‖v‖², σ² or a projection."""
    if not factor.is_scalar:
        return factor.is_square
    scale = any(v.name in (r"\sigma", r"\tau") for v in factor.free) and len(factor.free) == 1
    whole = (lang.Fold, lang.Norm, lang.Expect, lang.Covariance, lang.Det, lang.Unknown)
    return scale or any(
        isinstance(node, whole) for node in factor.walk() if node in (factor, *factor.children)
    )


def _reals(factor: Expr) -> set[lang.Var]:
    """A symbol that leaves a line altogether may be known to be 1, or may be an operator."""
    return {variable for variable in factor.free if isinstance(variable, lang.Var)}


def _is_intercept(factor: Expr) -> bool:
    """x₀, or an entry at a fixed place, is often the 1 that goes with the intercept."""
    if isinstance(factor, lang.Entry):
        places = (factor.row,) if factor.arg.shape[1] == lang.ONE else (factor.row, factor.column)
        return any(not place.free for place in places)
    return any("0" in variable.name for variable in _reals(factor))


def _stock(claim: Rel, computed: bool) -> list[Expr]:
    """What is multiplied or raised to a power on either side, smallest first."""
    found: dict[Expr, None] = dict.fromkeys(map(lang.Num, (2, 3, 4)))
    for node in lang.Items(claim.lhs, claim.rhs, lang.unfold(claim.lhs)).walk():
        if isinstance(node, Mul | lang.Pow | lang.Div | lang.Norm | lang.Transpose | lang.Neg):
            found |= dict.fromkeys(part for part in node.children if isinstance(part, Expr))
    sizes = {each: sum(1 for _ in islice(each.walk(), LARGEST_FACTOR + 1)) for each in found}
    usable = [
        each
        for each in found
        if sizes[each] <= LARGEST_FACTOR
        and each not in (lang.ONE, lang.ZERO)
        and not _is_intercept(each)
        and (computed or (not _may_be_one(each) and _reals(each) <= claim.rhs.free))
    ]
    return sorted(usable, key=sizes.__getitem__)[:MOST_FACTORS]


def _at(factor: Expr, site: Site, claim: Rel) -> Iterator[Expr]:
    """The factor, in terms of the indices that are bound at this place."""
    loose = [v for v in factor.free - claim.free if v not in site.indices]
    if not loose:
        yield factor
    elif len(loose) == 1 and isinstance(index := loose[0], lang.Index):
        for other in (*site.indices, *sorted(claim.free, key=str)):
            if isinstance(other, lang.Index) and other.high == index.high:
                yield lang.substitute(factor, {index: other})


def _edits(claim: Rel, stock: list[Expr]) -> Iterator[tuple[Site, Expr, Expr]]:
    places = [
        site
        for site in sites(Site(claim, None, (), ()))
        if site.path[:1] == (2,)
        and isinstance(site.node, Expr)
        and isinstance(site.parent, _HOLDS_TERMS)
        and not isinstance(site.node, lang.Index | lang.Neg)
    ]
    for wanted in stock:
        for site in places:
            assert isinstance(site.node, Expr)
            parts = site.node.args if isinstance(site.node, Mul) else (site.node,)
            for factor in _at(wanted, site, claim):
                # A repeated factor is how an idempotent matrix or a 0/1 label looks.
                if factor in parts:
                    continue
                for k in range(1 if factor.is_scalar else len(parts) + 1):
                    with suppress(lang.ShapeError):
                        longer = Mul(*parts[:k], factor, *parts[k:])
                        if longer.shape == site.node.shape:
                            yield site, factor, longer


def lost_factor(sense: Sense, found: Counterexample) -> Repair | None:
    claim = sense.claim
    if not isinstance(claim, Rel) or claim.op != "=" or not claim.rhs.free:
        return None
    stock = _stock(claim, isinstance(claim.lhs, lang.Derivative))
    replay, proofs = Replay(claim, sense.given, found), MOST_PROOFS
    for site, factor, longer in islice(_edits(claim, stock), MOST_EDITS):
        if replay.spent or not proofs:
            break
        with suppress(lang.ShapeError):
            mended = replaced(claim, site.path, longer)
            if replay.survives(mended) and glance(mended, sense.given).supports:
                proofs -= 1
                if settle_edit(mended, sense.given).verdict == Verdict.PROVED:
                    return Repair(
                        f"a lost factor {factor}: it holds with {longer} in place of {site.node}",
                        mended,
                    )
    return None
