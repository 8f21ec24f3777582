"""Nearest neighbours by cosine, in blocks of bounded memory."""

import numpy as np
import scipy.sparse as sp

from ..core.cancellation import raise_if_cancelled
from ..core.matrices import Array, Sparse
from ..core.problem import Problem
from .transforms import UnitRows

_SIMILARITIES_AT_ONCE = 1 << 22
_USUAL_NEIGHBOURS = 20  # one search serves every smaller k


def _search(X: Sparse, k: int) -> tuple[Array, Array]:
    rows = UnitRows().apply(X)
    count, columns = rows.shape[0], rows.T.tocsr()
    neighbours, cosines = np.zeros((count, k), np.int32), np.zeros((count, k), np.float32)
    size = max(1, min(_SIMILARITIES_AT_ONCE // count, count // 4))
    for first in range(0, count, size):
        raise_if_cancelled()
        block = (rows[first : first + size] @ columns).toarray()
        own = np.arange(len(block))
        block[own, first + own] = -np.inf
        nearest = np.argpartition(block, -k, axis=1)[:, -k:]
        nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(block, nearest, 1), kind="stable"), 1)
        neighbours[first : first + size], cosines[first : first + size] = nearest, np.take_along_axis(block, nearest, 1)
    return neighbours, cosines


def cosine_graph(problem: Problem, k: int) -> Sparse:
    """Row i holds the cosines of its k nearest other rows. Rows that share nothing are no neighbours."""
    count = len(problem.y)
    k, searched = min(k, count - 1), min(max(k, _USUAL_NEIGHBOURS), count - 1)
    neighbours, cosines = problem.memo.get(("neighbours", searched), lambda: _search(problem.X, searched))
    values = np.maximum(cosines[:, :k], 0).ravel()
    graph = sp.csr_array((values, neighbours[:, :k].flatten(), np.arange(count + 1) * k), shape=(count, count))
    graph.eliminate_zeros()
    return graph
