"""Training files for outside programs, written once for a problem and linked into each run's folder."""

from pathlib import Path

import numpy as np

from ..data.sparse_text import write_rows
from ..native.scratch import KeptFile
from ..problem import Array, Problem, checksum


def link_rows(link: Path, problem: Problem, labels: Array | None) -> None:
    key = ("text rows", None if labels is None else checksum(np.asarray(labels)))
    link.symlink_to(problem.memo.get(key, KeptFile).path(lambda path: write_rows(path, problem.X, labels)))
