"""Steps from a user's rows to a model's features. A model file stores each as settings and arrays."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from ..errors import InputError
from ..problem import Array, Sparse, as_matrix, csr, row_lengths, with_width


@dataclass(frozen=True, eq=False)
class Transform:
    kind: ClassVar[str]

    def apply(self, rows: Any) -> Sparse:
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        return {name: value for name, value in self._fields().items() if isinstance(value, np.ndarray)}

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self._fields().items() if not isinstance(value, np.ndarray)}

    def _fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True, eq=False)
class UnitRows(Transform):
    kind = "unit-rows"

    def apply(self, rows: Any) -> Sparse:
        X = as_matrix(rows)
        lengths = row_lengths(X)
        return csr(
            X.data / np.repeat(np.where(lengths > 0, lengths, 1), np.diff(X.indptr)),
            X.indices,
            X.indptr,
            X.shape,
        )


@dataclass(frozen=True, eq=False)
class TermWeights(Transform):
    """Counts to (1 + ln count) × inverse document frequency."""

    kind = "tf-idf"
    idf: Array

    @classmethod
    def fitted(cls, counts: Sparse) -> "TermWeights":
        documents = np.bincount(counts.indices[counts.data != 0], minlength=counts.shape[1])
        return cls((1 + np.log((1 + counts.shape[0]) / (1 + documents))).astype(np.float32))

    def apply(self, rows: Any) -> Sparse:
        X = with_width(as_matrix(rows), len(self.idf))[0]
        damped = np.where(X.data > 1, 1 + np.log(np.maximum(X.data, 1)), X.data)
        return csr(damped * self.idf[X.indices], X.indices, X.indptr, X.shape)


@dataclass(frozen=True, eq=False)
class Standardise(Transform):
    """Centred columns, scaled so that a typical row has unit length. NaN becomes the column's mean."""

    kind = "standardise"
    centres: Array
    scales: Array

    @classmethod
    def fitted(cls, rows: Any) -> "Standardise":
        values = np.asarray(rows, np.float64)
        centres, deviations = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        varies = deviations > 1e-12 * np.abs(centres)
        return cls(centres, np.where(varies, deviations, np.inf) * np.sqrt(max(varies.sum(), 1)))

    def apply(self, rows: Any) -> Sparse:
        values = with_width(as_matrix(rows), len(self.centres))[0].toarray() if sp.issparse(rows) else rows
        try:
            scaled = (
                np.asarray(values, np.float64).reshape(len(values), len(self.centres)) - self.centres
            ) / self.scales
        except (TypeError, ValueError):
            raise InputError(f"this model takes rows of {len(self.centres)} numbers") from None
        return as_matrix(np.where(np.isnan(scaled), 0, scaled))


TRANSFORMS: dict[str, type[Transform]] = {step.kind: step for step in (UnitRows, TermWeights, Standardise)}
