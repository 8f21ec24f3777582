"""Steps from a user's rows to a model's features. A model file stores each as settings and arrays."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from ..problem import Array, Sparse, as_matrix, csr, row_lengths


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


TRANSFORMS: dict[str, type[Transform]] = {step.kind: step for step in (UnitRows,)}
