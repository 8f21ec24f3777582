"""Linear manifold regularisation (Belkin, Niyogi and Sindhwani 2006), with the squared loss."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import scipy.sparse as sp

from ..core.features import Features
from ..core.imports import slow_import
from ..core.matrices import Array, Sparse
from ..core.problem import LinearModel, Problem, Solution
from ..features.neighbours import cosine_graph, nearest_neighbours
from .contract import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    Deadline,
    Grid,
    Point,
    Range,
    Settings,
    Solver,
    shares_around,
    with_share,
)
from .programs import Program, python_program

_USUAL_NEIGHBOURS = 20  # one search serves every smaller k

_BATCH_POINTS = 48  # enough for the default grid's 36 points to use one graph


def laplacian(problem: Problem, k: int, sigma: float) -> Sparse:
    """fᵀLf = Σ w_ij (f_i − f_j)², with Gaussian weights of the distances between unit rows, scaled to sum to 1."""
    searched = min(max(k, _USUAL_NEIGHBOURS), len(problem.y) - 1)
    neighbours, cosines = problem.memo.get(
        ("neighbours", searched), lambda: nearest_neighbours(Features.stored_by_density(problem.X), searched)
    )
    weights = cosine_graph(neighbours[:, :k], cosines[:, :k]).astype(np.float64)
    weights.data = np.exp((weights.data - weights.data.max(initial=0)) / sigma**2)
    weights = weights.maximum(weights.T)
    weights.data *= 2 / max(weights.sum(), 1e-300)
    return sp.diags_array(weights.sum(axis=1)) - weights


class Manifold(Solver):
    """Minimises γ_A‖w‖² + (1/l)Σ_L (y − f)² + γ_I fᵀLf, then moves b so that a share R of U is positive.

    The graph term shrinks all scores towards their mean, so without that move one class would take every row.
    """

    name = "manifold"
    parameters: ClassVar[dict[str, Range]] = {
        "gamma_A": POSITIVE,
        "gamma_I": NON_NEGATIVE,
        "R": SHARE,
        "k": COUNT,
        "sigma": POSITIVE,
    }
    defaults: ClassVar[Point] = {"k": 10, "sigma": 0.3}

    @classmethod
    def usual_program(cls) -> Program:
        return python_program("scipy")

    def default_grid(self, share: float) -> Grid:
        return {"gamma_A": [1e-4, 1e-3, 1e-2], "gamma_I": [0.1, 0.3, 1, 3], "R": shares_around(share, 1, 0.04)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return point["gamma_A"], -point["gamma_I"]

    def batches(self, points: Sequence[Point]) -> list[list[int]]:
        """Together, so that a fold builds its graph once and not once for each point."""
        by_graph = defaultdict(list)
        for number, point in enumerate(points):
            by_graph[point.get("k")].append(number)
        return [
            numbers[first : first + _BATCH_POINTS]
            for numbers in by_graph.values()
            for first in range(0, len(numbers), _BATCH_POINTS)
        ]

    def fit_batch(self, problem: Problem, points: Sequence[Point], settings: Settings) -> list[Solution]:
        solved: dict[tuple[float, ...], Solution] = {}
        fits = []
        for point in points:
            key = tuple(value for name, value in sorted(point.items()) if name != "R")
            if key not in solved:
                solved[key] = self._solve(problem, point, Deadline(self.name, settings))
            fits.append(with_share(problem, solved[key], point["R"]) if point["gamma_I"] else solved[key])
        return fits

    def _solve(self, problem: Problem, point: Point, deadline: Deadline) -> Solution:
        linalg = slow_import("scipy.sparse.linalg")
        X, width, y = problem.X.astype(np.float64), problem.X.shape[1], problem.y.astype(np.float64)
        known = np.abs(y) / len(problem.labelled)
        curvature = sp.diags_array(known)
        if point["gamma_I"]:
            curvature = curvature + point["gamma_I"] * laplacian(problem, int(point["k"]), point["sigma"])

        def pulled_back(values: Array) -> Array:
            return np.append(X.T @ values, values.sum())

        def product(v: Array) -> Array:  # the bias is the last entry, and is not penalised
            result = pulled_back(curvature @ (X @ v[:-1] + v[-1]))
            result[:-1] += point["gamma_A"] * v[:-1]
            return result

        operator = linalg.LinearOperator((width + 1, width + 1), product, dtype=np.float64)
        v, unfinished = linalg.cg(operator, pulled_back(known * y), rtol=1e-5, maxiter=2000, callback=deadline.check)
        f = X @ v[:-1] + v[-1]
        value = point["gamma_A"] * (v[:-1] @ v[:-1]) + f @ (curvature @ f) - 2 * (known * y) @ f + 1
        return Solution(LinearModel(v[:-1].astype(np.float32), float(v[-1])), float(value), not unfinished)
