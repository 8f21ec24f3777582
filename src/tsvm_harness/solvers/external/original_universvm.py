"""One fit by a user's own UniverSVM, through its files."""

from pathlib import Path

import numpy as np

from ...core.problem import LinearModel, Problem
from ...runtime.runner import run_program
from ...runtime.scratch import Scratch
from ..contract import Point
from .inputs import link_rows
from .outputs import finite_numbers, parse_support_vectors, reading_output


def parse_model(text: str, width: int) -> LinearModel:
    """w = Σ coefficient·x + alpha0·(mean of the unlabelled rows, which follow the support vectors)."""
    head, _, body = text.partition("\nSV\n")
    header = dict(line.split() for line in head.splitlines())
    b, pull, count = finite_numbers([header["b0"], header.get("alpha0", "0"), header["total_sv"]], 3, "header values")
    rows, coefficients = parse_support_vectors(body.splitlines(), int(count), width)
    if unlabelled := len(coefficients) - int(count):
        coefficients[int(count) :] = pull / unlabelled
    return LinearModel((rows.T @ coefficients).astype(np.float32), float(b))


def run_universvm(program: Path, problem: Problem, point: Point, *, timeout: float) -> tuple[LinearModel, bool]:
    """The model, and whether the program converged."""
    training, flags = problem.subset(problem.labelled), []
    if point["z"] > 0 and len(problem.unlabelled):
        training, flags = problem, ["-z", point["z"], "-S", point["S"], "-w", round(2 * point["R"] - 1, 12)]
    with Scratch() as folder:
        link_rows(folder / "train", training, np.where(training.y == 0, -3, training.y))  # 0 would be positive
        stdout = run_program(program, ["-c", point["c"], *flags, "train", "model"], folder, timeout)
        with reading_output(program, folder):
            model = parse_model((folder / "model").read_text(), problem.X.shape[1])
    return model, "Max number of loops exceeded" not in stdout
