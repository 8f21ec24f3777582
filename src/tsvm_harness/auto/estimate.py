"""What held-out labels say of a model: its figures, the class shares, and the labels that look wrong."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.matrices import Array
from ..model.familiarity import towards_chance
from ..selection.class_share import ClassShare
from ..selection.figures import Figures, Outcomes, Rate
from ..selection.tag_figures import TagOutcomes
from .calibrate import Calibrated, Calibrator
from .compare import Comparison
from .shares import shares_from_probabilities

LEAST_RANDOM_LABELS = 8  # beside chosen ones; with fewer, the interval spans nearly everything


@dataclass(frozen=True, eq=False)
class Estimate:
    """``rows`` are the pool's rows that some fold held out, and ``outcomes`` what was predicted for them.

    The figures and each class's share of the unlabelled rows rest on those that are a random sample.
    """

    rows: Array
    outcomes: Outcomes | TagOutcomes
    own_probabilities: Array  # of each row's label, as a part of the winner's
    figures: Figures | None = None
    baseline_accuracy: Rate | None = None
    shares: tuple[ClassShare, ...] = ()
    with_hints: Rate | None = None  # the accuracy where the columns of hints are at hand too


def estimate(comparison: Comparison, calibrator: Calibrator, familiarity: Array, with_hints: Rate | None) -> Estimate:
    """Each fold's rows are predicted by the model that this fold prefers, so the estimate allows for that choice."""
    validation, weights, dispersion = calibrator.validation, calibrator.weights, calibrator.recipe.overdispersion
    labels, tested, models = validation.labels, validation.tested, comparison.models
    rows, everyone = labels.labelled[tested], np.arange(len(tested))
    codes, own = labels.codes[rows], np.repeat(comparison.picks, list(map(len, validation.held_out)))
    probabilities = np.array([each.held_out_probabilities for each in models])[own, :, everyone]
    given = np.array([each.held_out_decisions for each in models])[own, :, everyone]
    if labels.multi:
        tags = TagOutcomes(labels.targets.T[tested], given, probabilities, weights, dispersion)
        return _of_tags(tags, comparison.baseline_scores, calibrator, with_hints)
    winners = given.argmax(axis=1)
    sure = towards_chance(probabilities, familiarity[rows])[everyone, winners]
    outcomes, fair = Outcomes(codes, winners, sure, weights, dispersion), ~labels.chosen[tested]
    doubts, misses = probabilities[everyone, codes] / probabilities.max(axis=1), _misses(comparison.best, calibrator)
    if not fair.any() or (labels.chosen.any() and fair.sum() + len(misses.codes) < LEAST_RANDOM_LABELS):
        return Estimate(rows, outcomes, doubts)
    supervised = replace(outcomes, winners=comparison.baseline_scores.argmax(axis=0))
    errors = labels.present[tested] - probabilities
    return Estimate(
        rows,
        outcomes,
        doubts,
        (outcomes.of_rows(fair) + misses).figures(list(map(str, labels.classes))),
        (supervised.of_rows(fair) + misses).accuracy(),
        shares_from_probabilities(labels, comparison.best.probabilities.mean(axis=1), errors[fair], weights[fair]),
        with_hints,
    )


def _misses(model: Calibrated, calibrator: Calibrator) -> Outcomes:
    """A random row that is its class's only label stands for the classes that have none yet (Good 1953).

    Without its label, it would be given the likeliest of the other classes.
    """
    labels, only = calibrator.validation.labels, calibrator.validation.only_labels
    only = only[~labels.chosen[only]]
    others = (model.probabilities[:, labels.labelled[only]].T + 1e-12) * ~labels.present[only]
    codes, sure = labels.codes[labels.labelled[only]], others.max(axis=1) / others.sum(axis=1)
    return Outcomes(codes, others.argmax(axis=1), sure, calibrator.labelled_weights[only])


def _of_tags(outcomes: TagOutcomes, baseline: Array, calibrator: Calibrator, with_hints: Rate | None) -> Estimate:
    """The baseline's figure is its micro F1, and the shares are those of the random labelled rows."""
    labels, tested = calibrator.validation.labels, calibrator.validation.tested
    names, fair = list(map(str, labels.classes)), ~labels.chosen[tested]
    doubts = np.abs(1 - outcomes.targets - outcomes.probabilities)
    if not fair.all() and fair.sum() < LEAST_RANDOM_LABELS:
        return Estimate(labels.labelled[tested], outcomes, doubts)
    own, supervised = (each.of_rows(fair) for each in (outcomes, replace(outcomes, given=baseline.T > 0)))
    rates = [
        Rate.of(targets[known], own.weights[known], 1) if (known := ~np.isnan(targets)).any() else Rate(0.5, 0, 1)
        for targets in own.targets.T
    ]
    shares = tuple(ClassShare(each.value, each.low, each.high, each.value, "estimated", False) for each in rates)
    f1 = supervised.figures(names).f1_rates
    return Estimate(labels.labelled[tested], outcomes, doubts, own.figures(names), f1 and f1[0], shares, with_hints)
