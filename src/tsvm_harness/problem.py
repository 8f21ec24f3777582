"""What solvers take and give. Nothing here can hold a hidden label."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from .errors import InputError

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # scipy.sparse.csr_array of float32
T = TypeVar("T")

MAX_MAGNITUDE = 1e15  # squares and their sums must fit in single precision


def as_matrix(X: Any) -> Sparse:
    """Any sparse or dense matrix in the form that all solvers take. The input is left as it is."""
    try:
        matrix = sp.csr_array(X if sp.issparse(X) else np.asarray(X, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a numeric matrix: {error}") from None
    if matrix.ndim != 2:
        raise InputError("X must have two dimensions, rows by features")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if matrix.nnz and not (matrix.data.min() >= -MAX_MAGNITUDE and matrix.data.max() <= MAX_MAGNITUDE):
        first = np.flatnonzero(~(np.abs(matrix.data) <= MAX_MAGNITUDE))[0]
        row = np.searchsorted(matrix.indptr, first, side="right") - 1
        raise InputError(f"X holds {matrix.data[first]} in row {row}: NaN, inf and sizes beyond 1e15 are refused")
    return csr(matrix.data, matrix.indices, matrix.indptr, matrix.shape)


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
    squares = csr(np.square(X.data), X.indices, X.indptr, X.shape)
    lengths: Array = np.sqrt(squares @ np.ones(X.shape[1], np.float32))
    return lengths


def checksum(*arrays: Array) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class Memo:
    """Things built once for a matrix, such as its files and its graph. It travels empty."""

    def __init__(self) -> None:
        self._items: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        return Memo, ()

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._items:
                self._items[key] = build()
            item: T = self._items[key]
            return item


class Bulky:
    """Marks what an executor sends to each worker once, rather than with every task."""


@dataclass(frozen=True, eq=False)
class Problem(Bulky):
    """A sparse matrix and its labels: +1, -1, or 0 for unlabelled."""

    X: Sparse
    y: Array
    memo: Memo = field(default_factory=Memo, repr=False)

    @cached_property
    def labelled(self) -> Array:
        return np.flatnonzero(self.y)

    @cached_property
    def unlabelled(self) -> Array:
        return np.flatnonzero(self.y == 0)

    @property
    def labelled_share(self) -> float:
        return float(np.mean(self.y[self.labelled] > 0))

    def subset(self, rows: Array) -> "Problem":
        return Problem(self.X[rows], self.y[rows])

    def relabelled(self, y: Array) -> "Problem":
        return Problem(self.X, y.astype(np.int8), self.memo)

    def compacted(self) -> tuple["Problem", Array]:
        """Without empty columns and with the frequent ones first, where the cache keeps them.

        Also returns the former number of each column.
        """
        counts = np.bincount(self.X.indices, minlength=self.X.shape[1])
        used = np.flatnonzero(counts)
        if len(used) == 0:
            raise InputError("every training row is empty or constant, so there is nothing to learn from")
        columns = used[np.argsort(-counts[used], kind="stable")]
        X = self.X[:, columns]
        X.sort_indices()
        return Problem(X, self.y), columns


@dataclass(frozen=True, eq=False)
class LinearModel:
    """f(x) = w·x + b."""

    w: Array
    b: float

    @property
    def squared_length(self) -> float:
        return float(np.square(self.w, dtype=np.float64).sum())

    def scores(self, X: Sparse) -> Array:
        products: Array = X @ self.w.astype(np.float32, copy=False)
        return products.astype(np.float64) + self.b

    def widened(self, columns: Array, width: int) -> "LinearModel":
        """The model of a compacted problem, on the original columns."""
        w = np.zeros(width, np.float32)
        w[columns] = self.w
        return LinearModel(w, self.b)


@dataclass(frozen=True, eq=False)
class Fit:
    """A solver's result at one point."""

    model: LinearModel
    objective: float
    converged: bool = True
    guesses: Array | None = None  # the method's own labels for the unlabelled rows
