"""Exact expectations.

A joint distribution is a finite list of outcomes, crossed with independent Gaussian sources. It
is built from one mean vector and one covariance matrix for all the random variables together,
so that a given about moments is a linear equation like any other.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from math import prod

from derivations import language as lang
from derivations.evaluate import linear
from derivations.evaluate.compiler import compiled, filled, fitted, rule
from derivations.evaluate.gaussian import gaussian_mean
from derivations.evaluate.polynomials import Poly, Ring
from derivations.evaluate.reals import NIL, UNIT, Q, rational_root
from derivations.evaluate.relations import all_zero, conjunction
from derivations.evaluate.scope import (
    NO,
    UNKNOWN,
    YES,
    Compiled,
    NoValue,
    Rows,
    Run,
    Scalar,
    Scope,
    Undefined,
    Unsure,
    Value,
    Values,
    as_rows,
    each,
    entries,
    refill,
    slot,
)

#: Where an instance keeps the joint moments, the lean of each finite source, and the value that
#: each Gaussian source takes where a random variable stands outside any expectation.
MEAN, COVARIANCE, LEAN, DRAW = "mean#", "covariance#", "lean#", "draw#"


@dataclass
class Space:
    ring: Ring
    #: The probability of each outcome, and the variables there as polynomials in the sources.
    outcomes: list[tuple[Scalar, Values]]
    #: The variances of the Gaussian sources.
    variances: list[Scalar]
    #: In place of `variances`, while the covariances are being solved for.
    moments: Rows | None = None

    def scopes(self, scope: Scope) -> Iterator[tuple[Scalar, Scope, Ring]]:
        """Each outcome, with sources nested inside every number that is alive in `scope`."""
        ring = Ring(scope.run.budget, self.ring.size)

        def move(x: Scalar) -> Scalar:
            return Poly(ring, x.terms) if type(x) is Poly and x.ring is self.ring else x

        for k, atom in self.ring.atoms.items():
            ring.atoms[k] = atom._replace(args=tuple(map(move, atom.args)))
        for chance, values in self.outcomes:
            scope.run.budget.spend(20)
            if ring.size:
                values = {key: each(move, value) for key, value in values.items()}
            yield chance, scope.bind(values), ring

    def define(self, key: str, value: Compiled, scope: Scope) -> None:
        for _, values in self.outcomes:
            values[key] = value(scope.bind(values))

    def average(self, function: Callable[[Scope], Value], scope: Scope) -> Value:
        total = None
        for chance, inner, ring in self.scopes(scope):
            mean = each(partial(self._integrate, ring=ring, run=scope.run), function(inner))
            term = linear.scale(chance, mean)
            total = term if total is None else linear.plus(total, term)
        return total

    def _integrate(self, x: Scalar, ring: Ring, run: Run) -> Scalar:
        if self.moments is None:
            return gaussian_mean(x, ring, self.variances, run)
        terms = ring.terms(x)
        if any(len(m) > 2 or (m and m[-1] >= ring.size) for m in terms):
            raise Unsure("only two moments are known")
        pairs = (c * self.moments[m[0]][m[1]] for m, c in terms.items() if len(m) == 2)
        return sum(pairs, terms.get((), NIL))

    def realisations(self, scope: Scope) -> Iterator[Scope]:
        """Each outcome, with the Gaussian sources at the instance's draw."""
        draw = entries(scope[DRAW]) if self.ring.size else []

        def settle(x: Scalar) -> Scalar:
            if type(x) is not Poly or x.ring is not self.ring:
                return x
            if x.has_atoms:
                raise Unsure("a random variable is not a polynomial in Gaussians")
            return x.at(draw)

        for _, values in self.outcomes:
            yield scope.bind({key: each(settle, value) for key, value in values.items()})


@dataclass(frozen=True)
class Layout:
    """The random variables that are not defined from others, Gaussians first."""

    variables: tuple[lang.RandomVar, ...]
    gaussian: frozenset[lang.RandomVar]
    #: Those that some statement calls independent; each gets outcomes of its own.
    apart: frozenset[lang.RandomVar]

    def owners(self, scope: Scope) -> list[lang.RandomVar]:
        """The variable that each entry of the joint mean belongs to."""
        return [v for v in self.variables for _ in entries(filled(v, scope))]

    def build(self, scope: Scope) -> Space:
        if not self.variables:
            return Space(Ring(scope.run.budget, 0), [(UNIT, {})], [])
        model = {slot(v): filled(v, scope) for v in self.variables}
        mean, covariance, budget = entries(scope[MEAN]), scope[COVARIANCE], scope.run.budget
        if not linear.is_rational([mean, *covariance]):
            ring = Ring(budget, len(mean))
            flat = [ring.variable(k) + centre for k, centre in enumerate(mean)]
            return Space(ring, [(UNIT, refill(model, flat))], [], covariance)
        found = linear.squares(covariance, budget)
        if found.negative is not None or covariance != linear.transpose(covariance):
            raise Undefined("a covariance matrix is not positive semidefinite")
        owners, leans = self.owners(scope), entries(scope[LEAN])
        normal: list[tuple[Scalar, list[Scalar]]] = []
        groups = defaultdict(list)
        for variance, vector in zip(found.weights, found.vectors, strict=True):
            place = vector.index(UNIT)
            if owners[place] in self.gaussian:
                normal.append((variance, vector))
            else:
                group = owners[place] if owners[place] in self.apart else None
                groups[group].append((variance, vector, leans[place]))
        ring = Ring(budget, len(normal))
        centre = [
            ring.make({(): mean[i], **{(k,): vector[i] for k, (_, vector) in enumerate(normal)}})
            for i in range(len(mean))
        ]
        factors = [_two_points_each(_mingled(sources)) for sources in groups.values()]
        budget.spend(prod(map(len, factors)) * (20 + len(mean) * len(factors)))
        outcomes = []
        for choice in product(*factors):
            flat = [sum((move[i] for _, move in choice), centre[i]) for i in range(len(mean))]
            outcomes.append((prod((p for p, _ in choice), start=UNIT), refill(model, flat)))
        return Space(ring, outcomes, [variance for variance, _ in normal])


#: A variance, the direction in which it moves the variables, and the size of its upward step.
Source = tuple[Scalar, list[Scalar], Scalar]


def _mingled(sources: Sequence[Source]) -> list[Source]:
    """The same covariance from other directions, so that uncorrelated variables move together.

    Sources with no lean stay apart, which lets a counterexample shrink to a plain one.
    """
    found = list(sources)
    for k in range(len(found) - 1):
        (v, a, first), (w, b, second) = found[k : k + 2]
        if first and second:
            along = [x + y for x, y in zip(a, b, strict=True)]
            across = [v * x - w * y for x, y in zip(a, b, strict=True)]
            found[k : k + 2] = (v * w / (v + w), along, first), (1 / (v + w), across, second)
    return found


def _two_points_each(sources: Sequence[Source]) -> list[tuple]:
    """Uncorrelated moves of mean zero: one source moves at a time, to one of two values."""
    share, outcomes = Q(1, len(sources)), []
    for variance, vector, lean in sources:
        spread = variance / share
        up = lean or rational_root(spread) or UNIT
        for step in (up, -spread / up):
            chance = share * spread / (spread + step * step)
            outcomes.append((chance, [step * entry for entry in vector]))
    return outcomes


def _average(function: Callable[[Scope], Value], scope: Scope) -> Value:
    space = scope.run.space
    return function(scope) if space is None else space.average(function, scope)


@rule(lang.Expect)
def _expectation(node: lang.Expect) -> Compiled:
    arg = compiled(node.arg)
    return (lambda scope: _average(arg, scope)) if node.arg.random else arg


def _covariance(first: Compiled, second: Compiled, scope: Scope) -> Rows:
    def outer(a: Value, b: Value) -> Rows:
        return linear.product(as_rows(a), [entries(b)])

    joint = _average(lambda inner: outer(first(inner), second(inner)), scope)
    mean = _average(first, scope)
    return linear.minus(joint, outer(mean, mean if second is first else _average(second, scope)))


@rule(lang.Covariance)
def _covariance_rule(node: lang.Covariance) -> Compiled:
    first, second = compiled(node.args[0]), compiled(node.args[-1])
    return fitted(node, lambda scope: _covariance(first, second, scope))


def moment_equations(node: lang.Normal | lang.Independent) -> list[lang.Formula]:
    """What a statement about distributions says of the first two moments."""
    if isinstance(node, lang.Normal):
        z = node.variable
        return [lang.Eq(lang.Expect(z), node.mean), lang.Eq(lang.Covariance(z), node.covariance)]
    vectors = [z for z in node.args if z.shape[1] == lang.ONE]
    return [lang.Eq(lang.Covariance(a, b), 0) for a, b in combinations(vectors, 2)]


def _laws(variables: Sequence[lang.RandomVar], scope: Scope) -> list[tuple[Scalar, Rows]]:
    """Each outcome's chance, and the entries of each variable there."""
    space = scope.run.space
    if space is None or space.moments is not None:
        raise Unsure("there is no distribution")
    try:
        return [(p, [entries(values[slot(v)]) for v in variables]) for p, values in space.outcomes]
    except KeyError:
        raise Unsure("there is no distribution") from None


def _is_affine(flat: list[Scalar]) -> bool:
    return all(type(x) is not Poly or (x.degree == 1 and not x.has_atoms) for x in flat)


@rule(lang.Normal)
def _normal(node: lang.Normal) -> Compiled:
    moments = [compiled(equation) for equation in moment_equations(node)]

    def normal(scope: Scope) -> int:
        agree = conjunction(equation(scope) for equation in moments)
        if agree in (NO, UNKNOWN):
            return agree
        values = [flat for _, (flat,) in _laws([node.variable], scope)]
        if all(flat == values[0] for flat in values) and _is_affine(values[0]):
            return agree
        return NO if linear.is_rational(values) else UNKNOWN

    return normal


@rule(lang.Independent)
def _independent(node: lang.Independent) -> Compiled:
    def independent(scope: Scope) -> int:
        laws = _laws(node.args, scope)
        finite, gaussian = [], []
        for k, variable in enumerate(node.args):
            values = [flats[k] for _, flats in laws]
            if linear.is_rational(values):
                finite.append(k)
            elif all(flat == values[0] for flat in values) and _is_affine(values[0]):
                gaussian.append(_stacked(variable))
            else:
                return UNKNOWN
        if not _factorises([(p, [tuple(flats[k]) for k in finite]) for p, flats in laws]):
            return NO
        pairs = combinations(gaussian, 2)
        return conjunction(all_zero(_covariance(a, b, scope), scope) for a, b in pairs)

    return independent


def _stacked(variable: lang.RandomVar) -> Compiled:
    return lambda scope: [[x] for x in entries(scope[slot(variable)])]


def _factorises(laws: list[tuple[Scalar, list[tuple]]]) -> bool:
    joint: dict[tuple, Scalar] = defaultdict(Q)
    margins: dict[tuple, Scalar] = defaultdict(Q)
    for chance, values in laws:
        joint[tuple(values)] += chance
        for margin in enumerate(values):
            margins[margin] += chance
    return all(p == prod(margins[m] for m in enumerate(values)) for values, p in joint.items())


def surely(formula: lang.Formula, scope: Scope) -> int:
    """The truth of a formula at every outcome, whatever the Gaussians draw."""
    check, space = compiled(formula), formula.random and scope.run.space
    if not space:
        return check(scope)
    return conjunction(check(inner) for _, inner, _ in space.scopes(scope))


def failing_scope(formula: lang.Formula, scope: Scope) -> tuple[int, Scope]:
    """The truth of a claim, and the scope, with one outcome filled in, where it is least true."""
    check, space = compiled(formula), formula.random and scope.run.space
    if not space:
        return check(scope), scope
    least = YES, scope
    for inner in space.realisations(scope):
        truth = check(inner)
        if truth == NO and space.ring.size and not _fails_nearby(check, space, scope):
            truth = UNKNOWN
        if truth < least[0]:
            least = truth, inner
    return least


def _fails_nearby(check: Compiled, space: Space, scope: Scope) -> bool:
    """A failure at one exact value of a Gaussian has probability zero, and refutes nothing."""
    draw = entries(scope[DRAW])
    moved = [[x + Q(1, 1009 + 4 * k)] for k, x in enumerate(draw)]
    try:
        return any(check(inner) == NO for inner in space.realisations(scope.bind({DRAW: moved})))
    except NoValue:
        return False


def defined(node: lang.Node, scope: Scope) -> bool:
    """Whether every part is certainly defined, also those that evaluation passed over."""
    try:
        return all(surely(condition, scope) == YES for condition in lang.conditions(node))
    except NoValue:
        return False
