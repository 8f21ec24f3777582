"""The class shares that scores show by how they cluster. A few labels cannot count a class, but they can find it."""

from dataclasses import replace

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import SOFTMAX
from .prior import ClassPrior, clamped
from .recipe import Recipe


def at_shown_shares(scores: Array, labels: Labels, prior: ClassPrior, recipe: Recipe) -> tuple[ClassPrior, Array]:
    """The prior with those shares, and the scores balanced to them."""
    if prior.is_given or not recipe.has_mixture:
        return prior, prior.balanced(scores) if labels.multi else scores
    if labels.multi:
        prior = replace(prior, shares=_shares_of_tags(scores, labels, prior.shares, recipe))
    else:
        prior = replace(prior, shares=_shares_of_classes(scores, labels, recipe))
    return prior, prior.balanced(recipe.sharpening * scores)


def memberships(points: Array, members: Array, freedom: int) -> Array:
    """A step of expectation maximisation for round Gaussians of one variance, in ``freedom`` dimensions.

    ``points`` is coordinates × rows, and ``members`` components × rows. Axes before these are separate mixtures.
    """
    sizes = members.sum(axis=-1, keepdims=True) + 1e-3
    means = members @ points.swapaxes(-1, -2) / sizes
    squares = np.square(means).sum(axis=-1, keepdims=True)
    within = np.square(points).sum(axis=(-2, -1), keepdims=True) - (sizes * squares).sum(axis=-2, keepdims=True)
    variance = np.maximum(within, 0) / (points.shape[-1] * freedom) + 1e-6
    return SOFTMAX.probabilities((means @ points - squares / 2) / variance + np.log(sizes))


def _shares_of_classes(scores: Array, labels: Labels, recipe: Recipe) -> Array:
    """A further component takes the rows that belong nowhere. Without it, they would all swell one class."""
    members = clamped(SOFTMAX.probabilities(recipe.mixture_sharpness * scores), labels)
    if len(scores) <= recipe.clustered_classes:
        points = SOFTMAX.centred(scores)
        members = np.vstack([(1 - recipe.background) * members, np.full_like(members[0], recipe.background)])
        members = memberships(points - points.mean(axis=1, keepdims=True), members, len(scores) - 1)[:-1]
    sizes: Array = clamped(members, labels).sum(axis=1) + 1e-3
    return sizes / float(sizes.sum())


def _shares_of_tags(scores: Array, labels: Labels, counted: Array, recipe: Recipe) -> Array:
    """Each class has a mixture of its own. The ``counted`` shares keep their sum, and weigh by their labels."""
    points = (scores - scores.mean(axis=1, keepdims=True))[:, np.newaxis]
    highest = [own > np.quantile(own, 1 - share) for own, share in zip(scores, counted, strict=True)]
    tagged = clamped(np.array(highest, np.float32), labels)
    for _ in range(recipe.tag_mixture_steps):
        tagged = clamped(memberships(points, np.stack([tagged, 1 - tagged], axis=1), 1)[:, 0], labels)
    part = recipe.tag_mixture_labels / (recipe.tag_mixture_labels + labels.counts)
    shares = counted ** (1 - part) * (tagged.mean(axis=1) + 1e-9) ** part
    return np.asarray(np.minimum(shares * counted.sum() / shares.sum(), (1 + counted) / 2))
