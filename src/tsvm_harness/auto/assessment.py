"""What out-of-fold scores say of a model: its calibration and its accuracy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..model.scores import probabilities, winning_classes
from ..selection.figures import Rate

OVERDISPERSION = 1.6  # folds share their training labels, so their errors are not independent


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
    def slope(self) -> float:
        """From scores to log-odds."""
        return self._calibration[0]

    @property
    def loss(self) -> float:
        """The log loss at that slope."""
        return float(self.row_losses.sum())

    @property
    def row_losses(self) -> Array:
        return self._calibration[1]

    @cached_property
    def _calibration(self) -> tuple[float, Array]:
        softness = 1 / (len(self.codes) + 2)  # Platt's softened targets keep the slope finite

        def losses(log_slope: float) -> Array:
            logs = np.log(np.maximum(probabilities(self.scores, np.exp(log_slope)), 1e-300))
            own = logs[np.arange(len(logs)), self.codes]
            return np.asarray(-self.weights * ((1 - softness) * own + softness * logs.mean(axis=1)))

        best = slow_import("scipy.optimize").minimize_scalar(
            lambda x: losses(x).sum(), bounds=(-4, 4), method="bounded"
        )
        return float(np.exp(best.x)), losses(best.x)
