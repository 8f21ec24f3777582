"""Candidates that start from the hints."""

from dataclasses import replace

import numpy as np

from ...core.labels import Labels
from ...core.matrices import Array
from ...features.neighbours import diffused
from ..prior import ClassPrior
from ..recipe import Recipe
from ..views import View
from .tsvm import GREATEST_LEVERAGE


def described(view: View, labels: Labels, prior: ClassPrior, start: Array | None, recipe: Recipe) -> Array | None:
    """The descriptions' own scores."""
    return None if prior.described is None else prior.balanced(prior.described)


def self_training(view: View, labels: Labels, prior: ClassPrior, start: Array | None, recipe: Recipe) -> Array | None:
    """Ridge regression on the soft labels of all rows, again and again. A row's score leaves out its own pull."""
    if prior.hinted is None or (labels.multi and labels.counts.any() and not prior.tables):  # others then do as well
        return None
    rows, shrinkage = view.rows, view.shrinkage(recipe.hint_penalty, 1)
    leverage = np.clip(rows.squares_times(shrinkage), 0, GREATEST_LEVERAGE)
    own = np.zeros((len(prior.shares), len(rows)), np.float32) if prior.described is None else prior.described
    scores = own
    for _ in range(recipe.hint_rounds):
        guesses = prior.soft_labels(prior.balanced(recipe.hint_sharpness * scores), labels)
        guesses -= guesses.mean(axis=1, keepdims=True)
        model = shrinkage[:, np.newaxis] * rows.transposed_times(guesses.T)
        fitted = ((rows @ model).T - leverage * guesses) / (1 - leverage)
        if view.walk is not None:
            fitted = diffused(fitted.T, view.walk, recipe.hint_smoothing, 3).T
        learnt = replace(prior, trust=1).standardised(fitted, recipe.score_spread)
        scores = (1 - recipe.hint_mix) * learnt + recipe.hint_mix * own
    return prior.balanced(scores)
