"""Views of the rows: the features themselves, and the same with dense columns that bring topics out."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from ..core.matrices import Array, Sparse, as_matrix
from ..core.problem import Problem
from ..features.neighbours import cosine_graph

RAW = "the plain features"

_FEW_COMPONENTS, _MANY_COMPONENTS, _SPARE_COMPONENTS = 20, 60, 10
_POWER_STEPS = 4
_MOST_COLUMNS = 50_000  # for LSA; a compacted problem has the frequent ones first
_NEIGHBOURS, _DIFFUSION_STEPS, _DIFFUSED_PART = 10, 10, 0.85


def _components(X: Sparse, mixing: Sparse, rng: np.random.Generator) -> Array:
    """The leading LSA coordinates of mixing·X, by subspace iteration. The product, far denser, is never formed."""
    count = min(_MANY_COMPONENTS + _SPARE_COMPONENTS, *X.shape)
    basis = rng.standard_normal((X.shape[0], count), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = np.linalg.qr(mixing @ (X @ (X.T @ (mixing.T @ basis))))[0]
    projected = (X.T @ (mixing.T @ basis)).astype(np.float64)
    squares, directions = np.linalg.eigh(projected.T @ projected)
    coordinates: Array = (basis @ directions * np.sqrt(np.maximum(squares, 0)))[:, ::-1]
    return coordinates[:, :_MANY_COMPONENTS]


def _on_sphere(coordinates: Array) -> Array:
    centred = coordinates - coordinates.mean(axis=0)
    unit: Array = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)
    return unit


def _joined(X: Sparse, dense: Array, part: float) -> Sparse:
    """``dense`` takes ``part`` of each row's squared length."""
    return as_matrix(
        sp.hstack([sp.csr_array(np.sqrt(part) * dense, dtype=np.float32), np.float32(np.sqrt(1 - part)) * X])
    )


def make_views(problem: Problem, seed: int, advance: Callable[[int], None]) -> tuple[dict[str, Sparse], Sparse]:
    """The views by name, and one more for estimating the class share. No label is used."""
    X, rng = problem.X, np.random.default_rng([seed, 2])
    frequent, identity = X[:, :_MOST_COLUMNS], sp.eye_array(X.shape[0], dtype=np.float32, format="csr")
    topics = _components(frequent, identity, rng)
    advance(1)
    graph = cosine_graph(problem, _NEIGHBOURS)
    graph = graph + graph.T
    walk = sp.diags_array(1 / np.maximum(graph.sum(axis=1), 1e-9)) @ graph
    advance(1)
    few = _on_sphere(topics[:, :_FEW_COMPONENTS])
    diffused = many = _on_sphere(topics)
    for _ in range(_DIFFUSION_STEPS):
        diffused = (1 - _DIFFUSED_PART) * many + _DIFFUSED_PART * (walk @ diffused)
    diffused = _on_sphere(diffused)
    views = {
        RAW: X,
        "LSA components": _joined(X, few, 0.3),
        "LSA of rows with their neighbours": _joined(X, _on_sphere(_components(frequent, identity + walk, rng)), 0.5),
        "LSA smoothed over the neighbour graph": _joined(X, diffused, 0.4),
    }
    advance(1)
    return views, _joined(X, np.hstack([few, diffused]) / np.sqrt(2), 0.5)
