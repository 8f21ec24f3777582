"""The positive share of U, from the labelled counts and from where U's scores lie between the two classes'."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..core.matrices import Array

_SHARES = np.linspace(0.0025, 0.9975, 399)
# The prior chance that L was not drawn at random from U. Equal counts are often made on purpose.
_DOUBT, _DOUBT_IF_EQUAL = 0.02, 0.5
_VARIANCE_PRIOR, _PRIOR_ROWS = 0.6, 3  # keep a handful of agreeing scores from looking exact


@dataclass(frozen=True)
class ClassShare:
    """``source`` is ``given``, ``estimated``, or ``labelled`` where L's share had to be assumed.

    ``low`` and ``high`` bound a 90 % interval. ``differs`` says that L is no random sample of U.
    """

    value: float
    low: float
    high: float
    labelled: float
    source: str
    differs: bool = False

    @property
    def deviation(self) -> float:
        return (self.high - self.low) / 3.29

    def class_weights(self, labels: Array) -> Array:
        """For each labelled row, the weight that makes L stand for U."""
        if not self.differs:
            return np.ones(len(labels))
        return np.where(labels > 0, self.value / self.labelled, (1 - self.value) / (1 - self.labelled))

    def summary(self) -> dict[str, Any]:
        return asdict(self) | {"statement": str(self)}

    def __str__(self) -> str:
        if self.source == "given":
            return f"{self.value:.1%} of the unlabelled rows, as given"
        if self.source == "labelled":
            return f"assumed to be the labelled share, {self.value:.1%}"
        estimate = f"about {self.value:.0%} of the unlabelled rows ({self.low:.0%} to {self.high:.0%})"
        if self.differs:
            return f"{estimate}, which differs from the {self.labelled:.0%} among the labelled ones"
        return f"{estimate}, assuming that the labelled ones ({self.labelled:.0%}) are a random sample"


def given_share(value: float, labels: Array) -> ClassShare:
    return ClassShare(value, value, value, float(np.mean(labels > 0)), "given", differs=True)


def labelled_share(labels: Array) -> ClassShare:
    share = float(np.mean(labels > 0))
    return ClassShare(share, *_interval(_from_counts(labels)), share, "labelled")


def estimate_share(labels: Array, folds: list[tuple[Array, Array, Array]], classes: int = 2) -> ClassShare:
    """Each fold gives its held-out positions in ``labels``, their scores, and the same model's scores on U.

    The mean of a bounded score over U is a mixture of the two classes' means, whatever L's own share is.
    ``classes`` counts the classes of which the positive one is set against the rest.
    """
    standard = [
        ((own - on_u.mean()) / (on_u.std() or 1), (on_u - on_u.mean()) / (on_u.std() or 1)) for _, own, on_u in folds
    ]
    positions = np.concatenate([held for held, _, _ in folds])
    scores = np.concatenate([own for own, _ in standard])
    middle = (scores[labels[positions] > 0].mean() + scores[labels[positions] < 0].mean()) / 2
    bounded = np.bincount(positions, np.tanh(scores - middle)) / np.bincount(positions)
    on_unlabelled = np.mean([np.tanh(on_u - middle).mean() for _, on_u in standard])

    groups = bounded[labels > 0], bounded[labels < 0]
    pooled = (sum(group.var() * len(group) for group in groups) + _VARIANCE_PRIOR * np.tanh(1) ** 2) / len(labels)
    positive_error, negative_error = (
        (group.var() * len(group) + _PRIOR_ROWS * pooled) / (len(group) + _PRIOR_ROWS - 1) / len(group)
        for group in groups
    )
    variance = (
        _SHARES**2 * positive_error + (1 - _SHARES) ** 2 * negative_error + (bounded.var() + pooled) / len(folds[0][2])
    )
    expected = _SHARES * groups[0].mean() + (1 - _SHARES) * groups[1].mean()
    log_likelihood = -0.5 * ((on_unlabelled - expected) ** 2 / variance + np.log(variance))
    likelihood = np.exp(log_likelihood - log_likelihood.max())

    doubt = _DOUBT_IF_EQUAL if abs(len(groups[0]) - len(labels) / classes) < 1 else _DOUBT
    drawn, chosen = (1 - doubt) * _from_counts(labels) * likelihood, doubt * likelihood / len(_SHARES)
    posterior = (drawn + chosen) / (drawn + chosen).sum()
    labelled = float(np.mean(labels > 0))
    return ClassShare(
        float(posterior @ _SHARES), *_interval(posterior), labelled, "estimated", bool(chosen.sum() > drawn.sum())
    )


def _from_counts(labels: Array) -> Array:
    logarithm = np.sum(labels > 0) * np.log(_SHARES) + np.sum(labels < 0) * np.log1p(-_SHARES)
    density: Array = np.exp(logarithm - logarithm.max())
    return density / float(density.sum())


def _interval(density: Array) -> tuple[float, float]:
    low, high = _SHARES[np.searchsorted(np.cumsum(density), [0.05, 0.95])]
    return float(low), float(high)
