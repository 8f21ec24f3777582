"""From a model's scores to probabilities that held-out labels bear out, and to a decision that suits the metric."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..model.head import Head, tempered
from .distil import Linear
from .folds import CrossValidation
from .prior import ClassPrior
from .recipe import Recipe
from .shares import is_no_random_sample

METRICS = ("accuracy", "balanced", "f1")
_STRENGTHS = np.linspace(0, 1, 11)


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A model of all labels, and how those of the folds did. Arrays are classes × rows.

    ``favour`` is the part of the intercepts that favours rare classes. ``probabilities`` are those of the pool's rows,
    and the arrays named ``held_out`` those of the tested rows.
    """

    linear: Linear
    slope: float
    tempering: float
    favour: Array
    probabilities: Array
    held_out_probabilities: Array
    held_out_decisions: Array
    held_out_losses: Array


@dataclass(frozen=True, eq=False)
class Calibrator:
    """``prior`` is that of all labels."""

    validation: CrossValidation
    prior: ClassPrior
    metric: str
    recipe: Recipe

    @cached_property
    def weights(self) -> Array:
        """Of the tested rows."""
        return self.labelled_weights.take(self.validation.tested)

    @cached_property
    def labelled_weights(self) -> Array:
        """Near copies count as one, and a class as much as its share if its count was set."""
        labels, groups, shares = self.validation.labels, self.validation.groups, self.prior.shares
        weights: Array = 1 / np.bincount(groups)[groups]
        if not labels.multi and (self.prior.is_given or is_no_random_sample(labels, shares)):
            weights *= labels.present @ (shares * len(weights) / np.maximum(labels.counts, 1))
        return weights

    def held_out_scores(self, fits: list[Linear]) -> Array:
        """Classes × tested rows."""
        return np.hstack([fit.scores(own) for fit, own in zip(fits, self.validation.held_out, strict=True)])

    def calibrated(self, fits: list[Linear], *, is_logistic: bool = True) -> Calibrated:
        head, recipe = self.prior.head, self.recipe
        scores, held_out = fits[0].scores(), self.held_out_scores(fits)
        if self.validation.labels.multi:
            return self._by_platt(fits[0], scores, held_out)
        # Long texts give every class a greater score without being easier. Few classes cannot show that apart.
        tempering = recipe.tempering * (1 - 1 / (len(scores) - 1))
        usual = float(np.median(scores.std(axis=0)) + 1e-9) ** tempering  # from tempered scores back to plain ones

        if self.prior.is_given and is_logistic:
            offsets = head.centred(_offsets_for_decisions(scores, self.prior.shares, head))
        else:
            shares = (head.probabilities(scores) if is_logistic else head.decisions(scores)).mean(axis=1) + 1e-6
            offsets = usual * self._leaning(tempered(scores, tempering), tempered(held_out, tempering), shares)
        scores, held_out = scores + offsets, held_out + offsets
        slope = best_slope(lambda slope: self._losses(slope * tempered(held_out, tempering)))
        losses, slope = self._losses(slope * tempered(held_out, tempering)), slope * recipe.all_labels_gain
        everywhere, tested = (head.probabilities(slope * tempered(each, tempering)) for each in (scores, held_out))
        favour = _favour(self.metric, everywhere, head) * usual / slope
        linear = Linear(fits[0].block, fits[0].weights, fits[0].intercepts + offsets + favour)
        return Calibrated(
            linear, slope, tempering, favour, everywhere, tested, head.decisions(held_out + favour), losses
        )

    def _by_platt(self, linear: Linear, scores: Array, held_out: Array) -> Calibrated:
        """One slope and one offset serve all classes. The decisions stay as they are."""

        def loss(point: Array) -> float:
            return float(self._losses(math.exp(point[0]) * held_out + point[1]).sum() + point @ point / 8)

        minimize, simplex = slow_import("scipy.optimize").minimize, np.tri(3, 2, -1)
        best = minimize(loss, np.zeros(2), method="Nelder-Mead", tol=0.01, options={"initial_simplex": simplex}).x
        slope, offset, head = math.exp(best[0]), float(best[1]), self.prior.head
        everywhere, tested = (head.probabilities(slope * each + offset) for each in (scores, held_out))
        favour, losses = np.full((len(scores), 1), -offset / slope), self._losses(slope * held_out + offset)
        return Calibrated(linear, slope, 0, favour, everywhere, tested, head.decisions(held_out), losses)

    def _losses(self, log_odds: Array) -> Array:
        losses: Array = self.weights * self.prior.head.losses(log_odds, self.prior.head.softened(self._present))
        return losses

    @cached_property
    def _present(self) -> Array:
        return self.validation.labels.targets[:, self.validation.tested]

    def _leaning(self, scores: Array, held_out: Array, shares: Array) -> Array:
        """Offsets under which the calibrated probabilities have the class shares as their mean.

        Where the scores say little, the largest class then wins. Their own ``shares`` say little then too, and give
        way to the labelled ones.
        """
        head, labels, recipe = self.prior.head, self.validation.labels, self.recipe
        if not labels.counts.all():  # held-out labels cannot speak for a class that has none
            return np.zeros((len(shares), 1), np.float32)
        fair = ~labels.chosen[self.validation.tested]
        counted = (self._present @ (self.weights * fair) + shares) / (self.weights @ fair + 1)
        with_scores = self._losses(best_slope(lambda slope: self._losses(slope * held_out)) * held_out).sum()
        unexplained = min(with_scores / self._losses(head.log_odds(counted[:, np.newaxis], 0)).sum(), 1)
        shares = shares + unexplained**recipe.leaning_power * (counted - shares)
        slope = best_slope(lambda slope: self._losses(slope * held_out + head.offsets(slope * scores, shares)))
        # A handful of labels can hide good scores by chance.
        strength = 1 - 1 / (1 + (float(fair.sum()) / recipe.leaning_labels) ** 4)
        offsets: Array = head.centred(head.offsets(slope * scores, shares)) * (strength / slope)
        return offsets


def _offsets_for_decisions(scores: Array, shares: Array, head: Head) -> Array:
    """Under these the shares hold for the predicted labels, and not only for the probabilities."""
    offsets = np.zeros((len(scores), 1), np.float32)
    for sharpness in (2, 4, 8):
        offsets += head.offsets(sharpness * (scores + offsets), shares) / sharpness
    return offsets


def best_slope(losses: Callable[[float], Array]) -> float:
    """The factor from scores to log-odds under which the rows' ``losses`` are least."""
    best = slow_import("scipy.optimize").minimize_scalar(
        lambda x: losses(math.exp(x)).sum(), bounds=(-4, 4), method="bounded", options={"xatol": 0.005}
    )
    return math.exp(best.x)


def _favour(metric: str, probabilities: Array, head: Head) -> Array:
    """What to add to each class's log-odds.

    Dividing by the class shares maximises the balanced accuracy. For F1, the part of that step is taken under which
    the probabilities themselves promise the best macro F1.
    """
    rarity = -head.centred(head.log_odds(probabilities.mean(axis=1, keepdims=True), 1e-6))

    def expected_f1(strength: float) -> float:
        given = head.decisions(head.log_odds(probabilities, 1e-12) + strength * rarity)
        return float(np.mean(2 * (given * probabilities).sum(axis=1) / ((given + probabilities).sum(axis=1) + 1e-9)))

    favour: Array = rarity * (max(_STRENGTHS, key=expected_f1) if metric == "f1" else metric == "balanced")
    return favour
