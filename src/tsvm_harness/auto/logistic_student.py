"""One linear model of all classes that learns a blend's labels. New rows then need no graph."""

import numpy as np

from ..core.features import Features
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.problem import Bulky
from ..solvers.many_class import fit_logistic, softmax
from .candidates import Guide

# These were chosen on ten raw-text tasks, with other draws than the benchmark's.
_C, _STEPS, _LABELLED_WEIGHT, _BIAS, _TOPIC_LENGTH = 20, 14, 3, 0.3, 0.6
_SHARPENING = 1.6  # of the teacher's log-odds
_HARDENINGS = 3  # so that given shares hold for the predicted labels, and not only for the probabilities


class Classroom(Bulky):
    """The rows on which students learn.

    Left to the words alone, a student explains its teacher's slips by rare ones. So the LSA ``topics`` of the first
    ``words`` columns join as further columns. They are linear in the words, and fold back into the words' weights.
    """

    def __init__(self, features: Features, topics: Array, words: int) -> None:
        self._words, self._width = features.sparse[:, :words], features.shape[1]
        self._mixture = topics / np.maximum(np.square(topics).sum(axis=0), 1e-6)
        coordinates = self._words @ (self._words.T @ self._mixture)
        self._centre = coordinates.mean(axis=0)
        self._scale = _TOPIC_LENGTH / (float(np.sqrt(coordinates.var(axis=0).sum())) or 1)
        dense = np.hstack([features.dense, self._scale * (coordinates - self._centre)], dtype=np.float32)
        self.rows = Features(features.sparse, dense).with_constant(_BIAS)

    def folded(self, weights: Array) -> tuple[Array, Array]:
        """From columns × classes to the weights and intercepts of the features alone."""
        own, by_topic = weights[: self._width].copy(), self._scale * weights[self._width : -1]
        own[: self._words.shape[1]] += self._words.T @ (self._mixture @ by_topic)
        return own.T, _BIAS * weights[-1] - self._centre @ by_topic


def fit_logistic_student(
    room: Classroom, labels: Labels, rows: Array, teacher: Array, given: Array | None
) -> tuple[Array, Array]:
    """Weights and intercepts, learnt on ``rows``: one for two classes, and otherwise one for each class."""
    scores = _SHARPENING * teacher
    for _ in range(0 if given is None else _HARDENINGS):
        scores = Guide(labels, np.asarray(given), 1).balanced(2 * scores)
    targets = softmax(scores)
    targets[:, labels.labelled] = labels.members()
    costs = _C * np.where(labels.codes < 0, 1, _LABELLED_WEIGHT)
    weights = fit_logistic(room.rows[rows], targets[:, rows], costs[rows], steps=_STEPS)
    return room.folded(weights[:, 1:] - weights[:, :1] if len(targets) == 2 else weights)
