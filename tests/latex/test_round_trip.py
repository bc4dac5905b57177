"""What the printer writes, the reader reads back.

Print does not show how a sum or a product is grouped, where the sign of a product stands, or
whether the 0 of max(w, 0) is a vector, so trees are compared up to those.
"""

import pytest

from derivations import language as lang
from derivations.catalog import RESULTS
from derivations.language.latex import to_latex
from derivations.latex import Scope
from tests.strategies import Generator


def flat(node):
    """`node` with sums and products ungrouped, and the sign of a product in front."""
    if not isinstance(node, lang.Node) or isinstance(node, lang.Variable) or not node.children:
        return node
    parts = [flat(part) for part in node.args]
    if isinstance(node, lang.Add | lang.And | lang.Or):
        parts = [p for part in parts for p in (part.args if type(part) is type(node) else [part])]
        return parts[0] if len(parts) == 1 else type(node)(*parts)
    if isinstance(node, lang.Max | lang.Min) and sum(not part.is_scalar for part in parts) > 1:
        parts[1:] = [lang.ZERO if isinstance(part, lang.Zero) else part for part in parts[1:]]
    if not isinstance(node, lang.Mul):
        return type(node)(*parts)
    negative = isinstance(parts[0], lang.Neg)
    parts[0] = parts[0].arg if negative else parts[0]
    spread = [p for part in parts for p in (part.args if isinstance(part, lang.Mul) else [part])]
    try:
        product = lang.Mul(*spread)
    except lang.ShapeError:
        product = lang.Mul(*parts)
    return lang.Neg(product) if negative else product


def assert_read_back(formula):
    text = to_latex(formula)
    back = Scope.of(formula).read_formula(text)
    assert lang.alike(flat(back), flat(formula)), f"{text} came back as {to_latex(back)}"


@pytest.mark.parametrize("name", RESULTS)
def test_the_catalogue(name):
    checked = RESULTS[name].check()
    for formula in (*checked.given, *checked.statements, *(s.statement for s in checked.walk())):
        assert_read_back(formula)


@pytest.mark.parametrize("seed", range(300))
def test_generated_relations(seed):
    assert_read_back(Generator(seed).relation())


@pytest.mark.parametrize("seed", range(150))
def test_generated_statements(seed):
    assert_read_back(Generator(seed).formula())
