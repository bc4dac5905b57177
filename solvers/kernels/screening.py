"""Checking and forecasting the columns outside the working set."""

from solvers.kernels import fast
from solvers.objective import Array, Indices


@fast
def first_violation(
    correlations: Array, scales: Array, error: float, l1s: Array, peaks: Array
) -> int:
    """The first penalty at which a column may break |xⱼᵀr| ≤ l1, or their number if none does.

    `correlations[j, t]` is right to within `error`·`scales[j]`. Columns of scale 0 are skipped.
    """
    first = len(l1s)
    for j in range(len(scales)):
        slack = error * scales[j]
        broken = 0
        for t in range(len(l1s)):
            broken += abs(correlations[j, t]) + slack > l1s[t]
        if broken and scales[j] > 0:
            for t in range(len(l1s)):
                if abs(correlations[j, t]) + slack > l1s[t]:
                    first = min(first, t)
                    peaks[j] = max(peaks[j], (abs(correlations[j, t]) + slack) / l1s[t], 1 + 1e-9)
    return first


@fast
def forecast(correlations: Array, base: int, reach: float, l1: float, scores: Array) -> None:
    """Raise each score to |xⱼᵀr|/l1 as extrapolated, `reach` times the span from column `base`."""
    last, scale = correlations.shape[1] - 1, 1 / l1
    for j in range(len(scores)):
        c = correlations[j, last]
        scores[j] = max(scores[j], abs(c + reach * (c - correlations[j, base])) * scale)


@fast
def place_products(gram: Array, slots: Indices, products: Array) -> None:
    """Write column k of `products` to row and column `slots[k]` of `gram`."""
    for j in range(len(products)):
        for k in range(len(slots)):
            gram[j, slots[k]] = gram[slots[k], j] = products[j, k]
