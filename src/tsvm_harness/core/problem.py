"""What solvers take and give. Nothing here can hold a hidden label."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .errors import InputError
from .features import Features
from .matrices import Array, Sparse

T = TypeVar("T")


class Memo:
    """Things built once for a matrix, such as its files and its graph. Pickling drops them; workers rebuild them."""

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

    def scores(self, X: Features | Sparse) -> Array:
        products: Array = X @ self.w.astype(np.float32, copy=False)
        return products.astype(np.float64) + self.b

    def widened(self, columns: Array, width: int) -> "LinearModel":
        """The model of a compacted problem, on the original columns."""
        w = np.zeros(width, np.float32)
        w[columns] = self.w
        return LinearModel(w, self.b)


@dataclass(frozen=True, eq=False)
class Solution:
    """A solver's result at one point."""

    model: LinearModel
    objective: float
    converged: bool = True
    guesses: Array | None = None  # the method's own labels for the unlabelled rows
    products: Array | None = None  # w·x of the problem's rows, where the solver gives them
