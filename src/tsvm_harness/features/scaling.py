"""Brings any matrix to the scale that the search assumes: rows of about unit length."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.features import Features, is_dense
from ..core.matrices import as_matrix
from .transforms import Standardise, TermWeights, Transform, UnitRows, UsedColumns

_MOST_KEPT_COLUMNS = 1 << 21  # a weight vector of 8 MB; below it, weights keep the numbering of the columns
_UNIT_SLACK = 0.05  # allows for rounded values, and for terms that were dropped after scaling


def choose_scaling(X: Any) -> tuple[Transform, ...]:
    """Nothing for unit rows, tf-idf for sparse counts, unit rows for other sparse data, else standard scores."""
    if (
        sp.issparse(X)
        and X.shape[1] > _MOST_KEPT_COLUMNS
        and 0 < len(used := np.unique(X.tocsr().indices)) < X.shape[1] / 2
    ):
        narrowing = UsedColumns(used, X.shape[1])
        return narrowing, *_scaling(narrowing.apply(X), dense=False)
    return _scaling(X, dense=is_dense(X))


def _scaling(X: Any, *, dense: bool) -> tuple[Transform, ...]:
    lengths = Features.of(X).lengths()
    if np.all((lengths == 0) | (np.abs(lengths - 1) < _UNIT_SLACK)):
        return ()
    if dense:
        return (Standardise.fitted(X.toarray() if sp.issparse(X) else X),)
    matrix = as_matrix(X)
    if np.all((matrix.data >= 0) & (matrix.data % 1 == 0)):
        return TermWeights.fitted(matrix), UnitRows()
    return (UnitRows(),)
