"""One claim with its givens, from LaTeX to statements."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from derivations.language import (
    TRUE,
    And,
    Call,
    Covariance,
    Derivative,
    Eq,
    Expect,
    Expr,
    Formula,
    Items,
    Node,
    ShapeError,
    Var,
    describe_shape,
    fresh,
    substitute,
)
from derivations.latex import declaring, formulas
from derivations.latex.errors import Ambiguous, Misfit, UnknownSign, Unread
from derivations.latex.reader import Reader
from derivations.latex.reservations import reservations
from derivations.latex.scope import Scope
from derivations.latex.search import Attempt, NoReading, Search
from derivations.latex.statements import parse
from derivations.latex.syntax import Tree, is_relation, symbol

T = TypeVar("T")
#: Rival readings kept beside the first.
MOST_ALTERNATIVES = 7


@dataclass(frozen=True)
class Reading:
    claim: Formula
    given: tuple[Formula, ...]
    #: The shapes that were inferred and the conventions that were chosen.
    notes: tuple[str, ...] = ()
    #: Other plausible readings. The claim is refuted only if it fails under all of them.
    alternatives: tuple[Reading, ...] = ()
    #: Why a counterexample would not refute what the author meant, if there is such a reason.
    reservation: str = ""

    def __iter__(self) -> Iterator[object]:
        return iter((self.claim, self.given))


def read_claim(claim: str, given: Sequence[str] = ()) -> Reading:
    """Raises `Unread`, `Ambiguous`, or `ShapeError` if the declared shapes cannot agree."""
    parse(claim)
    try:
        scope = Scope.from_given(given)
        reading = read_in(scope, claim)
    except UnknownSign:
        # x² = 9 does not define x, so it is an assumption like any other.
        scope = declaring.scope_from(given, define_squares=False)
        reading = read_in(scope, claim)
    general = [rule for rule in scope.particular if scope.ranges.keys() & set(rule.indices)]
    if not general:
        return reading
    # x_j = y_j for a declared j is about that entry, but may have been meant of them all.
    for rule in general:
        scope.define(rule)
    try:
        rival = read_in(scope, claim)
    except (Ambiguous, Unread, ShapeError):
        return reading
    if any(isinstance(node, Derivative) for node in reading.claim.walk()):
        # Under a derivative, only a definition says anything.
        return rival
    return replace(reading, alternatives=(*reading.alternatives, rival))


def read_in(scope: Scope, claim: str) -> Reading:
    tree = parse(claim)
    scope = _with_binders(scope, tree)

    def build(reader: Reader) -> tuple[Formula, list[Formula]]:
        given = _assumed(reader)
        return formulas.formula(reader, tree), given

    readings = []
    for attempt in _attempts(scope, tree, claim, build):
        found, given = attempt.value
        _require_chance(found, attempt.reader)
        found, *given = distinct([found, *given, *carried(attempt.reader, found, *given)])
        readings.append(
            Reading(found, tuple(dict.fromkeys(given)), notes_of(attempt.reader, found, *given))
        )
    unlike = {(each.claim, each.given): each for each in reversed(readings)}
    first = unlike.pop((readings[0].claim, readings[0].given))
    last = attempt.reader
    reservation = next(reservations(scope, last.evidence, last.guessed.values()), "")
    if bare := re.search(r"(?<![\\\w{])(sqrt|pi|beta|eta|rho|tau|phi|psi)\b", claim):
        reservation = rf"{bare[0]} is read as a product of letters: write \{bare[0]}"
    return replace(first, alternatives=tuple(reversed(unlike.values())), reservation=reservation)


def read_expression(
    scope: Scope, text: str, like: Expr | None = None
) -> tuple[Expr, tuple[Formula, ...], tuple[str, ...]]:
    """An expression, with the givens of the scope in the same shapes, and the notes."""
    tree = parse(text)

    def build(reader: Reader) -> tuple[Expr, list[Formula]]:
        given, found = _assumed(reader), reader.read(tree)
        if (like is not None and all(map(reader.sizes.could_agree, like.shape, found.shape))) or (
            like is not None and tree.text == "0"
        ):
            found = reader.alike([like, found], "compare")[1]
        return found, given

    attempt = _attempts(scope, tree, text, build)[0]
    found, given = attempt.value
    given += carried(attempt.reader, found, *given)
    return found, tuple(given), notes_of(attempt.reader, found, *given)


def _with_binders(scope: Scope, tree: Tree) -> Scope:
    """The scope, with the shapes that stand under argmin or after "where"."""
    stated = [item for node in tree.walk() if node.kind == "optimum" for item in node[0].parts]
    stated += declaring.conjuncts(tree[0]) if tree.kind == "implies" else ()
    stated = [
        item
        for item in stated
        if is_relation(item, r"\in", r"\sim") and not scope.knows(item[0].literal)
    ]
    if not stated:
        return scope
    scope = replace(
        scope,
        shapes=dict(scope.shapes),
        members=dict(scope.members),
        ranges=dict(scope.ranges),
        chance=dict(scope.chance),
        sizes=set(scope.sizes),
    )
    for item in stated:
        declaring.declare(scope, item)
    return scope


def _assumed(reader: Reader) -> list[Formula]:
    found: list[Formula] = []
    try:
        for tree in reader.scope.assumptions:
            read = formulas.universal(reader, tree)
            found += read.args if isinstance(read, And) else [read]
        for rule in reader.scope.rules.values():
            if not rule.indices:
                reader.read(symbol(rule.name))
    except Misfit as misfit:
        misfit.firm, misfit.message = False, f"in the givens, {misfit.message}"
        raise
    return [each for each in found if each != TRUE]


def _attempts(
    scope: Scope, tree: Tree, text: str, build: Callable[[Reader], T]
) -> list[Attempt[T]]:
    rules = [
        *scope.rules.values(),
        *(rule for versions in scope.functions.values() for rule in versions.values()),
    ]
    facts = [
        fact for table in (scope.shapes, scope.members, scope.ranges) for fact in table.values()
    ]
    facts += [fact for signature in scope.signatures.values() for fact in signature]
    trees = [tree, *scope.assumptions, *(Tree("definition", [rule.body]) for rule in rules)]
    trees += [Tree("space", fact.parts) for fact in facts]
    with _pointing([(tree, text), *scope.sources]):
        search = Search(scope, trees, build)
        try:
            return list(islice(search, MOST_ALTERNATIVES + 1))
        except NoReading as failure:
            if reservation := next(reservations(scope, search.evidence), ""):
                raise Ambiguous(reservation) from None
            misfit = failure.misfit
            if misfit.firm and failure.exhausted and not _ties_sizes(scope):
                raise ShapeError(misfit.message) from None
            raise Ambiguous(
                f"no reading fits: {misfit.message}; declare the shape of each symbol"
            ) from None


def _ties_sizes(scope: Scope) -> bool:
    """Whether the givens may force sizes to be equal, as m − n = 0 does."""
    sizes = {name for fact in scope.shapes.values() for part in fact.parts for name in part.free}
    ties = [tree for tree in scope.assumptions if tree.kind == "chain" and tree.free <= sizes]
    pairs = [tree.free for tree in ties if len(tree.free) > 1]
    return any(tree[1].text == "=" for tree in ties) or len(set(pairs)) < len(pairs)


@contextmanager
def _pointing(sources: list[tuple[Tree, str]]) -> Iterator[None]:
    """Gives an error that knows only its syntax the text that it came from."""
    try:
        yield
    except Unread as error:
        holders = (
            text for root, text in sources if any(node is error.part for node in root.walk())
        )
        error.text = error.text or next(holders, sources[0][1])
        raise


def _require_chance(claim: Formula, reader: Reader) -> None:
    moments = (
        [node for node in claim.walk() if isinstance(node, Expect | Covariance)]
        if reader.evidence.averaged
        else []
    )
    known = reader.scope.chance or reader.scope.objects
    if moments and not known and not any(part.random for node in moments for part in node.args):
        raise Ambiguous("say which symbols are random", r"X \text{ is a random variable}")


def carried(reader: Reader, *nodes: Node) -> list[Formula]:
    """Each definition as an equation, so that what makes it defined is assumed too."""
    held = set(reader.held_at)
    return list(reader.implied) + [
        Eq(call, call.definition.body)
        for call, rule in reader.defined.items()
        if isinstance(call, Call)
        and held.isdisjoint(call.free)
        and (not rule.indices or any(call in node.walk() for node in nodes))
    ]


def distinct(statements: list[Formula]) -> list[Formula]:
    """With one name for each variable: x may be a number in one place and hold x_i in another."""
    whole = Items(*statements)
    names: set[str] = set()
    renamed = {}
    for variable in sorted(
        whole.free, key=lambda v: (type(v) is Var, v.name, not v.is_scalar, hash(v))
    ):
        if variable.name in names and isinstance(variable, Var):
            renamed[variable] = fresh(
                variable.renamed(rf"\underline{{{variable.name}}}"), whole, taken=names
            )
        names.add(renamed.get(variable, variable).name)
    return list(substitute(whole, renamed)) if renamed else statements


def notes_of(reader: Reader, *nodes: Node, scalars: bool = True) -> tuple[str, ...]:
    free = Items(*nodes).free
    kinds: dict[str, list[str]] = {}
    for variable in reader.guessed:
        if (variable in free and (scalars or variable.random)) or not variable.is_scalar:
            kind = describe_shape(variable.shape)
            kinds.setdefault(f"random, and {kind}" if variable.random else kind, []).append(
                str(variable)
            )
    shapes = [
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are each'} taken to be {kind}"
        for kind, names in kinds.items()
    ]
    return (*shapes, *reader.notes)
