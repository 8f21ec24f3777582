"""QN-S3VM (Gieseke et al. 2014): a smooth semi-supervised SVM, minimised by L-BFGS."""

from typing import ClassVar

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..core.problem import LinearModel, Problem, Solution
from .contract import (
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    Deadline,
    Grid,
    Point,
    PointwiseSolver,
    Range,
    Settings,
    shares_around,
)
from .programs import Program, python_program

_ANNEALING = (0, 1e-6, 1e-4, 0.01, 0.1, 0.5, 1)
_SHARPNESS, _BUMP = 20, 3


class SmoothObjective:
    """(1/l)Σ_L ln(1 + exp(20(1 − yf)))/20 + (λ′/u)Σ_U exp(−3f²) + λ‖w‖², with f = w·(x − mean of U) + 2R − 1."""

    def __init__(self, problem: Problem, point: Point) -> None:
        self._X = problem.X.astype(np.float64)
        self._problem, self._lam = problem, point["lam"]
        self._target = 2 * point["R"] - 1
        centred_on = problem.unlabelled if len(problem.unlabelled) else problem.labelled
        self._mean = self._X.T @ (np.bincount(centred_on, minlength=len(problem.y)) / len(centred_on))

    def bias(self, w: Array) -> float:
        return float(self._target - w @ self._mean)

    def __call__(self, w: Array, lam_u: float) -> tuple[float, Array]:
        labelled, unlabelled, y = self._problem.labelled, self._problem.unlabelled, self._problem.y
        f = self._X @ w + self.bias(w)
        shortfall = _SHARPNESS * (1 - y[labelled] * f[labelled])
        softplus = np.logaddexp(0, shortfall)
        bumps = lam_u / max(len(unlabelled), 1) * np.exp(-_BUMP * f[unlabelled] ** 2)
        slopes = np.zeros(len(f))
        slopes[labelled] = -y[labelled] * np.exp(shortfall - softplus) / len(labelled)
        slopes[unlabelled] = -2 * _BUMP * f[unlabelled] * bumps
        value = softplus.mean() / _SHARPNESS + bumps.sum() + self._lam * (w @ w)
        return float(value), self._X.T @ slopes - slopes.sum() * self._mean + 2 * self._lam * w


class QuasiNewton(PointwiseSolver):
    name = "qns3vm"
    parameters: ClassVar[dict[str, Range]] = {"lam": POSITIVE, "lam_u": NON_NEGATIVE, "R": SHARE}

    @classmethod
    def usual_program(cls) -> Program:
        return python_program("scipy")

    def default_grid(self, share: float) -> Grid:
        return {"lam": [1e-4, 1e-3, 1e-2], "lam_u": [0.1, 1], "R": shares_around(share, 1, 0.04)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return point["lam"], -point["lam_u"]

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        minimize = slow_import("scipy.optimize").minimize
        objective, deadline = SmoothObjective(problem, point), Deadline(self.name, settings)
        w = np.zeros(problem.X.shape[1])
        for lam_u in dict.fromkeys(share * point["lam_u"] for share in _ANNEALING):
            options = {"maxiter": 500, "maxcor": 5, "ftol": 1e-7, "gtol": 1e-7}
            result = minimize(objective, w, (lam_u,), "L-BFGS-B", jac=True, callback=deadline.check, options=options)
            w = result.x
        return Solution(LinearModel(w.astype(np.float32), objective.bias(w)), float(result.fun), result.status != 1)
