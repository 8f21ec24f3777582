"""Folds of a Problem. They follow from the labels and the seed alone, so all solvers share them."""

from dataclasses import dataclass, field

import numpy as np

from ..core.matrices import Array
from ..core.problem import Problem

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    held_out: Array  # positions among the labelled rows
    # Rows left out of training; other held-out rows stay in it, unlabelled.
    dropped: Array = field(default_factory=lambda: np.zeros(0, int))

    def training(self, problem: Problem) -> Problem:
        y = problem.y.copy()
        y[problem.labelled[self.held_out]] = 0
        hidden = problem.relabelled(y)
        return hidden.subset(np.delete(np.arange(len(y)), self.dropped)) if len(self.dropped) else hidden


NO_FOLD = Fold(np.zeros(0, int))  # trains on all labels


def stratified_parts(labels: Array, parts: int, rng: np.random.Generator) -> list[Array]:
    """Positions in ``labels``, dealt out class by class."""
    shuffled = rng.permutation(len(labels))
    dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return [np.sort(dealt[part::parts]) for part in range(parts)]


def make_folds(problem: Problem, scheme: str, seed: int) -> list[Fold]:
    """``realssl`` drops a part of L and of U; ``loo`` one labelled row; ``transductive`` only hides labels.

    There are none if a class has a single labelled row.
    """
    labelled, labels = problem.labelled, problem.y[problem.labelled]
    count = min(FOLDS, int(np.sum(labels > 0)), int(np.sum(labels < 0)))
    if count < 2:
        return []
    if scheme == "loo":
        return [Fold(position, labelled[position]) for position in np.arange(len(labels))[:, np.newaxis]]
    rng = np.random.default_rng([seed, 1])
    parts = stratified_parts(labels, count, rng)
    if scheme == "transductive":
        return [Fold(part) for part in parts]
    unlabelled = rng.permutation(problem.unlabelled)
    return [Fold(part, np.concatenate([labelled[part], unlabelled[k::count]])) for k, part in enumerate(parts)]


def fewer_folds(count: int) -> str:
    return f"A class has only {count} labelled rows, so {count} folds were used in place of {FOLDS}."
