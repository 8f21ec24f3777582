"""An average of all candidates, each scaled to unit spread on U and weighted by its out-of-fold loss."""

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..solvers.many_class import log_softmax
from .candidates import SUPERVISED, Candidates, Choice, RuleOptions, without_folds

_SHARPNESS = 2.5  # from a score of unit spread to log-odds, as measured on the suite
_TINY_SPREAD = 1e-12  # below it a model is constant, and is left as it is
_SLOPES = np.geomspace(0.2, 8, 17)
_PRIOR_STRENGTH = 3  # in log loss summed over the labelled rows
_NEGLIGIBLE = 1e-4  # of the greatest weight


def unit_spread(scores: Array, spreads: Array) -> Array:
    """Scores divided by their model's standard deviation on U."""
    scaled: Array = scores / np.where(spreads > _TINY_SPREAD, spreads, 1)
    return scaled


def blend_weights(scores: Array, labels: Array, row_weights: Array, priors: Array | float = 1) -> Array:
    """A weight for each candidate, ∝ prior × exp(−loss/2).

    ``scores`` is candidates × labelled rows, out of fold and at unit spread.
    """
    return _weights(np.logaddexp(0, -_SHARPNESS * labels * scores) @ row_weights / 2, priors)


class StackedBlend:
    """The blend for any number of classes: the sum of the candidates' scores that predicts held-out labels best.

    Candidates have no common scale, so each gets its best slope first. Their weights are then fitted together, which
    rewards one that errs where the others do not, under a penalty on their divergence from the ``priors``.
    ``scores`` is candidates × classes × labelled rows, out of fold.
    """

    def __init__(self, scores: Array, codes: Array, priors: Array) -> None:
        self._scores, self._priors = scores - scores.mean(axis=1, keepdims=True), priors / priors.sum()
        softness, classes = 1 / (len(codes) + 2), scores.shape[1]  # Platt's, which keeps a slope finite
        self._targets = ((1 - softness) * np.eye(classes)[:, codes] + softness / classes).astype(np.float32)
        self._losses = np.array(
            [-(self._targets * log_softmax(slope * scores)).sum(axis=1) for slope in _SLOPES.tolist()]
        )

    def fitted(self, rows: Array) -> tuple[Array, Array]:
        """Each candidate's part of the blend and the factor of its scores, from the labelled rows in this mask."""
        slopes, targets = _SLOPES[(self._losses @ rows).argmin(axis=0)], self._targets[:, rows]
        scores = self._scores[:, :, rows] * slopes.astype(np.float32)[:, np.newaxis, np.newaxis]

        def objective(log_ratios: Array) -> tuple[float, Array]:
            weights = self._priors * np.exp(log_ratios)
            logs = log_softmax(np.tensordot(weights.astype(np.float32), scores, 1))
            value = -np.sum(targets * logs, dtype=np.float64) + _PRIOR_STRENGTH * weights @ (log_ratios - 1)
            return value, weights * (np.tensordot(scores, np.exp(logs) - targets, 2) + _PRIOR_STRENGTH * log_ratios)

        best = slow_import("scipy.optimize").minimize(
            objective, np.zeros(len(slopes)), jac=True, bounds=[(-12, 6)] * len(slopes), tol=1e-5
        )
        weights = self._priors * np.exp(best.x)
        sizes = weights * scores.std(axis=(1, 2)) + _TINY_SPREAD
        return sizes / sizes.sum(), weights * slopes


def _weights(losses: Array, priors: Array | float) -> Array:
    weights: Array = priors * np.exp(losses.min() - losses)
    weights[weights < _NEGLIGIBLE * weights.max()] = 0
    weights /= weights.sum()
    return weights


def choose(candidates: Candidates, options: RuleOptions) -> Choice:
    folded, labels = candidates.out_of_fold, candidates.labels
    if folded is None:
        return without_folds()
    numbers = candidates.validated(with_supervised=True)
    scores = unit_spread(folded.scores[numbers], folded.spreads[numbers])
    row_weights = options.share.class_weights(labels) if options.share else np.ones(len(labels))
    pairs = zip(numbers.tolist(), blend_weights(scores, labels, row_weights).tolist(), strict=True)
    weights = {number: weight for number, weight in pairs if weight}
    spreads = {**candidates.table["sd_U"].to_dict(), SUPERVISED: candidates.supervised_spread()}
    return Choice(
        {number: float(unit_spread(np.array(weight), spreads[number])) for number, weight in weights.items()},
        f"an average of {len(weights)} models weighted by their loss in {folded.folds} folds; "
        f"the supervised model has {weights.get(SUPERVISED, 0):.0%} of the weight",
        [],
        {"weights": weights, "folds": folded.folds},
    )
