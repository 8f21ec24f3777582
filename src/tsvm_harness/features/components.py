"""The leading directions of a set of rows: LSA for words, principal components for numbers."""

import numpy as np

from ..core.features import Features
from ..core.matrices import Array

_SPARE_COMPONENTS, _POWER_STEPS = 10, 2  # as Halko, Martinsson and Tropp (2011) advise
_ROUNDING = 1e-12  # of the greatest square


def leading_components(rows: Features, count: int, rng: np.random.Generator) -> Array:
    """The rows' coordinates along ``count`` leading directions, by subspace iteration."""
    rows = rows.used_columns()[0]
    basis = rng.standard_normal((len(rows), min(count + _SPARE_COMPONENTS, *rows.shape)), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = _orthonormal(rows @ rows.transposed_times(basis))
    projected = rows.transposed_times(basis).astype(np.float64)
    squares, directions = np.linalg.eigh(projected.T @ projected)
    coordinates: Array = (basis @ directions * np.sqrt(np.maximum(squares, 0)))[:, ::-1]
    return coordinates[:, :count]


def _orthonormal(columns: Array) -> Array:
    """A basis of their span, filled up with zeros. It takes a quarter of the time of a QR decomposition."""
    squares, axes = np.linalg.eigh((exact := columns.astype(np.float64)).T @ exact)
    real = squares > _ROUNDING * squares.max(initial=0)
    return np.asarray(exact @ (axes * real / np.sqrt(np.where(real, squares, 1))), np.float32)


def on_sphere(coordinates: Array) -> Array:
    """Centred, then of unit length."""
    centred = coordinates - coordinates.mean(axis=0)
    unit: Array = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)
    return unit
