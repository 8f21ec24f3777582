"""What out-of-fold scores say of a model: its calibration, and its accuracy with an interval."""

from dataclasses import dataclass

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..model.scores import probabilities, winning_classes

_OVERDISPERSION = 1.6  # folds share their training labels, so their errors are not independent


@dataclass(frozen=True)
class Accuracy:
    """An estimate of the accuracy on new rows, with a 90 % interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} % (90 % interval {100 * self.low:.1f} to {100 * self.high:.1f})"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled rows' scores from models that did not see them. ``weights`` make these rows stand for U."""

    scores: Array
    codes: Array
    weights: Array

    def without(self, positions: Array) -> "HeldOut":
        return HeldOut(*(np.delete(part, positions, axis=0) for part in (self.scores, self.codes, self.weights)))

    def accuracy(self) -> Accuracy:
        """Jeffreys' interval, on the effective number of rows."""
        value = float(np.average(winning_classes(self.scores) == self.codes, weights=self.weights))
        rows = self.weights.sum() ** 2 / np.square(self.weights).sum() / _OVERDISPERSION
        low, high = slow_import("scipy.special").betaincinv(value * rows + 0.5, (1 - value) * rows + 0.5, [0.05, 0.95])
        return Accuracy(value, min(float(low), value), max(float(high), value))

    def probabilities(self, scores: Array | None = None) -> Array:
        """Calibrated on these rows: their own, or those of other ``scores``."""
        return probabilities(self.scores if scores is None else scores, self.calibration()[0])

    def calibration(self) -> tuple[float, float]:
        """The slope from scores to log-odds, and its log loss. Platt's softened targets keep the slope finite."""
        softness = 1 / (len(self.codes) + 2)

        def loss(log_slope: float) -> float:
            logs = np.log(np.maximum(probabilities(self.scores, np.exp(log_slope)), 1e-300))
            own = logs[np.arange(len(logs)), self.codes]
            return float(-self.weights @ ((1 - softness) * own + softness * logs.mean(axis=1)))

        best = slow_import("scipy.optimize").minimize_scalar(loss, bounds=(-4, 4), method="bounded")
        return float(np.exp(best.x)), float(best.fun)
