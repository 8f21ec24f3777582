"""The engine beside the original SvmLin: ORIGINAL_SVMLIN=/path/to/svmlin python against_svmlin.py [PART...]"""

import functools
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import HARNESS, SHARED, measure, original, released_python, run_parts, verdict

from tsvm_harness import load_data
from tsvm_harness.experiments.splits import draw_split, read_split
from tsvm_harness.experiments.truth import Trial
from tsvm_harness.runtime.engine import matrix_file
from tsvm_harness.solvers.contract import Settings, points_of, powers_of_ten, shares_around
from tsvm_harness.solvers.registry import make_solver
from tsvm_harness.solvers.svmlin import tsvm_objective

RCV1 = ["--data", SHARED / "data/rcv1-ccat.svm.xz", "--split", SHARED / "reference/rcv1-ccat.split"]
FILES = ["svmlin.train.examples.90", "svmlin.train.labels.90"]
ONE_ESTIMATOR = """
import sys, numpy as np, tsvm_harness as th
data, roles = th.load_data(sys.argv[2]), np.loadtxt(sys.argv[3], str)
fitted = getattr(th, sys.argv[1])().fit(data.X[roles != "H"], np.where(roles == "L", data.y, np.nan)[roles != "H"])
print(round(fitted.score(data.X[roles == "H"], data.y[roles == "H"]), 4))
"""


@functools.cache
def reference_split(name):
    return read_split(SHARED / f"reference/{name}.split", load_data(SHARED / f"data/{name}.svm.xz"))


def beside(solver, trial, theirs):
    """Objective ratios, accuracy gains in points, and errors of the guessed share, against the original's table."""
    points = theirs[["W", "U", "R"]].to_dict("records")
    pairs = list(zip(points, make_solver(solver).solve(trial.problem, points, Settings()), strict=True))
    objectives = np.array([tsvm_objective(trial.problem, point, fit.model) for point, fit in pairs])
    accuracies = np.array([trial.evaluate(fit.model)["acc_HO"] for _, fit in pairs])
    errors = [abs(np.sum(fit.guesses > 0) - point["R"] * len(fit.guesses)) for point, fit in pairs]
    return objectives / theirs["objective"], 100 * (accuracies - theirs["holdout_accuracy"]), errors


def beside_the_record(solver, algorithm):
    table = pd.read_csv(SHARED / "reference/svmlin.tsv", sep="\t")
    for name, recorded in table[table["A"] == algorithm].groupby("data"):
        yield name, *beside(solver, Trial.of(reference_split(name)), recorded)


def original_grid_seconds(between=lambda: None):
    """A third of the W × U pairs, each W and each U three times, with R running through its 13 values.

    ``between`` is called after each W, so that what it times meets the same changes in the machine's load.
    """
    steps, seconds = powers_of_ten(-4, 4), []
    with tempfile.TemporaryDirectory() as folder:
        reference_split("rcv1-ccat").write_inputs(folder)
        for i, W in enumerate(steps):
            for U in steps[-i % 3 :: 3]:
                flags = ["-A", 2, "-W", W, "-U", U, "-R", (38 + 5 * len(seconds) % 13) / 100]
                seconds.append(measure([original("ORIGINAL_SVMLIN"), *flags, *FILES], folder).cpu)
            between()
    total = np.mean(seconds) * 1053
    print(f"original: {sum(seconds):.0f} CPU s for {len(seconds)} points, so {total:.0f} s for 1,053")
    return total


def judge_parity(name, ratios, gains, errors):
    verdict(f"{name}: share of points with objective ratio ≤ 1.02", np.mean(ratios <= 1.02), at_least=0.95)
    verdict(f"{name}: highest objective ratio (mean {ratios.mean():.3f})", ratios.max(), at_most=1.10)
    verdict(f"{name}: mean accuracy gain, points", gains.mean(), at_least=-0.2)
    verdict(f"{name}: share of points within 3 points or better", np.mean(gains >= -3), at_least=0.95)
    verdict(f"{name}: error of the guessed share, rows", max(errors), at_most=0.5)


def parity(_):
    for comparison in beside_the_record("svmlin", 2):
        judge_parity(*comparison)


def authors_grid(_):
    """Runs the original on all 1,430 points, on the split of ``harness split --l 90``.

    SHARE_STEP=6 takes only every sixth value of R.
    """
    program = make_solver("svmlin", binary=str(original("ORIGINAL_SVMLIN")))
    for name in ("macwin", "real-sim-extract"):
        trial = Trial.of(draw_split(load_data(SHARED / f"data/{name}.svm.xz"), 90, 0))
        share = np.mean(trial.problem.y[trial.problem.labelled] > 0)
        shares = shares_around(share, 6, 0.01)[:: int(os.environ.get("SHARE_STEP", "1"))]
        points = points_of({"W": powers_of_ten(-4, 5), "U": powers_of_ten(-5, 5), "R": shares})
        fits = program.solve(trial.problem, points, Settings())
        theirs = pd.DataFrame(points).assign(
            objective=[fit.objective for fit in fits],
            holdout_accuracy=[trial.evaluate(fit.model)["acc_HO"] for fit in fits],
        )
        print(f"{name}: {len(points)} points, R = {', '.join(map(str, shares))}")
        judge_parity(name, *beside("svmlin", trial, theirs))


def _grid(jobs):
    with tempfile.TemporaryDirectory() as folder:
        return measure([*HARNESS, "grid", "svmlin", *RCV1, "--quiet", "--json", "--jobs", jobs], folder)


def grid(_):
    """The mean of nine runs with one job, which alternate with the original's."""
    runs = []
    theirs, ours = original_grid_seconds(lambda: runs.append(_grid(1))), [run.cpu for run in runs]
    summary = json.loads(runs[0].stdout)
    print({key: summary[key] for key in ("n_points", "n_failed", "baseline_HO", "best_HO", "ceiling_HO", "selected")})
    print(f"ours: {np.mean(ours):.2f} CPU s, the mean of {np.round(ours, 1)}")
    verdict("CPU time, original / ours", theirs / np.mean(ours), at_least=650)


def two_jobs(_):
    verdict("two jobs against one", np.median([_grid(1).wall / _grid(2).wall for _ in range(3)]), at_least=1.6)


def grid_memory(folder):
    """With one job, the most of three runs, since sampling can miss a peak. It needs RELEASED_PYTHON."""
    flags = ["grid", "svmlin", *RCV1, "--quiet", "--jobs", 1, "--out"]
    before, now = (
        max(measure([python, "-m", "tsvm_harness", *flags, f"{k}-{n}"], folder, memory=True).peak_gb for n in range(3))
        for k, python in enumerate([released_python(), sys.executable])
    )
    verdict(f"peak memory, {now:.3f} GB / the last release's {before:.3f} GB", now / before, at_most=1)


def annealing(folder):
    for name, ratios, gains, _ in beside_the_record("svmlin-da", 3):
        verdict(f"{name}: highest objective ratio (accuracy {gains.mean():+.2f} points)", ratios.max(), at_most=1.02)
    single_fit(folder, ["-A", 3, "-W", 0.001, "-U", 1, "-R", 0.44], at_least=10)


def single_fit(folder, flags, *, at_least):
    """The median of three runs of ``harness svmlin`` against one of the original, on the same files."""
    reference_split("rcv1-ccat").write_inputs(folder)
    theirs = measure([original("ORIGINAL_SVMLIN"), *flags, *FILES], folder).cpu
    ours = np.median([measure([*HARNESS, "svmlin", *flags, *FILES], folder).cpu for _ in range(3)])
    verdict(f"CPU time of one fit, original {theirs:.1f} s / ours {ours:.2f} s", theirs / ours, at_least=at_least)


def one_fit(folder):
    single_fit(folder, ["-A", 2, "-W", 0.001, "-U", 1, "-R", 0.44], at_least=15)


def estimators(folder):
    """A whole Python process that reads rcv1-ccat and fits it once, with 90 labels."""
    theirs = original_grid_seconds()
    for name in ("AutoS3VM", "S4VM", "WellSVM"):
        cost = measure([sys.executable, "-c", ONE_ESTIMATOR, name, *RCV1[1::2]], folder, memory=True)
        print(f"{name}: {cost.cpu:.1f} CPU s, hold-out accuracy {cost.stdout.strip()}")
        verdict(f"{name}: CPU time, the original's grid / one fit", theirs / cost.cpu, at_least=30)
        verdict(f"{name}: GB", cost.peak_gb, at_most=2)


def inner_loop(folder):
    """Medians of 31 passes over the training matrix of rcv1-ccat."""
    problem = Trial.of(reference_split("rcv1-ccat")).problem
    problem.y.tofile(folder / "labels")
    engine = Path(__file__).resolve().parents[1] / "src" / "engine"
    sources = [
        Path(__file__).resolve().with_name("inner_loop.cpp"),
        *engine.glob("[ilm]*/*.cpp"),
    ]  # all but the commands
    measure(["c++", "-std=c++17", "-O3", "-mavx2", "-mfma", "-I", engine, *sources, "-o", "rates"], folder)
    lines = measure([folder / "rates", matrix_file(problem), "labels"], folder).stdout.splitlines()
    rates = {name: float(rate) for name, rate in (line.split("\t") for line in lines)}
    for name, rate in rates.items():
        print(f"{name}: {rate / 1e6:,.0f} million non-zeros a second, 1/{rates['bare read'] / rate:.1f} of a bare read")


def memory(folder):
    cost = measure([*HARNESS, "grid", "svmlin", "--data", "synthetic", "--quiet"], folder, memory=True)
    verdict(
        f"GB for the default grid on generated data of real-sim's size ({cost.wall:.0f} s)", cost.peak_gb, at_most=1.5
    )


if __name__ == "__main__":
    run_parts(parity, authors_grid, grid, two_jobs, grid_memory, one_fit, annealing, estimators, inner_loop, memory)
