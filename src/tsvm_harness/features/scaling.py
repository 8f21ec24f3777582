"""Brings any matrix to the scale that the search assumes: rows of about unit length."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.matrices import as_matrix, row_lengths
from .transforms import Standardise, TermWeights, Transform, UnitRows

_DENSE = 0.3  # the share of non-zeros above which columns are taken for measurements, not terms


def choose_scaling(X: Any) -> tuple[Transform, ...]:
    """Nothing for unit rows, tf-idf for sparse counts, unit rows for other sparse data, else standard scores."""
    matrix = as_matrix(X)
    lengths = row_lengths(matrix)
    if np.all((lengths == 0) | (np.abs(lengths - 1) < 0.05)):
        return ()
    if np.count_nonzero(matrix.data) > _DENSE * matrix.shape[0] * matrix.shape[1]:
        return (Standardise.fitted(X.toarray() if sp.issparse(X) else X),)
    if np.all((matrix.data >= 0) & (matrix.data % 1 == 0)):
        return TermWeights.fitted(matrix), UnitRows()
    return (UnitRows(),)
