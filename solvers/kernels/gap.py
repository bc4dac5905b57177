"""The duality gap and the KKT residual. `solvers.certificates` states the formulas."""

import numpy as np

from solvers.kernels import strict
from solvers.objective import EPS, Array


@strict
def _slack(w: float, c: float, l1: float, l2: float) -> float:
    """h(w) + h*(c) − wc for the penalty h(w) = l1|w| + l2·w²/2, as two non-negative terms."""
    inside = min(max(c, -l1), l1)
    slack = abs(w) * (l1 - inside if w > 0 else l1 + inside)
    if l2 > 0:
        miss = abs(l2 * w - (c - inside)) + 2 * EPS * abs(l2 * w)
        slack += miss * miss / (2 * l2)
    return slack


@strict
def measure(
    coefs: Array,
    correlations: Array,
    errors: Array,
    scales: Array,
    lengths: Array,
    l1s: Array,
    l2s: Array,
    out: Array,
) -> None:
    """Write the penalty, the gap and the KKT residual of each row of `coefs` to `out`.

    The dual point is s·θ for a residual θ. Row t of `correlations` is Xᵀθ to within
    `errors[t]`·`scales`, and `lengths[t]` bounds ‖θ‖ and ‖r − θ‖ from above.
    The gap is the worst that these bounds allow: it is convex in each correlation, so the worst
    is at an end.
    """
    for t in range(len(coefs)):
        w, c, error, l1, l2 = coefs[t], correlations[t], errors[t], l1s[t], l2s[t]
        largest = kkt = penalty = 0.0
        for j in range(len(w)):
            pull = c[j] - l2 * w[j]
            largest = max(largest, abs(pull) + error * scales[j])
            kkt = max(kkt, abs(pull) - l1 if w[j] == 0 else abs(pull - np.copysign(l1, w[j])))
            penalty += l1 * abs(w[j]) + 0.5 * l2 * w[j] * w[j]
        s = 1.0 if largest <= l1 else l1 / largest * (1 - 2 * EPS)
        best = np.inf
        for _ in range(2 if l2 > 0 and s < 1 else 1):
            distance = (1 - s) * lengths[t, 0] + lengths[t, 1]
            gap = 0.5 * distance * distance
            for j in range(len(w)):
                above, below = s * (c[j] + error * scales[j]), s * (c[j] - error * scales[j])
                gap += max(_slack(w[j], above, l1, l2), _slack(w[j], below, l1, l2))
            best = min(best, gap)
            s = 1.0
        # The last term covers the rounding of l1 and l2 themselves.
        out[t, 1] = best * (1 + (len(w) + 8) * EPS) + 8 * EPS * penalty
        out[t, 0], out[t, 2] = penalty, kkt
