"""For two classes: a blend of the engine's transductive SVMs over views, shares and unlabelled weights."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.errors import SolverError
from ..core.matrices import Array
from ..core.problem import Problem
from ..runtime.executors import Runtime
from ..search.tasks import score_all, spread
from ..selection.blend import blend_weights, unit_spread
from ..selection.class_share import ClassShare
from ..selection.folds import Fold
from ..solvers.contract import Point, Settings
from ..solvers.svmlin import MultiSwitch
from .task import Task

_STEPS = np.linspace(-1.75, 1.75, 8)  # one register of shares, in deviations of the estimate
_PRIORS = {0.03: 0.05, 0.3: 0.1, 3.0: 0.75}  # of each unlabelled weight; the supervised model has the rest
_FULL_WEIGHT = max(_PRIORS)


@dataclass(frozen=True, eq=False)
class Teacher:
    """``scores`` is (1 + folds) × rows: the blend of all labels, then for each fold one that holds its labels out.

    ``trust`` gives, in the same order, the weight of the candidates that lean fully on the unlabelled rows.
    """

    scores: Array
    trust: Array
    view_weights: dict[str, float]
    candidates: int


def _points(share: ClassShare, l: int) -> list[Point]:
    margin = min(0.02, share.value / 2, (1 - share.value) / 2)
    shares = np.clip(share.value + _STEPS * max(share.deviation, margin / 2), margin, 1 - margin)
    return [{"W": min(3e-3, 0.3 / l), "U": U, "R": R} for R in shares.tolist() for U in _PRIORS]


def _standardised(scores: Array, unlabelled: Array) -> Array:
    """Rows × models in, models × rows out, each with unit spread on U."""
    return np.asarray(unit_spread(scores, spread(scores[unlabelled])).T, np.float32)


def _fit_view(view: Problem, y: Array, fold: Fold, points: list[Point], settings: Settings) -> Array:
    problem, models = view.relabelled(y), []
    for outcome in MultiSwitch().solve(fold.training(problem), points, settings):
        if isinstance(outcome, SolverError):
            raise outcome
        models.append(outcome.model)
    scores = score_all(view, np.array([model.w for model in models]), np.array([model.b for model in models]))
    return _standardised(scores, problem.unlabelled)


def fit_teacher(task: Task, share: ClassShare, runtime: Runtime) -> Teacher:
    (y,), labelled, unlabelled = task.labels.against_rest(), task.labels.labelled, task.labels.unlabelled
    views, folds, fits, points = task.pool.engine_views.by_name, task.folds, task.fits, _points(share, len(labelled))
    supervised = np.array([model.scores_of(task.block.features) for model in task.baselines])
    row_weights = share.class_weights(y[labelled])
    scores = np.zeros((len(fits), len(views) * len(points) + 1, len(y)), np.float32)
    scores[:, -1] = _standardised(supervised.T, unlabelled)

    settings = Settings(task.pool.seed)
    work = [partial(_fit_view, view, y, fit, points, settings) for view in views.values() for fit in fits]
    for position, block in enumerate(runtime.results("searching in the engine", work)):
        view, fit = divmod(position, len(fits))
        scores[fit, view * len(points) : (view + 1) * len(points)] = block

    out_of_fold = np.zeros((scores.shape[1], len(labelled)))
    for own, fold in zip(scores[1:], folds, strict=True):
        out_of_fold[:, fold.held_out] = own[:, labelled[fold.held_out]]
    strengths = np.tile([point["U"] for point in points], len(views))
    priors = np.append([_PRIORS[U] * len(_PRIORS) / len(strengths) for U in strengths], 1 - sum(_PRIORS.values()))
    seen = [np.setdiff1d(task.tested, fit.held_out) for fit in fits]
    weights = np.array(
        [blend_weights(out_of_fold[:, rows], y[labelled[rows]], row_weights[rows], priors) for rows in seen]
    )
    by_view = weights[0, :-1].reshape(len(views), -1).sum(axis=1)
    return Teacher(
        _standardised(np.einsum("fc,fcr->rf", weights, scores), unlabelled),
        weights[:, :-1] @ (strengths == _FULL_WEIGHT),
        dict(zip([*views, "the supervised SVM"], [*by_view.tolist(), float(weights[0, -1])], strict=True)),
        len(priors),
    )
