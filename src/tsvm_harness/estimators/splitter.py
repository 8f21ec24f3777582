"""Cross-validation for partly labelled data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from ..core.checks import whole_number
from ..core.errors import InputError
from ..core.labels import Labels, find_unlabelled
from ..core.matrices import Array
from ..selection.folds import stratified_parts
from .base import as_labels, seed_from


class LabelledKFold(BaseCrossValidator):  # type: ignore[misc]
    """Stratified folds of the labelled rows. Every unlabelled row is in every training set, and in no test set."""

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = "auto", random_state: Any = 0) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        labels = as_labels(y)
        encoded = Labels.of(labels, find_unlabelled(labels, self.unlabeled)[0])
        classes, codes, labelled = encoded.classes, encoded.codes, encoded.labelled
        whole_number("n_splits", self.n_splits, 2, len(labelled))
        if (counts := encoded.counts).min() < 2:
            raise InputError(
                f"class {classes[counts.argmin()]} has one labelled row, so one fold would train without it"
            )
        for part in stratified_parts(
            codes[labelled], self.n_splits, np.random.default_rng(seed_from(self.random_state))
        ):
            yield np.delete(np.arange(len(labels)), labelled[part]), labelled[part]
