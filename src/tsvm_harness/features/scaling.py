"""Brings any matrix to the scale that the search assumes: rows of about unit length."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.features import Features, is_dense
from ..core.matrices import as_matrix
from .transforms import Standardise, TermWeights, Transform, UnitRows

_UNIT_SLACK = 0.05  # allows for rounded values, and for terms that were dropped after scaling


def choose_scaling(X: Any) -> tuple[Transform, ...]:
    """Nothing for unit rows, tf-idf for sparse counts, unit rows for other sparse data, else standard scores."""
    lengths = Features.of(X).lengths()
    if np.all((lengths == 0) | (np.abs(lengths - 1) < _UNIT_SLACK)):
        return ()
    if is_dense(X):
        return (Standardise.fitted(X.toarray() if sp.issparse(X) else X),)
    matrix = as_matrix(X)
    if np.all((matrix.data >= 0) & (matrix.data % 1 == 0)):
        return TermWeights.fitted(matrix), UnitRows()
    return (UnitRows(),)
