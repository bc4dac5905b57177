"""Ridge for many λ, and its exact leave-one-out error, from one factorisation."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from solvers.design import Design
from solvers.direct import WELL_CONDITIONED
from solvers.factorisation import reduce_rows
from solvers.objective import EPS, Array


def _right_singular(matrix: Array) -> tuple[Array, Array]:
    """Squared singular values, rising, and right vectors. Jacobi's method ignores bad scaling."""
    values, _, vectors, work, _, failed = lapack.dgejsv(matrix, joba=2, jobu=3, jobv=0, jobp=1)
    if failed:
        raise np.linalg.LinAlgError("the singular value decomposition of X did not converge")
    return (values[::-1] * (work[0] / work[1])) ** 2, np.ascontiguousarray(vectors[:, ::-1])


class Spectrum:
    """The eigenvalues and eigenvectors of ZᵀZ for tall X, or of ZZᵀ for wide X."""

    def __init__(self, design: Design, least_l2: float) -> None:
        self.design, self.wide = design, design.rows < design.width
        if self.wide:
            matrix = design.kernel()
            # Lift the direction that centring removes to the top, where it is easily dropped.
            lift = np.sqrt(2 * matrix.trace() or 1.0) * design.unit * design.intercept
            matrix += np.outer(lift, lift)
        else:
            matrix = design.gram.matrix
        values, vectors = np.linalg.eigh(matrix)
        kept = design.most_rank if self.wide else design.width
        self.graded = kept > 0 and values[kept - 1] > WELL_CONDITIONED * (values[0] + least_l2)
        if self.graded and not self.wide:
            values, vectors = _right_singular(reduce_rows(design, design.every))
        elif self.graded and isinstance(design.data.X, np.ndarray):
            values, vectors = _right_singular(np.vstack([design.all_columns.matrix, lift]))
        self.values, self.vectors = np.maximum(values[:kept], 0.0), vectors[:, :kept]
        self.projection = (design.target if self.wide else design.gram.xy) @ self.vectors

    def _inverses(self, l2: Array) -> Array:
        return 1 / (self.values + l2[:, None])

    def coefs(self, l2: Array) -> Array:
        solved = (self._inverses(l2) * self.projection) @ self.vectors.T
        return self.design.spread(solved) if self.wide else solved * (self.design.norms > 0)

    def left_out(self, l2: Array) -> tuple[Array, NDArray[np.bool_]]:
        """√s × each row's error when it is left out, by (l2, row); and the rows in doubt.

        The error is the residual over 1 − leverage. A row is in doubt if that has cancelled.
        """
        design, inverses = self.design, self._inverses(l2)
        if self.wide:
            free = inverses @ (self.vectors**2).T
            errors = (inverses * self.projection) @ self.vectors.T / np.maximum(free, 1e-300)
            return errors, design.intercept & (design.unit**2 > 1 - 1 / WELL_CONDITIONED)
        errors, doubtful = np.empty((len(l2), design.rows)), np.empty(design.rows, dtype=bool)
        solved = inverses * self.projection
        for rows, block in design.chunks(design.every):
            scores = self.vectors.T @ block
            residuals = design.target[rows] - solved @ scores
            free = (
                1
                - design.intercept * design.unit[rows] ** 2
                - inverses @ np.square(scores, out=scores)
            )
            doubtful[rows] = free.min(axis=0) < 1 / WELL_CONDITIONED
            np.divide(residuals, np.maximum(free, EPS), out=errors[:, rows])
        return errors, doubtful
