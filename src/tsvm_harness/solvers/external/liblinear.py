"""Supervised SVMs and logistic regression, through LIBLINEAR's ``train``."""

import shutil
from pathlib import Path
from typing import ClassVar

import numpy as np

from ...core.errors import InputError
from ...core.problem import LinearModel, Problem, Solution
from ...io.sparse_text import write_rows
from ...runtime.location import user_binary
from ...runtime.runner import run_program
from ...runtime.scratch import Scratch
from ..contract import POSITIVE, Grid, Point, PointwiseSolver, Range, Settings, powers_of_ten
from ..programs import Program, users_program, vendor_program
from .outputs import finite_numbers, reading_output
from .vendor import built_program

LOSSES = {0: "logistic", 1: "squared_hinge", 2: "squared_hinge", 3: "hinge", 7: "logistic"}


def parse_model(text: str, width: int) -> LinearModel:
    """The weights speak for the first label in the file; we turn them to speak for the greater one."""
    head, _, body = text.partition("\nw\n")
    header = {words[0]: words[1:] for words in map(str.split, head.splitlines())}
    first, second = finite_numbers(header["label"], 2, "labels")
    features, bias = int(header["nr_feature"][0]), float(header["bias"][0])
    numbers = np.sign(first - second) * finite_numbers(body.split(), features + (bias >= 0), "weights")
    w = np.pad(numbers[:features], (0, width - features))
    return LinearModel(w.astype(np.float32), float(numbers[-1] * bias) if bias >= 0 else 0.0)


def objective(labelled: Problem, point: Point, model: LinearModel) -> float:
    """½‖w‖² + cΣ loss, where the weight of the bias feature is part of w."""
    margins, loss = labelled.y * model.scores(labelled.X), LOSSES[int(point["s"])]
    hinges = np.maximum(0, 1 - margins)
    losses = np.logaddexp(0, -margins) if loss == "logistic" else hinges if loss == "hinge" else hinges**2
    bias_weight = model.b / point["B"] if point["B"] > 0 else 0
    return float((model.squared_length + bias_weight**2) / 2 + point["c"] * losses.sum())


class LibLinear(PointwiseSolver):
    name = "liblinear"
    parameters: ClassVar[dict[str, Range]] = {
        "c": POSITIVE,
        "s": Range("0 or 7 (logistic), 1 or 2 (squared hinge), or 3 (hinge)", LOSSES.__contains__),
        "B": Range("the value of the bias feature, or -1 for none", lambda value: -1 <= value <= 1e15),
    }
    defaults: ClassVar[Point] = {"s": 2, "B": -1}
    takes_binary = True
    supervised = True

    @classmethod
    def usual_program(cls) -> Program:
        return vendor_program("liblinear")

    def program(self) -> Program:
        if self.binary:
            return users_program("liblinear", self.binary)
        if self._executable() == built_program("liblinear", "train"):
            return self.usual_program()
        return Program("LIBLINEAR (liblinear-train on PATH)", "", self.usual_program().licence)

    def _executable(self) -> Path:
        if self.binary:
            return user_binary(self.binary)
        found = built_program("liblinear", "train") or shutil.which("liblinear-train")
        if found is None:
            raise InputError("LIBLINEAR is not built or on PATH; run `harness solvers build liblinear`")
        return Path(found).absolute()

    def default_grid(self, share: float) -> Grid:
        return {"c": powers_of_ten(-1, 3), "s": [2, 0]}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return (-point["c"],)

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        program, labelled = self._executable(), problem.subset(problem.labelled)  # 0 would be a third class
        with Scratch() as folder:
            write_rows(folder / "train", labelled.X, labelled.y)
            flags = ["-s", int(point["s"]), "-c", point["c"], "-B", point["B"], "-e", 1e-4]
            run_program(program, [*flags, "train", "model"], folder, settings.timeout)
            with reading_output(program, folder):
                model = parse_model((folder / "model").read_text(), problem.X.shape[1])
        return Solution(model, objective(labelled, point, model))
