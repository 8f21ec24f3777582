"""Every solver's accuracy, time and memory: ORIGINAL_UNIVERSVM=/path/to/universvm python solvers.py [PART...]"""

import resource
import time

import numpy as np
from exact_optimum import ExactSvm, global_optimum
from measuring import HARNESS, SHARED, measure, original, run_parts, verdict
from sklearn.datasets import make_moons
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

import tsvm_harness as th
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.core.problem import Problem
from tsvm_harness.estimators.named import ESTIMATORS
from tsvm_harness.experiments.splits import draw_split, read_split
from tsvm_harness.experiments.truth import Trial
from tsvm_harness.io.sparse_data import read_file
from tsvm_harness.io.synthetic import generate
from tsvm_harness.solvers.contract import Settings
from tsvm_harness.solvers.registry import make_solver

EXAMPLE = SHARED / "data/svmlin-example"
ONE_POINT = {
    "svmlin": ["W=0.001", "U=1", "R=0.31"],
    "svmlin-da": ["W=0.001", "U=1", "R=0.31"],
    "universvm": ["c=10", "S=-0.3", "R=0.31"],
    "qns3vm": ["lam=0.001", "lam_u=1", "R=0.31"],
    "manifold": ["gamma_A=0.001", "gamma_I=1", "R=0.31"],
    "svm": ["C=10"],
    "s4vm": ["W=0.001", "U=1", "R=0.31"],
    "wellsvm": ["W=0.01", "U=1", "R=0.31"],
}


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def on_example(estimator):
    """Test accuracy in percent, and the CPU seconds of the fit."""
    train = th.load_data(EXAMPLE / "training_examples", labels=EXAMPLE / "training_labels")
    test = read_file(EXAMPLE / "test_examples", EXAMPLE / "test_labels", "auto", like=train)
    started = cpu_seconds()
    estimator.fit(train.X, train.y)
    seconds = cpu_seconds() - started
    return 100 * estimator.score(test.X, test.y), seconds


def example(_):
    """Each estimator at its defaults, but for R."""
    for estimator in (th.SvmLin(), th.SvmLin(method="annealing"), th.UniverSVM(), th.SVMlight(), th.QNS3VM()):
        verdict(f"{estimator.set_params(R=0.5)}, %", on_example(estimator)[0], at_least=92)
    verdict("ManifoldSVM(R=0.5), %", on_example(th.ManifoldSVM(R=0.5))[0], at_least=83.4)
    print(f"LibLinear(): {on_example(th.LibLinear())[0]:.1f} %")


def cccp(_):
    settings = [{"C": 10, "S": -0.3}, {"C": 10, "S": 0}, {"C": 1, "z": 1, "S": -0.5}, {"C": 10, "S": 0, "R": 0.42}]
    for setting in settings:
        estimator = th.UniverSVM(**{"R": 0.5} | setting)
        ours, our_seconds = np.median([on_example(estimator) for _ in range(3)], axis=0)
        theirs, their_seconds = on_example(estimator.set_params(binary=original("ORIGINAL_UNIVERSVM")))
        verdict(f"{setting}: {ours:.1f} % against {theirs:.1f} %, points apart", abs(ours - theirs), at_most=1)
        verdict(f"CPU time, {their_seconds:.1f} s / {our_seconds:.3f} s", their_seconds / our_seconds, at_least=30)
    per_row = []
    for rows in (18_000, 72_000, 288_000):
        problem = Trial.of(draw_split(generate(rows), 90, 0)).problem
        started = cpu_seconds()
        make_solver("universvm").solve(problem, [{"c": 10, "R": 0.31}], Settings())
        per_row.append((cpu_seconds() - started) / len(problem.y))
        print(f"{len(problem.y):,} generated training rows: {1e6 * per_row[-1]:.1f} µs a row")
    verdict("growth of the time a row over 16 times the rows", per_row[-1] / per_row[0], at_most=1.3)


def memory(folder):
    for name, point in ONE_POINT.items():
        flags = [word for value in point for word in ("--param", value)]
        cost = measure([*HARNESS, "grid", name, "--data", "synthetic", "--quiet", *flags], folder, memory=True)
        verdict(
            f"{name}: GB for one point on generated data of real-sim's size ({cost.cpu:.0f} s)", cost.peak_gb, at_most=2
        )


def optimum(_):
    """20 draws a line from macwin, with two labelled rows of each class, at W = 0.01, U = 1 and R = 0.5."""
    data, point = th.load_data(SHARED / "data/macwin.svm.xz"), {"W": 0.01, "U": 1, "R": 0.5}
    topics = as_matrix(normalize(TruncatedSVD(6, random_state=0).fit_transform(data.X)[:, 1:]))
    for name, X, u in [
        *(("5 LSA components", topics, u) for u in (10, 20, 30)),
        *(("tf-idf", data.X, u) for u in (10, 16)),
    ]:
        ratios = {"svmlin": [], "svmlin-da": []}
        for rng in map(np.random.default_rng, range(20)):
            rows = np.ravel([rng.choice(np.flatnonzero(data.y == sign), 2 + u // 2, False) for sign in (1, -1)], "F")
            problem = Problem(X[rows], np.where(np.arange(4 + u) < 4, data.signs[rows], 0).astype(np.int8))
            best = global_optimum(problem, point, Settings()).objective
            for solver, own in ratios.items():
                (fit,) = make_solver(solver).solve(problem, [point], Settings())
                own.append(ExactSvm(problem, point).solve(np.r_[problem.y[:4], fit.guesses])[0] / best)
        cells = [f"{np.sum(np.array(own) < 1 + 1e-6)} | {100 * (np.mean(own) - 1):.1f} %" for own in ratios.values()]
        print(f"| {name} | {u} | {' | '.join(cells)} |", flush=True)


def comparison(_):
    """On reference splits: the untuned estimator, the default grid's best point, and milliseconds a point."""
    splits = [
        read_split(SHARED / f"reference/{name}.split", th.load_data(SHARED / f"data/{name}.svm.xz"))
        for name in ("macwin", "real-sim-extract")
    ]
    for solver in (row["solver"] for row in th.list_solvers() if row["available"]):
        cells = []
        for split in splits:
            result, data = th.grid_search(solver, split=split, jobs=1, quiet=True), split.data
            untuned = result.summary["baseline_HO"]
            if solver in ESTIMATORS:
                fitted = ESTIMATORS[solver]().set_params(unlabeled=0).fit(data.X[split.training], split.visible_labels)
                untuned = fitted.score(data.X[split.holdout], data.signs[split.holdout])
            cells += [
                f"{100 * untuned:.1f}",
                f"{100 * result.summary['best_HO']:.1f}",
                f"{1000 * result.table['seconds'].mean():,.0f}",
            ]
        print(f"| `{solver}` | {len(result.table):,} | {' | '.join(cells)} |", flush=True)


def moons(_):
    """Forty draws of two generated moons, each with 1,200 rows and 10 labels."""
    scores = []
    for seed in range(40):
        data = make_moons(1200, noise=0.08, random_state=seed)
        run = th.grid_search("svmlin", data, l=10, kernel="rbf", seed=seed, quiet=True)
        by_default = run.summary["selected"]["acc_HO"]
        run.select(fof_max=0.1)
        scores.append([by_default, run.summary["selected"]["acc_HO"], run.summary["baseline_HO"]])
    selected, under_blogs_limit, baseline = 100 * np.transpose(scores)
    print(f"selected {selected.round(1).tolist()}, of which {np.sum(selected < 95)} are under 95")
    print(f"on average {under_blogs_limit.mean():.1f} with --fof-max 0.1, and {baseline.mean():.1f} for the baseline")
    verdict("hold-out accuracy, %", selected.mean(), at_least=95)


if __name__ == "__main__":
    run_parts(example, cccp, memory, optimum, comparison, moons)
