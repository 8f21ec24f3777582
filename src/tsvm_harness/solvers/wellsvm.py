"""WellSVM (Li, Tsang, Kwok and Zhou 2013): a convex relaxation, solved by adding label vectors one by one."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from ..core.matrices import Array, row_lengths
from ..core.problem import Problem, Solution
from .contract import (
    COUNT,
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
    top_share,
    with_share,
)
from .mixture import Mixture, fit_mixture
from .programs import Program, engine_program
from .supervised import baseline_model
from .svmlin import supervised_in_engine

_LEAST_GAIN = 1e-3  # of the objective


def violated_vector(problem: Problem, mixture: Mixture, share: float) -> Array:
    """Balanced labels ŷ that make ‖Σ α ŷ (x, 1)‖² large: sort the rows by their pull on the longest block so far.

    A row's pull on itself is the same under either label, so it is left out; with it, no label would ever move.
    """
    longest, unlabelled = mixture.squared_lengths.argmax(), problem.unlabelled
    alpha = mixture.alpha[unlabelled]
    own = alpha * mixture.guesses[longest] * row_lengths(problem.X)[unlabelled] ** 2
    return top_share((alpha + 1e-9) * (mixture.scores[unlabelled, longest] - own), share)


def relaxations(problem: Problem, point: Point, settings: Settings) -> Iterator[Mixture]:
    """One for each label vector added, for as long as that lowers the objective."""
    first = top_share(baseline_model(problem).scores(problem.X)[problem.unlabelled], point["R"])
    mixture = fit_mixture(problem, point, first[np.newaxis], settings)
    while True:
        yield mixture
        vector = violated_vector(problem, mixture, point["R"])
        if (mixture.guesses == vector).all(axis=1).any():
            return
        wider = fit_mixture(problem, point, np.vstack([mixture.guesses, vector]), settings, mixture)
        if wider.objective > (1 - _LEAST_GAIN) * mixture.objective:
            return
        mixture = wider


class WellSvm(PointwiseSolver):
    """W, U and R are SvmLin's, and the objective is a relaxation of its. ``T`` is the most label vectors.

    Mixed labels shrink the scores, so b is moved afterwards until a share R of U is positive.
    """

    name = "wellsvm"
    parameters: ClassVar[dict[str, Range]] = {"W": POSITIVE, "U": NON_NEGATIVE, "R": SHARE, "T": COUNT}
    defaults: ClassVar[Point] = {"T": 16}

    @classmethod
    def usual_program(cls) -> Program:
        return engine_program()

    def default_grid(self, share: float) -> Grid:
        return {"W": [3e-3, 1e-2], "U": [1], "R": shares_around(share, 1, 0.04)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return point["W"], -point["U"]

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        if point["U"] == 0 or len(problem.unlabelled) == 0:
            return supervised_in_engine(problem, point, settings)
        deadline = Deadline(self.name, settings)
        for mixture in relaxations(problem, point, settings):
            deadline.check()
            if exhausted := len(mixture.vector_weights) >= point["T"]:
                break
        guesses = top_share(mixture.model.scores(problem.X)[problem.unlabelled], point["R"])
        fit = Solution(mixture.model, mixture.objective, mixture.converged and not exhausted, guesses)
        return with_share(problem, fit, point["R"])
