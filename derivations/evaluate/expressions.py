"""Compiles an expression to a function of a scope.

The result is a bare number if the expression is a scalar, and a list of rows otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from operator import is_, itemgetter, mul, neg
from typing import Any

from derivations import language as lang
from derivations.evaluate import linear, scalars
from derivations.evaluate.duals import Dual, next_level, slope_of
from derivations.evaluate.reals import NIL, UNIT, Q, pi, reciprocal
from derivations.evaluate.scope import (
    NO,
    YES,
    Compiled,
    OutOfRange,
    Rows,
    Scalar,
    Scope,
    Undefined,
    Unsure,
    Value,
    as_rows,
    each,
    entries,
    shaped_like,
    slot,
)
from derivations.language import ONE, SCALAR, Expr, Formula

#: How to compile each type of node. Other modules add formulas and expectations.
RULES: dict[type, Callable[[Any], Compiled]] = {}
_WORTH_KEEPING = (lang.Fold, lang.Call, lang.Derivative, lang.Expect, lang.Covariance, lang.Func)
_FROM_ARRAYS = (lang.Mul, lang.Det, lang.Rank, lang.Norm)


def rule(*types: type) -> Callable[[Callable[[Any], Compiled]], Callable[[Any], Compiled]]:
    def register(function: Callable[[Any], Compiled]) -> Callable[[Any], Compiled]:
        RULES.update(dict.fromkeys(types, function))
        return function

    return register


@lru_cache(maxsize=1 << 13)
def compiled(node: lang.Node) -> Compiled:
    """An expression gives its value, and a formula its degree of truth."""
    build = RULES.get(type(node))
    if build is None:
        return compiled(node.meaning())
    function = build(node)
    if isinstance(node, lang.Optimum | lang.Quantifier):
        return _remembered(node, function)
    if not isinstance(node, Expr) or isinstance(node, lang.Variable):
        return function
    costly = not node.is_scalar or isinstance(node, _WORTH_KEEPING) or _height(node) % 4 == 0
    if costly or (isinstance(node, _FROM_ARRAYS) and not all(a.is_scalar for a in node.children)):
        return _remembered(node, function)
    return function


@lru_cache(maxsize=1 << 13)
def _height(node: lang.Node) -> int:
    # Remembering every few levels keeps a tree with much sharing from being walked in full.
    return 1 if isinstance(node, lang.Variable) else 1 + max(map(_height, node.children), default=0)


def _remembered(node: lang.Node, function: Compiled) -> Compiled:
    """Computes again only when one of the node's own variables has a new value."""
    keys = [slot(v) for v in node.free if node.random or not v.random]
    read = itemgetter(*keys, keys[0]) if keys else lambda scope: ()
    scalar = isinstance(node, Formula) or node.is_scalar

    def remembered(scope: Scope) -> Value:
        run, now = scope.run, read(scope)
        last = run.memo.get(node)
        if last is not None and all(map(is_, last[0], now)):
            return last[1]
        value = function(scope)
        if scalar:
            run.budget.spend(12)
            value = scalars.bounded(value, run)
        else:
            run.budget.spend(12 + len(value) * len(value[0]))
            if scalars.length_of(value[0][0]) + scalars.length_of(value[-1][-1]) > 512:
                value = each(lambda entry: scalars.bounded(entry, run), value)
        run.memo[node] = now, value
        return value

    return remembered


@lru_cache(maxsize=1 << 10)
def whole(node: Expr) -> Callable[[Scope], int]:
    """An index or a size, as a Python integer."""
    if isinstance(node, lang.Variable):
        return itemgetter(slot(node))
    terms = dict(lang.integer_terms(node) or {})
    constant = terms.pop(ONE, 0)
    if not terms:
        return lambda scope: constant
    parts = [(slot(symbol), count) for symbol, count in terms.items()]
    return lambda scope: constant + sum(scope[key] * count for key, count in parts)


def dimensions(node: Expr, scope: Scope) -> tuple[int, int]:
    rows, columns = whole(node.shape[0])(scope), whole(node.shape[1])(scope)
    scope.run.budget.spend(rows * columns)
    return rows, columns


def filled(node: Expr, scope: Scope, entry: Scalar = NIL) -> Value:
    rows, columns = dimensions(node, scope)
    return entry if node.is_scalar else [[entry] * columns for _ in range(rows)]


def span(index: lang.Index, scope: Scope) -> range:
    low, high = whole(index.low)(scope), whole(index.high)(scope)
    scope.run.budget.spend(4 + 10 * max(high - low + 1, 0))
    scope.run.skipped |= high < low
    return range(low, high + 1)


def _rows(node: Expr) -> Callable[[Scope], Rows]:
    function = compiled(node)
    return (lambda scope: [[function(scope)]]) if node.is_scalar else function


def fitted(node: Expr, function: Callable[[Scope], Rows]) -> Compiled:
    return (lambda scope: function(scope)[0][0]) if node.is_scalar else function


def _place(position: int, size: int) -> int:
    if not 1 <= position <= size:
        raise OutOfRange("an entry does not exist")
    return position - 1


@rule(lang.Num)
def _number(node: lang.Num) -> Compiled:
    value = Q(node.value)
    return lambda scope: value


@rule(lang.Pi)
def _pi(node: lang.Pi) -> Compiled:
    return lambda scope: pi(scope.run.precision)


@rule(lang.Size, lang.Index)
def _counter(node: lang.Variable) -> Compiled:
    key = slot(node)
    return lambda scope: Q(scope[key])


@rule(lang.Var, lang.RandomVar)
def _variable(node: lang.Var) -> Compiled:
    return itemgetter(slot(node))


@rule(lang.Zero, lang.Ones)
def _constant(node: Expr) -> Compiled:
    entry = UNIT if isinstance(node, lang.Ones) else NIL
    return lambda scope: filled(node, scope, entry)


@rule(lang.Add)
def _add(node: lang.Add) -> Compiled:
    first = compiled(node.args[0])
    rest = [
        (linear.minus, compiled(term.arg))
        if isinstance(term, lang.Neg)
        else (linear.plus, compiled(term))
        for term in node.args[1:]
    ]

    def add(scope: Scope) -> Value:
        scope.run.budget.spend(3 * len(rest))
        total = first(scope)
        for combine, term in rest:
            total = combine(total, term(scope))
        return total

    return add


@rule(lang.Neg)
def _negate(node: lang.Neg) -> Compiled:
    arg = compiled(node.arg)
    return lambda scope: each(neg, arg(scope))


@rule(lang.Mul)
def _multiply(node: lang.Mul) -> Compiled:
    first, shape = compiled(node.args[0]), node.args[0].shape
    rest = []
    for factor in node.args[1:]:
        if factor.shape != SCALAR:
            shape = factor.shape if shape == SCALAR else (shape[0], factor.shape[1])
        rest.append((compiled(factor), shape == SCALAR))

    def multiply(scope: Scope) -> Value:
        spend = scope.run.budget.spend
        spend(3 * len(rest))
        left = first(scope)
        for factor, to_scalar in rest:
            right = factor(scope)
            if type(left) is not list:
                left = linear.scale(left, right)
            elif type(right) is not list:
                left = linear.scale(right, left)
            else:
                spend(10 + len(left) * (len(right) + 2) * len(right[0]))
                left = linear.product(left, right)
                left = left[0][0] if to_scalar else left
        return left

    return multiply


@rule(lang.Div)
def _divide(node: lang.Div) -> Compiled:
    top, bottom = compiled(node.numerator), compiled(node.denominator)
    return lambda scope: linear.scale(reciprocal(bottom(scope)), top(scope))


@rule(lang.Pow)
def _power(node: lang.Pow) -> Compiled:
    written = lang.constant_value(node.exponent)
    base = compiled(node.base)
    if written is None or written.denominator != 1:
        if lang.integer_terms(node.exponent) is not None:
            count = whole(node.exponent)
            return lambda scope: scalars.whole_power(base(scope), count(scope), scope.run)
        exponent = compiled(node.exponent)
        return lambda scope: scalars.real_power(base(scope), exponent(scope), scope.run)
    power = int(written)
    if not node.is_scalar:
        return lambda scope: _matrix_power(base(scope), power, scope)
    if power % 2 == 0:
        # An even power smooths the kink of a norm or an absolute value.
        if isinstance(node.base, lang.Norm) and node.base.kind == "2":
            base, power = _squared_norm(node.base), power // 2
        elif isinstance(node.base, lang.Func) and node.base.name == "abs":
            base = compiled(node.base.arg)
    return lambda scope: scalars.whole_power(base(scope), power, scope.run)


def _matrix_power(base: Rows, power: int, scope: Scope) -> Rows:
    if power < 0:
        base = linear.inverse(base, scope.run.budget)
    result = base if power else linear.identity(len(base))
    for bit in bin(abs(power))[3:]:
        scope.run.budget.spend(20 + 4 * len(base) ** 3)
        result = linear.product(result, result)
        result = linear.product(result, base) if bit == "1" else result
        result = each(lambda entry: scalars.bounded(entry, scope.run), result)
    return result


@rule(lang.Transpose)
def _transpose(node: lang.Transpose) -> Compiled:
    arg = compiled(node.arg)
    return arg if node.is_scalar else lambda scope: linear.transpose(arg(scope))


@rule(lang.Entry)
def _entry(node: lang.Entry) -> Compiled:
    arg, row, column = _rows(node.arg), whole(node.row), whole(node.column)

    def entry(scope: Scope) -> Scalar:
        rows = arg(scope)
        return rows[_place(row(scope), len(rows))][_place(column(scope), len(rows[0]))]

    return entry


@rule(lang.Row, lang.Column)
def _line(node: lang.Row | lang.Column) -> Compiled:
    arg, position = _rows(node.arg), whole(node.position)

    def line(scope: Scope) -> Rows:
        rows = arg(scope)
        if isinstance(node, lang.Row):
            return [rows[_place(position(scope), len(rows))]]
        j = _place(position(scope), len(rows[0]))
        return [[row[j]] for row in rows]

    return fitted(node, line)


def _over(index: lang.Index, scope: Scope, skip: Any = ()) -> Iterator[Scope]:
    inner, key = scope.bind({}), slot(index)
    for value in span(index, scope):
        if value not in skip:
            inner[key] = value
            yield inner


@rule(lang.Table)
def _table(node: lang.Table) -> Compiled:
    body, (i, j) = compiled(node.body), node.bound
    return fitted(node, lambda s: [[body(cell) for cell in _over(j, row)] for row in _over(i, s)])


@rule(lang.Sum, lang.Product, lang.Largest, lang.Smallest)
def _fold(node: lang.Fold) -> Compiled:
    body, skip = compiled(node.body), [whole(position) for position in node.skip]

    def fold(scope: Scope) -> Value:
        skipped = [position(scope) for position in skip]
        terms = [body(inner) for inner in _over(node.index, scope, skipped)]
        scope.run.skipped |= not terms
        if isinstance(node, lang.Sum):
            return reduce(linear.plus, terms) if terms else filled(node, scope)
        if isinstance(node, lang.Product):
            return reduce(lambda a, b: scalars.bounded(a * b, scope.run), terms, UNIT)
        if not terms:
            raise Undefined("a maximum or minimum is taken over nothing")
        return (scalars.largest if isinstance(node, lang.Largest) else scalars.smallest)(terms)

    return fold


@rule(lang.Delta)
def _delta(node: lang.Delta) -> Compiled:
    first, second = map(whole, node.args)
    return lambda scope: UNIT if first(scope) == second(scope) else NIL


@rule(lang.Identity)
def _identity(node: lang.Identity) -> Compiled:
    return fitted(node, lambda scope: linear.identity(dimensions(node, scope)[0]))


@rule(lang.Unit)
def _unit(node: lang.Unit) -> Compiled:
    position = whole(node.position)

    def unit(scope: Scope) -> Rows:
        place = position(scope) - 1
        return [[UNIT if i == place else NIL] for i in range(dimensions(node, scope)[0])]

    return fitted(node, unit)


@rule(lang.Block)
def _block(node: lang.Block) -> Compiled:
    grid = [[_rows(block) for block in row] for row in node.args]

    def block(scope: Scope) -> Rows:
        return [
            [entry for piece in pieces for entry in piece]
            for row in grid
            for pieces in zip(*(part(scope) for part in row), strict=True)
        ]

    return fitted(node, block)


def _entrywise(parts: Any, function: Callable[[tuple[Scalar, ...], Scope], Scalar]) -> Compiled:
    """Pairs the entries of arrays; a scalar goes with every entry."""
    args = [compiled(part) for part in parts]

    def entrywise(scope: Scope) -> Value:
        values = tuple([arg(scope) for arg in args])
        model = next((value for value in values if type(value) is list), None)
        if model is None:
            return function(values, scope)
        count = len(model) * len(model[0])
        columns = [entries(v) if type(v) is list else [v] * count for v in values]
        return shaped_like(model, [function(group, scope) for group in zip(*columns, strict=True)])

    return entrywise


@rule(lang.Hadamard)
def _hadamard(node: lang.Hadamard) -> Compiled:
    return _entrywise(node.args, lambda pair, scope: mul(*pair))


@rule(lang.Max, lang.Min)
def _extreme(node: Expr) -> Compiled:
    choose = scalars.largest if isinstance(node, lang.Max) else scalars.smallest
    return _entrywise(node.args, lambda values, scope: choose(values))


@rule(lang.Func)
def _function(node: lang.Func) -> Compiled:
    name, arg = node.name, compiled(node.arg)
    return lambda scope: each(lambda x: scalars.apply(name, x, scope.run), arg(scope))


@rule(lang.Diag)
def _diag(node: lang.Diag) -> Compiled:
    arg = compiled(node.arg)
    return fitted(node, lambda scope: linear.diagonal(entries(arg(scope))))


@rule(lang.Diagonal)
def _diagonal(node: lang.Diagonal) -> Compiled:
    arg = _rows(node.arg)
    return fitted(node, lambda scope: [[row[i]] for i, row in enumerate(arg(scope))])


@rule(lang.Trace)
def _trace(node: lang.Trace) -> Compiled:
    arg = _rows(node.arg)
    return lambda scope: sum((row[i] for i, row in enumerate(arg(scope))), NIL)


@rule(lang.Det)
def _determinant(node: lang.Det) -> Compiled:
    arg = _rows(node.arg)
    return lambda scope: linear.determinant(arg(scope), scope.run.budget)


@rule(lang.Rank)
def _rank(node: lang.Rank) -> Compiled:
    arg = _rows(node.arg)
    return lambda scope: Q(linear.rank(arg(scope), scope.run.budget))


def _squared_norm(node: lang.Norm) -> Compiled:
    arg = compiled(node.arg)
    return lambda s: sum([scalars.whole_power(x, 2, s.run) for x in entries(arg(s))], NIL)


@rule(lang.Norm)
def _norm(node: lang.Norm) -> Compiled:
    if node.kind == "2":
        squared = _squared_norm(node)
        return lambda scope: scalars.root_of_squares(squared(scope), scope.run)
    arg, kind = compiled(node.arg), node.kind

    def norm(scope: Scope) -> Scalar:
        flat = entries(arg(scope))
        if kind == "0":
            return sum([abs(scalars.apply("sign", x, scope.run)) for x in flat], NIL)
        sizes = [scalars.absolute(x) for x in flat]
        return sum(sizes, NIL) if kind == "1" else scalars.largest(sizes)

    return norm


@rule(lang.Cases)
def _cases(node: lang.Cases) -> Compiled:
    branches = [(compiled(value), compiled(guard)) for value, guard in node.args]

    def cases(scope: Scope) -> Value:
        for value, guard in branches:
            truth = guard(scope)
            if truth == YES:
                return value(scope)
            if truth != NO:
                raise Unsure("it is not clear which case applies")
        raise Undefined("no case applies")

    return cases


@rule(lang.Call)
def _call(node: lang.Call) -> Compiled:
    definition = node.definition
    if any(isinstance(p, lang.Index) or p.random for p in definition.parameters) or any(
        argument.random for argument in node.arguments
    ):
        return compiled(node.unfolded)
    body, keys = compiled(definition.body), [slot(p) for p in definition.parameters]
    if not keys:
        return body

    def call(values: Any, scope: Scope) -> Value:
        scope.run.budget.spend(10)
        return body(scope.bind(dict(zip(keys, values, strict=True))))

    if node.entrywise:
        return _entrywise(node.arguments, call)
    args = [compiled(argument) for argument in node.arguments]
    return lambda scope: call([arg(scope) for arg in args], scope)


def function_slot(node: lang.Unknown) -> str:
    return f"{node.name}#{[hash(argument.shape) for argument in node.arguments]}"


@lru_cache(maxsize=64)
def function_terms(count: int) -> list[tuple[int, ...]]:
    """The monomials of the polynomial that stands for an unknown function of `count` entries."""
    places = range(count)
    pairs = combinations_with_replacement(places, 2) if count < 9 else ((k, k) for k in places)
    return [(), *((k,) for k in places), *pairs, *((k,) * n for n in (3, 4) for k in places)]


@rule(lang.Unknown)
def _unknown(node: lang.Unknown) -> Compiled:
    key, args = function_slot(node), [compiled(argument) for argument in node.arguments]

    def unknown(scope: Scope) -> Scalar:
        flat = [entry for arg in args for entry in entries(arg(scope))]
        terms = function_terms(len(flat))
        scope.run.budget.spend(4 * len(terms))
        total = NIL
        for (weight,), term in zip(scope[key], terms, strict=True):
            if weight:
                total = total + reduce(mul, [flat[k] for k in term], weight)
        return total

    return unknown


@rule(lang.Derivative)
def _derivative(node: lang.Derivative) -> Compiled:
    body, at, key = compiled(node.body), compiled(node.at), slot(node.variable)
    position = [whole(place) for place in node.position]
    single = bool(position) or node.variable.is_scalar
    weight = sum(1 for _ in node.body.walk())

    def derivative(scope: Scope) -> Value:
        point = at(scope)
        flat, level = entries(point), next_level()
        moving: Any = range(len(flat))
        if position:
            rows = as_rows(point)
            i = _place(position[0](scope), len(rows))
            j = _place(position[1](scope), len(rows[0])) if len(position) > 1 else 0
            moving = [i * len(rows[0]) + j]
        scope.run.budget.spend(weight * (10 + len(flat)) * (1 + len(moving)))
        for k in moving:
            flat[k] = Dual(flat[k], {k: UNIT}, level)
        value = body(scope.bind({key: shaped_like(point, flat)}))
        if single:
            return each(lambda x: slope_of(x, level, moving[0]), value)
        if type(value) is not list:
            return shaped_like(point, [slope_of(value, level, k) for k in moving])
        return [[slope_of(x, level, k) for k in moving] for (x,) in value]

    return derivative
