"""The supervised model that every result is measured against.

It minimises the objective of scikit-learn's ``LinearSVC``, and the tests hold the two together. Importing
scikit-learn would take a seventh of the grid command's time.
"""

import numpy as np

from ..core.features import Features
from ..core.matrices import Array
from ..core.problem import LinearModel, Problem

BASELINE_C = 10  # the blog's

_TOLERANCE = 1e-10  # on the objective, relative; LinearSVC's own stopping rule is looser
_MOST_NEWTON_STEPS, _MOST_CONJUGATE_STEPS, _MOST_HALVINGS = 100, 200, 40
_FORCING = 0.01  # conjugate gradients stop once the squared residual has shrunk by this factor


def linear_svc(problem: Problem, C: float, *, intercept: bool, tolerance: float = _TOLERANCE) -> LinearModel:
    """Minimise ½(‖w‖² + b²) + C Σ H(yf)² over the labelled rows."""
    rows, signs = Features.of(problem.X[problem.labelled]), problem.y[problem.labelled]
    return fit_svm(rows, signs, C, intercept=intercept, tolerance=tolerance)


def fit_svm(
    rows: Features, signs: Array, costs: Array | float, *, intercept: bool, tolerance: float = _TOLERANCE
) -> LinearModel:
    """The same for rows that all have a label, each with its own C or all with one."""
    X, columns = rows.used_columns()
    X = X.with_constant(float(intercept))
    X = Features(X.sparse.astype(np.float64), X.dense.astype(np.float64))
    solution = _minimise(X, signs.astype(np.float64), np.full(len(rows), 2.0) * costs, tolerance)
    return LinearModel(solution[:-1], float(solution[-1])).widened(columns, rows.shape[1])


def baseline_model(problem: Problem) -> LinearModel:
    """The blog's baseline. It has no intercept: on a few dozen rows, one costs many points."""
    return linear_svc(problem, BASELINE_C, intercept=False)


def _minimise(X: Features, signs: Array, costs: Array, tolerance: float) -> Array:
    """½[‖w‖² + Σ cost·H(yf)²], by finite Newton steps (Keerthi and DeCoste 2005)."""

    def objective(w: Array, f: Array) -> float:
        return float(w @ w + costs @ np.maximum(0, 1 - signs * f) ** 2) / 2

    w, f = np.zeros(X.shape[1]), np.zeros(len(signs))
    for _ in range(_MOST_NEWTON_STEPS):
        active = np.flatnonzero(signs * f < 1)
        support, value = X[active], objective(w, f)
        gradient = w + support.transposed_times((costs * (f - signs))[active])
        if gradient @ gradient <= 2 * tolerance * value:  # the objective is 1-strongly convex
            break
        step = _newton_step(support, costs[active], gradient)
        change, lengths = X @ step, 0.5 ** np.arange(_MOST_HALVINGS)
        length = next((t for t in lengths if objective(w + t * step, f + t * change) < value), None)
        if length is None:
            break
        w, f = w + length * step, f + length * change
    return w


def _newton_step(X: Features, costs: Array, gradient: Array) -> Array:
    """Solve (I + XᵀCX) step = −gradient roughly, by conjugate gradients."""
    step, residual = np.zeros(len(gradient)), -gradient
    direction, size = residual, float(gradient @ gradient)
    enough = _FORCING * size
    for _ in range(_MOST_CONJUGATE_STEPS):
        product = direction + X.transposed_times(costs * (X @ direction))
        length = size / float(direction @ product)
        step, residual = step + length * direction, residual - length * product
        previous, size = size, float(residual @ residual)
        if size <= enough:
            break
        direction = residual + size / previous * direction
    return step
