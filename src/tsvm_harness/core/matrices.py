"""Sparse and dense matrices, checked and in single precision."""

import hashlib
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from .errors import InputError

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # scipy.sparse.csr_array of float32
MAX_MAGNITUDE = 1e15  # squares and their sums must fit in single precision


def as_matrix(X: Any) -> Sparse:
    """Any sparse or dense matrix in the form that all solvers take. The input is left as it is."""
    matrix = sp.csr_array(X if sp.issparse(X) else as_dense(X))
    if matrix.ndim != 2:
        raise InputError("X must have two dimensions, rows by features")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if matrix.nnz and not (matrix.data.min() >= -MAX_MAGNITUDE and matrix.data.max() <= MAX_MAGNITUDE):
        first = np.flatnonzero(~(np.abs(matrix.data) <= MAX_MAGNITUDE))[0]
        raise _unusable(matrix.data[first], np.searchsorted(matrix.indptr, first, side="right") - 1)
    return csr(matrix.data, matrix.indices, matrix.indptr, matrix.shape)


def as_dense(X: Any) -> Array:
    """Any dense matrix as a checked array."""
    try:
        matrix = np.asarray(X, np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a numeric matrix: {error}") from None
    if matrix.ndim != 2:
        raise InputError("X must have two dimensions, rows by features")
    if matrix.size and not (matrix.min() >= -MAX_MAGNITUDE and matrix.max() <= MAX_MAGNITUDE):
        row, column = np.argwhere(~(np.abs(matrix) <= MAX_MAGNITUDE))[0]
        raise _unusable(matrix[row, column], row)
    return np.ascontiguousarray(matrix, np.float32)


def _unusable(value: float, row: Any) -> InputError:
    return InputError(f"X holds {value} in row {row}: NaN, inf and sizes beyond 1e15 are refused")


def csr(values: Array, columns: Array, starts: Array, shape: tuple[int, int]) -> Sparse:
    """With 32-bit indices where they fit, which scikit-learn's SVMs insist on."""
    index = np.int32 if len(values) < 2**31 else np.int64
    return sp.csr_array(
        (np.asarray(values, np.float32), np.asarray(columns, index), np.asarray(starts, index)), shape=shape
    )


def with_width(X: Sparse, width: int) -> tuple[Sparse, int]:
    """X padded or cut to ``width`` columns, and the number of values cut off."""
    if X.shape[1] <= width:
        return csr(X.data, X.indices, X.indptr, (X.shape[0], width)), 0
    cut = X[:, :width]
    return cut, X.nnz - cut.nnz


def row_lengths(X: Sparse) -> Array:
    squares = csr(np.square(X.data), np.zeros_like(X.indices), X.indptr, (X.shape[0], 1))  # whatever X's width
    lengths: Array = np.sqrt(squares @ np.ones(1, np.float32))
    return lengths


def checksum(*arrays: Array) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
