"""The engine's batch mode against oracles."""

import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC
from support import objective

from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.core.problem import Problem
from tsvm_harness.runtime.location import engine_path
from tsvm_harness.solvers.contract import Settings, points_of
from tsvm_harness.solvers.registry import make_solver


def solve(problem, *points):
    return make_solver("svmlin").solve(problem, points, Settings())


def optimum_for_guesses(problem, fit, W, U):
    y = problem.y.copy()
    y[problem.unlabelled] = fit.guesses
    costs = np.where(problem.y == 0, U / len(problem.unlabelled), 1 / len(problem.labelled)) / (2 * W)
    svm = LinearSVC(C=1, dual=False, tol=1e-10, max_iter=10**5).fit(problem.X, y, sample_weight=costs)

    def value(w, b):
        return (w @ w + b * b) / 2 + costs @ np.maximum(0, 1 - y * (problem.X.astype(float) @ w + b)) ** 2

    return value(fit.model.w.astype(float), fit.model.b), value(svm.coef_[0], svm.intercept_[0])


def test_the_portable_build_can_be_forced(monkeypatch):
    monkeypatch.setenv("HARNESS_ISA", "portable")
    assert "(portable)" in subprocess.check_output([engine_path(), "--version"], text=True)


def test_a_point_does_not_depend_on_the_rest_of_the_grid(trial):
    points = points_of({"W": [1e-4, 1e-2, 1], "U": [1e-6, 0.3, 1, 1e4], "R": [0.3, 0.4, 0.5]})
    for point, in_grid in list(zip(points, solve(trial.problem, *points), strict=True))[::5]:
        (alone,) = solve(trial.problem, point)
        np.testing.assert_array_equal(alone.model.w, in_grid.model.w)


def test_no_unlabelled_weight_is_liblinears_svm(trial):
    problem, W = trial.problem, 1e-3
    (fit,) = solve(problem, {"W": W, "U": 0, "R": 0.4})
    labelled = problem.subset(problem.labelled)
    svm = LinearSVC(C=1 / (2 * W * len(labelled.y)), tol=1e-9).fit(labelled.X, labelled.y)
    np.testing.assert_allclose(fit.model.scores(problem.X), svm.decision_function(problem.X), atol=1e-4)


@pytest.mark.parametrize("U", [1e-6, 1, 1e4])
def test_the_model_is_optimal_for_its_guessed_labels(trial, U):
    (fit,) = solve(trial.problem, {"W": 1e-3, "U": U, "R": 0.4})
    ours, best = optimum_for_guesses(trial.problem, fit, 1e-3, U)
    assert ours <= 1.011 * best


@pytest.mark.parametrize("U", [1e4, 1e5])
def test_a_huge_unlabelled_weight_ends_at_the_hard_margin(trial, U):
    hard, huge = solve(trial.problem, *({"W": 1e-4, "U": weight, "R": 0.4} for weight in (100, U)))
    assert huge.converged
    assert huge.objective == pytest.approx(hard.objective, rel=0.02)


def test_swapping_lowers_the_objective_however_few_pairs_swap_at_once(trial):
    never, singly, freely = solve(trial.problem, *({"W": 1e-3, "U": 1, "R": 0.4, "S": S} for S in (0, 1, 1e4)))
    assert singly.objective < 0.99 * never.objective
    assert singly.objective == pytest.approx(freely.objective, rel=0.03)


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(3, 60),
    width=st.integers(1, 6),
    scale=st.sampled_from([1e-3, 1, 100]),
    W=st.sampled_from([1e-4, 1]),
    U=st.sampled_from([1e-3, 1, 100]),
    R=st.floats(0.01, 0.99),
)
def test_dense_unscaled_and_repeated_rows_reach_the_optimum(seed, rows, width, scale, W, U, R):
    rng = np.random.default_rng(seed)
    y = np.r_[1, -1, 0, rng.choice([1, -1, 0, 0, 0], rows - 3)].astype(np.int8)
    problem = Problem(as_matrix(scale * rng.integers(-2, 4, (rows, width))), y)
    (fit,) = solve(problem, {"W": W, "U": U, "R": R})
    ours, best = optimum_for_guesses(problem, fit, W, U)
    assert ours <= 1.02 * best
    assert fit.objective == pytest.approx(objective(problem.X, y, fit.model.w, fit.model.b, W, U), rel=0.01)
    assert abs(np.sum(fit.guesses > 0) - R * len(fit.guesses)) <= 0.5 + 1e-9
