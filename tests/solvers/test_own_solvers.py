"""CCCP, QN-S3VM and manifold regularisation against oracles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC
from support import RECORDED

from tsvm_harness import load_data
from tsvm_harness.core.features import Features
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.core.problem import Problem
from tsvm_harness.features.neighbours import cosine_graph, nearest_neighbours
from tsvm_harness.solvers import universvm
from tsvm_harness.solvers.contract import Settings, points_of
from tsvm_harness.solvers.external import original_universvm
from tsvm_harness.solvers.manifold import laplacian
from tsvm_harness.solvers.qns3vm import SmoothObjective
from tsvm_harness.solvers.registry import make_solver


def solve(name, problem, **point):
    return make_solver(name).solve(problem, [point], Settings())[0]


def random_problem(seed, rows=20, width=6):
    rng = np.random.default_rng(seed)
    return Problem(as_matrix(rng.random((rows, width))), np.pad(np.int8([1, -1, 1, -1]), (0, rows - 4)))


def test_cccp_without_unlabelled_cost_is_the_plain_svm(trial):
    problem, labelled = trial.problem, trial.problem.subset(trial.problem.labelled)
    expected = SVC(C=1, kernel="linear", tol=1e-6).fit(labelled.X, labelled.y).decision_function(problem.X)
    np.testing.assert_allclose(
        solve("universvm", problem, c=1, z=0, R=0.4).model.scores(problem.X), expected, atol=5e-3
    )


@given(R=st.floats(0.05, 0.95), c=st.sampled_from([0.1, 1, 30]))
def test_cccp_balances_and_reports_its_objective(trial, R, c):
    point = {"c": c, "z": 0.3, "S": -0.2, "R": R}
    fit = solve("universvm", trial.problem, **point)
    assert fit.model.scores(trial.problem.X)[trial.problem.unlabelled].mean() == pytest.approx(2 * R - 1, abs=1e-4)
    assert fit.objective == pytest.approx(universvm.objective(trial.problem, point, fit.model), rel=1e-4)


def test_cccp_against_a_recorded_run_of_the_original():
    data = load_data(RECORDED / "universvm/train.dat")
    theirs = original_universvm.parse_model((RECORDED / "universvm/model.txt").read_text(), data.X.shape[1])
    ours = solve("universvm", Problem(data.X, data.signs), c=10, z=1, S=-0.3, R=0.4).model
    np.testing.assert_allclose(ours.scores(data.X), theirs.scores(data.X), atol=0.05)


@pytest.mark.parametrize("name", ["svmlin-da", "universvm"])
def test_lanes_do_not_disturb_each_other(name, trial):
    solver = make_solver(name)
    points = points_of(solver.default_grid(0.4))[::5]
    for point, together in zip(points, solver.solve(trial.problem, points, Settings()), strict=True):
        np.testing.assert_array_equal(together.model.w, solve(name, trial.problem, **point).model.w)


def test_annealing_copes_with_dense_unscaled_rows():
    rng = np.random.default_rng(0)
    truth = np.resize([1, -1], 200)
    X = as_matrix(100 + 10 * rng.normal(size=(200, 2)) + 30 * truth[:, None] * [1, -1])
    fit = solve("svmlin-da", Problem(X, np.where(np.arange(200) < 6, truth, 0).astype(np.int8)), W=1e-3, U=1, R=0.5)
    assert np.mean(np.sign(fit.model.scores(X)) == truth) > 0.98


@given(st.integers(0, 1000))
def test_the_gradient_of_qns3vm(seed):
    objective = SmoothObjective(random_problem(seed), {"lam": 0.01, "R": 0.3})
    w = np.random.default_rng(seed).normal(size=6)
    assert check_grad(lambda v: objective(v, 0.7)[0], lambda v: objective(v, 0.7)[1], w) < 1e-5


@given(st.integers(0, 1000), st.booleans())
def test_the_neighbours_are_scikit_learns(seed, dense):
    problem = random_problem(seed, rows=40)
    X = problem.X.toarray() if dense else problem.X
    distances = NearestNeighbors(n_neighbors=3, metric="cosine").fit(problem.X).kneighbors()[0]
    np.testing.assert_allclose(
        cosine_graph(*nearest_neighbours(Features.of(X), 3)).data.reshape(40, 3), 1 - distances, atol=1e-5
    )


@given(st.integers(0, 1000))
def test_manifold_solves_the_normal_equations(seed):
    problem = random_problem(seed)
    fit = solve("manifold", problem, gamma_A=0.01, gamma_I=2, k=3, sigma=0.5, R=0.25)
    design, known = np.c_[problem.X.toarray(), np.ones(20)], np.diag(np.abs(problem.y) / 4)
    curvature = design.T @ (known + 2 * laplacian(problem, 3, 0.5).toarray()) @ design + np.diag([0.01] * 6 + [0])
    np.testing.assert_allclose(fit.model.w, np.linalg.solve(curvature, design.T @ known @ problem.y)[:6], atol=2e-3)
    assert np.sum(fit.model.scores(problem.X)[4:] > 0) == 4
