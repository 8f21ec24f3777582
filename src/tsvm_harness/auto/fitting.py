"""Search, blend, and fall back to the supervised model where the unlabelled rows hurt."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.errors import InputError
from ..core.labels import Labels
from ..model.model import Model
from ..model.scores import winning_classes
from ..runtime.executors import Runtime
from ..selection.class_share import ClassShare, Shares, given_shares, row_weights
from ..selection.folds import FOLDS, Fold, stratified_parts
from .all_classes import teach_all_classes
from .assessment import Accuracy
from .fallback import reason_to_fall_back
from .pool import Pool
from .task import Lesson, Task
from .two_classes import teach_two_classes

MAX_WEIGHTS = 2**28
_MOST_LABELLED = 20_000
_LEAST_UNLABELLED = 10
_MOST_DENSE_FOR_ENGINE = 48  # columns; its time follows the non-zeros, and BLAS takes over from here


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


def select_model(pool: Pool, labels: Labels, *, share: Shares = None, runtime: Runtime | None = None) -> Selection:
    """The best model that we can make of the pool's rows with these labels."""
    classes, given, runtime = labels.classes, given_shares(share, labels.classes), runtime or Runtime()
    in_engine = len(classes) == 2 and pool.is_plain and pool.first.features.dense.shape[1] <= _MOST_DENSE_FOR_ENGINE
    block = pool.first if in_engine else pool.everything
    if len(classes) * (width := block.features.shape[1]) > MAX_WEIGHTS:
        raise InputError(f"{len(classes):,} classes × {width:,} features is above the limit of {MAX_WEIGHTS:,} weights")
    task = Task(pool, block, labels[pool.rows], _folds(labels[pool.rows], np.random.default_rng([pool.seed, 3])))
    notes = _limits(task, labels)
    if not task.folds:
        statement = "The supervised SVM, because nothing can be cross-validated with so few labels."
        return Selection(task.baselines[0], True, statement, notes=notes)
    if reason := _reason_not_to_search(task.labels):
        tested = task.held_out(task.baselines, np.ones(len(task.labels.labelled)))
        model, accuracy = replace(task.baselines[0], calibration=tested.calibration()[0]), tested.accuracy()
        return Selection(model, True, f"The supervised SVM, because {reason}.", accuracy, accuracy, notes=notes)

    if in_engine:
        lesson = teach_two_classes(task, None if given is None else float(given[1]), runtime)
    else:
        lesson = teach_all_classes(task, given, runtime)
    selection = _student_or_baseline(task, lesson)
    if np.ptp(winning_classes(selection.model.scores_of(block.features))) == 0:
        notes.append("The model predicts one class for every row.")
    return replace(selection, notes=notes)


def _limits(task: Task, labels: Labels) -> list[str]:
    notes = []
    if (searched := len(task.labels.unlabelled)) < len(labels.unlabelled):
        notes.append(f"The search used a random {searched:,} of the {len(labels.unlabelled):,} unlabelled rows.")
    if (lonely := labels.classes[task.labels.counts == 1]).size:
        effect = "the estimate leaves it out" if task.folds else "there is no accuracy estimate and no probability"
        notes.append(f"Only one labelled row of class {', '.join(map(str, lonely[:10]))}, so {effect}.")
    if 0 < len(task.folds) < FOLDS:
        notes.append(f"No class has more than {len(task.folds)} labelled rows, so {len(task.folds)} folds were used.")
    return notes


def _reason_not_to_search(labels: Labels) -> str | None:
    if (unlabelled := len(labels.unlabelled)) < _LEAST_UNLABELLED:
        return "too few rows are unlabelled to learn from" if unlabelled else "no row is unlabelled"
    return f"more than {_MOST_LABELLED:,} rows have a label already" if len(labels.labelled) > _MOST_LABELLED else None


def _folds(labels: Labels, rng: np.random.Generator) -> list[Fold]:
    """A class's only labelled row stays in every training set. There are none unless two classes have more.

    A small class does not cut the folds of the others: its rows go to different folds, and some folds test none.
    """
    counts, codes = labels.counts, labels.codes[labels.labelled]
    if np.sum(counts > 1) < 2:
        return []
    usable = np.flatnonzero(counts[codes] > 1)
    return [Fold(usable[part]) for part in stratified_parts(codes[usable], min(FOLDS, int(counts.max())), rng)]


def _student_or_baseline(task: Task, lesson: Lesson) -> Selection:
    weights = row_weights(lesson.shares, task.labels.codes[task.labels.labelled])
    ours, baseline = task.held_out(lesson.students, weights), task.held_out(task.baselines, weights)
    reason = reason_to_fall_back(ours, baseline, lesson.trust[0], lesson.no_gap)
    # The estimate repeats the choice in each fold, on the other folds' scores.
    nested = ours.scores.copy()
    for fold, trust in zip(task.folds, lesson.trust[1:], strict=True):
        positions = np.flatnonzero(np.isin(task.tested, fold.held_out))
        if reason_to_fall_back(ours.without(positions), baseline.without(positions), trust, lesson.no_gap):
            nested[positions] = baseline.scores[positions]
    model, tested = (task.baselines[0], baseline) if reason else (lesson.students[0], ours)
    return Selection(
        model=replace(model, calibration=tested.calibration()[0]),
        supervised=bool(reason),
        statement=f"The supervised SVM, because {reason}." if reason else _blend_statement(lesson, len(task.folds)),
        accuracy=replace(ours, scores=nested).accuracy(),
        baseline_accuracy=baseline.accuracy(),
        shares=lesson.shares,
    )


def _blend_statement(lesson: Lesson, folds: int) -> str:
    ranked = sorted(lesson.view_weights.items(), key=lambda item: -item[1])
    return (
        f"A linear model taught by a blend of {lesson.candidates} candidates, because cross-validation "
        f"in {folds} folds gave no sign that the unlabelled rows hurt. "
        f"The weight went {', '.join(f'{weight:.0%} to {name}' for name, weight in ranked if weight >= 0.005)}."
    )
