"""What out-of-fold scores say of a model: its calibration and its accuracy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..model.scores import probabilities, winning_classes
from ..selection.figures import Rate

OVERDISPERSION = 1.6  # folds share their training labels, so their errors are not independent
# These were chosen on ten raw-text tasks, with other draws than the benchmark's.
_MOST_TEMPERING = 0.75
_ALL_LABELS_GAIN = 1.04  # the model of all labels is right more often than a fold's, at the same scores


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled rows' scores from models that did not see them. ``weights`` make these rows stand for U."""

    scores: Array
    codes: Array
    weights: Array

    def without(self, positions: Array) -> "HeldOut":
        return HeldOut(*(np.delete(part, positions, axis=0) for part in (self.scores, self.codes, self.weights)))

    def accuracy(self) -> Rate:
        return Rate.of(winning_classes(self.scores) == self.codes, self.weights, OVERDISPERSION)

    @property
    def tempering(self) -> float:
        """Long texts give every class a greater score without being easier. Few classes cannot show that apart."""
        return 0 if self.scores.ndim == 1 else _MOST_TEMPERING * (1 - 1 / (self.scores.shape[1] - 1))

    @property
    def slope(self) -> float:
        """From tempered scores to log-odds, for the model of all labels."""
        return _ALL_LABELS_GAIN * self._calibration[0]

    @property
    def usual_slope(self) -> float:
        """From a usual row's plain scores to log-odds."""
        spread = float(np.median(self.scores.std(axis=1))) if self.tempering else 1
        return float(self.slope / (spread + 1e-9) ** self.tempering)

    def probabilities_of(self, scores: Array) -> Array:
        return probabilities(scores, self.slope, self.tempering)

    def on_the_scale_of(self, other: "HeldOut") -> Array:
        """Scores to which ``other``'s calibration gives the probabilities that this one's gives to its own."""
        scaled: Array = self.scores * (self.slope / other.slope) ** (1 / (1 - self.tempering))
        return scaled

    @property
    def loss(self) -> float:
        """The log loss at the best slope."""
        return float(self.row_losses.sum())

    @property
    def row_losses(self) -> Array:
        return self._calibration[1]

    @cached_property
    def _calibration(self) -> tuple[float, Array]:
        softness = 1 / (len(self.codes) + 2)  # Platt's softened targets keep the slope finite

        def losses(log_slope: float) -> Array:
            logs = np.log(np.maximum(probabilities(self.scores, np.exp(log_slope), self.tempering), 1e-300))
            own = logs[np.arange(len(logs)), self.codes]
            return np.asarray(-self.weights * ((1 - softness) * own + softness * logs.mean(axis=1)))

        best = slow_import("scipy.optimize").minimize_scalar(
            lambda x: losses(x).sum(), bounds=(-4, 4), method="bounded"
        )
        return float(np.exp(best.x)), losses(best.x)
