"""Two classes of one block of features, where the engine's TSVMs do best."""

import numpy as np

from ..core.matrices import Sparse
from ..core.problem import Problem
from ..runtime.executors import Runtime
from ..selection.class_share import ClassShare, find_share, labelled_share
from .candidates import counts_by_reach
from .fallback import crosses_dense_rows
from .student import fit_student
from .task import Lesson, Task
from .teacher import fit_teacher


def second_class_share(task: Task, rows: Sparse, given: float | None) -> ClassShare:
    """Estimated on ``rows``, which also notices labels that someone drew in equal numbers."""
    (y,) = task.labels.against_rest()
    if given is not None or not task.chosen.any():
        return find_share(Problem(rows, y), task.pool.seed, given)
    counts = counts_by_reach(task.pool.views.main_pair(2)[-1], task.labels)
    return labelled_share(np.repeat([-1, 1], np.maximum(counts.round().astype(int), 1)))


def teach_two_classes(task: Task, given: float | None, runtime: Runtime) -> Lesson:
    (y,), rows = task.labels.against_rest(), task.block.features
    share = second_class_share(task, task.pool.engine_views.for_shares, given)
    teacher, students = fit_teacher(task, share, runtime), []
    for fold, scores in zip(task.fits, teacher.scores, strict=True):
        kept = task.training_rows(fold)
        linear = fit_student(rows[kept], y[kept], scores[kept])
        students.append(task.model(linear.w[np.newaxis], np.array([linear.b])))
    no_gap = crosses_dense_rows(students[0].scores_of(rows)[task.labels.unlabelled])
    return Lesson(students, teacher.candidates, teacher.view_weights, teacher.trust.tolist(), no_gap, [share])
