"""The candidates' surest guesses, as further labels to tune an encoder on. It would learn a few dozen by heart."""

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import SOFTMAX
from .folds import CrossValidation
from .recipe import Candidate, Recipe


def rows_to_tune_on(labels: Labels, recipe: Recipe) -> Array:
    """They depend on no label's class, so all fits can share their frozen states."""
    least, most = recipe.tuning_rows
    return np.concatenate([labels.labelled[:most], _rows_to_guess(labels, least)])


def _rows_to_guess(labels: Labels, least: int) -> Array:
    return labels.unlabelled[: 0 if labels.multi else max(least - len(labels.labelled), 0)]


def with_pseudo_labels(
    candidates: dict[Candidate, list[Array]], validation: CrossValidation, recipe: Recipe
) -> list[Labels]:
    """The labels of each fit. Candidates count by their prior weights: fitted ones have seen the held-out labels."""
    labels = validation.labels
    if not len(rows := _rows_to_guess(labels, recipe.tuning_rows[0])):
        return validation.visible
    found, total = [], sum(each.weight for each in candidates)
    for fit, visible in enumerate(validation.visible):
        scores = sum(each.weight / total * fits[fit][:, rows].astype(np.float32) for each, fits in candidates.items())
        probabilities, codes = SOFTMAX.probabilities(np.asarray(scores)), visible.codes.copy()
        guesses = probabilities.argmax(axis=0)
        for code, own in enumerate(probabilities):
            guessed = np.flatnonzero(guesses == code)
            surest = guessed[np.argsort(-own[guessed], kind="stable")][: int(recipe.surest * len(guessed))]
            codes[rows[surest]] = code
        found.append(Labels.from_codes(labels.classes, codes))
    return found
