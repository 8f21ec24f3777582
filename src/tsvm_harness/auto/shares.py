"""The class shares that users give and read. They count every copy of a row, although the fit sees each row once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import SOFTMAX
from ..selection.class_share import Z_95, ClassShare, given_share
from ..selection.figures import Rate
from .baseline import supervised_svm
from .pool import Pool
from .prior import clamped

_LEAST_SHARE = 0.005


def is_no_random_sample(labels: Labels, shares: Array) -> bool:
    """Whether the labelled counts are three standard deviations from these shares, by Pearson's χ²."""
    expected, freedom = labels.counts.sum() * shares, len(shares) - 1
    surprise = np.sum(np.square(labels.counts - expected) / expected)
    return bool(surprise > freedom + 3 * np.sqrt(2 * freedom) and not labels.chosen.any())


def shares_from_probabilities(
    labels: Labels, predicted: Array, errors: Array, weights: Array
) -> tuple[ClassShare, ...]:
    """Each class's mean probability on all rows, corrected by the ``errors`` of those of held-out rows.

    The correction is that of prediction-powered inference (Angelopoulos et al. 2023). It is noisy, so the value takes
    half of it, and the interval allows for either half.
    """
    correction, squares = (np.average(each, axis=0, weights=weights) for each in (errors, np.square(errors)))
    # A handful of rows can show a class no error at all, so its variance is at least its part of the whole.
    variance = np.maximum(squares, predicted * squares.sum()) + predicted * (1 - predicted) / (len(errors) + 2)
    value = np.maximum(predicted + correction / 2, predicted / 2)
    value /= value.sum()
    reach = Z_95 * np.sqrt(variance / len(errors) + np.square(correction / 2) / len(predicted))
    columns = value, np.maximum(value - reach, 0), np.minimum(value + reach, 1), labels.counts / len(labels.labelled)
    differs = is_no_random_sample(labels, value)
    return tuple(
        ClassShare(mean, low, high, own, "estimated", differs)
        for mean, low, high, own in np.transpose(columns).tolist()
    )


def of_distinct_rows(given: Array, pool: Pool, all_labels: Labels) -> Array:
    """The user's shares count every copy. The supervised model says which classes the copies have."""
    labels, copies = pool.distinct_labels(all_labels), pool.unlabelled_copies(all_labels)
    if not (copies.any() and labels.counts.all()):
        return given
    distinct, decisions = len(labels.unlabelled), SOFTMAX.decisions(supervised_svm(pool.everything, labels).scores())
    rows = given * (distinct + copies.sum()) - decisions @ copies
    shares: Array = np.maximum(rows / max(distinct, 1), _LEAST_SHARE)
    return shares / float(shares.sum())


def reported_shares(
    given: Array | None, estimated: Sequence[ClassShare], probabilities: Array, pool: Pool, all_labels: Labels
) -> list[ClassShare]:
    """Each class's share of all unlabelled rows. The ``estimated`` ones are those of the pool's distinct rows."""
    labels = pool.distinct_labels(all_labels)
    if given is not None:
        return [given_share(*each) for each in zip(given.tolist(), labels.present.T, strict=True)]
    if pool.left_out_strangers or labels.multi:
        return list(estimated) if labels.multi else []
    return _with_copies(
        estimated, len(labels.unlabelled), pool.unlabelled_copies(all_labels), clamped(probabilities.copy(), labels)
    )


def _with_copies(shares: Sequence[ClassShare], distinct: int, copies: Array, soft_labels: Array) -> list[ClassShare]:
    if not copies.any():
        return list(shares)
    total, moved = distinct + copies.sum(), []
    added, doubt = soft_labels @ copies, Z_95 * np.sqrt((soft_labels * (1 - soft_labels)) @ np.square(copies))
    for share, rows, reach in zip(shares, added.tolist(), doubt.tolist(), strict=False):
        value = float((distinct * share.value + rows) / total)
        below, above = (
            np.hypot(distinct * gap, reach) / total for gap in (share.value - share.low, share.high - share.value)
        )
        moved.append(replace(share, value=value, low=max(value - float(below), 0), high=min(value + float(above), 1)))
    return moved


def of_all_rows(shares: list[ClassShare], labelled: Array, unlabelled: int) -> list[Rate]:
    """``labelled`` counts the labelled rows of each class."""
    total = int(labelled.sum()) + unlabelled
    return [
        Rate(*((count + unlabelled * part) / total for part in (share.value, share.low, share.high)))
        for share, count in zip(shares, labelled.tolist(), strict=True)
    ]
