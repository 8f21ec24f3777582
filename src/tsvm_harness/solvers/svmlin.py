"""The transductive SVM of Sindhwani and Keerthi (2006), in the engine or in a user's own SvmLin."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..core.problem import LinearModel, Problem, Solution
from ..runtime.engine import fit_in_engine
from ..runtime.location import user_binary
from .contract import (
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    Grid,
    Outcome,
    Point,
    Range,
    Settings,
    Solver,
    powers_of_ten,
    shares_around,
    top_share,
)
from .external.original_svmlin import run_svmlin
from .paths import lane_batches
from .programs import Program, engine_program, users_program


def tsvm_objective(problem: Problem, point: Point, model: LinearModel) -> float:
    """½[W(‖w‖² + b²) + (1/l)Σ_L H(yf)² + (U/u)Σ_U H(|f|)²], the value that SvmLin prints."""
    f = model.scores(problem.X)
    losses = np.maximum(0, 1 - np.where(problem.y == 0, np.abs(f), problem.y * f)) ** 2
    norm = model.squared_length + model.b**2
    guessed = losses[problem.unlabelled].sum() / max(len(problem.unlabelled), 1)
    return float(point["W"] * norm + losses[problem.labelled].mean() + point["U"] * guessed) / 2


def supervised_in_engine(problem: Problem, point: Point, settings: Settings) -> Solution:
    """The objective's minimum at U = 0."""
    return fit_in_engine("multiswitch", problem, [[point["W"], 0, point["R"], 0]], settings.seed, settings.timeout)[0]


class MultiSwitch(Solver):
    name = "svmlin"
    parameters: ClassVar[dict[str, Range]] = {
        "W": POSITIVE,
        "U": NON_NEGATIVE,
        "R": SHARE,
        "S": Range("a whole number from 0 to 1e9", lambda value: 0 <= value <= 1e9 and value % 1 == 0),
    }
    defaults: ClassVar[Point] = {"S": 10000}
    takes_binary = True
    objective_is_svmlins = True
    engine_method = "multiswitch"
    algorithm = 2

    @classmethod
    def usual_program(cls) -> Program:
        return engine_program()

    def program(self) -> Program:
        return users_program("svmlin", self.binary) if self.binary else self.usual_program()

    def default_grid(self, share: float) -> Grid:
        return {"W": powers_of_ten(-4, 4), "U": powers_of_ten(-4, 4), "R": shares_around(share, 6, 0.01)}

    def short_grid(self, share: float) -> Grid:
        return self.default_grid(share) | {"W": powers_of_ten(-4, -2), "U": powers_of_ten(-2, 1)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return point["W"], -point["U"]

    def batches(self, points: Sequence[Point]) -> list[list[int]]:
        return super().batches(points) if self.binary else lane_batches(points, self._lane_of)

    def _lane_of(self, point: Point) -> tuple[float, ...]:
        return point["W"], point["R"], point.get("S", 0)  # one path serves every U

    def fit_batch(self, problem: Problem, points: Sequence[Point], settings: Settings) -> Sequence[Outcome]:
        if self.binary is not None:
            return [self._fit_through_files(user_binary(self.binary), problem, point, settings) for point in points]
        rows = [[point[name] for name in "WURS"] for point in points]
        return fit_in_engine(self.engine_method, problem, rows, settings.seed, settings.timeout * len(points))

    def _fit_through_files(self, program: Path, problem: Problem, point: Point, settings: Settings) -> Solution:
        model, printed = run_svmlin(program, problem, point, algorithm=self.algorithm, timeout=settings.timeout)
        objective = tsvm_objective(problem, point, model) if printed is None else printed
        return Solution(model, objective, guesses=top_share(model.scores(problem.X)[problem.unlabelled], point["R"]))


class Annealing(MultiSwitch):
    name = "svmlin-da"
    parameters: ClassVar[dict[str, Range]] = {"W": POSITIVE, "U": NON_NEGATIVE, "R": SHARE}
    engine_method = "annealing"
    algorithm = 3

    def default_grid(self, share: float) -> Grid:
        return {"W": powers_of_ten(-4, -2), "U": powers_of_ten(-2, 1), "R": shares_around(share, 2, 0.03)}

    def _lane_of(self, point: Point) -> tuple[float, ...]:
        return -point["U"] / point["W"], point["W"], point["R"]
