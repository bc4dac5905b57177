"""Anderson extrapolation: the combination of recent iterates whose steps cancel best."""

import math

from solvers.kernels import fast
from solvers.kernels.cholesky import dot, solve_lower, solve_upper, subtract_multiple
from solvers.objective import Array


@fast
def anderson(history: Array, metric: Array, system: Array, out: Array) -> None:
    """Extrapolate from the rows of `history`, keeping the signs of the last. They are used up."""
    depth = len(history) - 1
    last, column = history[depth], system[depth]
    for a in range(depth):
        step, following = history[a], history[a + 1]
        for j in range(len(out)):
            step[j] = following[j] - step[j]
            out[j] = metric[j] * step[j]
        for b in range(a):
            column[b] = dot(out, history[b])
        solve_lower(system, column[:a])
        diagonal = dot(out, step)
        for b in range(a):
            system[b, a] = column[b]
        system[a, a] = math.sqrt(max(diagonal - dot(column[:a], column), 1e-14 * diagonal, 1e-200))
    for a in range(depth):
        column[a] = 1.0
    solve_lower(system, column)
    solve_upper(system, column)
    total = share = 0.0
    for a in range(depth):
        total += column[a]
    for j in range(len(out)):
        out[j] = last[j]
    for a in range(1, depth):
        share += column[a - 1] / total
        subtract_multiple(out, share, history[a])
    for j in range(len(out)):
        out[j] = out[j] if out[j] * last[j] > 0 else 0.0
