"""Search, blend, and fall back to the supervised model where the unlabelled rows hurt."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import progress
from ..core.problem import LinearModel, Problem
from ..model.model import Model
from ..model.scores import winning_classes
from ..runtime.executors import Runtime
from ..selection.class_share import ClassShare, Shares, find_share, given_shares, row_weights
from ..selection.folds import FOLDS, NO_FOLD, Fold, fewer_folds, stratified_parts
from ..solvers.supervised import BASELINE_C, fit_svm
from .assessment import Accuracy, HeldOut
from .fallback import crosses_dense_rows, reason_to_fall_back
from .pool import Pool
from .student import fit_student, margins
from .teacher import Teacher, fit_teacher

MAX_WEIGHTS = 2**28
_MOST_LABELLED = 20_000
_LEAST_UNLABELLED = 10


@dataclass(frozen=True, eq=False)
class Selection:
    """``shares`` has one entry for two classes, that of the second, and otherwise one for each class."""

    model: Model
    supervised: bool
    statement: str
    accuracy: Accuracy | None = None
    baseline_accuracy: Accuracy | None = None
    shares: list[ClassShare] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # limits of this fit, each worth a warning


@dataclass(frozen=True, eq=False)
class _Task:
    """The pool's searched rows with their labels, as one sub-problem for two classes and one for each class beyond."""

    pool: Pool
    labels: Labels
    folds: list[Fold]

    @cached_property
    def signs(self) -> list[Array]:
        return self.labels.against_rest()

    @cached_property
    def baselines(self) -> list[list[LinearModel]]:
        """For all labels and then for each fold, a model for each sub-problem.

        Centred columns need an intercept, or the boundary would have to pass through their mean.
        """
        seen = (np.delete(self.labels.labelled, fold.held_out) for fold in (NO_FOLD, *self.folds))
        return [
            [fit_svm(self.pool.searched[rows], y[rows], BASELINE_C, intercept=self.pool.centred) for y in self.signs]
            for rows in seen
        ]

    @cached_property
    def tested(self) -> Array:
        return np.concatenate([fold.held_out for fold in self.folds])

    def held_out(self, models: list[list[LinearModel]], weights: Array) -> HeldOut:
        """Fold by fold, in the order of ``tested``."""
        labelled = self.labels.labelled
        scores = np.concatenate(
            [
                self.as_model(own).scores_of(self.pool.searched[labelled[fold.held_out]])
                for fold, own in zip(self.folds, models[1:], strict=True)
            ]
        )
        return HeldOut(scores, self.labels.codes[labelled[self.tested]], weights[self.tested])

    def as_model(self, models: list[LinearModel], slope: float | None = None) -> Model:
        weights, intercepts = np.array([model.w for model in models]), np.array([model.b for model in models])
        return Model(weights, intercepts, self.labels.classes, self.pool.transforms, slope)


def select_model(pool: Pool, labels: Labels, *, share: Shares = None, runtime: Runtime | None = None) -> Selection:
    """The best model that we can make of the pool's rows with these labels."""
    classes, width, notes = labels.classes, pool.features.shape[1], []
    given = given_shares(share, classes)
    if len(classes) * width > MAX_WEIGHTS:
        raise InputError(f"{len(classes):,} classes × {width:,} features is above the limit of {MAX_WEIGHTS:,} weights")
    task = _Task(pool, labels[pool.rows], _folds(labels.codes[labels.labelled], np.random.default_rng([pool.seed, 3])))
    if (searched := len(task.labels.unlabelled)) < len(labels.unlabelled):
        notes.append(f"The search used a random {searched:,} of the {len(labels.unlabelled):,} unlabelled rows.")
    if (lonely := classes[labels.counts == 1]).size:
        effect = "the estimate leaves it out" if task.folds else "there is no accuracy estimate and no probability"
        notes.append(f"Only one labelled row of class {', '.join(map(str, lonely[:10]))}, so {effect}.")
    if not task.folds:
        statement = "The supervised SVM, because nothing can be cross-validated with so few labels."
        return Selection(task.as_model(task.baselines[0]), True, statement, notes=notes)
    if len(task.folds) < FOLDS:
        notes.append(fewer_folds(len(task.folds)))
    if reason := _reason_not_to_search(len(labels.labelled), len(labels.unlabelled)):
        tested = task.held_out(task.baselines, np.ones(len(labels.labelled)))
        model, accuracy = task.as_model(task.baselines[0], tested.calibration()[0]), tested.accuracy()
        return Selection(model, True, f"The supervised SVM, because {reason}.", accuracy, accuracy, notes=notes)

    selection = _search(task, given, runtime or Runtime())
    if np.ptp(winning_classes(selection.model.scores_of(pool.features))) == 0:
        notes.append("The model predicts one class for every row.")
    return replace(selection, notes=notes)


def _reason_not_to_search(labelled: int, unlabelled: int) -> str | None:
    if unlabelled < _LEAST_UNLABELLED:
        return "too few rows are unlabelled to learn from" if unlabelled else "no row is unlabelled"
    return f"more than {_MOST_LABELLED:,} rows have a label already" if labelled > _MOST_LABELLED else None


def _folds(codes: Array, rng: np.random.Generator) -> list[Fold]:
    """A class's only labelled row stays in every training set. There are none unless two classes have more."""
    counts = np.bincount(codes)
    if np.sum(counts > 1) < 2:
        return []
    usable = np.flatnonzero(counts[codes] > 1)
    parts = stratified_parts(codes[usable], min(FOLDS, int(counts[counts > 1].min())), rng)
    return [Fold(usable[part]) for part in parts]


def _search(task: _Task, given: list[float | None], runtime: Runtime) -> Selection:
    pool, labels, count = task.pool, task.labels, len(task.signs)
    shares = [
        find_share(Problem(pool.share_view, y), pool.seed, value, max(count, 2))
        for y, value in zip(task.signs, given, strict=True)
    ]
    weights = row_weights(shares, labels.codes[labels.labelled])
    with progress("searching", count * len(pool.views) * len(task.baselines), quiet=runtime.quiet) as advance:
        teachers = [
            fit_teacher(
                pool,
                y,
                folds=task.folds,
                supervised=np.array([models[number].scores(pool.searched) for models in task.baselines]),
                share=shares[number],
                row_weights=weights,
                executor=runtime.executor,
                advance=advance,
            )
            for number, y in enumerate(task.signs)
        ]

    students = _students(task, teachers)
    ours, baseline = task.held_out(students, weights), task.held_out(task.baselines, weights)
    trust = np.mean([teacher.trust for teacher in teachers], axis=0)
    no_gap = all(crosses_dense_rows(model.scores(pool.searched)[labels.unlabelled]) for model in students[0])
    reason = reason_to_fall_back(ours, baseline, trust[0], no_gap)
    # The estimate repeats the choice in each fold, on the other folds' scores.
    nested = ours.scores.copy()
    for fold, own_trust in zip(task.folds, trust[1:], strict=True):
        positions = np.flatnonzero(np.isin(task.tested, fold.held_out))
        if reason_to_fall_back(ours.without(positions), baseline.without(positions), own_trust, no_gap):
            nested[positions] = baseline.scores[positions]
    models, tested = (task.baselines, baseline) if reason else (students, ours)
    statement = f"The supervised SVM, because {reason}." if reason else _blend_statement(teachers, len(task.folds))
    accuracy = replace(ours, scores=nested).accuracy()
    return Selection(
        task.as_model(models[0], tested.calibration()[0]),
        bool(reason),
        statement,
        accuracy,
        baseline.accuracy(),
        shares,
    )


def _students(task: _Task, teachers: list[Teacher]) -> list[list[LinearModel]]:
    """Laid out as the baselines. A fold's student does not see the held-out rows at all."""
    students = []
    for number, fold in enumerate([NO_FOLD, *task.folds]):
        rows = np.delete(np.arange(len(task.labels)), task.labels.labelled[fold.held_out])
        leads = margins(np.array([teacher.scores[number, rows] for teacher in teachers]))
        X = task.pool.searched[rows]
        students.append([fit_student(X, y[rows], lead) for y, lead in zip(task.signs, leads, strict=True)])
    return students


def _blend_statement(teachers: list[Teacher], folds: int) -> str:
    weights = {
        name: float(np.mean([each.view_weights[name] for each in teachers])) for name in teachers[0].view_weights
    }
    parts = [f"{weight:.0%} to {name}" for name, weight in sorted(weights.items(), key=lambda item: -item[1])]
    return (
        f"A linear model taught by a blend of {teachers[0].candidates} candidates, because cross-validation "
        f"in {folds} folds gave no sign that the unlabelled rows hurt. "
        f"The weight went {', '.join(parts)}, "
        f"and {max(0, 1 - sum(weights.values())):.0%} to the supervised SVM."
    )
