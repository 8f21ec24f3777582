"""All classes in one problem: candidates on every view, blended by out-of-fold loss and taught to one student."""

from collections import Counter
from functools import partial

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array, as_matrix
from ..core.notices import progress
from ..core.problem import Problem
from ..model.model import Model
from ..model.scores import leads, probabilities
from ..runtime.executors import Runtime
from ..selection.blend import TemperedBlend
from ..selection.class_share import ClassShare, expected_shares, find_share, given_share, shares_from_probabilities
from ..solvers.many_class import log_softmax
from .candidates import MOST_LABELS_FOR_TSVM, Guide, candidates_of, least_squares_tsvm, logistic, priors_of
from .fallback import crosses_dense_rows
from .logistic_student import fit_logistic_student
from .task import Lesson, Task
from .teacher import fit_teacher
from .views import View

ENGINE = "the engine's TSVMs on the words"

# These were chosen on ten raw-text tasks, with other draws than the benchmark's.
_ENGINE_PRIOR = 2
_SHARE_PADDING = 0.1  # of the rows, spread evenly, so that no class is starved by a poor first model
_LOOSE = 0.4  # the firmness under which the rows show their own class shares
_LABELS_FOR_HALF_FIRMNESS = 1  # of each class


def teach_all_classes(task: Task, given: Array | None, runtime: Runtime) -> Lesson:
    """``given`` holds each class's known share."""
    labels, fits = task.labels, task.fits
    with progress("finding topics and neighbours", 1, quiet=runtime.quiet) as advance:
        views = task.pool.views.for_classes(len(labels.classes))
        advance(1)
    (y, *others), two_class_share = labels.against_rest(), None
    if not others:  # the estimate for two classes also notices labels that are no random sample
        two_class_share = find_share(
            Problem(as_matrix(views[-1].coordinates), y), task.pool.seed, None if given is None else given[1]
        )
    fixed = given if two_class_share is None else np.array([1 - two_class_share.value, two_class_share.value])
    guides = runtime.results(
        "estimating shares", [partial(_guide, views[-1], task.visible(fold), fixed) for fold in fits]
    )
    found = runtime.results("searching", [partial(candidates_of, view, guide) for guide in guides for view in views])
    names = [view.name for view, own in zip(views, found, strict=False) for _ in own]
    priors = [
        view.prior * prior for view, own in zip(views, found, strict=False) for prior in priors_of(view)[: len(own)]
    ]
    by_fit = [[scores for own in found[k : k + len(views)] for scores in own] for k in range(0, len(found), len(views))]
    if two_class_share and not task.pool.first.is_dense:
        names.append(ENGINE)
        priors.append(_ENGINE_PRIOR)
        for own, scores in zip(by_fit, fit_teacher(task, two_class_share, runtime).scores, strict=True):
            own.append(log_softmax(np.stack([-scores, scores])))

    pairs = zip(task.folds, by_fit[1:], strict=True)
    out_of_fold = np.concatenate(
        [[scores[:, labels.labelled[fold.held_out]] for scores in own] for fold, own in pairs], axis=2
    )
    blend = TemperedBlend(out_of_fold.astype(np.float32), labels.codes[labels.labelled[task.tested]], np.array(priors))
    work, blends = [], [blend.fitted(np.isin(task.tested, fold.held_out, invert=True)) for fold in fits]
    for fold, own, (weights, slopes) in zip(fits, by_fit, blends, strict=True):
        teacher = sum(
            np.float32(factor) * scores.astype(np.float32)
            for factor, scores in zip(weights * slopes, own, strict=True)
            if factor
        )
        work.append(
            partial(
                fit_logistic_student,
                task.pool.classroom,
                task.visible(fold),
                task.training_rows(fold),
                np.asarray(teacher),
                given,
            )
        )
    del found, by_fit
    students = [task.model(*student) for student in runtime.results("teaching", work)]

    view_weights = Counter[str]()
    for name, weight in zip(names, blends[0][0].tolist(), strict=True):
        view_weights[name] += weight
    scores = students[0].scores_of(task.block.features)
    # Among texts no gap is usual, and the unlabelled rows help all the same.
    no_gap = (
        task.block.is_dense and task.pool.is_plain and all(map(crosses_dense_rows, leads(scores[labels.unlabelled])))
    )
    shares = [two_class_share] if two_class_share else _shares(task, students, scores, given)
    return Lesson(students, len(names), dict(view_weights), np.ones(len(fits)), no_gap, shares)


def _guide(view: View, labels: Labels, given: Array | None) -> Guide:
    """The fewer labels each class has, the less they say of its share, and the more the rows may."""
    counts = labels.counts
    if given is not None:
        return Guide(labels, given, 1)
    if np.ptp(counts) <= 1:  # someone chose equal numbers, so they say nothing of the shares
        shares = np.full(len(counts), 1 / len(counts))
        free = logistic(view, Guide(labels, shares, 0)).argmax(axis=0)
        found = np.bincount(free, minlength=len(counts)) + _SHARE_PADDING * len(free) * shares
        return Guide(labels, found / found.sum(), _firmness(counts))
    loose = Guide(labels, expected_shares(counts), _LOOSE)
    scores = least_squares_tsvm(view, loose, (0.3,)) if counts.sum() <= MOST_LABELS_FOR_TSVM else logistic(view, loose)
    found = np.bincount(scores.argmax(axis=0), minlength=len(counts)) + 1
    return Guide(labels, expected_shares(counts, found / found.sum()), _firmness(counts))


def _firmness(counts: Array) -> float:
    return float(counts.mean() / (counts.mean() + _LABELS_FOR_HALF_FIRMNESS))


def _shares(task: Task, students: list[Model], scores: Array, given: Array | None) -> list[ClassShare]:
    labels = task.labels
    if given is not None:
        return [
            given_share(value, y[labels.labelled])
            for value, y in zip(given.tolist(), labels.against_rest(), strict=True)
        ]
    held_out = task.held_out(students, np.ones(len(labels.labelled)))
    everywhere, tested = (probabilities(each, held_out.slope) for each in (scores, held_out.scores))
    return shares_from_probabilities(labels, everywhere.mean(axis=0), tested, held_out.codes)
