"""The centred, weighted problem, held without copying X.

With Z = √s·(X − x̄) and target = √s·(y − ȳ), every model is a fit of `target` on Z with no
intercept and no weights. Dense and sparse X differ only in this module.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solvers.inputs import LARGEST, Data, check_flag, require_finite
from solvers.kernels import passes
from solvers.objective import EPS, Array, Indices

NO_INDICES = np.empty(0, dtype=np.intp)
# Rows centred at a time when Z is only needed in passing.
CHUNK_ROWS = 1024


def read_only(array: Array) -> Array:
    """Numba compiles anew for read-only arrays, so the caller's are always passed as such."""
    view = array.view()
    view.flags.writeable = False
    return view


def lines_of(matrix: Any) -> tuple[Array, Indices, Indices]:
    """The rows of a C-ordered or CSR matrix, in the compressed form that the kernels take."""
    if isinstance(matrix, np.ndarray):
        starts = np.arange(matrix.shape[0] + 1) * matrix.shape[1]
        return read_only(matrix.reshape(-1)), NO_INDICES, starts
    return read_only(matrix.data), matrix.indices.astype(np.intp), matrix.indptr.astype(np.intp)


class Columns(NamedTuple):
    """Some columns of Z, as the rows of `matrix − outer(offsets, design.unit)`."""

    matrix: Any
    offsets: Array

    def products(self, other: Columns) -> Array:
        inner = self.matrix @ other.matrix.T
        if isinstance(inner, np.ndarray):
            return inner
        return inner.toarray() - np.outer(self.offsets, other.offsets)

    def joined(self, other: Columns) -> Columns:
        offsets = np.concatenate([self.offsets, other.offsets])
        if isinstance(self.matrix, np.ndarray):
            return Columns(np.concatenate([self.matrix, other.matrix]), offsets)
        from scipy.sparse import vstack

        return Columns(vstack([self.matrix, other.matrix], format="csr"), offsets)


class Gram(NamedTuple):
    """ZᵀZ, Zᵀy and yᵀy on some columns."""

    matrix: Array
    xy: Array
    yy: float

    def evaluate(self, coefs: Array) -> tuple[Array, Array]:
        """Zᵀr and ‖r‖² for each row of `coefs`."""
        correlations = self.xy - coefs @ self.matrix
        explained = np.einsum("tj,tj->t", coefs, correlations + self.xy)
        return correlations, np.maximum(self.yy - explained, 0.0)


class Design:
    """What the solvers know of the data. Column j of Z is exactly 0 if `norms[j]` is."""

    x_mean: Array
    xy: Array  # Zᵀ·target, for choosing columns and grids
    squared_norms: Array  # of Z's columns
    norms: Array  # of the columns as they are stored for products; they scale rounding errors
    raw_norms: Array  # of √s·X's columns
    entries: int  # stored in X
    known_gram: Gram | None = None
    known_columns: Columns | None = None

    def __init__(self, data: Data, intercept: bool) -> None:
        self.data, self.intercept = data, intercept
        self.rows, self.width = data.X.shape
        self.every = np.arange(self.width)
        counted = self.rows if data.weights is None else np.count_nonzero(data.weights)
        self.most_rank = min(self.width, int(counted) - intercept)
        if data.weights is None:
            self.weights = self.root = np.ones(self.rows)
            self.m, self.heaviest = float(self.rows), 0
        else:
            self.weights, self.root = data.weights, np.sqrt(data.weights)
            self.m, self.heaviest = math.fsum(data.weights), int(data.weights.argmax())
        # Measuring from one of the rows first makes centring exact to the scale of the spread.
        origin = float(data.y[self.heaviest]) if intercept else 0.0
        shifted = data.y - origin
        drift = float(self.weights @ shifted) / self.m if intercept else 0.0
        self.y_mean = origin + drift
        self.target = self.root * (shifted - drift)
        self.yy = float(self.target @ self.target)
        self.y_norm = math.sqrt(self.yy + self.m * drift * drift)
        # Bounds the relative error of an inner product down a column.
        self.rounding = (self.rows + 8) * EPS

    @cached_property
    def unit(self) -> Array:
        """The unit vector that centring removes."""
        return self.root / math.sqrt(self.m)

    def columns(self, index: Indices) -> Columns:
        raise NotImplementedError

    def correlate(self, residuals: Array) -> Array:
        """residuals @ Z. Rounding errors scale with `raw_norms`."""
        raise NotImplementedError

    def dense_rows(self, index: Indices, start: int, stop: int) -> Array:
        """Z[start:stop, index], transposed."""
        raise NotImplementedError

    def chunks(self, index: Indices, rows: int = CHUNK_ROWS) -> Iterator[tuple[slice, Array]]:
        for start in range(0, self.rows, rows):
            stop = min(start + rows, self.rows)
            yield slice(start, stop), self.dense_rows(index, start, stop)

    def _gram(self) -> Gram:
        raise NotImplementedError

    @property
    def gram(self) -> Gram:
        if self.known_gram is None:
            self.known_gram = self._gram()
        return self.known_gram

    @property
    def has_gram(self) -> bool:
        return self.known_gram is not None

    @property
    def all_columns(self) -> Columns:
        if self.known_columns is None:
            self.known_columns = self.columns(self.every)
        return self.known_columns

    def kernel(self) -> Array:
        """ZZᵀ."""
        matrix = self.all_columns.matrix
        kernel = matrix.T @ matrix
        if isinstance(kernel, np.ndarray):
            return kernel
        return self._centred(self._centred(kernel.toarray()).T)

    def _centred(self, rows: Array) -> Array:
        return rows - np.multiply.outer(rows @ self.unit, self.unit) if self.intercept else rows

    def spread(self, rows: Array) -> Array:
        """rows @ Z, as accurately as the centred columns allow."""
        return self._centred(rows) @ self.all_columns.matrix.T

    def evaluate(self, columns: Columns, coefs: Array) -> tuple[Array, Array]:
        """Zᵀr on `columns`, and ‖r‖², for each row of `coefs`."""
        residuals = self._centred(self.target - self.combine(columns, coefs))
        return residuals @ columns.matrix.T, np.einsum("ti,ti->t", residuals, residuals)

    def combine(self, columns: Columns, coefs: Array) -> Array:
        """Zw for each row w of `coefs`."""
        fitted = coefs @ columns.matrix
        if not isinstance(columns.matrix, np.ndarray):
            fitted -= np.multiply.outer(coefs @ columns.offsets, self.unit)
        return fitted


class DenseDesign(Design):
    def __init__(self, data: Data, intercept: bool) -> None:
        super().__init__(data, intercept)
        X = data.X
        self.entries = X.size
        self.by_row = X.flags.c_contiguous
        self.stored = read_only(X if self.by_row else X.T)
        self.origin = X[self.heaviest].copy() if intercept else np.zeros(self.width)
        moments = np.zeros((3, self.width))
        kernel = passes.moments_by_row if self.by_row else passes.moments_by_column
        kernel(self.stored, self.origin, self.weights, self.root * self.target, moments)
        total, squares, self.xy = moments
        if not (squares.max() < LARGEST and np.abs(self.origin).max() < LARGEST):
            require_finite("X", X)
        self.drift = total / self.m if intercept else np.zeros(self.width)
        self.x_mean = self.origin + self.drift
        self.squared_norms = np.maximum(squares - total * self.drift, 0.0)
        self.norms = np.sqrt(squares)

    @cached_property
    def raw_norms(self) -> Array:  # type: ignore[override]
        return (self.norms + math.sqrt(self.m) * np.abs(self.origin)) * (self.norms > 0)

    def dense_rows(self, index: Indices, start: int, stop: int) -> Array:
        out = np.empty((len(index), stop - start))
        kernel = passes.gather_by_row if self.by_row else passes.gather_by_column
        kernel(self.stored, start, index, self.origin, self.drift, self.root, out)
        return out

    def columns(self, index: Indices) -> Columns:
        return Columns(self.dense_rows(index, 0, self.rows), np.zeros(len(index)))

    def correlate(self, residuals: Array) -> Array:
        return (self._centred(residuals) * self.root) @ self.data.X

    def _gram(self) -> Gram:
        gram, xy = np.zeros((self.width, self.width)), np.zeros(self.width)
        for rows, block in self.chunks(self.every, max(CHUNK_ROWS, self.width)):
            gram += block @ block.T
            xy += block @ self.target[rows]
        return Gram(gram, xy, self.yy)


class SparseDesign(Design):
    def __init__(self, data: Data, intercept: bool) -> None:
        super().__init__(data, intercept)
        require_finite("X", data.X)
        self.entries = data.X.nnz
        origin = np.zeros(self.width)
        drift = self._store(data.X)
        self.raw_norms = self.norms
        # Centring a column implicitly cancels digits if its mean dwarfs its spread. Such a
        # column is all but full, so shifting it outright costs next to no memory.
        far = np.flatnonzero(self.squared_norms < 1e-3 * self.norms**2)
        if len(far):
            from scipy.sparse import csc_array

            origin[far] = data.X[[self.heaviest]][:, far].toarray()[0]
            counted = csc_array((self.weights > 0)[:, None].astype(float))
            drift = self._store(csc_array(data.X - counted @ csc_array(origin[None])))
        self.x_mean = origin + drift
        self.xy = self.stored @ self.target

    def _store(self, X: Any) -> Array:
        """Keep √s·X as rows, with its norms and offsets, and return its column means."""
        stored = X.T
        pattern = (stored.indices, stored.indptr)
        if self.data.weights is not None:
            stored = type(stored)((stored.data * self.root[stored.indices], *pattern), stored.shape)
        squares = type(stored)((stored.data**2, *pattern), stored.shape) @ np.ones(self.rows)
        self.stored = stored
        self.offsets = stored @ self.unit if self.intercept else np.zeros(self.width)
        self.squared_norms = np.maximum(squares - self.offsets**2, 0.0)
        self.norms = np.sqrt(squares)
        return self.offsets / math.sqrt(self.m)

    @cached_property
    def _by_row(self) -> Any:
        return self.stored.tocsc()

    def dense_rows(self, index: Indices, start: int, stop: int) -> Array:
        block = self._by_row[:, start:stop][index].toarray()
        return block - np.outer(self.offsets[index], self.unit[start:stop])

    def columns(self, index: Indices) -> Columns:
        return Columns(self.stored[index], self.offsets[index])

    def correlate(self, residuals: Array) -> Array:
        return (self.stored @ self._centred(residuals).T).T

    def _gram(self) -> Gram:
        every = Columns(self.stored, self.offsets)
        return Gram(every.products(every), self.xy, self.yy)


def design_for(data: Data, intercept: bool) -> Design:
    kind = DenseDesign if isinstance(data.X, np.ndarray) else SparseDesign
    return kind(data, check_flag("intercept", intercept))
