"""Joachims' transductive SVM, through SVMlight's ``svm_learn``."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from ...core.errors import InputError
from ...core.matrices import Array
from ...core.problem import LinearModel, Problem, Solution
from ...runtime.location import user_binary
from ...runtime.runner import run_program
from ...runtime.scratch import Scratch
from ..contract import POSITIVE, SHARE, Grid, Point, PointwiseSolver, Range, Settings, shares_around
from ..programs import Program, users_program, vendor_program
from .inputs import link_rows
from .outputs import finite_numbers, parse_support_vectors, reading_output
from .vendor import built_program


def parse_model(text: str, width: int) -> LinearModel:
    """w = Σ coefficient·x, and b is minus the threshold."""
    lines = text.splitlines()
    kernel, vectors_plus_one, threshold = finite_numbers(
        [lines[k].split("#")[0] for k in (1, 9, 10)], 3, "header values"
    )
    if kernel != 0:
        raise ValueError("the kernel is not linear")
    rows, coefficients = parse_support_vectors(lines[11:], int(vectors_plus_one) - 1, width)
    return LinearModel((rows.T @ coefficients).astype(np.float32), -float(threshold))


def parse_guesses(text: str, count: int) -> Array:
    """The first pair of each line names the label; its number is no decision value."""
    labels = [line.split()[0].split(":")[1] for line in text.splitlines()]
    return finite_numbers(labels, count, "guessed labels").astype(np.int8)


def objective(problem: Problem, point: Point, model: LinearModel, guesses: Array) -> float:
    """½‖w‖² + cΣ_L H(yf) + cΣ_U k·H(ŷf), where k = (1 − R)/R for positive guesses and 1 otherwise."""
    labels, costs = problem.y.astype(float), np.full(len(problem.y), point["c"], float)
    labels[problem.unlabelled] = guesses
    costs[problem.unlabelled[guesses > 0]] *= (1 - point["R"]) / point["R"]
    return float(model.squared_length / 2 + costs @ np.maximum(0, 1 - labels * model.scores(problem.X)))


class SvmLight(PointwiseSolver):
    name = "svmlight"
    parameters: ClassVar[dict[str, Range]] = {"c": POSITIVE, "R": SHARE}
    takes_binary = True

    @classmethod
    def usual_program(cls) -> Program:
        return vendor_program("svmlight")

    def program(self) -> Program:
        self._executable()
        return users_program("svmlight", self.binary) if self.binary else self.usual_program()

    def _executable(self) -> Path:
        found = user_binary(self.binary) if self.binary else built_program("svmlight", "svm_learn")
        if found is None:
            raise InputError(
                "SVMlight is not built; run `harness solvers build svmlight` (for non-commercial use only)"
            )
        return found

    def default_grid(self, share: float) -> Grid:
        return {"c": [1, 10], "R": shares_around(share, 1, 0.04)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return (-point["c"],)

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        program, count = self._executable(), len(problem.unlabelled)
        with Scratch() as folder:
            link_rows(folder / "train", problem, problem.y)
            flags = ["-v", 1, "-c", point["c"], "-p", point["R"], "-l", "guesses"]
            run_program(program, [*flags, "train", "model"], folder, settings.timeout)
            with reading_output(program, folder):
                model = parse_model((folder / "model").read_text(), problem.X.shape[1])
                guesses = parse_guesses((folder / "guesses").read_text() if count else "", count)
        return Solution(model, objective(problem, point, model, guesses), guesses=guesses)
