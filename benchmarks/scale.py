"""The default grid on generated data of growing size, as a whole command on all cores: python scale.py [PART...]"""

import functools
import json
import tempfile
from pathlib import Path

import numpy as np
from measuring import HARNESS, measure, run_parts, verdict

from tsvm_harness.io.sparse_text import write_rows
from tsvm_harness.io.synthetic import FEATURES, ROWS, generate


@functools.cache
def default_grid(rows, features):
    with tempfile.TemporaryDirectory() as folder:
        data = generate(rows, features)
        write_rows(Path(folder, "generated.svm"), data.X, data.signs)
        used = len(np.unique(data.X.indices))
        del data
        cost = measure(
            [*HARNESS, "grid", "svmlin", "--data", "generated.svm", "--out", "run", "--quiet", "--json"],
            folder,
            memory=True,
        )
        size = sum(path.stat().st_size for path in Path(folder, "run").rglob("*"))
    print(
        f"{rows:,} rows, {features:,} features ({used:,} in use): "
        f"{cost.cpu:.0f} CPU s, {cost.wall:.0f} s, {cost.peak_gb:.2f} GB; "
        f"run folder {size / 1e6:.0f} MB; {json.loads(cost.stdout)['n_failed']} points failed",
        flush=True,
    )
    return cost


def against_real_sims_size(rows, features):
    small, large = default_grid(ROWS, FEATURES), default_grid(rows, features)
    growth = rows / ROWS * features / FEATURES
    verdict("growth of CPU time over linear", large.cpu / small.cpu / growth, at_most=1.3)
    verdict("growth of memory over linear", large.peak_gb / small.peak_gb / growth, at_most=1.3)
    verdict("GB", large.peak_gb, at_most=6)


def rows(_):
    against_real_sims_size(720_000, FEATURES)


def features(_):
    against_real_sims_size(ROWS, 1_000_000)


if __name__ == "__main__":
    run_parts(rows, features)
