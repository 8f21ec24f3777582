"""RealSSL's three metrics. Each takes scores as candidates × rows, and labels of +1 and -1."""

from collections.abc import Callable

import numpy as np

from ..core.checks import one_of
from ..core.imports import slow_import
from ..core.matrices import Array


def accuracy(scores: Array, labels: Array) -> Array:
    accuracies: Array = np.mean((scores > 0) == (labels > 0), axis=1)
    return accuracies


def max_f1(scores: Array, labels: Array) -> Array:
    """The best F1 over all thresholds. No threshold parts equal scores."""
    order = np.argsort(-scores, axis=1, kind="stable")
    found = np.cumsum((labels > 0)[order], axis=1)
    f1 = 2 * found / (np.arange(1, len(labels) + 1) + np.sum(labels > 0))
    last_of_equals = np.diff(np.take_along_axis(scores, order, axis=1), axis=1, append=-np.inf) != 0
    best: Array = np.max(f1 * last_of_equals, axis=1)
    return best


def auroc(scores: Array, labels: Array) -> Array:
    """NaN where the labels hold one class only."""
    positives, negatives = np.sum(labels > 0), np.sum(labels < 0)
    if not (positives and negatives):
        return np.full(len(scores), np.nan)
    ranks = slow_import("scipy.stats").rankdata(scores, axis=1)
    area: Array = (ranks[:, labels > 0].sum(axis=1) - positives * (positives + 1) / 2) / (positives * negatives)
    return area


METRICS: dict[str, Callable[[Array, Array], Array]] = {"accuracy": accuracy, "maxf1": max_f1, "auroc": auroc}


def metric_name(spelling: str) -> str:
    plain = str(spelling).lower().replace("-", "").replace("_", "")
    return one_of("metric", {"f1": "maxf1", "auc": "auroc"}.get(plain, plain), METRICS)
