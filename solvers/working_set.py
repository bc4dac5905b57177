"""The columns that coordinate descent is working on, and its state on them."""

from __future__ import annotations

import numpy as np

from solvers.design import Columns, Design, Gram, lines_of
from solvers.kernels.descent import descend_on_columns, descend_on_gram
from solvers.kernels.newton import Factor
from solvers.objective import Array, Indices

# Sweeps on the columns that may fail before a Gram matrix, with its Newton steps, is formed.
PATIENCE = 300
LARGEST_RESCUE = 4000


def _new_factor(capacity: int) -> Factor:
    return Factor(
        upper=np.empty((capacity, capacity)),
        members=np.empty(capacity, dtype=np.intp),
        is_member=np.zeros(capacity, dtype=np.intp),
        size=np.zeros(1, dtype=np.intp),
        l2=np.zeros(1),
        work=np.zeros((4, capacity)),
    )


class WorkingSet:
    """Sweeps use a Gram matrix while its rows are not much longer than the columns."""

    def __init__(self, design: Design, complete: bool) -> None:
        self.design = design
        self.index: Indices = design.every if complete else design.every[:0]
        self.w = np.zeros(len(self.index))
        self.columns: Columns | None = None
        self.gram: Gram | None = design.gram if complete else None
        self.factor = _new_factor(len(self.index))
        self.gram_limit = max(64, 8 * design.entries // design.width)

    @property
    def complete(self) -> bool:
        return len(self.index) == self.design.width

    def add(self, index: Indices) -> None:
        size = len(self.index)
        self.index = np.concatenate([self.index, index])
        self.w = np.concatenate([self.w, np.zeros(len(index))])
        new = self.design.columns(index)
        self.columns = new if self.columns is None else self.columns.joined(new)
        if len(self.index) <= self.gram_limit:
            self._extend_gram(size, new)
        else:
            self.gram = None

    def _extend_gram(self, old: int, new: Columns) -> None:
        assert self.columns is not None
        size = len(self.index)
        matrix, xy = np.empty((size, size)), np.empty(size)
        if self.gram is not None:
            matrix[:old, :old], xy[:old] = self.gram.matrix, self.gram.xy
        matrix[old:] = new.products(self.columns)
        matrix[:old, old:] = matrix[old:, :old].T
        xy[old:] = new.matrix @ self.design.target
        self.gram = Gram(matrix, xy, self.design.yy)
        if size > len(self.factor.members):
            previous, self.factor = self.factor, _new_factor(min(size * 3 // 2, self.design.width))
            kept = previous.size[0]
            self.factor.upper[:kept, :kept] = previous.upper[:kept, :kept]
            self.factor.members[:kept] = previous.members[:kept]
            self.factor.is_member[previous.members[:kept]] = 1
            self.factor.size[0], self.factor.l2[0] = kept, previous.l2[0]

    def solve(self, l1: Array, l2: Array, target: float, max_iter: int) -> Array:
        """One row of coefficients on the set for each penalty."""
        out = np.empty((len(l1), len(self.index)))
        if self.gram is None and self.columns is not None:
            can_rescue = len(self.index) <= LARGEST_RESCUE and max_iter > PATIENCE
            converged = descend_on_columns(
                *lines_of(self.columns.matrix),
                self.columns.offsets,
                self.design.squared_norms[self.index],
                self.design.target.copy(),
                self.w,
                np.empty(len(self.w)),
                l1,
                l2,
                target,
                PATIENCE if can_rescue else max_iter,
                out,
            )
            if converged or not can_rescue:
                return out
            self.gram_limit, self.factor = LARGEST_RESCUE, _new_factor(0)
            self._extend_gram(0, self.columns)
        if self.gram is not None:
            descend_on_gram(*self.gram, self.factor, self.w, l1, l2, target, max_iter, out)
        return out

    def evaluate(self, coefs: Array) -> tuple[Array, Array]:
        """Zᵀr on the set, and ‖r‖², for each row."""
        if self.gram is not None:
            return self.gram.evaluate(coefs)
        if self.columns is None:
            return coefs, np.full(len(coefs), self.design.yy)
        return self.design.evaluate(self.columns, coefs)

    def residuals(self, coefs: Array) -> Array:
        if self.columns is None:
            return np.tile(self.design.target, (len(coefs), 1))
        return self.design.target - self.design.combine(self.columns, coefs)
