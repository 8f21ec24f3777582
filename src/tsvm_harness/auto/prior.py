"""The class shares to which candidates are held."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..core.imports import slow_import
from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import SIGMOID, SOFTMAX, Head
from .recipe import Recipe
from .views import View

_MOST_LABELS = 500  # whose scores are compared; the counts of more leave little to correct
_CONCENTRATIONS = 8


@dataclass(frozen=True, eq=False)
class ClassPrior:
    """``shares`` are those of all rows. ``trust`` lowers the scores of classes with next to no labels.

    Hints add log-odds, classes × rows: ``described`` are the descriptions' own, and ``hinted`` what all sources add to
    a candidate's guesses.
    """

    shares: Array
    head: Head = SOFTMAX
    is_given: bool = False
    trust: Array | float = 1
    described: Array | None = None
    without_names: Array | None = None  # ``described``, less what class names give in place of poor descriptions
    hinted: Array | None = None
    tables: Mapping[str, Array] = field(default_factory=dict)  # of each column's errors

    def balanced(self, scores: Array) -> Array:
        """With an offset for each class, under which it gets its share."""
        balanced: Array = scores + self.head.offsets(scores, self.shares)
        return balanced

    def standardised(self, products: Array, spread: float) -> Array:
        """Balanced log-odds, from scores that have no scale of their own."""
        centred = self.head.centred(np.ascontiguousarray(products - products.mean(axis=1, keepdims=True)))
        return self.balanced(centred * (spread * self.trust / self.head.spread(centred)))

    def soft_labels(self, scores: Array, labels: Labels) -> Array:
        """Probabilities, which heed the hints, and in which the labelled rows keep their labels."""
        if self.hinted is not None:
            scores = self.balanced(scores + self.hinted)
        return clamped(self.head.probabilities(scores), labels)


def clamped(soft: Array, labels: Labels) -> Array:
    """Writes what is known into ``soft``, which is classes × rows."""
    soft[:, labels.labelled] = np.where(labels.known.T, labels.present.T, soft[:, labels.labelled])
    return soft


def estimate_prior(view: View, labels: Labels, recipe: Recipe) -> ClassPrior:
    """The posterior mean of the shares, given the labelled counts and a ridge model's mean probabilities on all rows.

    That mean is a mixture of the classes' own means, whatever the labelled rows' shares are (Lipton et al. 2018). It
    updates each of several Dirichlet priors as in a Kalman filter, and these are averaged by their evidence. Half of
    them ignore the counts, in case someone chose how many rows of each class to label.
    """
    counts = _importance_weights(view, labels) @ labels.present if labels.chosen.any() else labels.counts
    classes = len(labels.classes)
    mean, confusion, noise, sizes = _ridge_confusion(view, labels, recipe)
    log_gamma, equal = slow_import("scipy.special").gammaln, bool(np.ptp(counts) <= 1)
    doubt, total, estimates, evidence = recipe.not_random[equal], counts.sum(), [], []
    if_chosen = (
        -total * np.log(classes)
        if equal
        else log_gamma(classes) - log_gamma(classes + total) + log_gamma(counts + 1).sum()
    )
    for each in np.geomspace(*recipe.concentrations, _CONCENTRATIONS).tolist():
        if_random = (
            (log_gamma(counts + each) - log_gamma(each)).sum()
            + log_gamma(classes * each)
            - log_gamma(classes * each + total)
        )
        for weights, log_chance in (
            (each + counts, np.log(1 - doubt) + if_random),
            (each + 0 * counts, np.log(doubt) + if_chosen),
        ):
            shares = weights / weights.sum()
            covariance = (np.diag(shares) - np.outer(shares, shares)) / (weights.sum() + 1)
            sampling = noise * (shares**2 @ (1 / sizes) + 1 / len(labels))
            # The constant keeps the matrix regular along the sum of the shares, which is known.
            variance = confusion @ covariance @ confusion.T + sampling + 1 / classes
            surprise = mean - confusion @ shares
            scaled = np.linalg.solve(variance, surprise)
            estimates.append(np.maximum(shares + covariance @ confusion.T @ scaled, shares / 4))
            evidence.append(log_chance - (surprise @ scaled + np.linalg.slogdet(variance)[1]) / 2)
    shares = np.exp(np.array(evidence) - max(evidence)) @ np.array(estimates)
    return ClassPrior(shares / shares.sum())


def prior_of_tags(view: View, labels: Labels, recipe: Recipe) -> ClassPrior:
    """For several labels a row: each class's smoothed share of the rows in which it is known."""
    weights = _importance_weights(view, labels) if labels.chosen.any() else np.ones(len(labels.labelled))
    counts, answers = weights @ labels.present, weights @ labels.known
    usual = (counts.sum() + 1) / (answers.sum() + max(len(counts), 3))
    shares = (counts + recipe.tag_smoothing) / (answers + recipe.tag_smoothing / usual)
    trust = labels.counts / (labels.counts + recipe.tag_labels)
    return ClassPrior(shares, SIGMOID, trust=trust[:, np.newaxis].astype(np.float32))


def _ridge_confusion(view: View, labels: Labels, recipe: Recipe) -> tuple[Array, Array, Array, Array]:
    """The mean probabilities on all rows; those of each class's rows, each left out; their covariance; those rows."""
    classes = len(labels.classes)
    is_early = labels.present.cumsum(axis=0) <= max(_MOST_LABELS // classes, 5)
    kept = np.flatnonzero((labels.present & is_early).any(axis=1))
    present = labels.present[kept]
    known = view.rows[labels.labelled[kept]]
    shrinkage = view.shrinkage(recipe.share_penalty)
    sizes, targets = np.maximum(present.sum(axis=0), 1), present - 1 / classes
    kernel = known.times_columns(shrinkage).inner_products(known)
    inverse = np.linalg.inv(kernel + np.diag(present @ sizes / sizes.mean()))
    duals = inverse @ targets
    left_out = (targets - duals / np.diag(inverse)[:, np.newaxis]).T
    model = shrinkage[:, np.newaxis] * known.transposed_times(duals.astype(np.float32))
    scores = np.ascontiguousarray((view.rows @ model).T)
    centre = (left_out @ (present / sizes)).mean(axis=1, keepdims=True)
    slope = recipe.share_sharpness * np.log(classes + 1) / (scores.std(axis=1).mean() + 1e-9)
    own, everywhere = (SOFTMAX.probabilities(slope * (each - centre)) for each in (left_out, scores))
    confusion = own @ (present / sizes)
    errors = own - confusion @ present.T
    noise = (errors @ errors.T + np.cov(everywhere)) / (len(kept) - classes + 1)
    # A few rows say little of one class, so both matrices are drawn towards those of classes that are all alike.
    contrast = np.eye(classes) - 1 / classes
    alike = 1 / classes + contrast * (np.trace(confusion) - 1) / (classes - 1)
    trust = sizes / (sizes + recipe.confusion_shrinkage)
    noise = (noise + contrast * (np.trace(noise) + 1e-6) / (classes - 1)) / 2
    return everywhere.mean(axis=1), trust * confusion + (1 - trust) * alike, noise, sizes


def _importance_weights(view: View, labels: Labels) -> Array:
    """What each labelled row would count for in a random sample: a chosen row stands for the rows nearest to it."""
    rows, known = view.coordinates, view.coordinates[labels.labelled]
    nearest = (rows @ known.T - np.square(known).sum(axis=1) / 2).argmax(axis=1)
    return np.bincount(nearest, minlength=len(known)) * (len(known) / len(rows))
