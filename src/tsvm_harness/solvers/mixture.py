"""An SVM over a convex combination of label vectors, on the scale of SvmLin's objective."""

from dataclasses import dataclass

import numpy as np

from ..core.matrices import Array
from ..core.problem import LinearModel, Problem
from ..runtime.engine import mix_in_engine
from .contract import Point, Settings

_TOLERANCE, _MOST_SWEEPS = 0.01, 100


def row_costs(problem: Problem, point: Point) -> Array:
    """Once the objective is divided by W."""
    unlabelled = point["U"] / max(len(problem.unlabelled), 1)
    return np.where(problem.y == 0, unlabelled, 1 / len(problem.labelled)) / point["W"]


@dataclass(frozen=True, eq=False)
class Mixture:
    """``guesses`` is vectors × unlabelled rows. ``scores`` is rows × vectors, from each vector's own block v_t."""

    guesses: Array
    vector_weights: Array
    alpha: Array
    scores: Array
    squared_lengths: Array
    model: LinearModel
    objective: float
    converged: bool


def fit_mixture(
    problem: Problem,
    point: Point,
    guesses: Array,
    settings: Settings,
    start: Mixture | None = None,
    tolerance: float = _TOLERANCE,
    most_sweeps: int = _MOST_SWEEPS,
) -> Mixture:
    """``start`` is the solution without the last vector."""
    count, costs = len(guesses), row_costs(problem, point)
    vectors = np.tile(problem.y.astype(np.int8), (count, 1))
    vectors[:, problem.unlabelled] = guesses
    vector_weights, alpha = np.full(count, 1 / count), np.zeros(len(problem.y))
    if start:
        vector_weights[:-1], alpha = start.vector_weights * (1 - 1 / count), start.alpha
    numbers = np.concatenate([[tolerance, most_sweeps], vector_weights, alpha, costs])
    converged, vector_weights, alpha = mix_in_engine(problem, vectors, numbers, settings.seed, settings.timeout)

    signed = (alpha * vectors).T
    blocks, biases = problem.X.T @ signed, signed.sum(axis=0)
    scores, lengths = problem.X @ blocks + biases, np.square(blocks).sum(axis=0) + biases**2
    losses = np.maximum(0, 1 - (scores * vectors.T) @ vector_weights) ** 2
    model = LinearModel((blocks @ vector_weights).astype(np.float32), float(biases @ vector_weights))
    objective = float(point["W"] * (vector_weights @ lengths + costs @ losses) / 2)
    return Mixture(guesses, vector_weights, alpha, scores, lengths, model, objective, converged)
