"""Search, blend, and fall back to the supervised model where the unlabelled rows hurt."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.labels import against_rest
from ..core.matrices import Array, as_matrix
from ..core.notices import progress
from ..core.problem import LinearModel, Problem
from ..features.scaling import choose_scaling
from ..features.transforms import Standardise, Transform
from ..model.model import Model, winning_classes
from ..runtime.executors import Executor, LocalExecutor
from ..selection.class_share import ClassShare, Shares, find_share, given_shares, row_weights
from ..selection.folds import FOLDS, NO_FOLD, Fold, fewer_folds, stratified_parts
from ..solvers.supervised import baseline_model
from .assessment import Accuracy, HeldOut
from .fallback import crosses_dense_rows, reason_to_fall_back
from .student import learn, margins
from .teacher import Teacher, teach
from .views import make_views

MAX_WEIGHTS = 2**28
MOST_UNLABELLED = _MOST_LABELLED = 20_000  # the neighbour search takes time with the square of the rows
_LEAST_UNLABELLED = 10


@dataclass(frozen=True, eq=False)
class AutoFit:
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
    """The rows of the search, as one sub-problem for two classes and one for each class beyond."""

    problems: list[Problem]
    codes: Array  # of the labelled rows
    folds: list[Fold]
    centred: bool

    @cached_property
    def baselines(self) -> list[list[LinearModel]]:
        """For all labels and then for each fold, a model for each sub-problem."""
        return [
            [baseline_model(fold.training(problem), intercept=self.centred) for problem in self.problems]
            for fold in (NO_FOLD, *self.folds)
        ]

    @cached_property
    def tested(self) -> Array:
        return np.concatenate([fold.held_out for fold in self.folds])

    def held_out(self, models: list[list[LinearModel]], weights: Array) -> HeldOut:
        """Fold by fold, in the order of ``tested``."""
        first = self.problems[0]
        scores = np.vstack(
            [
                np.column_stack([model.scores(first.X[first.labelled[fold.held_out]]) for model in own])
                for fold, own in zip(self.folds, models[1:], strict=True)
            ]
        )
        return HeldOut(
            scores[:, 0] if len(self.problems) == 1 else scores, self.codes[self.tested], weights[self.tested]
        )


def fit_auto(
    X: Any,
    codes: Array,
    classes: Array,
    *,
    share: Shares = None,
    scaling: tuple[Transform, ...] | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    quiet: bool = True,
) -> AutoFit:
    """``codes`` gives each row's position in ``classes``, or -1. Without ``scaling`` it is chosen from X."""
    given = given_shares(share, classes)
    transforms = choose_scaling(X) if scaling is None else scaling
    for transform in transforms:
        X = transform.apply(X)
    X, rng, notes = as_matrix(X), np.random.default_rng([seed, 3]), []

    if len(classes) * X.shape[1] > MAX_WEIGHTS:
        raise InputError(
            f"{len(classes):,} classes × {X.shape[1]:,} features is above the limit of {MAX_WEIGHTS:,} weights"
        )
    rows = np.arange(len(codes))
    if (unlabelled := int(np.sum(codes < 0))) > MOST_UNLABELLED:
        rows = np.delete(rows, rng.permutation(rows[codes < 0])[MOST_UNLABELLED:])
        notes.append(f"The search used a random {MOST_UNLABELLED:,} of the {unlabelled:,} unlabelled rows.")
    compact, columns = Problem(X[rows], against_rest(codes[rows], 1)).compacted()
    positives = [1] if len(classes) == 2 else range(len(classes))
    known = codes[codes >= 0]
    problems = [compact.relabelled(against_rest(codes[rows], each)) for each in positives]
    task = _Task(problems, known, _folds(known, rng), any(isinstance(step, Standardise) for step in transforms))

    def as_model(models: list[LinearModel], slope: float | None) -> Model:
        weights = np.array([model.widened(columns, X.shape[1]).w for model in models])
        return Model(weights, np.array([model.b for model in models]), classes, transforms, slope)

    if (lonely := classes[np.bincount(known) == 1]).size:
        effect = "the estimate leaves it out" if task.folds else "there is no accuracy estimate and no probability"
        notes.append(f"Only one labelled row of class {', '.join(map(str, lonely[:10]))}, so {effect}.")
    if not task.folds:
        statement = "The supervised SVM, because nothing can be cross-validated with so few labels."
        return AutoFit(as_model(task.baselines[0], None), True, statement, notes=notes)
    if len(task.folds) < FOLDS:
        notes.append(fewer_folds(len(task.folds)))
    if reason := _reason_not_to_search(len(known), unlabelled):
        tested = task.held_out(task.baselines, np.ones(len(known)))
        model, accuracy = as_model(task.baselines[0], tested.calibration()[0]), tested.accuracy()
        return AutoFit(model, True, f"The supervised SVM, because {reason}.", accuracy, accuracy, notes=notes)

    fit = _search(task, given, as_model, seed, executor or LocalExecutor(1), quiet)
    if np.ptp(winning_classes(fit.model.scores_of(X))) == 0:
        notes.append("The model predicts one class for every row.")
    return replace(fit, notes=notes)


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


def _search(
    task: _Task,
    given: list[float | None],
    as_model: Callable[[list[LinearModel], float], Model],
    seed: int,
    executor: Executor,
    quiet: bool,
) -> AutoFit:
    first, count = task.problems[0], len(task.problems)
    with progress("finding topics", 3, quiet=quiet) as advance:
        matrices, for_shares = make_views(first, seed, advance)
    views = {name: Problem(X, np.zeros(len(first.y), np.int8)) for name, X in matrices.items()}
    shares = [
        find_share(Problem(for_shares, problem.y), seed, value, max(count, 2))
        for problem, value in zip(task.problems, given, strict=True)
    ]
    weights, teachers = row_weights(shares, task.codes), []
    with progress("searching", count * len(views) * len(task.baselines), quiet=quiet) as advance:
        for number, (problem, share) in enumerate(zip(task.problems, shares, strict=True)):
            supervised = np.array([models[number].scores(first.X) for models in task.baselines])
            teachers.append(teach(views, problem.y, task.folds, supervised, share, weights, seed, executor, advance))

    students = _students(task, teachers)
    ours, baseline = task.held_out(students, weights), task.held_out(task.baselines, weights)
    trust = np.mean([teacher.trust for teacher in teachers], axis=0)
    no_gap = all(crosses_dense_rows(model.scores(first.X)[first.unlabelled]) for model in students[0])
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
    return AutoFit(
        as_model(models[0], tested.calibration()[0]), bool(reason), statement, accuracy, baseline.accuracy(), shares
    )


def _students(task: _Task, teachers: list[Teacher]) -> list[list[LinearModel]]:
    """Laid out as the baselines. A fold's student does not see the held-out rows at all."""
    first, students = task.problems[0], []
    for number, fold in enumerate([NO_FOLD, *task.folds]):
        rows = np.delete(np.arange(len(first.y)), first.labelled[fold.held_out])
        leads = margins(np.array([teacher.scores[number, rows] for teacher in teachers]))
        pupil = partial(learn, first.X[rows])
        students.append([pupil(problem.y[rows], lead) for problem, lead in zip(task.problems, leads, strict=True)])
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
