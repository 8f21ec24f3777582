"""Multinomial naive Bayes. It trusts a term by how often a class uses it, which suits long texts and guessed labels."""

import numpy as np

from ..core.matrices import Array, Sparse
from ..core.problem import Bulky

# These were chosen on ten raw-text tasks, with other draws than the benchmark's.
_SMOOTHING = 0.5  # each class also gets this part of a term's mean mass in a class
_OWN_PULL = 1.3  # a little over the first-order effect of a row on its own score
_LEAST_MASS = 1e-3


class TermRates(Bulky):
    """``rows`` hold weights of terms, none of them negative."""

    def __init__(self, rows: Sparse) -> None:
        self.rows, self._squares = rows, rows.power(2)

    @classmethod
    def of(cls, rows: Sparse) -> "TermRates | None":
        return cls(rows) if rows.nnz and rows.data.min() >= 0 else None

    def fitted(self, soft_labels: Array) -> tuple[Array, Array]:
        """Terms × classes of log rates, and classes × rows of the scores that they give without a row's own pull."""
        masses = self.rows.T @ soft_labels.T
        masses += _SMOOTHING * masses.mean(axis=1, keepdims=True) + _LEAST_MASS
        weights = np.log(masses / masses.sum(axis=0))
        weights -= weights.mean(axis=1, keepdims=True)
        return weights, (self.rows @ weights).T - _OWN_PULL * soft_labels * (self._squares @ (1 / masses)).T
