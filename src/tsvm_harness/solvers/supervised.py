"""The supervised model that every result is measured against.

It minimises the objective of scikit-learn's ``LinearSVC``, and the tests hold the two together. Importing
scikit-learn would take a seventh of the grid command's time.
"""

import numpy as np
import scipy.sparse as sp

from ..core.matrices import Array, Sparse
from ..core.problem import LinearModel, Problem

BASELINE_C = 10  # the blog's

_TOLERANCE = 1e-10  # on the objective, relative; LinearSVC's own stopping rule is looser
_MOST_NEWTON_STEPS, _MOST_CONJUGATE_STEPS, _MOST_HALVINGS = 100, 200, 40
_FORCING = 0.01  # conjugate gradients stop once the squared residual has shrunk by this factor


def linear_svc(problem: Problem, C: float, *, intercept: bool, weights: Array | None = None) -> LinearModel:
    """Minimise ½(‖w‖² + b²) + C Σ H(yf)² over the labelled rows, each times its weight."""
    rows, signs = problem.X[problem.labelled], problem.y[problem.labelled].astype(np.float64)
    used = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]))
    X = sp.hstack([rows[:, used], sp.csr_array(np.full((len(signs), 1), intercept))], format="csr", dtype=np.float64)
    solution = _minimise(X, signs, 2.0 * C * (np.ones(len(signs)) if weights is None else weights))
    return LinearModel(solution[:-1], float(solution[-1])).widened(used, rows.shape[1])


def baseline_model(problem: Problem, *, intercept: bool = False) -> LinearModel:
    """The blog's baseline. It has no intercept: on a few dozen rows, one costs many points.

    Centred columns need one, or the boundary would have to pass through their mean.
    """
    return linear_svc(problem, BASELINE_C, intercept=intercept)


def _minimise(X: Sparse, signs: Array, costs: Array) -> Array:
    """½[‖w‖² + Σ cost·H(yf)²], by finite Newton steps (Keerthi and DeCoste 2005)."""

    def objective(w: Array, f: Array) -> float:
        return float(w @ w + costs @ np.maximum(0, 1 - signs * f) ** 2) / 2

    w, f = np.zeros(X.shape[1]), np.zeros(len(signs))
    for _ in range(_MOST_NEWTON_STEPS):
        active = np.flatnonzero(signs * f < 1)
        support, value = X[active], objective(w, f)
        gradient = w + support.T @ (costs * (f - signs))[active]
        if gradient @ gradient <= 2 * _TOLERANCE * value:  # the objective is 1-strongly convex
            break
        step = _newton_step(support, costs[active], gradient)
        change, lengths = X @ step, 0.5 ** np.arange(_MOST_HALVINGS)
        length = next((t for t in lengths if objective(w + t * step, f + t * change) < value), None)
        if length is None:
            break
        w, f = w + length * step, f + length * change
    return w


def _newton_step(X: Sparse, costs: Array, gradient: Array) -> Array:
    """Solve (I + XᵀCX) step = −gradient roughly, by conjugate gradients."""
    step, residual, transposed = np.zeros(len(gradient)), -gradient, X.T
    direction, size = residual, float(gradient @ gradient)
    enough = _FORCING * size
    for _ in range(_MOST_CONJUGATE_STEPS):
        product = direction + transposed @ (costs * (X @ direction))
        length = size / float(direction @ product)
        step, residual = step + length * direction, residual - length * product
        previous, size = size, float(residual @ residual)
        if size <= enough:
            break
        direction = residual + size / previous * direction
    return step
