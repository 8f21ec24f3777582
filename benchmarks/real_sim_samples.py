"""The post's baselines on four random samples of real-sim: each sample trains, and the other three test.

Usage: python benchmarks/real_sim_samples.py
"""

import sys

import numpy as np
from measuring import SHARED, run_parts, verdict
from scipy import sparse

from tsvm_harness import load_data
from tsvm_harness.core.matrices import checksum, with_width
from tsvm_harness.core.problem import Problem
from tsvm_harness.experiments import post
from tsvm_harness.solvers.supervised import baseline_model

SAMPLES = SHARED / "data" / "real-sim-samples"
FEATURES = 20_958


def read_samples():
    samples = {}
    for path in sorted(SAMPLES.glob("*.svm")):
        data = load_data(path)
        samples[path.stem] = Problem(with_width(data.X, FEATURES)[0], data.signs)
    return samples or sys.exit(f"{SAMPLES} holds no samples")


def fingerprints(X):
    return [checksum(row.indices.astype(np.int64), row.data) for row in (X[[k]] for k in range(X.shape[0]))]


def baselines(_folder):
    """The samples overlap in a few rows, so the accuracy without the training sample's own rows is shown too."""
    samples, by_size = read_samples(), {}
    print("sample     l  test rows  accuracy %  standard error  rows also in training  accuracy % without them")
    for name, training in samples.items():
        others = [sample for sample in samples.values() if sample is not training]
        X, y = sparse.vstack([each.X for each in others], "csr"), np.concatenate([each.y for each in others])
        right = (baseline_model(training).scores(X) > 0) == (y > 0)
        seen = np.isin(fingerprints(X), fingerprints(training.X))
        error = right.std() / np.sqrt(len(right))
        print(
            f"{name:6} {len(training.y):5} {len(y):10} {100 * right.mean():11.1f} {100 * error:15.1f}"
            f" {seen.sum():22} {100 * right[~seen].mean():24.1f}"
        )
        by_size.setdefault(len(training.y), []).append(100 * right.mean())
    for l, accuracies in by_size.items():
        ours, posts = np.mean(accuracies), 100 * post.BASELINES[l]
        verdict(f"l = {l}, points between our {ours:.1f} % and the post's {posts:g} %", abs(ours - posts), at_most=1)


if __name__ == "__main__":
    run_parts(baselines)
