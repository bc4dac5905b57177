"""Derivatives, in the notation of the expression that is differentiated."""

from __future__ import annotations

from typing import Any

from derivations.calculus.gradients import Gradient
from derivations.calculus.indices import rename_apart
from derivations.calculus.partials import Partial
from derivations.calculus.rules import Differentiator
from derivations.calculus.terms import (
    map_children,
)
from derivations.calculus.tidying import tidy
from derivations.calculus.transposes import Symmetric, use_symmetry
from derivations.language import (
    Derivative,
    Entry,
    Expr,
    substitute,
)


def differentiate(expr: Any, variable: Any, symmetric: Symmetric = ()) -> Expr:
    """`Derivative(expr, variable)` worked out, for a variable or one entry such as `w[j]`.

    Matrices in `symmetric` are taken to equal their transposes. At a kink, as of |u| at 0, the
    result is one of the slopes between the two sides.
    """
    wanted = Derivative(expr, variable)
    rules = differentiator(wanted, symmetric)
    found = rules.of(rules.prepared(wanted.body))
    if wanted.variable in symmetric:
        found = tidy(use_symmetry(found, symmetric))
    return rename_apart(found, wanted.position)


def work_out(node: Any, symmetric: Symmetric = ()) -> Any:
    """`node` with each derivative in it worked out."""
    node = map_children(node, lambda part: work_out(part, symmetric))
    if not isinstance(node, Derivative):
        return node
    variable = Entry(node.variable, *node.position) if len(node.position) else node.variable
    return substitute(differentiate(node.body, variable, symmetric), {node.variable: node.at})


def differentiator(wanted: Derivative, symmetric: Symmetric) -> Differentiator:
    # A derivative moves one entry at a time, so its own variable does not stay symmetric.
    symmetric = [matrix for matrix in symmetric if wanted.variable not in matrix.free]
    kind = Partial if len(wanted.position) or wanted.variable.is_scalar else Gradient
    return kind(wanted, symmetric, lambda node: work_out(node, symmetric))
