"""Moving the decision towards rare classes."""

import numpy as np

from ..core.matrices import Array

METRICS = ("accuracy", "balanced", "f1")
_STRENGTHS = np.linspace(0, 1, 11)


def favour_for(metric: str, probabilities: Array) -> Array:
    """What to add to each class's log-odds. ``probabilities`` are those of all rows, calibrated.

    Dividing by the class shares maximises the balanced accuracy. For F1, the part of that step is taken under which
    the probabilities themselves promise the best macro F1.
    """
    rarity = -np.log(np.maximum(probabilities.mean(axis=0), 1e-6))
    rarity -= rarity.mean()

    def expected_f1(strength: float) -> float:
        winners = (probabilities * np.exp(strength * rarity)).argmax(axis=1)
        hits = np.bincount(winners, probabilities[np.arange(len(winners)), winners], len(rarity))
        return float(
            np.mean(2 * hits / (np.bincount(winners, minlength=len(rarity)) + probabilities.sum(axis=0) + 1e-9))
        )

    favour: Array = rarity * (1 if metric == "balanced" else max(_STRENGTHS, key=expected_f1))
    return favour
