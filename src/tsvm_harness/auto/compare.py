"""Which model to keep: the best student, unless held-out labels speak for the supervised SVM."""

from dataclasses import dataclass

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..model.scores import leads
from ..selection.class_share import Z_95
from .baseline import supervised_svm
from .calibrate import Calibrated, Calibrator
from .distil import Linear
from .pool import Pool
from .recipe import Recipe

_LEAST_ROWS = 20  # on each side of a boundary, to judge their density


@dataclass(frozen=True, eq=False)
class Comparison:
    """``models`` are the students, and last the supervised SVM. ``picks`` names the one that each fit prefers."""

    labels: Labels
    models: list[Calibrated]
    picks: list[int]
    is_tuned: Array
    finds_no_gap: bool
    baseline_scores: Array  # of the held-out rows

    @property
    def best(self) -> Calibrated:
        return self.models[self.picks[0]]


def compare(students: list[list[Linear]], pool: Pool, calibrator: Calibrator) -> Comparison:
    validation, labels, recipe = calibrator.validation, calibrator.validation.labels, calibrator.recipe
    baselines = [supervised_svm(pool.everything, each) for each in validation.visible]
    models = [*map(calibrator.calibrated, students), calibrator.calibrated(baselines, is_logistic=False)]
    losses = np.array([each.held_out_losses for each in models])
    if not (labels.counts.all() or labels.multi):  # the supervised SVM knows nothing of a class without labels
        losses[-1] = losses.max() + 1
    no_gap = finds_no_gap(pool, labels, models[0].linear, recipe)
    is_tuned = np.array([each.linear.block is not pool.everything for each in models])
    expects_gain = bool(len(labels.unlabelled)) and not no_gap
    picks = []
    for rows in validation.judges:
        own = losses[:, rows]
        if labels.multi and _finds_fewer_tags(models[-1], models[0], labels.targets[:, validation.tested], rows):
            own[-1] = own.max(initial=0) + 1
        picks.append(preferred(own, is_tuned, expects_gain, recipe))
    return Comparison(labels, models, picks, is_tuned, no_gap, calibrator.held_out_scores(baselines))


def preferred(losses: Array, is_tuned: Array, expects_gain: bool, recipe: Recipe) -> int:
    """``losses`` is models × tested rows, with the supervised SVM last.

    A few dozen labels rarely prove a gain, so the best student stays unless the SVM leads by more than the noise.
    Where no gain is to be expected from unlabelled rows, it is the student that has to show a lead.
    """
    student = int((losses.sum(axis=1) + recipe.tuning_lead * is_tuned)[:-1].argmin())
    gaps = losses[student] - losses[-1]
    needed = max(recipe.clear_lead, Z_95 * gaps.std() * np.sqrt(len(gaps))) if expects_gain else -recipe.clear_lead
    return len(losses) - 1 if gaps.sum() > needed else student


def _finds_fewer_tags(svm: Calibrated, student: Calibrated, targets: Array, rows: Array) -> bool:
    """By macro F1. A model that never gives a rare class can have the better log loss, and is of no use."""

    def macro_f1(model: Calibrated) -> float:
        given, present = (model.held_out_decisions & ~np.isnan(targets))[:, rows], (targets == 1)[:, rows]
        sizes = np.maximum(given.sum(axis=1) + present.sum(axis=1), 1)
        return float(np.mean(2 * (given & present).sum(axis=1) / sizes))

    return macro_f1(svm) < macro_f1(student)


def finds_no_gap(pool: Pool, labels: Labels, model: Linear, recipe: Recipe) -> bool:
    """Whether no class of a table of numbers stands apart. Among texts that is usual, and does no harm."""
    if labels.multi or not pool.blocks[0].is_dense:
        return False
    scores = model.scores(labels.unlabelled)
    return all(_crosses_dense_rows(own, recipe) for own in leads(scores.T))


def _crosses_dense_rows(lead: Array, recipe: Recipe) -> bool:
    """Whether rows lie nearly as thick at the boundary, where their lead is 0, as in the middle of the thinner side."""
    sides = lead[lead > 0], lead[lead <= 0]
    if min(map(len, sides)) < _LEAST_ROWS:
        return False
    middles = [float(np.median(side)) for side in sides]
    reach = min(map(abs, middles)) / 2
    at_boundary, *at_middles = (np.sum(np.abs(lead - place) < reach) for place in (0, *middles))
    return bool(at_boundary > recipe.shallow_valley * min(at_middles))
