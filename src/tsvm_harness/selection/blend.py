"""An average of all candidates, each scaled to unit spread on U and weighted by its out-of-fold loss."""

import numpy as np

from ..core.matrices import Array
from .candidates import SUPERVISED, Candidates, Choice, RuleOptions, without_folds

SHARPNESS = 2.5
TINY_SPREAD = 1e-12
_NEGLIGIBLE = 1e-4  # of the greatest weight


def row_losses(scaled_scores: Array, labels: Array) -> Array:
    losses: Array = np.logaddexp(0, -SHARPNESS * labels * scaled_scores)
    return losses


def weights_from(total_losses: Array, priors: Array | float = 1) -> Array:
    """∝ prior × exp(−loss/2)."""
    weights: Array = priors * np.exp(-(total_losses - total_losses.min()) / 2)
    weights[weights < _NEGLIGIBLE * weights.max()] = 0
    weights /= weights.sum()
    return weights


def choose(candidates: Candidates, options: RuleOptions) -> Choice:
    folded, labels = candidates.out_of_fold, candidates.labels
    if folded is None:
        return without_folds()
    numbers = candidates.validated(with_supervised=True)
    losses = row_losses(folded.scores[numbers] / np.maximum(folded.spreads[numbers], TINY_SPREAD), labels)
    row_weights = options.share.class_weights(labels) if options.share else np.ones(len(labels))
    pairs = zip(numbers.tolist(), weights_from(losses @ row_weights).tolist(), strict=True)
    weights = {number: weight for number, weight in pairs if weight}
    spreads = {**candidates.table["sd_U"].to_dict(), SUPERVISED: candidates.supervised_spread()}
    return Choice(
        {
            number: weight / (spreads[number] if spreads[number] > TINY_SPREAD else 1)
            for number, weight in weights.items()
        },
        f"an average of {len(weights)} models weighted by their loss in {folded.folds} folds; "
        f"the supervised model has {weights.get(SUPERVISED, 0):.0%} of the weight",
        [],
        {"weights": weights, "folds": folded.folds},
    )
