"""The CCCP transductive SVM of Collobert et al. (2006), in the engine or in a user's own UniverSVM."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..core.problem import LinearModel, Problem, Solution
from ..runtime.engine import fit_in_engine
from ..runtime.location import user_binary
from .contract import NON_NEGATIVE, POSITIVE, SHARE, Grid, Outcome, Point, Range, Settings, Solver, shares_around
from .external.original_universvm import run_universvm
from .paths import lane_batches
from .programs import Program, engine_program, users_program


def objective(problem: Problem, point: Point, model: LinearModel) -> float:
    """½‖w‖² + cΣ_L H(yf) + zΣ_U min(1 − |S|, H(|f|))."""
    f = model.scores(problem.X)
    known = np.maximum(0, 1 - problem.y * f)[problem.labelled].sum()
    guessed = np.clip(1 - np.abs(f[problem.unlabelled]), 0, 1 - abs(point["S"])).sum()
    return float(model.squared_length / 2 + point["c"] * known + point["z"] * guessed)


class Cccp(Solver):
    """``z``, the cost of an unlabelled row, is U·c·l/u unless it is given."""

    name = "universvm"
    parameters: ClassVar[dict[str, Range]] = {
        "c": POSITIVE,
        "S": Range("above -1 and at most 0", lambda value: -1 < value <= 0),
        "R": SHARE,
        "U": NON_NEGATIVE,
        "z": NON_NEGATIVE,
    }
    defaults: ClassVar[Point] = {"S": -0.3, "U": 1}
    lookalikes: ClassVar[dict[str, str]] = {
        "C": "UniverSVM's -C is the cost of Universum rows, and there are none here; the cost of labelled rows is c",
        "s": "UniverSVM's -s is a ramp for labelled rows, which is not used here; the ramp for unlabelled rows is S",
    }
    takes_binary = True

    @classmethod
    def usual_program(cls) -> Program:
        return engine_program()

    def program(self) -> Program:
        return users_program("universvm", self.binary) if self.binary else self.usual_program()

    def default_grid(self, share: float) -> Grid:
        return {"c": [1, 3, 10, 30], "S": [0, -0.3], "R": shares_around(share, 2, 0.03)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return -point["c"], -point.get("z", point["U"])

    def batches(self, points: Sequence[Point]) -> list[list[int]]:
        return (
            super().batches(points)
            if self.binary
            else lane_batches(points, lambda point: (-point["c"], *point.values()))
        )

    def fit_batch(self, problem: Problem, points: Sequence[Point], settings: Settings) -> Sequence[Outcome]:
        labelled_per_unlabelled = len(problem.labelled) / max(len(problem.unlabelled), 1)
        points = [{"z": point["U"] * point["c"] * labelled_per_unlabelled} | point for point in points]
        if self.binary:
            return [self._fit_through_files(user_binary(self.binary), problem, point, settings) for point in points]
        rows = [[point[name] for name in "czSR"] for point in points]
        return fit_in_engine("cccp", problem, rows, settings.seed, settings.timeout * len(points))

    def _fit_through_files(self, program: Path, problem: Problem, point: Point, settings: Settings) -> Solution:
        model, converged = run_universvm(program, problem, point, timeout=settings.timeout)
        return Solution(model, objective(problem, point, model), converged)
