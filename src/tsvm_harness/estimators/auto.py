"""The estimator that searches and selects by itself."""

from contextlib import closing
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from ..auto.fitting import select_model
from ..auto.pool import Pool
from ..core.features import Features
from ..core.matrices import Array
from ..core.notices import warn
from ..core.schema import Column, Inputs, Schema
from ..model.model import features_for
from ..runtime.executors import Runtime, make_executor
from ..selection.class_share import Shares
from .base import PartlyLabelledClassifier, seed_from


class AutoS3VM(PartlyLabelledClassifier):
    """Blends transductive SVMs, or falls back to the supervised SVM where the unlabelled rows hurt.

    ``share`` is the share of ``classes_[1]`` among the unlabelled rows, or a mapping from classes to shares;
    ``None`` estimates it. Input that is not of unit length is scaled first. ``n_jobs=-1`` uses all cores.

    After ``fit``: ``statement_`` (what was chosen, and why), ``supervised_``, ``accuracy_`` with its 90 %
    ``accuracy_interval_``, ``baseline_accuracy_`` (all three None without folds), ``class_shares_``, ``notes_``,
    ``model_`` (a Model to save), ``coef_`` and ``intercept_`` (on the scaled features), ``classes_``,
    ``transduction_`` and ``unlabeled_``.
    """

    def __init__(
        self,
        *,
        share: Shares = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
        unlabeled: Any = "auto",
    ) -> None:
        self.share, self.n_jobs, self.verbose = share, n_jobs, verbose
        self.random_state, self.unlabeled = random_state, unlabeled

    def fit(self, X: Any, y: Any, *, client: Any = None) -> Self:
        """With a Dask ``client``, the search runs on its cluster."""
        X, labels = self._checked_training_data(X, y)
        with closing(make_executor(1 if self.n_jobs is None else self.n_jobs, client=client)) as executor:
            pool = Pool(Inputs(numbers=X), keep=labels.labelled, seed=seed_from(self.random_state))
            fit = select_model(pool, labels, share=self.share, runtime=Runtime(executor, quiet=not self.verbose))
        for note in fit.notes:
            warn(note)
        names = getattr(self, "feature_names_in_", ())
        columns = tuple(Column(name, position) for position, name in enumerate(names))
        self.model_ = replace(fit.model, schema=Schema(numbers=columns, width=len(columns)) if columns else None)
        self.statement_, self.supervised_, self.notes_ = fit.statement, fit.supervised, fit.notes
        self.coef_, self.intercept_ = fit.model.weights.astype(np.float64), fit.model.intercepts
        self.accuracy_ = fit.accuracy and fit.accuracy.value
        self.accuracy_interval_ = fit.accuracy and (fit.accuracy.low, fit.accuracy.high)
        self.baseline_accuracy_ = fit.baseline_accuracy and fit.baseline_accuracy.value
        self.class_shares_ = dict(zip(self.classes_[-len(fit.shares) :].tolist(), fit.shares, strict=False))
        self.transduction_ = np.where(labels.codes < 0, fit.model.predict(X), self.classes_.take(labels.codes))
        return self

    def _features(self, X: Any) -> Features:
        check_is_fitted(self, "model_")
        return features_for(self.model_, Inputs(numbers=validate_data(self, X, accept_sparse="csr", reset=False)))

    def predict_proba(self, X: Any) -> Array:
        """Calibrated on out-of-fold scores."""
        scores = self.decision_function(X)
        return self.model_.probabilities_of(scores)
