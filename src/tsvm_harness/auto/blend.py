"""The sum of the candidates' scores that predicts held-out labels best."""

from dataclasses import dataclass

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..model.head import Head, head_for
from .folds import CrossValidation
from .recipe import Candidate, Recipe

_SLOPES = np.geomspace(0.2, 8, 17).astype(np.float32)
_MOST_JUDGES = 1000  # labelled rows; more would not move a few weights


@dataclass(frozen=True, eq=False)
class Teacher:
    """A blend's ``scores``, classes × rows, and each candidate's part of them."""

    scores: Array
    parts: dict[Candidate, float]


def blend(candidates: dict[Candidate, list[Array]], validation: CrossValidation, recipe: Recipe) -> list[Teacher]:
    """The teacher of each fit. A fold's weights do not see its held-out labels."""
    judges, head = np.argsort(validation.tested)[:_MOST_JUDGES], head_for(validation.labels)
    scores = np.array([validation.out_of_fold(fits)[:, judges] for fits in candidates.values()])
    targets = head.softened(validation.labels.targets[:, validation.tested[judges]])
    priors = np.array([each.weight for each in candidates])
    losses, teachers = np.array([head.losses(slope * scores, targets) for slope in _SLOPES]), []
    for fit, rows in enumerate(validation.judges[:, judges]):
        # Candidates have no common scale, so each gets its best slope first.
        slopes = _SLOPES[(losses @ rows).argmin(axis=0)] if rows.any() else np.ones(len(priors), np.float32)
        scaled = scores[:, :, rows] * slopes[:, np.newaxis, np.newaxis]
        factors = slopes * stacking_weights(scaled, targets[:, rows], priors / priors.sum(), head, recipe.blend_prior)
        terms = [
            np.float32(factor) * fits[fit].astype(np.float32)
            for factor, fits in zip(factors, candidates.values(), strict=True)
        ]
        sizes = np.array([term.std() for term in terms], float) + 1e-12
        parts = dict(zip(candidates, (sizes / sizes.sum()).tolist(), strict=True))
        teachers.append(Teacher(np.sum(terms, axis=0), parts))
    return teachers


def stacking_weights(scores: Array, targets: Array, priors: Array, head: Head, strength: float) -> Array:
    """The weights of least log loss, under a penalty on their divergence from the ``priors``.

    They are fitted together, which rewards a candidate that errs where the others do not. ``scores`` is candidates ×
    classes × rows.
    """

    def objective(log_ratios: Array) -> tuple[float, Array]:
        weights = priors * np.exp(log_ratios)
        mixed = np.tensordot(weights.astype(np.float32), scores, 1)
        value = head.losses(mixed, targets).sum(dtype=np.float64) + strength * weights @ (log_ratios - 1)
        return value, weights * (np.tensordot(scores, head.slopes(mixed, targets), 2) + strength * log_ratios)

    best = slow_import("scipy.optimize").minimize(
        objective, np.zeros(len(priors)), jac=True, bounds=[(-12, 6)] * len(priors), tol=1e-5
    )
    weights: Array = priors * np.exp(best.x)
    return weights
