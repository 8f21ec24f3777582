"""The supervised squared-hinge SVM. At C = 10 without an intercept it is the baseline."""

from typing import ClassVar

import numpy as np

from ..core.problem import Problem, Solution
from .contract import POSITIVE, Grid, Point, PointwiseSolver, Range, Settings, powers_of_ten
from .programs import Program, python_program
from .supervised import linear_svc


class SupervisedSvm(PointwiseSolver):
    name = "svm"
    parameters: ClassVar[dict[str, Range]] = {"C": POSITIVE, "intercept": Range("0 or 1", (0, 1).__contains__)}
    defaults: ClassVar[Point] = {"intercept": 0}
    supervised = True

    @classmethod
    def usual_program(cls) -> Program:
        return python_program("scipy")

    def default_grid(self, share: float) -> Grid:
        return {"C": powers_of_ten(-1, 3)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return (-point["C"],)

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        model = linear_svc(problem, point["C"], intercept=bool(point["intercept"]))
        hinges = np.maximum(0, 1 - problem.y * model.scores(problem.X))[problem.labelled]
        return Solution(model, float((model.squared_length + model.b**2) / 2 + point["C"] * (hinges @ hinges)))
