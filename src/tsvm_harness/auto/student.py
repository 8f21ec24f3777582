"""One linear model, on the plain features, that learns the engine's blend. So new rows need no graph."""

import numpy as np

from ..core.features import Features
from ..core.matrices import Array
from ..core.problem import LinearModel
from ..solvers.supervised import fit_svm

# These were chosen on the twelve tasks of the suite, with seeds from 1000.
_C = 1.25
_SURE = 0.4  # a teacher's score from which a row counts fully
_LABELLED_WEIGHT = 2
_OWN_PULL = 0.5  # roughly the part of its dual variable by which a row moves its own score


def fit_student(X: Features, y: Array, lead: Array) -> LinearModel:
    """Rows keep their label in ``y``, and take the sign of ``lead`` where it is 0."""
    signs = np.where(y == 0, np.where(lead > 0, 1, -1), y)
    weights = np.where(y == 0, np.clip(np.abs(lead) / _SURE, 0.01, 1), _LABELLED_WEIGHT)
    model = fit_svm(X, signs, _C * weights, intercept=True)
    # On new rows the smaller class comes out short. Scores without each row's own pull stand in for
    # new rows, and the threshold goes where they give the teacher's share.
    scores = model.scores(X)
    duals = 2 * _C * weights * signs * np.maximum(0, 1 - signs * scores)
    own_pull = _OWN_PULL * min(1, X.shape[1] / X.shape[0]) * X.lengths() ** 2
    threshold = np.quantile(scores - own_pull * duals, np.mean(signs < 0))
    return LinearModel(model.w, model.b - float(np.clip(threshold, -0.5, 0.5)))
