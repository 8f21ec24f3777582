"""One fit by a user's own SvmLin, through its files."""

import re
from pathlib import Path

import numpy as np

from ...core.errors import SolverError
from ...core.problem import LinearModel, Problem
from ...io.sparse_text import write_labels
from ...runtime.runner import run_program
from ...runtime.scratch import Scratch
from ..contract import Point
from .inputs import link_rows
from .outputs import finite_numbers, reading_output


def parse_weights(text: str, highest_index: int, width: int) -> LinearModel:
    """SvmLin writes weights up to the highest index that it saw, and then the bias."""
    numbers = finite_numbers(text.split(), highest_index + 1, "weights")
    return LinearModel(np.pad(numbers[:-1], (0, width - highest_index)).astype(np.float32), float(numbers[-1]))


def parse_objective(stdout: str) -> float:
    printed = re.findall(r"Objective Value = (\S+)", stdout)[-1:]
    return float(finite_numbers(printed, 1, "objective values")[0])


def run_svmlin(
    program: Path, problem: Problem, point: Point, *, algorithm: int, timeout: float
) -> tuple[LinearModel, float | None]:
    """The model, and the objective that the program prints: none for a supervised fit."""
    supervised = point["U"] == 0 or len(problem.unlabelled) == 0
    if supervised:
        # The original hangs or misreports without unlabelled rows, and -A 1 must not see any.
        training = problem.subset(problem.labelled)
        flags = ["-A", 1, "-W", point["W"] * len(training.y)]
    elif (1 - point["R"]) * len(problem.unlabelled) < 1:
        raise SolverError("error", "SvmLin's result is arbitrary where R leaves less than one negative row")
    else:
        training = problem
        flags = ["-A", algorithm, "-W", point["W"], "-U", point["U"], "-R", point["R"], "-S", int(point["S"])]
    with Scratch() as folder:
        link_rows(folder / "x", training, None)
        write_labels(folder / "y", training.y)
        stdout = run_program(program, [*flags, "x", "y"], folder, timeout)
        with reading_output(program, folder):
            highest_index = int(training.X.indices.max(initial=-1)) + 1
            model = parse_weights((folder / "x.weights").read_text(), highest_index, problem.X.shape[1])
            outputs = finite_numbers((folder / "x.outputs").read_text().split(), len(training.y), "outputs")
            if np.abs(outputs - model.scores(training.X)).max() > 1e-3 * max(1, np.abs(outputs).max()):
                raise ValueError("the outputs do not follow from the weights")
            return model, None if supervised else parse_objective(stdout)
