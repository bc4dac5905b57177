"""Values as callers give and get them: integers, Fractions, floats and nested lists."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Rational
from typing import Any

from derivations import language as lang
from derivations.evaluate.reals import Q
from derivations.evaluate.scope import Rows, Scalar, Unsure, Value, Values, as_rows, entries, slot
from derivations.language import ONE, Variable


def exported(value: Value, shape: lang.Shape) -> Any:
    """A scalar, a list for a vector, or a list of rows."""
    if type(value) is not list:
        return value if type(value) is int else _exported_number(value)
    rows = [[_exported_number(x) for x in row] for row in value]
    return [x for (x,) in rows] if shape[1] == ONE else rows


def _exported_number(x: Scalar) -> Any:
    if type(x) is Q:
        return Fraction(int(x.numerator), int(x.denominator))
    if x.level:
        raise Unsure("the value is random")
    from mpmath import libmp, mp

    if x.low <= 0 <= x.high:
        return mp.mpf(0)
    ends = (libmp.from_man_exp(*map(int, end.as_mantissa_exp())) for end in (x.low, x.high))
    return mp.make_mpf(libmp.mpf_shift(libmp.mpf_add(*ends, x.precision), -1))


def is_sharp(value: Value, *, last_try: bool) -> bool:
    """Whether every entry is known to 30 digits or, on the last try, is all but zero."""
    rough = (x for x in entries(value) if type(x) is not Q)
    return all(x.high - x.low <= abs(x.low) / 10**30 or (last_try and x.narrow) for x in rough)


def _number(x: Any, name: str) -> Scalar:
    try:
        if isinstance(x, Rational):
            return Q(int(x.numerator), int(x.denominator))
        if hasattr(x, "_mpf_"):
            from mpmath import libmp, mp

            return Q(*libmp.to_rational(x._mpf_)) if mp.isfinite(x) else Q(float(x))
        return Q(*x.as_integer_ratio())
    except (AttributeError, OverflowError, ValueError):
        raise ValueError(f"the value of {name} holds {x!r}, which is not a finite number") from None


def _array(variable: Variable, value: Any) -> Rows:
    value, name = value.tolist() if hasattr(value, "tolist") else value, str(variable)
    if not isinstance(value, list | tuple):
        rows = [[value]]
    elif any(isinstance(row, Iterable) for row in value):
        rows = [list(row) if isinstance(row, Iterable) else [] for row in value]
    else:
        rows = [[x] for x in value] if variable.shape[1] == ONE else [list(value)]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise ValueError(f"the value of {name} is empty, or its rows differ in length")
    return [[_number(x, name) for x in row] for row in rows]


def imported(values: Mapping[Any, Any], variables: Iterable[Variable]) -> Values:
    """Checks the values of `variables`, and adds the sizes that their shapes fix.

    A key is a variable or its name. Other variables' values count only for their sizes.
    """
    by_name = {variable.name: variable for variable in variables}
    found: Values = {}
    measured: list[tuple[Variable, lang.Expr, int]] = []
    for key, value in values.items():
        variable = by_name.get(key) if isinstance(key, str) else key
        if variable is None:
            continue
        if not isinstance(variable, Variable):
            raise TypeError(f"expected a variable or its name, not {key!r}")
        rows = _array(variable, value)
        measured += [(variable, variable.shape[0], len(rows))]
        measured += [(variable, variable.shape[1], len(rows[0]))]
        found[slot(variable)] = rows[0][0] if variable.is_scalar else rows
        if not isinstance(variable, lang.Var):
            x = rows[0][0]
            if x.denominator != 1 or (x < 1 and isinstance(variable, lang.Size)):
                raise ValueError(f"{variable} counts or indexes entries, so it cannot be {x}")
            found[slot(variable)] = int(x)
    while any(_measure(*each, found) for each in measured):
        pass
    return found


def _measure(variable: Variable, size: lang.Expr, length: int, found: Values) -> bool:
    """Checks one length, or learns from it the one size that is still open."""
    terms = dict(lang.integer_terms(size) or {})
    rest = length - terms.pop(ONE, 0)
    open_terms = [(slot(s), count) for s, count in terms.items() if slot(s) not in found]
    rest -= sum(count * found.get(slot(s), 0) for s, count in terms.items())
    if len(open_terms) > 1:
        return False
    if open_terms and rest > 0 and not rest % open_terms[0][1]:
        found[open_terms[0][0]] = rest // open_terms[0][1]
        return True
    if rest or open_terms:
        shape = lang.describe_shape(variable.shape)
        known = "".join(f", with {s} = {found[slot(s)]}" for s in terms if slot(s) in found)
        rows = as_rows(found[slot(variable)])
        raise ValueError(
            f"{variable} is {shape}{known}, but its value is {len(rows)}×{len(rows[0])}"
        )
    return False
