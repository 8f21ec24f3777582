"""Scoring against the labels that were hidden."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.matrices import Array, Sparse, checksum
from ..core.problem import LinearModel, Problem
from ..features.kernel import Nystroem, Rbf
from ..features.transforms import UnitRows, apply_steps
from ..io.dataset import Dataset
from ..model.model import Model
from ..search.tasks import Columns, Observer, products_of
from ..solvers.supervised import linear_svc
from .splits import Split

_CEILING_TOLERANCE = 1e-4  # only its accuracy is wanted, which further steps hardly move


def _share(marks: Array) -> Array:
    """Of each column's rows. Counting a column at a time is many times as quick as a mean."""
    return np.array([np.count_nonzero(column) for column in marks.T]) / len(marks)


def _accuracy(positive: Array, signs: Array) -> Array:
    return _share(positive == (signs[:, np.newaxis] > 0))


@dataclass(frozen=True, eq=False)
class Truth(Observer):
    unlabelled_signs: Array | None
    holdout_X: Sparse
    holdout_signs: Array

    @property
    def holdout_share(self) -> float | None:
        return float(np.mean(self.holdout_signs > 0)) if len(self.holdout_signs) else None

    @cached_property
    def _holdout(self) -> Problem:
        return Problem(self.holdout_X, np.zeros(len(self.holdout_signs), np.int8))

    def columns(self, weights: Array, biases: Array, positive_on_unlabelled: Array) -> Columns:
        columns = {}
        if self.unlabelled_signs is not None:
            columns["acc_U"] = _accuracy(positive_on_unlabelled, self.unlabelled_signs)
        if len(self.holdout_signs):
            positive = products_of(self._holdout, weights) > -biases
            columns |= {"acc_HO": _accuracy(positive, self.holdout_signs), "pos_HO": _share(positive)}
        return columns


@dataclass(frozen=True, eq=False)
class Trial:
    """A split in two halves: the Problem that solvers and rules see, and the Truth that they do not."""

    problem: Problem
    columns: Array  # of the data or the kernel's map, for each column of the problem
    truth: Truth
    kernel_steps: tuple[Nystroem, UnitRows] | tuple[()] = ()

    @classmethod
    def of(cls, split: Split, test: Dataset | None = None, rbf: Rbf | None = None, seed: int = 0) -> "Trial":
        data = split.data
        X, hidden = data.X[split.training], data.signs[split.unlabelled]
        holdout_X, signs = (
            (data.X[split.holdout], data.signs[split.holdout]) if test is None else _test_rows(test, data)
        )
        if steps := rbf.fitted(X, seed) if rbf else ():
            X, holdout_X = (apply_steps(steps, rows).sparse for rows in (X, holdout_X))
        problem, columns = Problem(X, split.visible_labels).compacted()
        truth = Truth(hidden if len(hidden) and hidden.all() else None, holdout_X[:, columns], signs)
        return cls(problem, columns, truth, steps)

    def model_of(self, linear: LinearModel, data: Dataset, origin: dict[str, Any]) -> Model:
        """The model that predicts from rows as they were in the data's file."""
        width = self.kernel_steps[0].gives if self.kernel_steps else data.X.shape[1]
        return Model.binary(
            linear.widened(self.columns, width),
            data.classes,
            transforms=(*data.transforms, *self.kernel_steps),
            schema=data.schema,
            index_base=data.index_base,
            origin=origin | ({"has_rest": True} if data.has_rest else {}),
        )

    def evaluate(self, model: LinearModel) -> dict[str, float]:
        on_unlabelled = model.scores(self.problem.X)[self.problem.unlabelled, np.newaxis]
        columns = self.truth.columns(model.w[np.newaxis], np.array([model.b]), on_unlabelled > 0)
        return {name: float(values[0]) for name, values in columns.items()}

    def ceiling(self) -> float | None:
        """The hold-out accuracy of an SVM that is given the true labels of U."""
        if self.truth.unlabelled_signs is None or not len(self.truth.holdout_signs):
            return None
        y = self.problem.y.copy()
        y[self.problem.unlabelled] = self.truth.unlabelled_signs
        model = linear_svc(self.problem.relabelled(y), 1, intercept=True, tolerance=_CEILING_TOLERANCE)
        return self.evaluate(model)["acc_HO"]


def test_checksum(test: Dataset, trial: Trial) -> str:
    return checksum(test.X.indices, test.X.data, trial.truth.holdout_signs)


def _test_rows(test: Dataset, data: Dataset) -> tuple[Sparse, Array]:
    signs = (test.y == data.classes[1]).astype(np.int8) - (test.y == data.classes[0])
    if (foreign := np.flatnonzero(signs == 0)).size:
        raise InputError(
            f"{test.name}, row {foreign[0] + 1}: a test row needs the label {data.classes[0]} or {data.classes[1]}"
        )
    return test.X, signs
