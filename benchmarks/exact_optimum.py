"""The global optimum of the balanced TSVM objective, by branch and bound. A yardstick for tiny problems."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from tsvm_harness.core.errors import InputError
from tsvm_harness.core.matrices import Array
from tsvm_harness.core.problem import LinearModel, Problem, Solution
from tsvm_harness.solvers.contract import Deadline, Point, Settings
from tsvm_harness.solvers.mixture import row_costs

MAX_UNLABELLED, MAX_ROWS = 30, 200


class ExactSvm:
    """½[W(‖w‖² + b²) + (1/l)Σ_L H(yf)² + (U/u)Σ_U H(ŷf)²], minimised exactly for given labels."""

    def __init__(self, problem: Problem, point: Point) -> None:
        X = problem.X.astype(np.float64)
        self._W, self._X = point["W"], X
        self._kernel = (X @ X.T).toarray() + 1
        self._softened = self._kernel + np.diag(1 / row_costs(problem, point))

    def solve(self, labels: Array) -> tuple[float, Array]:
        """The least objective over the rows whose label is not 0, and the signed dual variables."""
        rows = np.flatnonzero(labels)
        signs, duals = labels[rows], np.zeros(len(labels))
        factor = cholesky(self._softened[rows[:, np.newaxis], rows] * signs * signs[:, np.newaxis], check_finite=False)
        alpha = nnls(factor, solve_triangular(factor, np.ones(len(rows)), trans="T", check_finite=False))[0]
        duals[rows] = alpha * signs
        return float(self._W * alpha.sum() / 2), duals

    def scores(self, duals: Array) -> Array:
        f: Array = self._kernel @ duals
        return f

    def model(self, duals: Array) -> LinearModel:
        return LinearModel(self._X.T @ duals, float(duals.sum()))


def global_optimum(problem: Problem, point: Point, settings: Settings) -> Solution:
    """A further label can only add loss, so the optimum over the labels fixed so far bounds every completion."""
    if len(problem.unlabelled) > MAX_UNLABELLED or len(problem.y) > MAX_ROWS:
        raise InputError(f"the exact solver takes at most {MAX_UNLABELLED} unlabelled rows, and {MAX_ROWS} in all")
    svm, deadline = ExactSvm(problem, point), Deadline("the exact solver", settings)
    positives = int(point["R"] * len(problem.unlabelled) + 0.5)
    quotas = {1: positives, -1: len(problem.unlabelled) - positives}
    best, best_labels = np.inf, problem.y
    pending = [problem.y.astype(np.float64)]
    while pending:
        deadline.check()
        labels = pending.pop()
        for sign, quota in quotas.items():
            if np.sum(labels[problem.unlabelled] == sign) == quota:
                labels[labels == 0] = -sign
        bound, duals = svm.solve(labels)
        if bound >= best:
            continue
        if labels.all():
            best, best_labels = bound, labels
            continue
        # The surest row first: its unlikely label raises the bound most, and is cut soonest.
        f = svm.scores(duals)
        row = int(np.argmax(np.where(labels == 0, np.abs(f), -1)))
        for sign in (-1, 1) if f[row] > 0 else (1, -1):
            pending.append(labels.copy())
            pending[-1][row] = sign
    return Solution(svm.model(svm.solve(best_labels)[1]), best, guesses=best_labels[problem.unlabelled].astype(np.int8))
