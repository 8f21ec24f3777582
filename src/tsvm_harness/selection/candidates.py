"""What a selection rule takes and gives. No hidden label, and nothing computed from one, is here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from ..core.matrices import Array
from .class_share import ClassShare

SUPERVISED = -1  # stands for the supervised model among the numbers of the points
# The post prints 0.01, but only 0.1 leaves the 143 of 1,430 points that it reports.
OBJECTIVE_LIMIT, PRINTED_OBJECTIVE_LIMIT = 0.1, 0.01


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """For each labelled row, the score from a model that did not see its label.

    ``scores`` is candidates × labelled rows, NaN where a fit failed; its last row, ``SUPERVISED``, is the
    supervised model's. ``spreads`` holds the standard deviation on U of the model behind each score.
    """

    scores: Array
    spreads: Array
    folds: int


@dataclass(frozen=True, eq=False)
class Candidates:
    """``table`` has a row for each point that was fitted without failure, indexed by the point's number."""

    table: pd.DataFrame
    labels: Array  # of the labelled rows
    regularisation: list[tuple[float, ...]]  # by point number; greater is simpler
    objective_is_svmlins: bool
    supervised_spread: Callable[[], float]
    out_of_fold: OutOfFold | None = None  # None also where a class has too few rows for folds

    def validated(self, *, with_supervised: bool) -> Array:
        """The numbers of the points that were fitted in every fold too. Failing any, the supervised model."""
        numbers = self.table.index.to_numpy()
        if self.out_of_fold is not None:
            numbers = numbers[np.isfinite(self.out_of_fold.scores[numbers]).all(axis=1)]
        return np.append(numbers, SUPERVISED) if with_supervised or not len(numbers) else numbers


@dataclass(frozen=True)
class RuleOptions:
    fof_max: float | Literal["auto"] | None = "auto"
    metric: str = "accuracy"
    share: ClassShare | None = None
    with_supervised: bool = True  # off only where a study measures one solver alone
    kernel: bool = False

    def objective_limit(self, table: pd.DataFrame) -> float | None:
        """A kernel model fits even wrong guesses within the blog's limit, and the least entropy then favours them."""
        if self.fof_max != "auto":
            return self.fof_max
        if not (self.kernel and "U" in table):
            return OBJECTIVE_LIMIT
        # Under U = 1, the guesses weigh too little in the objective to tell good ones from bad.
        least = table.loc[table["U"] >= min(1, table["U"].max()), "objective"].min()
        return float(f"{1.01 * least:.3g}")  # rounded up, to a number that a user can type


class Step(TypedDict):
    """A filter, and the number of points that it left."""

    step: str
    left: int


class Details(TypedDict, total=False):
    """How a rule chose, as ``selection`` in a run's JSON holds it. Points are given by their numbers."""

    # The entropy rules
    steps: list[Step]
    survivors: list[int]
    classes: list[list[int]]
    pick_for_each_R: list[int]
    pick_without_objective_filter: int
    # The rules that average
    weights: dict[int, float]
    # The rules that cross-validate
    folds: int
    metric: str
    tuning: float
    tied: int


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen model is the sum of the points' models, each times its factor."""

    factors: dict[int, float]
    statement: str
    notes: list[str] = field(default_factory=list)
    details: Details = field(default_factory=lambda: Details())

    @property
    def point(self) -> int | None:
        """The number of the chosen point, where the rule chose exactly one."""
        (first, *others) = self.factors
        return None if others or first == SUPERVISED else first


def without_folds() -> Choice:
    note = "A class has only one labelled row, so nothing can be cross-validated."
    return Choice({SUPERVISED: 1.0}, "the supervised model, for want of folds", [note])


@dataclass(frozen=True)
class Rule:
    choose: Callable[[Candidates, RuleOptions], Choice]
    fold_scheme: str | None = None
    limits_objective: bool = False
