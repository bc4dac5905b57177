"""A Cholesky factor UᵀU that gains and loses columns. U is the top-left corner of `upper`."""

import math

import numpy as np

from solvers.kernels import fast
from solvers.objective import Array


@fast
def subtract_multiple(out: Array, scale: float, vector: Array) -> None:
    for i in range(len(out)):
        out[i] -= scale * vector[i]


@fast
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@fast
def solve_lower(upper: Array, x: Array) -> None:
    """x ← U⁻ᵀx, four rows at a time."""
    whole = len(x) // 4 * 4
    for i in range(0, whole, 4):
        u0, u1, u2, u3 = upper[i, i:], upper[i + 1, i:], upper[i + 2, i:], upper[i + 3, i:]
        x0 = x[i] / u0[0]
        x1 = (x[i + 1] - x0 * u0[1]) / u1[1]
        x2 = (x[i + 2] - x0 * u0[2] - x1 * u1[2]) / u2[2]
        x3 = (x[i + 3] - x0 * u0[3] - x1 * u1[3] - x2 * u2[3]) / u3[3]
        x[i], x[i + 1], x[i + 2], x[i + 3] = x0, x1, x2, x3
        rest = x[i:]
        for k in range(np.uint64(4), np.uint64(len(rest))):
            rest[k] -= x0 * u0[k] + x1 * u1[k] + x2 * u2[k] + x3 * u3[k]
    for i in range(whole, len(x)):
        x[i] /= upper[i, i]
        subtract_multiple(x[i + 1 :], x[i], upper[i, i + 1 :])


@fast
def solve_upper(upper: Array, x: Array) -> None:
    """x ← U⁻¹x."""
    for i in range(len(x) - 1, -1, -1):
        x[i] = (x[i] - dot(x[i + 1 :], upper[i, i + 1 :])) / upper[i, i]


@fast
def delete_column(upper: Array, size: int, position: int) -> None:
    """Drop one column, and restore the triangle by Givens rotations."""
    for i in range(size):
        row = upper[i, max(position, i - 1) : size]
        for k in range(len(row) - 1):
            row[k] = row[k + 1]
    for i in range(position, size - 1):
        top, bottom = upper[i, i : size - 1], upper[i + 1, i : size - 1]
        length = math.sqrt(top[0] * top[0] + bottom[0] * bottom[0])
        cosine, sine = top[0] / length, bottom[0] / length
        for k in range(len(top)):
            a, b = top[k], bottom[k]
            top[k], bottom[k] = cosine * a + sine * b, cosine * b - sine * a
