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
    """Stratified folds of the labelled rows, for scikit-learn's ``cv=``.

    Every unlabelled row is in every training set, and in no test set.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    unlabeled : label, "auto" or None, default="auto"
        A label that marks a row as unlabelled, as None and NaN always do. ``"auto"`` takes -1, unless a label is
        None or NaN, or the only other label is +1.
    random_state : int, RandomState or None, default=0
        One integer gives one result.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.model_selection import cross_val_score
    >>> X, y = [[1, 0], [0, 1]] * 4, ["a", "b", "a", "b", None, None, None, None]
    >>> cross_val_score(th.SvmLin(), X, y, cv=th.LabelledKFold(2)).tolist()
    [1.0, 1.0]
    """

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = "auto", random_state: Any = 0) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of folds.

        Parameters
        ----------
        X, y, groups : object, optional
            Ignored; scikit-learn passes them.

        Returns
        -------
        int

        Examples
        --------
        >>> import tsvm_harness as th
        >>> th.LabelledKFold(3).get_n_splits()
        3
        """
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """Give the rows of each fold.

        Parameters
        ----------
        X : object
            Ignored; the folds follow from ``y``.
        y : array-like of shape (n_rows,)
            The labels. None, NaN or the ``unlabeled`` marker means unlabelled.
        groups : object, optional
            Ignored; scikit-learn passes it.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> y = ["a", "b", "a", "b", None]
        >>> [(len(train), len(test)) for train, test in th.LabelledKFold(2).split(None, y)]
        [(3, 2), (3, 2)]
        """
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
