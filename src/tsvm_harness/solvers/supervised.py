"""The supervised model that every result is measured against."""

import threading
import warnings

import numpy as np

from ..problem import Array, LinearModel, Problem
from ..support.imports import slow_import

# scikit-learn's LIBLINEAR keeps one random generator for the whole process.
_one_at_a_time = threading.Lock()


def linear_svc(problem: Problem, C: float, *, intercept: bool, weights: Array | None = None) -> LinearModel:
    """A squared-hinge SVM on the labelled rows."""
    with _one_at_a_time:
        LinearSVC = slow_import("sklearn.svm").LinearSVC
        warnings.filterwarnings("ignore", "Liblinear failed to converge")
        labelled = problem.subset(problem.labelled)
        svm = LinearSVC(C=C, fit_intercept=intercept, random_state=0).fit(labelled.X, labelled.y, weights)
    return LinearModel(svm.coef_[0].astype(np.float32), float(svm.intercept_[0]) if intercept else 0.0)


def baseline_model(problem: Problem, *, intercept: bool = False) -> LinearModel:
    """The blog's baseline. It has no intercept: on a few dozen rows, one costs many points.

    Centred columns need one, or the boundary would have to pass through their mean.
    """
    return linear_svc(problem, 10, intercept=intercept)
