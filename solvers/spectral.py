"""Ridge for many λ, and its exact leave-one-out error, from one factorisation."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from solvers.design import Design
from solvers.factorisation import can_factorise, reduce_rows
from solvers.objective import EPS, Array

# Past this condition number, the eigenvectors of a Gram matrix leave fewer than 8 digits.
GRADED = 1e8
LEAST_FREEDOM = 1e-6


def _jacobi_svd(matrix: Array) -> tuple[Array, Array, Array]:
    """Left vectors, falling singular values and right vectors, accurate under any scaling."""
    values, left, right, work, _, failed = lapack.dgejsv(matrix, joba=2, jobu=0, jobv=0, jobp=1)
    if failed:
        raise np.linalg.LinAlgError("the singular value decomposition of X did not converge")
    return left, values * (work[0] / work[1]), right


class Spectrum:
    """With Z = UΣVᵀ, ridge is w = V·`projection`/(`values` + l2), for `values` = Σ².

    They come from the eigenvectors of ZᵀZ or, for wide X, of ZZᵀ, unless that is too inexact.
    """

    kernel: Array
    left: Array  # U, for wide X only
    right: Array | None = None

    def __init__(self, design: Design, least_l2: float) -> None:
        self.design, self.wide = design, design.rows < design.width
        if self.wide:
            self.kernel = design.kernel(lift=2.0)
        values, vectors = np.linalg.eigh(self.kernel if self.wide else design.gram.matrix)
        if self.wide and design.intercept:
            values, vectors = values[:-1], vectors[:, :-1]
        self.values = np.maximum(values, 0.0)
        graded = len(values) > 0 and values[-1] > GRADED * (self.values[0] + least_l2)
        if graded and not self.wide:
            self._from_tall_rows()
        elif graded and can_factorise(design, design.width):
            self._from_wide_rows()
        elif self.wide:
            self.left, self.scores = vectors, design.target @ vectors
        else:
            self.right, self.projection = vectors, design.gram.xy @ vectors

    def _from_tall_rows(self) -> None:
        design = self.design
        upper = reduce_rows(design, design.every, with_target=True)[: design.width]
        left, singular, right = _jacobi_svd(upper[:, :-1])
        self._keep(singular, right, upper[:, -1] @ left)

    def _from_wide_rows(self) -> None:
        design, top = self.design, int(self.design.intercept)
        columns = design.dense_rows(design.every, 0, design.rows)
        lift = 2 * top * np.linalg.norm(design.norms) * design.unit
        right, singular, left = _jacobi_svd(np.vstack([columns, lift]))
        self.left, self.scores = left[:, top:], design.target @ left[:, top:]
        self._keep(singular[top:], right[:-1, top:], self.scores)

    def _keep(self, singular: Array, right: Array, scores: Array) -> None:
        noise = 4 * EPS * math.sqrt(self.design.rows) * (self.design.norms @ np.abs(right))
        real = singular > noise
        self.values, self.right = (singular * real) ** 2, right * real
        self.projection = singular * scores

    def _inverses(self, l2: Array) -> Array:
        return 1 / (self.values + l2[:, None])

    def duals(self, l2: Array) -> Array:
        """(ZZᵀ + l2·I)⁻¹y for each l2."""
        return (self._inverses(l2) * self.scores) @ self.left.T

    def coefs(self, l2: Array) -> Array:
        assert self.right is not None
        return (self._inverses(l2) * self.projection) @ self.right.T * (self.design.norms > 0)

    def left_out(self, l2: Array) -> tuple[Array, NDArray[np.bool_]]:
        """√s × each row's error when it is left out, by (l2, row); and the rows in doubt.

        The error is the residual over 1 − leverage. A row is in doubt if that has cancelled.
        """
        design, inverses = self.design, self._inverses(l2)
        room = 1 - design.intercept * design.unit**2
        if self.wide or self.right is None:
            freedom = np.maximum(inverses @ (self.left**2).T, np.finfo(float).tiny)
            return self.duals(l2) / freedom, room < LEAST_FREEDOM
        errors, doubtful = np.empty((len(l2), design.rows)), np.empty(design.rows, dtype=bool)
        solved = inverses * self.projection
        for rows, block in design.chunks(design.every):
            scores = self.right.T @ block
            residuals = design.target[rows] - solved @ scores
            freedom = room[rows] - inverses @ np.square(scores, out=scores)
            doubtful[rows] = freedom.min(axis=0) < LEAST_FREEDOM
            np.divide(residuals, np.maximum(freedom, EPS), out=errors[:, rows])
        return errors, doubtful
