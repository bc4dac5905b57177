"""Equations for moments, from independence and from Gaussian laws."""

from __future__ import annotations

from collections.abc import Iterator

from derivations import kernel
from derivations import language as lang
from derivations.kernel import Proof
from derivations.kernel.atoms import Atom, at
from derivations.kernel.derivative import derivative
from derivations.kernel.polynomials import combination
from derivations.language import Expr, Index
from derivations.tactics.context import Context, generalise_all
from derivations.tactics.networks import letters_of
from derivations.tactics.reify import Reifier, name_of, variable_of


def laws_for(context: Context, reify: Reifier, moment: Atom, seen: set[object]) -> Iterator[Proof]:
    """Equations that break `moment` into simpler ones, unless they are among those `seen`."""
    [term] = moment.args[0]
    letters = sorted(letters_of(term), key=lambda letter: sorted(letter[0].variables))
    indices: list[Index] = []
    if all(factor.kind == "entry" and exponent == 1 for factor, exponent in letters):
        variables = tuple(variable_of(factor.label) for factor, _ in letters)
        if variables in seen:
            return
        seen.add(variables)
        factors = [_general_entry(variable, indices) for variable in variables]
    else:
        factors = [reify.term((letter,)) for letter in letters]
    chance = {v for factor in factors for v in factor.free if isinstance(v, lang.RandomVar)}
    if len(chance) > 1:
        laws = _independence(context, factors, chance)
    elif all(factor.kind == "exp" for factor, _ in letters):
        laws = _exponential(context, reify, moment, *chance)
    else:
        laws = _polynomial(context, factors, *chance)
    for law in laws:
        used = [index for index in indices if index in law.conclusion.free]
        yield generalise_all(used, context.apply(law))


def _general_entry(variable: lang.Var, indices: list[Index]) -> Expr:
    places: list[Expr] = []
    for size in variable.shape:
        if size != lang.ONE:
            indices.append(Index(f"#m{len(indices)}", size))
        places.append(indices[-1] if size != lang.ONE else size)
    return variable[tuple(places)]


def _independence(context: Context, factors: list[Expr], chance: set) -> Iterator[Proof]:
    for law, _ in context.of_kind(lang.Independent):
        if chance <= set(law.args):
            first = next(variable for variable in law.args if variable in chance)
            own = lang.multiply_all([factor for factor in factors if first in factor.free])
            others = lang.multiply_all([factor for factor in factors if first not in factor.free])
            yield kernel.axiom("independent-factors", law, own, others)


def _gaussians(context: Context, variable: lang.RandomVar) -> list[lang.Normal]:
    return [law for law, _ in context.of_kind(lang.Normal) if law.variable == variable]


def _polynomial(context: Context, factors: list[Expr], x: lang.RandomVar) -> Iterator[Proof]:
    for law in _gaussians(context, x):
        yield kernel.axiom("gaussian-moments", law, lang.multiply_all(factors[1:]))


def _exponential(
    context: Context, reify: Reifier, moment: Atom, x: lang.RandomVar
) -> Iterator[Proof]:
    [term] = moment.args[0]
    exponent = combination((factor.args[0], count) for factor, count in term)
    [label] = [label for label in moment.variables if label[1]]
    name = name_of(Index("#m", x.shape[0]))
    slope = derivative(exponent, label, () if x.is_scalar else (at(name),))
    for law in _gaussians(context, x):
        yield kernel.axiom("gaussian-exponential", law, reify.table(slope, name))
