"""Rows as a model sees them: a sparse block, a dense block, or both side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from .matrices import Array, Sparse, as_dense, as_matrix, row_lengths

# From this part of non-zeros on, columns are measurements and not terms, and BLAS outruns sparse products.
_DENSE_PART = 0.3
# BLAS copies a large matrix before each product. With few columns on the other side, that is most of the work.
_FEW_COLUMNS, _VALUES_A_BAND = 12, 50_000


def is_dense(X: Any) -> bool:
    """Whether a matrix, however it is stored, is mostly filled."""
    return bool(np.count_nonzero(X.data if sp.issparse(X) else X) > _DENSE_PART * X.shape[0] * X.shape[1])


@dataclass(frozen=True, eq=False)
class Features:
    """The sparse block's columns come first. Either block may have none."""

    sparse: Sparse
    dense: Array

    @classmethod
    def of(cls, X: Any) -> "Features":
        """A sparse matrix stays sparse, and any other dense."""
        if isinstance(X, Features):
            return X
        if sp.issparse(X):
            return cls(as_matrix(X), np.zeros((X.shape[0], 0), np.float32))
        dense = as_dense(X)
        return cls(sp.csr_array((len(dense), 0), dtype=np.float32), dense)

    @classmethod
    def stored_by_density(cls, X: Any) -> "Features":
        """Equal matrices give equal features, whatever form they came in."""
        features = cls.of(X)
        if features.sparse.shape[1] and features.dense.shape[1]:
            return features
        if features.dense.shape[1]:
            return features if is_dense(features.dense) else cls.of(as_matrix(features.dense))
        return cls.of(features.sparse.toarray()) if is_dense(features.sparse) else features

    @classmethod
    def side_by_side(cls, parts: Sequence["Features"]) -> "Features":
        return cls(as_matrix(sp.hstack([part.sparse for part in parts])), np.hstack([part.dense for part in parts]))

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> "Features":
        return cls(as_matrix(sp.vstack([part.sparse for part in parts])), np.vstack([part.dense for part in parts]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dense), self.sparse.shape[1] + self.dense.shape[1]

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Any) -> "Features":
        return Features(self.sparse[rows], self.dense[rows])

    def __mul__(self, factor: float) -> "Features":
        return Features(self.sparse * np.float32(factor), self.dense * np.float32(factor))

    def __matmul__(self, weights: Array) -> Array:
        border = self.sparse.shape[1]
        products = np.concatenate([self.dense[band] @ weights[border:] for band in self._bands(weights)])
        return products + self.sparse @ weights[:border] if border else products

    def transposed_times(self, values: Array) -> Array:
        """Xᵀ·values. BLAS is a third faster with the narrow matrix first."""
        dense = sum(values[band].T @ self.dense[band] for band in self._bands(values))
        return np.concatenate([self.sparse.T @ values, np.transpose(dense)])

    def _bands(self, factor: Array) -> list[slice]:
        """The rows to multiply at once."""
        if (factor.ndim > 1 and factor.shape[1] > _FEW_COLUMNS) or not self.dense.size:
            return [slice(None)]
        size = max(_VALUES_A_BAND // self.dense.shape[1], 1)
        return [slice(first, first + size) for first in range(0, len(self), size)]

    def inner_products(self, others: "Features") -> Array:
        """Rows × the rows of ``others``."""
        products: Array = self.dense @ others.dense.T
        if self.sparse.shape[1]:
            products += (self.sparse @ others.sparse.T).toarray()
        return products

    def paired_products(self, others: "Features") -> Array:
        """Of each row with the row of ``others`` in the same place."""
        products: Array = self.sparse.multiply(others.sparse).sum(axis=1) + (self.dense * others.dense).sum(axis=1)
        return products

    def squares_times(self, factors: Array) -> Array:
        """For each row, Σ factor × value²."""
        border = self.sparse.shape[1]
        dense = np.concatenate([np.square(self.dense[band]) @ factors[border:] for band in self._bands(factors)])
        sums: Array = self.sparse.power(2) @ factors[:border] + dense
        return sums

    def times_columns(self, factors: Array) -> "Features":
        sparse = self.sparse.copy()
        sparse.data *= factors[sparse.indices]
        return Features(sparse, self.dense * factors[sparse.shape[1] :])

    def with_constant(self, value: float) -> "Features":
        """With a last column of that value, whose weight is a bias."""
        return Features(self.sparse, np.column_stack([self.dense, np.full(len(self), value, np.float32)]))

    def used_columns(self) -> tuple["Features", Array]:
        """Without the sparse columns that are empty here. Also returns the former number of each column."""
        border = self.sparse.shape[1]
        used = np.flatnonzero(np.bincount(self.sparse.indices, minlength=border))
        return Features(self.sparse[:, used], self.dense), np.concatenate([used, np.arange(border, self.shape[1])])

    def lengths(self) -> Array:
        lengths: Array = np.hypot(row_lengths(self.sparse), np.linalg.norm(self.dense, axis=1))
        return lengths

    def unit_rows(self) -> "Features":
        """Empty rows stay empty."""
        lengths = self.lengths()
        lengths[lengths == 0] = 1
        sparse = self.sparse.copy()
        sparse.data /= np.repeat(lengths, np.diff(sparse.indptr))
        return Features(sparse, self.dense / lengths[:, np.newaxis])

    def as_sparse(self) -> Sparse:
        """For the solvers, which take nothing else."""
        return as_matrix(sp.hstack([self.sparse, sp.csr_array(self.dense)])) if self.dense.shape[1] else self.sparse
