"""Notices unlabelled rows that are of another kind than the labelled ones. Learning from them would do harm."""

from dataclasses import replace

import numpy as np

from ..core.labels import Labels
from ..features.copies import near_copy_groups
from .pool import Pool

_MOST_LABELS = 500
_OUTLIERS = 0.1  # the part of the labelled rows that may look like the unlabelled ones
_CHANCE = 1e-6  # that a random sample looks so different


def without_strangers(pool: Pool, all_labels: Labels) -> Pool:
    """The pool itself, or else its labelled rows alone."""
    labels, rows = pool.distinct_labels(all_labels), pool.everything.features
    sample = labels.labelled[~labels.chosen][:_MOST_LABELS]  # chosen rows are meant to be unusual
    others = labels.unlabelled
    if len(sample) < 2 or not len(others) or not labels.counts.all():
        return pool
    groups = near_copy_groups(pool.blocks[0].telling_features(sample), labels[sample].present)
    sample = sample[np.unique(groups, return_index=True)[1]]
    weights = np.zeros(len(rows), np.float32)
    weights[sample], weights[others] = 1 / len(sample), -1 / len(others)
    # Each row's place on the line between the two means. Its own part in them would set any small sample apart.
    places = rows @ rows.transposed_times(weights) - weights * rows.lengths() ** 2
    alike = (np.sum(places[others] >= np.quantile(places[sample], _OUTLIERS, method="lower")) + 1) / (len(others) + 1)
    if alike > pool.recipe.least_alike or alike ** ((1 - _OUTLIERS) * len(sample)) > _CHANCE:
        return pool
    return replace(pool, rows=pool.rows[labels.labelled], left_out_strangers=True)
