"""The estimator that searches and selects by itself."""

from contextlib import closing
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ..auto.fit import fit_model
from ..auto.pool import Pool
from ..auto.prior import clamped
from ..auto.recipe import usual_recipe
from ..auto.suspects import conflicting_copies
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import warn
from ..core.schema import Column, Inputs, Schema
from ..features.copies import fingerprints
from ..features.transforms import UsedColumns
from ..model.model import Model, input_width
from ..runtime.executors import Runtime, make_executor
from ..selection.class_share import Shares
from .base import PartlyLabelledClassifier, seed_from


def _on_all_columns(model: Model) -> Array:
    """The weights, with zeros for columns that a very wide matrix never used."""
    narrowing = model.transforms[0] if model.transforms else None
    weights = np.zeros((len(model.weights), input_width(model)))
    weights[:, narrowing.columns if isinstance(narrowing, UsedColumns) else slice(None)] = model.weights
    return weights


def _is_indicator(y: Any) -> bool:
    shape = getattr(y, "shape", None) or np.array(y, object).shape
    return len(shape) == 2 and shape[1] > 1


class AutoS3VM(PartlyLabelledClassifier):
    """A blend of transductive SVMs that needs no tuning.

    It falls back to the supervised SVM where the unlabelled rows hurt. Rows that are not of unit length are scaled
    first. For texts, use :func:`fit`.

    Parameters
    ----------
    share : float or dict, optional
        The share of ``classes_[1]`` among the unlabelled rows, or a share for each class. Estimated by default.
    n_jobs : int, optional
        Parallel jobs. The default is one, and -1 uses all cores.
    verbose : bool, default=False
        Show progress.
    random_state : int, RandomState or None, default=0
        One integer gives one result.
    kernel : {"linear", "rbf"}, default="linear"
        With ``"rbf"``, a Nyström map of the training rows comes first, and the weights are on its features.
    gamma : float, optional
        The kernel is exp(−gamma ‖x − x′‖²). By default it is above 1/e for a tenth of the pairs of rows.
    unlabeled : label, "auto" or None, default="auto"
        A label that marks a row as unlabelled, as None and NaN always do. ``"auto"`` takes -1, unless a label is
        None or NaN, or the only other label is +1.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The weights on the scaled features. Two classes have one row, which speaks for ``classes_[1]``.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        One for each row of ``coef_``.
    transduction_ : ndarray of shape (n_rows,)
        A label for every training row.
    unlabeled_ : label or None
        The marker of unlabelled rows that was used.
    statement_ : str
        What was chosen, and why.
    supervised_ : bool
        Whether it learnt from the labelled rows alone.
    accuracy_ : float or None
        The estimated accuracy, or the micro F1 of several labels a row. None where there are too few labels for folds.
    accuracy_interval_ : tuple of (float, float) or None
        Its 90 % interval.
    baseline_accuracy_ : float or None
        The same estimate for the supervised SVM.
    class_shares_ : dict
        A :class:`ClassShare` by class; of two classes, only ``classes_[1]`` has one.
    notes_ : list of str
        Doubts about the result, each also given as a warning.
    model_ : Model
        The model to save, with its scaling.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> X, digits = load_digits(n_class=2, return_X_y=True)
    >>> y = [*digits[:20], *[None] * 340]
    >>> th.AutoS3VM().fit(X, y).score(X, digits) > 0.95
    True
    """

    def __init__(
        self,
        *,
        share: Shares = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
        kernel: str = "linear",
        gamma: float | None = None,
        unlabeled: Any = "auto",
    ) -> None:
        self.share, self.n_jobs, self.verbose = share, n_jobs, verbose
        self.random_state, self.unlabeled = random_state, unlabeled
        self.kernel, self.gamma = kernel, gamma

    def fit(self, X: Any, y: Any, *, client: Any = None) -> Self:
        """Search, blend and assess the models.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            All rows, labelled or not.
        y : array-like of shape (n_rows,) or (n_rows, n_classes)
            The labels. None, NaN or the ``unlabeled`` marker means unlabelled. For several labels a row, a matrix of 0
            and 1, with NaN in any cell that is unknown.
        client : dask.distributed.Client, optional
            A cluster to run the search on.

        Returns
        -------
        self
            The fitted estimator.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> from sklearn.datasets import load_digits
        >>> X, y = load_digits(n_class=2, return_X_y=True)
        >>> y[20:] = -1
        >>> th.AutoS3VM().fit(X, y).classes_.tolist()
        [0, 1]
        """
        X, labels = self._checked_tags(X, y) if _is_indicator(y) else self._checked_training_data(X, y)
        if labels.multi and self.share is not None:
            raise InputError("share is for one class a row")
        with closing(make_executor(1 if self.n_jobs is None else self.n_jobs, client=client)) as executor:
            seed, recipe = seed_from(self.random_state), usual_recipe(multi=labels.multi)
            pool = Pool.of(Inputs(numbers=self._fit_kernel(X, seed)), seed=seed, recipe=recipe)
            fit = fit_model(pool, labels, share=self.share, runtime=Runtime(executor, quiet=not self.verbose))
        if conflicts := conflicting_copies(pool.fingerprints, labels):
            listing = ", ".join(str(rows.tolist()) for rows in conflicts[:5])
            fit.notes.append(f"Equal rows have different labels, and the most frequent counts: rows {listing}.")
        for note in fit.notes:
            warn(note)
        names = getattr(self, "feature_names_in_", ())
        columns = tuple(Column(name, position) for position, name in enumerate(names))
        self.model_ = replace(fit.model, schema=Schema(numbers=columns, width=len(columns)) if columns else None)
        if self._kernel_steps:
            self.model_ = replace(
                self.model_,
                transforms=(*self._kernel_steps, *fit.model.transforms),
                fingerprints=np.unique(fingerprints(Inputs(numbers=X))[labels.labelled]),
            )
        self.statement_, self.supervised_, self.notes_ = fit.statement, fit.supervised, fit.notes
        self.coef_, self.intercept_ = _on_all_columns(fit.model), fit.model.intercepts
        self.accuracy_ = fit.accuracy and fit.accuracy.value
        self.accuracy_interval_ = fit.accuracy and (fit.accuracy.low, fit.accuracy.high)
        self.baseline_accuracy_ = fit.baseline_accuracy and fit.baseline_accuracy.value
        self.class_shares_ = dict(
            list(zip(self.classes_.tolist(), fit.shares, strict=False))[len(self.classes_) == 2 and not labels.multi :]
        )
        predicted = self.model_.predict(X)
        if labels.multi:
            self.transduction_ = clamped(predicted.T, labels).T
        else:
            self.transduction_ = np.where(labels.codes < 0, predicted, self.classes_.take(labels.codes))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _checked_tags(self, X: Any, y: Any) -> tuple[Any, Labels]:
        matrix, indicators = validate_data(self, X, accept_sparse="csr"), self._indicators(y)
        check_consistent_length(matrix, indicators)
        if not (indicators == 1).any():
            raise InputError("y: no row has a class")
        self.classes_, self.unlabeled_ = np.arange(indicators.shape[1]), None
        return matrix, Labels.from_indicators(self.classes_, indicators)

    def _indicators(self, y: Any) -> Array:
        cells = np.asarray(y.toarray() if hasattr(y, "toarray") else y, object)
        unknown = pd.isna(cells)
        cells = np.where(unknown, np.nan, cells)
        unknown |= cells == (-1 if self.unlabeled == "auto" else self.unlabeled)
        if not (unknown | (cells == 0) | (cells == 1)).all():
            raise InputError(
                "y has several columns, so it is an indicator matrix: each cell is 0, 1, or NaN for unknown"
            )
        return np.where(unknown, np.nan, cells).astype(float)

    def predict(self, X: Any) -> Array:
        """Predict each row's class, or its classes.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the columns that ``fit`` saw.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            Items of ``classes_``, or an indicator matrix if ``fit`` had one.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> X, y = [[1, 0], [0, 1], [0.96, 0.28], [0.28, 0.96]], [[1, 0], [0, 1], [None, None], [None, None]]
        >>> th.AutoS3VM().fit(X, y).predict([[0, 1]]).tolist()
        [[0, 1]]
        """
        rows = self._checked_rows(X)
        return self.model_.predict(rows) if self.model_.multi_label else super().predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy on the labelled rows. Of an indicator matrix, a row is right if all known cells are.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the columns that ``fit`` saw.
        y : array-like of shape (n_rows,) or (n_rows, n_classes)
            The labels, as for :meth:`fit`.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts.

        Returns
        -------
        float
            From 0 to 1.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> X, y = [[1, 0], [0, 1], [0.96, 0.28], [0.28, 0.96]], ["a", "b", None, None]
        >>> th.AutoS3VM().fit(X, y).score(X, y)
        1.0
        """
        if not _is_indicator(y):
            return super().score(X, y, sample_weight)
        indicators = self._indicators(y)
        if not (known := ~np.isnan(indicators).all(axis=1)).any():
            raise InputError("no row has a label to score against")
        right = (self.predict(X) != 1 - indicators).all(axis=1)
        return float(
            np.average(right[known], weights=None if sample_weight is None else np.asarray(sample_weight)[known])
        )

    def _checked_rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        return validate_data(self, X, accept_sparse="csr", reset=False)

    def decision_function(self, X: Any) -> Array:
        """Score each row.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the columns that ``fit`` saw.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            For two classes one score a row, positive for ``classes_[1]``; otherwise one for each class.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> X, y = [[1, 0], [0, 1], [0.96, 0.28], [0.28, 0.96]], ["a", "b", None, None]
        >>> (th.AutoS3VM().fit(X, y).decision_function(X) > 0).tolist()
        [False, True, False, True]
        """
        rows = self._checked_rows(X)
        return self.model_.decision_function(rows)

    def predict_proba(self, X: Any) -> Array:
        """Give each row's probability of each class, calibrated on out-of-fold scores.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the columns that ``fit`` saw.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of ``classes_``.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> from sklearn.datasets import load_digits
        >>> X, y = load_digits(n_class=2, return_X_y=True)
        >>> y[20:] = -1
        >>> th.AutoS3VM().fit(X, y).predict_proba(X[:3]).shape
        (3, 2)
        """
        rows = self._checked_rows(X)
        return self.model_.predict_proba(rows)
