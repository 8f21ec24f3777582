"""One linear model, the student, learns a blend's soft labels. New rows then need no graph."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..features.blocks import Block
from ..features.term_rates import TermRates
from ..runtime.executors import Runtime
from ..solvers.many_class import fit_logistic
from .blend import Teacher
from .folds import CrossValidation
from .mixture import at_shown_shares
from .pool import Pool
from .prior import ClassPrior, clamped
from .recipe import BAYES, Recipe, Student
from .views import BIAS

_OUT_OF_REACH = 20  # in log-odds, for a class that has no share


@dataclass(frozen=True, eq=False)
class Linear:
    """A model of a ``block``'s features. ``weights`` is features × classes, and ``intercepts`` a column."""

    block: Block
    weights: Array
    intercepts: Array

    def scores(self, rows: Array | None = None) -> Array:
        """Classes × rows, for all of the block's rows or for these."""
        features = self.block.features if rows is None else self.block.features[rows]
        return np.ascontiguousarray((features @ self.weights).T + self.intercepts)


def distil_all(
    pools: list[Pool],
    validation: CrossValidation,
    teachers: list[Teacher],
    priors: list[ClassPrior],
    recipe: Recipe,
    runtime: Runtime,
) -> list[list[Linear]]:
    """For each of the recipe's students, one for each fit."""
    fits = list(zip(pools, teachers, validation.visible, validation.held_out, priors, strict=True))
    labels = validation.labels
    can_choose = validation.folds and len(labels.labelled) >= recipe.labelled_for_choice * len(labels)
    work = [
        partial(distil, pool.everything, pool.views.terms, teacher, visible, held_out, prior, student, recipe)
        for student in recipe.students[: None if can_choose else 1]
        for pool, teacher, visible, held_out, prior in fits
    ]
    taught = runtime.results("teaching", work)
    return [taught[first : first + len(fits)] for first in range(0, len(taught), len(fits))]


def distil(
    block: Block,
    terms: TermRates | None,
    teacher: Teacher,
    labels: Labels,
    held_out: Array,
    prior: ClassPrior,
    settings: Student,
    recipe: Recipe,
) -> Linear:
    """A logistic regression that does not see the ``held_out`` rows at all, so that they stand for new ones."""
    prior, scores = at_shown_shares(teacher.scores, labels, prior, recipe)
    rows, targets = block.features.with_constant(BIAS), prior.head.probabilities(scores)
    targets += settings.trust * (clamped(targets.copy(), labels) - targets)
    costs = np.full(len(rows), settings.cost, float)
    targets[:, held_out] = costs[held_out] = 0
    if labels.multi:
        start = prior.head.log_odds(prior.shares[:, np.newaxis], 1e-7).astype(np.float32)  # too far for a few steps
        weights = fit_logistic(rows, targets, costs, prior.head, steps=recipe.student_steps, offsets=start)
        return _at_shares(Linear(block, weights[:-1], BIAS * weights[-1:].T), prior.shares)
    weights = fit_logistic(rows, targets, costs, prior.head, steps=recipe.student_steps)
    student = Linear(block, weights[:-1], BIAS * weights[-1:].T)
    size = recipe.student_bayes * sum(part for each, part in teacher.parts.items() if each.method == BAYES)
    return _with_naive_bayes(student, terms, targets, prior, size) if terms and size else student


def _at_shares(student: Linear, shares: Array) -> Linear:
    """Each class is given to its share of the rows. Its own few labels could not place its threshold."""
    ranked = np.pad(np.sort(student.scores())[:, ::-1], [(0, 0), (1, 1)], "edge")
    ranked[:, 0] += _OUT_OF_REACH
    places = np.minimum(np.rint(shares * len(student.block.features)), len(student.block.features)).astype(int)
    thresholds = np.take_along_axis(ranked, places[:, np.newaxis] + [0, 1], axis=1).mean(axis=1, keepdims=True)
    return Linear(student.block, student.weights, student.intercepts - thresholds)


def _with_naive_bayes(student: Linear, terms: TermRates, targets: Array, prior: ClassPrior, size: float) -> Linear:
    """Adds naive Bayes, at ``size`` times the student's own spread, and keeps the student's class shares.

    A logistic student stops at the terms that settle its training rows. Naive Bayes also knows the rarer ones, on
    which a new row may depend.
    """
    own, (rates, scores) = student.scores(), terms.fitted(targets)
    factor, centres = size * float(own.std() / (scores.std(axis=1).mean() + 1e-9)), scores.mean(axis=1, keepdims=True)
    mixed, weights = (own + factor * (scores - centres)) / (1 + size), student.weights.copy()
    weights[: len(rates)] += factor * rates / student.block.first_scale
    offsets = prior.head.offsets(mixed, prior.head.probabilities(own).mean(axis=1))
    intercepts = (student.intercepts - factor * centres) / (1 + size) + offsets
    return Linear(student.block, weights / np.float32(1 + size), intercepts)
