"""All classes in one problem: candidates on every view, blended by out-of-fold loss and taught to one student."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array, as_matrix
from ..core.notices import progress
from ..model.model import Model
from ..model.scores import leads
from ..runtime.executors import Runtime
from ..selection.blend import StackedBlend
from ..selection.class_share import ClassShare, expected_shares, given_share, shares_from_probabilities
from ..solvers.many_class import log_softmax
from .candidates import (
    BAYES,
    MOST_LABELS_FOR_TSVM,
    PRIORS,
    Guide,
    candidates_of,
    counts_by_reach,
    least_squares_tsvm,
    logistic,
)
from .fallback import crosses_dense_rows
from .logistic_student import Teaching, fit_logistic_student
from .task import Lesson, Task
from .teacher import fit_teacher
from .two_classes import second_class_share
from .views import View

ENGINE = "the engine's TSVMs on the words"

# These were chosen on ten raw-text tasks, with other draws than the benchmark's.
_ENGINE_PRIOR, _SUPERVISED_PRIOR = 2, 1
_MOST_JUDGES = 2000  # labelled rows; more would not move a few weights
_SHARE_PADDING = 0.1  # of the rows, spread evenly, so that no class is starved by a poor first model
_LOOSE = 0.4  # the firmness under which the rows show their own class shares
# The counts' variance over their mean, which is about 1 for equal classes: from the first value to the second, the
# shares that the rows show take over from those of the counts.
_DISPERSIONS = (0.7, 2)
_LABELS_FOR_HALF_FIRMNESS = 1  # of each class


@dataclass(frozen=True, eq=False)
class _Candidate:
    """``scores`` has classes × rows for each of the task's fits."""

    view: str
    method: str
    prior: float
    scores: list[Array]


def teach_all_classes(task: Task, given: Array | None, runtime: Runtime, *, quick: bool) -> Lesson:
    """``given`` holds each class's known share. ``quick`` keeps to two views, and to the cheaper candidates."""
    labels, pool, fits, count = task.labels, task.pool, task.fits, len(task.labels.classes)
    with progress("finding topics and neighbours", 1, quiet=runtime.quiet) as advance:
        views = pool.views.main_pair(count) if quick else pool.views.for_classes(count)
        advance(1)
    share, fixed = None, given
    if count == 2:
        share = second_class_share(task, as_matrix(views[-1].coordinates), None if given is None else given[1])
        fixed = np.array([1 - share.value, share.value])
    guiding = [partial(guide_for, views[-1], task.visible(fold), fixed, bool(task.chosen.any())) for fold in fits]
    candidates = _search(views, runtime.results("estimating shares", guiding), runtime, quick)
    if share and pool.is_plain and not (quick or pool.first.is_dense):
        scores = [_by_class(own) for own in fit_teacher(task, share, runtime).scores]
        candidates.append(_Candidate(ENGINE, "TSVM", _ENGINE_PRIOR, scores))
    scores = [_by_class(2 * model.scores_of(task.block.features)) for model in task.baselines]
    candidates.append(_Candidate("the supervised SVM", "SVM", _SUPERVISED_PRIOR, scores))

    teachers, weights = _blended(task, candidates)
    names = [candidate.view for candidate in candidates]
    del candidates  # the largest arrays of a fit
    teaching = [
        partial(
            fit_logistic_student, pool.classroom, task.visible(fold), task.training_rows(fold), teacher, given, quick
        )
        for fold, teacher in zip(fits, teachers, strict=True)
    ]
    students = [task.model(*student) for student in runtime.results("teaching", teaching)]

    view_weights = Counter[str]()
    for name, weight in zip(names, weights.tolist(), strict=True):
        view_weights[name] += weight
    final = students[0].scores_of(task.block.features)
    # Among texts no gap is usual, and the unlabelled rows help all the same.
    no_gap = (
        task.block.is_dense and task.pool.is_plain and all(map(crosses_dense_rows, leads(final[labels.unlabelled])))
    )
    shares = [share] if share else _shares(task, students, final, given)
    return Lesson(students, len(names), dict(view_weights), [None] * len(fits), no_gap, shares)


def _by_class(scores: Array) -> Array:
    """A model's scores as a candidate's."""
    return log_softmax(np.stack([-scores, scores]) if scores.ndim == 1 else scores.T).astype(np.float16)


def _search(views: list[View], guides: list[Guide], runtime: Runtime, quick: bool) -> list[_Candidate]:
    found = runtime.results(
        "searching", [partial(candidates_of, view, guide, quick) for view in views for guide in guides]
    )
    candidates = []
    for number, view in enumerate(views):
        fits = found[number * len(guides) : (number + 1) * len(guides)]
        for method in fits[0]:  # the fit of all labels has no method that a fold lacks
            candidates.append(_Candidate(view.name, method, view.prior * PRIORS[method], [fit[method] for fit in fits]))
    return candidates


def _blended(task: Task, candidates: list[_Candidate]) -> tuple[list[Teaching], Array]:
    """The teacher of each fit, and the first one's weights. A fold's weights do not see its held-out labels."""
    held_out = [task.labels.labelled[fold.held_out] for fold in task.folds]
    judges = np.random.default_rng([task.pool.seed, 7]).permutation(len(task.tested))[:_MOST_JUDGES]
    out_of_fold = [
        np.hstack([own[:, rows] for own, rows in zip(each.scores[1:], held_out, strict=True)])[:, judges]
        for each in candidates
    ]
    priors, codes = np.array([each.prior for each in candidates]), task.labels.codes[np.concatenate(held_out)]
    blend = StackedBlend(np.array(out_of_fold, np.float32), codes[judges], priors)
    fitted = [blend.fitted(np.isin(task.tested[judges], fold.held_out, invert=True)) for fold in task.fits]
    teachers, is_bayes = [], [each.method == BAYES for each in candidates]
    for number, (parts, factors) in enumerate(fitted):
        pairs = zip(factors.tolist(), candidates, strict=True)
        scores = np.asarray(sum(factor * each.scores[number].astype(np.float32) for factor, each in pairs))
        teachers.append(Teaching(scores, float(parts[is_bayes].sum())))
    return teachers, fitted[0][0]


def guide_for(view: View, labels: Labels, given: Array | None, chosen: bool) -> Guide:
    """The fewer labels each class has, the less they say of its share, and the more the rows may."""
    counts = labels.counts
    if given is not None:
        return Guide(labels, given, 1)
    if chosen:
        return Guide(labels, expected_shares(counts_by_reach(view, labels)), _firmness(counts))
    if np.ptp(counts) <= 1:  # someone chose equal numbers, so they say nothing of the shares
        shares = np.full(len(counts), 1 / len(counts))
        free = logistic(view, Guide(labels, shares, 0)).argmax(axis=0)
        found = np.bincount(free, minlength=len(counts)) + _SHARE_PADDING * len(free) * shares
        return Guide(labels, found / found.sum(), _firmness(counts))
    shares, skew = expected_shares(counts), np.interp(counts.var(ddof=1) / counts.mean(), _DISPERSIONS, (0, 1))
    if skew:
        loose = Guide(labels, np.full(len(counts), 1 / len(counts)), _LOOSE)
        small = counts.sum() <= MOST_LABELS_FOR_TSVM
        scores = least_squares_tsvm(view, loose, (0.3, 1.5)) if small else logistic(view, loose)
        found = (np.bincount(scores.argmax(axis=0), minlength=len(counts)) + 1) / (scores.shape[1] + len(counts))
        shares = (1 - skew) * shares + skew * expected_shares(counts, found)
    return Guide(labels, shares, _firmness(counts))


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
    everywhere, tested = map(held_out.probabilities_of, (scores, held_out.scores))
    shares = shares_from_probabilities(labels, everywhere.mean(axis=0), tested, held_out.codes)
    return [replace(share, differs=False) for share in shares] if task.chosen.any() else shares
