"""Numbers, vectors and matrices for a reader: exact where they are simple, else rounded."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from derivations.render.document import Math

_LARGEST_DENOMINATOR = 400


def _number(value: Any) -> tuple[str, bool]:
    """Its digits, and whether they are exact. A float counts as the simple fraction it is near."""
    if isinstance(value, int | Fraction) and max(abs(value.numerator), value.denominator) < 10**7:
        return str(value), True
    near = Fraction(float(value)).limit_denominator(_LARGEST_DENOMINATOR)
    if isinstance(value, float) and abs(near - value) < 1e-9:
        return str(near), True
    return f"{float(value):.4g}", False


def _latex(digits: str) -> str:
    number, _, power = digits.partition("e")
    return rf"{number} \times 10^{{{int(power)}}}" if power else digits


def value_math(rows: Sequence[Sequence[Any]], small: bool = False) -> tuple[Math, bool]:
    """A scalar, a column as (1, 2), or a matrix; and whether it is shown exactly."""
    cells = [[_number(entry) for entry in row] for row in rows]
    exact = all(is_exact for row in cells for _, is_exact in row)
    digits = [[text for text, _ in row] for row in cells]
    if len(digits[0]) == 1:
        text = ", ".join(row[0] for row in digits)
        latex = ", ".join(_latex(row[0]) for row in digits)
        if len(digits) > 1:
            text, latex = f"({text})", f"({latex})"
    else:
        text = "[" + "; ".join(", ".join(row) for row in digits) + "]"
        body = r" \\ ".join(" & ".join(map(_latex, row)) for row in digits)
        latex = rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
        if small:
            latex = rf"\left[ \begin{{smallmatrix}} {body} \end{{smallmatrix}} \right]"
    return Math(latex, text.replace("-", "−")), exact


def has_value(name: Math, rows: Sequence[Sequence[Any]], small: bool = False) -> Math:
    value, exact = value_math(rows, small)
    return name.equals(value, "=" if exact else "≈")
