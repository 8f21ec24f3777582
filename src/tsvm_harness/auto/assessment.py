"""What out-of-fold scores say of a model: its calibration, and its accuracy with an interval."""

from dataclasses import dataclass

import numpy as np

from ..model.model import probabilities, winning_classes
from ..problem import Array
from ..support.imports import slow_import

_Z = 1.645  # of a 90 % interval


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
        """Wilson's interval, on the effective number of rows."""
        value = float(np.average(winning_classes(self.scores) == self.codes, weights=self.weights))
        rows = self.weights.sum() ** 2 / np.square(self.weights).sum()
        centre = (value * rows + _Z**2 / 2) / (rows + _Z**2)
        half = _Z * np.sqrt(rows * value * (1 - value) + _Z**2 / 4) / (rows + _Z**2)
        return Accuracy(value, float(np.clip(centre - half, 0, value)), float(np.clip(centre + half, value, 1)))

    def calibration(self) -> tuple[float, float]:
        """The slope from scores to log-odds, and its log loss. Platt's softened targets keep the slope finite."""
        softness = 1 / (len(self.codes) + 2)

        def loss(log_slope: float) -> float:
            logs = np.log(np.maximum(probabilities(self.scores, np.exp(log_slope)), 1e-300))
            own = logs[np.arange(len(logs)), self.codes]
            return float(-self.weights @ ((1 - softness) * own + softness * logs.mean(axis=1)))

        best = slow_import("scipy.optimize").minimize_scalar(loss, bounds=(-4, 4), method="bounded")
        return float(np.exp(best.x)), float(best.fun)
