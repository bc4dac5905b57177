"""A problem from LaTeX, such as `\\min_w \\|y - Xw\\|^2` or `J(w) = \\|y - Xw\\|^2`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import derivations.language as dl
from derivations.calculus.terms import map_children
from derivations.latex import Ambiguous, Scope, Unread, read_expression
from derivations.latex.scope import name_of
from derivations.latex.statements import parse
from derivations.latex.syntax import Tree, is_relation
from derivations.latex.unparse import unparse
from derivations.solve.problem import Problem, SolveError


def read_latex(
    text: str, variables: Sequence[str], given: Sequence[str], maximise: bool
) -> Problem:
    try:
        return _read(text, variables, given, maximise)
    except Unread as error:
        place = error.text[error.start : error.end]
        where = f" at {place!r} (character {error.start + 1})" if place else ""
        raise SolveError(f"cannot read {error.text or text!r}{where}: {error.message}") from None
    except Ambiguous as error:
        advice = f": add the given {error.suggestion}" if error.suggestion else ""
        raise SolveError(error.message + advice) from None
    except dl.ShapeError as error:
        raise SolveError(f"the shapes do not fit: {error}") from None


def _read(text: str, variables: Sequence[str], given: Sequence[str], maximise: bool) -> Problem:
    whole = tree = parse(text)
    names = [name for each in variables if each.strip() for name in _listed(parse(each))]
    stated: Sequence[Tree] = ()
    if is_relation(tree, "=") and tree[0].kind in ("symbol", "apply"):
        stated = _listed(tree[0][1]) if tree[0].kind == "apply" else ()
        tree = tree[2]
    if tree.kind == "optimum":
        upwards = tree.text.endswith(("max", "sup"))
        if maximise and not upwards:
            raise SolveError(f"the objective asks for a minimum, so it cannot be maximised: {text}")
        conditions = [item for item in tree[0].parts if item.kind == "chain"]
        given = [*given, *(unparse(item) for item in conditions)]
        stated = [item[0] if item.kind == "chain" else item for item in tree[0].parts]
        maximise, tree = upwards, tree[1]
    if tree.kind == "chain":
        raise SolveError(f"an objective is an expression, not a relation: {text}")
    body = text if tree is whole else unparse(tree)
    objective, facts, notes = read_expression(Scope.from_given(given), body)
    unknowns = [_unknown(name, objective) for name in names or stated]
    facts = tuple(fact for fact in facts if not _only_defines(fact))
    objective = _with_plain_forms(objective)
    return Problem(objective, tuple(dict.fromkeys(unknowns)), facts, maximise, notes)


def _with_plain_forms(node: Any) -> Any:
    """A squared weighted norm as the quadratic form that it stands for."""
    node = map_children(node, _with_plain_forms)
    if isinstance(node, dl.Pow) and isinstance(node.base, dl.Func) and node.exponent == dl.Num(2):
        form = node.base.arg
        is_form = isinstance(form, dl.Mul) and form.args[0] == form.args[-1].T
        return form if node.base.name == "sqrt" and is_form else node
    return node


def _listed(tree: Tree) -> Sequence[Tree]:
    while tree.kind == "group":
        tree = tree[0]
    return tree.parts if tree.kind in ("list", "and") else [tree]


def _unknown(tree: Tree, objective: dl.Expr) -> dl.Var:
    symbols = {name_of(v.name): v for v in objective.free if isinstance(v, dl.Var)}
    if tree.kind == "symbol":
        for name in tree.literal.twins(capitals=True):
            if name in symbols:
                return symbols[name]
    listed = ", ".join(sorted(variable.name for variable in symbols.values())) or "none"
    raise SolveError(f"{unparse(tree)} is not a variable of the objective; it has {listed}")


def _only_defines(fact: dl.Formula) -> bool:
    if not isinstance(fact, dl.Rel) or not isinstance(fact.lhs, dl.Call):
        return False
    return fact == dl.Eq(fact.lhs, fact.lhs.definition.body)
