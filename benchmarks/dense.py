"""AutoS3VM on dense rows, beside an earlier release: RELEASED_PYTHON=/path/to/its/python python dense.py"""

import sys

from measuring import measure, released_python, run_parts, verdict

# Generated rows like sentence vectors: unit length, in ten clusters, along 384 directions of falling weight.
ONE_FIT = """
import numpy as np, tsvm_harness as th
rng = np.random.default_rng(0)
topics = rng.integers(10, size=4000)
X = (0.45 * rng.normal(size=(10, 384))[topics] + rng.normal(size=(4000, 384))) / np.sqrt(np.arange(8, 392))
X, y = X / np.linalg.norm(X, axis=1, keepdims=True), topics % 2
print(th.AutoS3VM().fit(X[:3000], np.where(np.arange(3000) < 50, y[:3000], -1)).score(X[3000:], y[3000:]))
"""


def dense_rows(folder):
    """Whole processes, with start-up."""
    before, now = (measure([python, "-c", ONE_FIT], folder) for python in (released_python(), sys.executable))
    for name, cost in {"released": before, "now": now}.items():
        print(f"{name}: {cost.cpu:.1f} CPU s, accuracy {100 * float(cost.stdout):.1f} %")
    verdict("CPU time on 3,000 × 384 generated rows, now / released", now.cpu / before.cpu, at_most=1 / 3)


if __name__ == "__main__":
    run_parts(dense_rows)
