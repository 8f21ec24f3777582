"""Training files for outside programs, written once for a problem and linked into each run's folder."""

from pathlib import Path

import numpy as np

from ...core.matrices import Array, checksum
from ...core.problem import Problem
from ...io.sparse_text import write_rows
from ...runtime.scratch import KeptFile


def link_rows(link: Path, problem: Problem, labels: Array | None) -> None:
    key = ("text rows", None if labels is None else checksum(np.asarray(labels)))
    link.symlink_to(problem.memo.get(key, KeptFile).path(lambda path: write_rows(path, problem.X, labels)))
