"""Naive Bayes by expectation maximisation (Nigam et al. 2000), from another candidate's scores or from none."""

import numpy as np

from ...core.labels import Labels
from ...core.matrices import Array
from ..prior import ClassPrior
from ..recipe import Recipe
from ..views import View


def naive_bayes(view: View, labels: Labels, prior: ClassPrior, start: Array | None, recipe: Recipe) -> Array | None:
    if view.terms is None:
        return None
    scores = np.zeros((len(labels.classes), len(labels)), np.float32) if start is None else start
    for _ in range(recipe.bayes_steps):
        products = view.terms.fitted(prior.soft_labels(scores, labels))[1]
        scores = prior.standardised(products, recipe.bayes_spread)
    return scores
