"""Ordinary SymPy expressions in and out. No text is ever parsed here.

Statements count entries from 1. A `MatrixSymbol` counts from 0, as in SymPy, so a sum from 0 to
m - 1 becomes one from 1 to m. An `IndexedBase` counts from wherever the sums over it start.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

import derivations.language as dl
from derivations.language.expressions import tidy_integer
from derivations.language.functions import FUNCTIONS

_FUNCTIONS = {name: sp.Abs if name == "abs" else getattr(sp, name) for name in FUNCTIONS}
_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}

#: Our nodes that have a twin in SymPy, with the same arguments.
_TWINS: dict[Any, Any] = {
    dl.Max: sp.Max,
    dl.Min: sp.Min,
    dl.Trace: sp.Trace,
    dl.Det: sp.Determinant,
    dl.Transpose: sp.Transpose,
    dl.Identity: sp.Identity,
    dl.Zero: sp.ZeroMatrix,
    dl.Ones: sp.OneMatrix,
    dl.Diag: sp.DiagMatrix,
    dl.Diagonal: sp.DiagonalOf,
    dl.Hadamard: sp.HadamardProduct,
    dl.And: sp.And,
    dl.Or: sp.Or,
    dl.Not: sp.Not,
    dl.Implies: sp.Implies,
    dl.Iff: sp.Equivalent,
}

_BUILDERS: dict[Any, Callable[..., Any]] = {
    **{theirs: ours for ours, theirs in _TWINS.items()},
    **{theirs: partial(dl.Rel, op) for op, theirs in _RELATIONS.items()},
    **{theirs: partial(dl.Func, name) for name, theirs in _FUNCTIONS.items()},
    sp.Adjoint: dl.Transpose,
    sp.conjugate: lambda arg: arg,
    sp.UnevaluatedExpr: lambda arg: arg,
    sp.Inverse: lambda arg, *_: arg.inv,
    sp.MatPow: dl.Pow,
    sp.MatAdd: lambda *terms: dl.add_all(terms),
    sp.HadamardProduct: lambda first, *rest: (
        dl.Hadamard(first, _BUILDERS[sp.HadamardProduct](*rest)) if rest else first
    ),
    sp.KroneckerDelta: lambda first, second, *_: _delta(first, second),
}

_CONSTANTS = {sp.pi: dl.Pi(), sp.E: dl.exp(1), sp.true: dl.TRUE, sp.false: dl.FALSE}

_PREDICATES: dict[Any, Callable[[Any], Any]] = {
    sp.Q.invertible: dl.Invertible,
    sp.Q.symmetric: lambda arg: dl.Eq(arg.T, arg),
    sp.Q.positive_definite: lambda arg: dl.Succ(arg, 0),
}

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


def from_sympy(value: Any, *beside: Any) -> Any:
    """Our expression or statement for one of SymPy's.

    A symbol is a size if it is a positive integer, or serves as a dimension or as the limit of a
    sum, in `value` or in anything `beside` it. For its other assumptions, see `assumptions_of`.
    """
    if isinstance(value, dl.Node):
        return value
    if isinstance(value, sp.MatrixBase):
        value = value.as_immutable()
    if not isinstance(value, sp.Basic):
        raise TypeError(f"expected a SymPy expression, not {type(value).__name__} {value!r}")
    return _Importer(sp.Tuple(value, *beside)).convert(value)


def assumptions_of(value: sp.Basic) -> tuple[dl.Formula, ...]:
    """What the symbols in `value` were declared to be, such as λ > 0 for `positive=True`."""
    found = []
    for symbol in sorted(value.free_symbols & value.atoms(sp.Symbol), key=str):
        ours = from_sympy(symbol, value)
        ops = [op for name, op in _SIGNS.items() if getattr(symbol, f"is_{name}")]
        if isinstance(ours, dl.Var) and (ops or symbol.is_nonzero):
            found.append(dl.Rel(ops[0] if ops else "!=", ours, 0))
    return tuple(found)


def _latex_name(name: str) -> str:
    already = re.fullmatch(r"[A-Za-z](_\w)?|.*[\\{].*", name)
    return name if already else sp.latex(sp.Symbol(name.lstrip("_")))


def _delta(first: dl.Expr, second: dl.Expr) -> dl.Expr:
    shift = (dl.integer_terms(first) or {}).get(dl.ONE, 0)
    return dl.Delta(tidy_integer(first - shift), tidy_integer(second - shift))


class _Importer:
    def __init__(self, whole: sp.Basic) -> None:
        limits = [limit for fold in whole.atoms(sp.Sum, sp.Product) for limit in fold.limits]
        ranged = [index for index in whole.atoms(sp.Idx) if index.upper is not None]
        self.limits = sorted([*limits, *((i, i.lower, i.upper) for i in ranged)], key=str)
        self.uses = sorted(whole.atoms(sp.Indexed, MatrixElement), key=str)
        extents = [end for _, *ends in self.limits for end in ends]
        for array in whole.atoms(sp.MatrixExpr, sp.IndexedBase):
            extents += array.shape or ()
        indices = sp.Tuple(*(limit[0] for limit in self.limits)).atoms(sp.Symbol)
        self.sizes = sp.Tuple(*extents).atoms(sp.Symbol) - indices
        self.bound: dict[Any, dl.Expr] = {}

    def convert(self, node: Any) -> Any:
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        if isinstance(node, sp.Rational):
            return dl.as_expr(Fraction(node.p, node.q))
        if isinstance(node, sp.Float):
            return dl.as_expr(float(node))
        if isinstance(node, sp.Symbol | sp.Idx):
            return self._symbol(_label(node))
        if isinstance(node, sp.MatrixSymbol):
            return dl.Var(_latex_name(node.name), *map(self.convert, node.shape))
        if type(node) in _BUILDERS:
            return _BUILDERS[type(node)](*map(self.convert, node.args))
        if isinstance(node, sp.Add):
            return dl.Add(*map(self.convert, node.as_ordered_terms()))
        if isinstance(node, sp.Mul | sp.Pow):
            return self._product(node)
        if isinstance(node, sp.Sum | sp.Product):
            return self._fold(node, node.limits)
        if isinstance(node, sp.Indexed | MatrixElement):
            return self._entry(node)
        if isinstance(node, sp.MatrixExpr | sp.MatrixBase):
            return self._matrix(node)
        if isinstance(node, sp.Piecewise):
            return dl.Cases(*(tuple(map(self.convert, branch.args)) for branch in node.args))
        if isinstance(node, sp.Derivative):
            result = self.convert(node.expr)
            for variable in node.variables:
                result = dl.Derivative(result, self.convert(variable))
            return result
        if isinstance(node, AppliedUndef):
            return dl.Unknown(_latex_name(node.name), *map(self.convert, node.args))
        if isinstance(node, sp.AppliedPredicate) and node.function in _PREDICATES:
            return _PREDICATES[node.function](*map(self.convert, node.arguments))
        raise TypeError(f"SymPy's {type(node).__name__} has no counterpart here: {node}")

    def _symbol(self, symbol: sp.Symbol) -> dl.Expr:
        name = _latex_name(symbol.name)
        if symbol in self.bound:
            return self.bound[symbol]
        if symbol in self.sizes:
            return dl.Size(name)
        for use in self.uses:
            for axis, position in enumerate(use.args[1:]):
                if _label(position) == symbol:
                    first, size = self._axes(use)[axis]
                    index = dl.Index(name, self.convert(size))
                    return index if first else index - 1
        return dl.Size(name) if symbol.is_integer and symbol.is_positive else dl.Var(name)

    def _product(self, node: Any) -> dl.Expr:
        above, below, negative = [], [], False
        for factor in node.args if isinstance(node, sp.Mul) else [node]:
            if factor.is_Number and factor.is_negative:
                factor, negative = -factor, not negative
            if isinstance(factor, sp.Rational):
                above += [dl.Num(factor.p)] * (factor.p != 1)
                below += [dl.Num(factor.q)] * (factor.q != 1)
            elif not isinstance(factor, sp.Pow):
                above.append(self.convert(factor))
            elif factor.exp.is_Number and factor.exp.is_negative:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        result = dl.multiply_all(above)
        result = result / dl.multiply_all(below) if below else result
        return -result if negative else result

    def _power(self, base: Any, exponent: Any) -> dl.Expr:
        ours = self.convert(base)
        if exponent == sp.S.Half:
            return dl.sqrt(ours)
        return ours if exponent == 1 else ours ** self.convert(exponent)

    def _fold(self, node: Any, limits: Any) -> dl.Expr:
        if not limits:
            return self.convert(node.function)
        symbol, low, high = limits[-1]
        shift = int(low == 0)
        index = dl.Index(
            _latex_name(_label(symbol).name), self.convert(low + shift), self.convert(high + shift)
        )
        index = dl.fresh(index, *self.bound.values())
        outer = self.bound
        self.bound = {**outer, _label(symbol): index - 1 if shift else index}
        body, self.bound = self._fold(node, limits[:-1]), outer
        return (dl.Sum if isinstance(node, sp.Sum) else dl.Product)(body, index)

    def _axes(self, use: Any) -> list[tuple[int, Any]]:
        """For each subscript of an entry: the number of the first entry, and how many there are."""
        array = use.args[0]
        if isinstance(use, MatrixElement):
            return [(0, size) for size in array.shape]
        if use.rank > 2:
            raise TypeError(f"{use} has more than two subscripts")
        found = []
        for axis in range(1, use.rank + 1):
            used = {_label(other.args[axis]) for other in self.uses if other.args[0] == array}
            ranges = [(low, high) for index, low, high in self.limits if _label(index) in used]
            from_zero = any(low == 0 for low, _ in ranges)
            if array.shape:
                size = array.shape[axis - 1]
                found.append((int(not from_zero and any(end == size for _, end in ranges)), size))
                continue
            ends = [end for _, end in ranges if end.free_symbols <= self.sizes]
            if not ends or not all((end - ends[0]).is_Integer for end in ends):
                raise TypeError(f"cannot tell the size of {array}: give its IndexedBase a shape")
            last = max(ends, key=lambda end: end - ends[0])
            found.append((0, last + 1) if from_zero else (1, last))
        return found

    def _entry(self, use: Any) -> dl.Expr:
        axes, array = self._axes(use), use.args[0]
        if isinstance(use, sp.Indexed):
            ours = dl.Var(_latex_name(array.name), *(self.convert(size) for _, size in axes))
        else:
            ours = self.convert(array)
        places = zip(use.args[1:], axes, strict=True)
        positions = [tidy_integer(self.convert(k) + (1 - first)) for k, (first, _) in places]
        return ours if ours.is_scalar else dl.Entry(ours, *positions)

    def _matrix(self, node: Any) -> dl.Expr:
        if isinstance(node, sp.MatrixBase | sp.BlockMatrix):
            grid = node if isinstance(node, sp.MatrixBase) else node.blocks
            return dl.Block(*([self.convert(block) for block in row] for row in grid.tolist()))
        if isinstance(node, sp.MatrixSlice):
            parent = self.convert(node.parent)
            for kind, axis in ((dl.Row, 0), (dl.Column, 1)):
                whole_other = node.args[2 - axis] == (0, node.parent.shape[1 - axis], 1)
                if node.shape[axis] == 1 and whole_other:
                    return kind(parent, tidy_integer(self.convert(node.args[1 + axis][0]) + 1))
        if isinstance(node, ElementwiseApplyFunction):
            name = getattr(node.function.expr.func, "__name__", "").lower()
            if name in FUNCTIONS and node.function.expr.args == node.function.variables:
                return dl.Func(name, self.convert(node.expr))
            return self._table(node.shape, lambda i, j: node.function(node.expr[i, j]))
        if isinstance(node, sp.FunctionMatrix):
            return self._table(node.shape, node.lamda)
        raise TypeError(f"SymPy's {type(node).__name__} has no counterpart here: {node}")

    def _table(self, shape: Any, entry: Any) -> dl.Expr:
        symbols, outer = sp.symbols("i j", cls=sp.Dummy, integer=True), self.bound
        row = dl.fresh(dl.Index("p", self.convert(shape[0])), *outer.values())
        column = dl.fresh(dl.Index("q", self.convert(shape[1])), row, *outer.values())
        self.bound = {**outer, symbols[0]: row - 1, symbols[1]: column - 1}
        body, self.bound = self.convert(entry(*symbols)), outer
        return dl.Table(body, row, column)


def _label(index: Any) -> Any:
    return index.label if isinstance(index, sp.Idx) else index


def to_sympy(node: Any) -> Any:
    """SymPy's expression for one of ours. SymPy may reorder it, and simplify it as it is built."""
    if isinstance(node, dl.Num):
        return node.args[0]
    if isinstance(node, dl.Variable):
        return _sympy_variable(node)
    if isinstance(node, dl.Pi):
        return sp.pi
    if isinstance(node, dl.Rel) and node.op in _RELATIONS:
        return _RELATIONS[node.op](to_sympy(node.lhs), to_sympy(node.rhs), evaluate=False)
    if type(node) in _EXPORTS:
        return _as_scalar(node, _EXPORTS[type(node)](node))
    if type(node) in _TWINS and _has_twin(node):
        wrap = _as_matrix if type(node) in _OF_MATRICES else to_sympy
        return _as_scalar(node, _TWINS[type(node)](*map(wrap, node.args)))
    meaning = node.meaning() if isinstance(node, dl.Expr | dl.Formula) else None
    if meaning is None:
        raise TypeError(f"SymPy has no counterpart of {node}")
    return to_sympy(meaning)


_OF_MATRICES = (dl.Trace, dl.Det, dl.Transpose, dl.Diag, dl.Diagonal, dl.Hadamard)


def _has_twin(node: Any) -> bool:
    return not isinstance(node, dl.Max | dl.Min) or node.is_scalar


def _sympy_variable(node: dl.Variable) -> Any:
    plain = node.name.lstrip("\\")
    name = plain if _latex_name(plain) == node.name else node.name
    if isinstance(node, dl.Size):
        return sp.Symbol(name, integer=True, positive=True)
    if isinstance(node, dl.Index):
        return sp.Symbol(name, integer=True) + 1
    if node.is_scalar:
        return sp.Symbol(name, real=True)
    return sp.MatrixSymbol(name, *map(to_sympy, node.shape))


def _as_scalar(node: Any, value: Any) -> Any:
    """SymPy tells a 1×1 matrix from a scalar."""
    if isinstance(node, dl.Expr) and node.is_scalar and getattr(value, "is_Matrix", False):
        return MatrixElement(value, 0, 0)
    return value


def _as_matrix(node: dl.Expr) -> Any:
    return sp.ImmutableMatrix([[to_sympy(node)]]) if node.is_scalar else to_sympy(node)


def _export_product(node: dl.Mul) -> Any:
    result = to_sympy(node.args[0])
    for count, factor in enumerate(node.args[1:], 2):
        result = _as_scalar(dl.Mul(*node.args[:count]), result * to_sympy(factor))
    return result


def _export_fold(node: dl.Fold) -> Any:
    index = dl.fresh(node.index, node, *node.skip)
    body = dl.substitute(node.body, {node.index: index})
    if not node.is_scalar:
        i, j = dl.axes(node, index)
        return to_sympy(dl.Table(dl.Sum(body[i, j], index, node.skip), i, j))
    kind, neutral = (sp.Sum, 0) if isinstance(node, dl.Sum) else (sp.Product, 1)
    symbol, low, high = (to_sympy(part) - 1 for part in (index, index.low, index.high))
    kept = sp.And(*(sp.Ne(symbol, to_sympy(position) - 1) for position in node.skip))
    return kind(sp.Piecewise((to_sympy(body), kept), (neutral, True)), (symbol, low, high))


def _export_table(node: dl.Table) -> Any:
    symbols = tuple(to_sympy(index) - 1 for index in node.bound)
    return sp.FunctionMatrix(*map(to_sympy, node.shape), sp.Lambda(symbols, to_sympy(node.body)))


def _export_function(node: dl.Func) -> Any:
    function, arg = _FUNCTIONS[node.name], to_sympy(node.arg)
    return function(arg) if node.is_scalar else arg.applyfunc(function)


def _export_norm(node: dl.Norm) -> Any:
    if node.kind != "2":
        return to_sympy(node.meaning())
    square = node.arg.T @ node.arg
    return sp.sqrt(to_sympy(square if square.is_scalar else dl.Trace(square)))


def _export_derivative(node: dl.Derivative) -> Any:
    variable = dl.Entry(node.variable, *node.position) if len(node.position) else node.variable
    if node.at != node.variable or not (node.body.is_scalar or variable.is_scalar):
        raise TypeError(f"SymPy has no counterpart of {node}")
    return sp.Derivative(to_sympy(node.body), to_sympy(variable))


_EXPORTS: dict[Any, Callable[[Any], Any]] = {
    dl.Add: lambda node: sum(map(to_sympy, node.args[1:]), to_sympy(node.args[0])),
    dl.Neg: lambda node: -to_sympy(node.arg),
    dl.Div: lambda node: to_sympy(node.numerator) / to_sympy(node.denominator),
    dl.Pow: lambda node: to_sympy(node.base) ** to_sympy(node.exponent),
    dl.Mul: _export_product,
    dl.Sum: _export_fold,
    dl.Product: _export_fold,
    dl.Table: _export_table,
    dl.Func: _export_function,
    dl.Norm: _export_norm,
    dl.Derivative: _export_derivative,
    dl.Entry: lambda node: _as_matrix(node.arg)[to_sympy(node.row) - 1, to_sympy(node.column) - 1],
    dl.Row: lambda node: _as_matrix(node.arg)[to_sympy(node.position) - 1, :],
    dl.Column: lambda node: _as_matrix(node.arg)[:, to_sympy(node.position) - 1],
    dl.Delta: lambda node: sp.KroneckerDelta(*(to_sympy(arg) - 1 for arg in node.args)),
    dl.Block: lambda node: sp.BlockMatrix([list(map(_as_matrix, row)) for row in node.args]),
    dl.Cases: lambda node: sp.Piecewise(*(tuple(map(to_sympy, pair)) for pair in node.args)),
    dl.Unknown: lambda node: sp.Function(node.name)(*map(to_sympy, node.arguments)),
    dl.Invertible: lambda node: sp.Q.invertible(_as_matrix(node.arg)),
}
