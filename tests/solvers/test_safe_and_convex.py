"""S4VM, WellSVM and the exact solver against brute force on tiny problems."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from exact_optimum import ExactSvm, global_optimum
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from tsvm_harness import InputError
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.core.problem import Problem
from tsvm_harness.solvers.contract import Settings
from tsvm_harness.solvers.mixture import fit_mixture
from tsvm_harness.solvers.registry import make_solver
from tsvm_harness.solvers.s4vm import find_separators, safest_labels
from tsvm_harness.solvers.supervised import baseline_model
from tsvm_harness.solvers.wellsvm import relaxations

POINT = {"W": 0.05, "U": 1, "R": 0.5}
RISK = 3
seeds = st.integers(0, 10**6)


def tiny(seed, u=6):
    return Problem(
        as_matrix(np.random.default_rng(seed).normal(size=(4 + u, 3)) / 2), np.array([1, 1, -1, -1] + [0] * u, np.int8)
    )


def balanced(u):
    return np.array([np.where(np.isin(range(u), positives), 1, -1) for positives in combinations(range(u), u // 2)])


def least_objective(problem, guesses):
    """By a general minimiser, independent of the package's solvers."""
    X, y = np.c_[problem.X.toarray(), np.ones(len(problem.y))], np.r_[problem.y[:4], guesses]
    costs = np.r_[[1 / 4] * 4, [POINT["U"] / len(guesses)] * len(guesses)]

    def value_and_slope(w):
        hinges = np.maximum(0, 1 - y * (X @ w))
        return (POINT["W"] * w @ w + costs @ hinges**2) / 2, POINT["W"] * w - X.T @ (costs * hinges * y)

    return minimize(value_and_slope, np.zeros(4), jac=True, tol=1e-10).fun


def worst_case(labels, svm, separators):
    flipped = labels != svm
    return min(np.sum(flipped & (each != svm)) - RISK * np.sum(flipped & (each == svm)) for each in separators)


def votes(seed, count):
    rng = np.random.default_rng(seed)
    svm, consensus = rng.choice([-1, 1], (2, 8))
    return svm, consensus * rng.choice([1, -1], (count, 8), p=[0.8, 0.2])


@given(seeds, st.integers(1, 4))
def test_s4vm_is_within_its_rounding_of_the_best_worst_case(seed, count):
    """A vertex of the program has fewer fractional groups than separators, and each moves by half a row at most."""
    svm, separators = votes(seed, count)
    best = max(worst_case(np.array(labels), svm, separators) for labels in product([-1, 1], repeat=8))
    found = worst_case(safest_labels(svm, separators, RISK, np.zeros(8)), svm, separators)
    assert max(0, best - (count - 1) * RISK / 2) <= found <= best


@given(seeds, st.integers(1, 6))
def test_s4vm_is_no_worse_than_the_svm_if_the_truth_is_a_separator(seed, count):
    svm, separators = votes(seed, count)
    labels = safest_labels(svm, separators, RISK, np.zeros(8))
    assert all(np.sum(labels == truth) >= np.sum(svm == truth) for truth in separators)


def test_s4vms_separators_are_diverse_and_its_labels_safe_under_each(trial):
    problem, solver = trial.problem, make_solver("s4vm")
    point = solver.defaults | {"W": 1e-3, "U": 1, "R": 0.4}
    scores = baseline_model(problem).scores(problem.X)[problem.unlabelled]
    separators = np.array([fit.guesses for fit in find_separators(problem, point, scores, Settings())])
    assert len(np.unique(separators, axis=0)) == 10
    assert np.abs(np.mean(separators > 0, axis=1) - 0.4).max() < 0.052
    (fit,) = solver.solve(problem, [point], Settings())
    assert worst_case(fit.guesses, np.sign(scores), separators) > 0


@pytest.mark.parametrize("seed", range(4))
def test_wellsvms_objective_never_rises_and_ends_below_the_exact_optimum(seed):
    problem, vectors = tiny(seed), np.random.default_rng(seed).permutation(balanced(6))
    objectives = [
        fit_mixture(problem, POINT, vectors[:count], Settings(), None, 1e-5, 100_000).objective
        for count in range(1, 21)
    ]
    assert objectives[0] == pytest.approx(least_objective(problem, vectors[0]), rel=1e-3)
    assert all(later <= earlier * (1 + 1e-3) for earlier, later in pairwise(objectives))
    assert objectives[-1] <= min(least_objective(problem, vector) for vector in vectors) * (1 + 1e-4)


def test_wellsvm_adds_balanced_vectors_that_lower_the_objective(trial):
    steps = list(relaxations(trial.problem, {"W": 1e-3, "U": 1, "R": 0.4}, Settings()))
    assert len(steps) > 2
    assert all(later.objective < earlier.objective for earlier, later in pairwise(steps))
    assert set(np.sum(steps[-1].guesses > 0, axis=1)) == {148}
    assert steps[-1].vector_weights.sum() == pytest.approx(1)


@given(seeds)
def test_branch_and_bound_agrees_with_brute_force(seed):
    problem = tiny(seed)
    fit = global_optimum(problem, POINT, Settings())
    assert fit.objective == pytest.approx(min(least_objective(problem, vector) for vector in balanced(6)), rel=1e-5)
    assert fit.objective == pytest.approx(least_objective(problem, fit.guesses), rel=1e-5)


@pytest.mark.parametrize("name", ["svmlin", "svmlin-da"])
def test_no_heuristic_beats_the_exact_solver(name):
    problem = tiny(0, u=20)
    (fit,) = make_solver(name).solve(problem, [POINT], Settings())
    reached = ExactSvm(problem, POINT).solve(np.r_[problem.y[:4], fit.guesses])[0]
    assert 1 - 1e-9 <= reached / global_optimum(problem, POINT, Settings()).objective < 1.5


def test_the_exact_solver_refuses_more_than_30_unlabelled_rows():
    with pytest.raises(InputError, match="at most 30"):
        global_optimum(tiny(0, u=31), POINT, Settings())
