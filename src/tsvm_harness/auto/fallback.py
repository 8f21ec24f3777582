"""When the supervised model wins, and why."""

import numpy as np

from ..core.matrices import Array
from ..selection.class_share import Z_95
from .assessment import HeldOut

_CLEAR_LEAD = 2.0  # in log loss summed over the labelled rows: odds of about 7 to 1
_LEAST_TRUST = 0.1
_SHALLOW_VALLEY = 0.6


def crosses_dense_rows(scores: Array) -> bool:
    """Whether unlabelled rows lie nearly as thick at the boundary as in the middle of the thinner side."""
    sides = scores[scores > 0], scores[scores <= 0]
    if min(map(len, sides)) < 20:
        return False
    middles = [float(np.median(side)) for side in sides]
    reach = min(map(abs, middles)) / 2
    at_boundary, *at_middles = (np.sum(np.abs(scores - place) < reach) for place in (0, *middles))
    return bool(at_boundary > _SHALLOW_VALLEY * min(at_middles))


def reason_to_fall_back(ours: HeldOut, baseline: HeldOut, trust: float | None, no_gap: bool) -> str | None:
    """A few dozen labels rarely prove a gain, so the unlabelled rows are used unless something speaks against them.

    ``trust`` is None for a stacked blend, which has already weighed the supervised model against the others. The
    baseline then has to lead by more than the noise of the held-out rows.
    """
    lead = baseline.loss - ours.loss
    if lead >= _CLEAR_LEAD:
        return None
    if no_gap:
        return (
            "the class boundary cuts across the clusters in the data, where unlabelled rows cannot guide it, "
            "and using them gave no clear gain on held-out labels"
        )
    if trust is not None and trust < _LEAST_TRUST:
        return (
            "the unlabelled rows hurt: models that lean on them did worse on held-out labels, "
            "as happens when the classes do not follow the clusters in the data"
        )
    gaps = baseline.row_losses - ours.row_losses
    noise = Z_95 * float(gaps.std() * np.sqrt(len(gaps))) if trust is None else 0
    if lead < -max(_CLEAR_LEAD, noise):
        return "the unlabelled rows hurt: it predicted held-out labels clearly better than the models that use them"
    return None
