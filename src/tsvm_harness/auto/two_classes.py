"""Two classes of one block of features, where the engine's TSVMs do best."""

import numpy as np

from ..core.problem import Problem
from ..runtime.executors import Runtime
from ..selection.class_share import find_share
from .fallback import crosses_dense_rows
from .student import fit_student
from .task import Lesson, Task
from .teacher import fit_teacher


def teach_two_classes(task: Task, given: float | None, runtime: Runtime) -> Lesson:
    (y,), rows = task.labels.against_rest(), task.block.features
    share = find_share(Problem(task.pool.engine_views.for_shares, y), task.pool.seed, given)
    teacher, students = fit_teacher(task, share, runtime), []
    for fold, scores in zip(task.fits, teacher.scores, strict=True):
        kept = task.training_rows(fold)
        linear = fit_student(rows[kept], y[kept], scores[kept])
        students.append(task.model(linear.w[np.newaxis], np.array([linear.b])))
    no_gap = crosses_dense_rows(students[0].scores_of(rows)[task.labels.unlabelled])
    return Lesson(students, teacher.candidates, teacher.view_weights, teacher.trust, no_gap, [share])
