"""The engine against recorded results of the original SvmLin."""

import numpy as np
import pandas as pd
import pytest
from support import RECORDED, objective, shared

from tsvm_harness import load_data
from tsvm_harness.experiments.splits import draw_split, read_split
from tsvm_harness.experiments.truth import Trial
from tsvm_harness.solvers.contract import Settings
from tsvm_harness.solvers.registry import make_solver

pytestmark = pytest.mark.parametrize("isa", ["best", "portable"])


@pytest.fixture(autouse=True)
def instruction_set(isa, monkeypatch):
    monkeypatch.setenv("HARNESS_ISA", isa)


def reference(name):
    split = read_split(shared(f"reference/{name}.split"), load_data(shared(f"data/{name}.svm.xz")))
    return Trial.of(split), pd.read_csv(shared("reference/svmlin.tsv"), sep="\t").query("data == @name")


def compare(solver, trial, recorded):
    problem, points = trial.problem, recorded[["W", "U", "R"]].to_dict("records")
    ratios, accuracies = [], []
    for point, fit in zip(points, make_solver(solver).solve(problem, points, Settings()), strict=True):
        recomputed = objective(problem.X, problem.y, fit.model.w, fit.model.b, point["W"], point["U"])
        assert fit.objective == pytest.approx(recomputed, rel=1e-3)
        assert abs(np.sum(fit.guesses > 0) - point["R"] * len(problem.unlabelled)) <= 0.5
        ratios.append(recomputed)
        accuracies.append(trial.evaluate(fit.model)["acc_HO"])
    return np.array(ratios) / recorded["objective"], np.array(accuracies) - recorded["holdout_accuracy"]


def assert_same_answers(trial, recorded):
    ratios, gains = compare("svmlin", trial, recorded.query("A == 2"))
    assert len(ratios) == 81
    assert np.mean(ratios <= 1.02) >= 0.95
    assert ratios.max() <= 1.10
    assert gains.mean() >= -0.002
    assert np.mean(gains >= -0.03) >= 0.95


@pytest.mark.parametrize("name", ["macwin", "real-sim-extract"])
def test_multiswitch_on_the_reference_splits(name):
    assert_same_answers(*reference(name))


def test_multiswitch_at_the_highest_cost_of_the_authors_grid():
    trial = Trial.of(draw_split(load_data(shared("data/real-sim-extract.svm.xz")), 90, 0))
    recorded = pd.DataFrame([{"W": 1e-4, "U": 1e5, "R": 0.31, "objective": 0.0321751, "holdout_accuracy": 0.8111}])
    ratios, gains = compare("svmlin", trial, recorded)
    assert ratios.max() <= 1.02
    assert gains.min() >= -0.03


def test_multiswitch_on_generated_text(trial):
    assert_same_answers(trial, pd.read_csv(RECORDED / "svmlin-generated.tsv", sep="\t"))


@pytest.mark.parametrize("name", ["macwin", "real-sim-extract"])
def test_annealing_on_the_reference_splits(name):
    trial, recorded = reference(name)
    ratios, _ = compare("svmlin-da", trial, recorded.query("A == 3"))
    assert len(ratios) == 6
    assert ratios.max() <= 1.02
