import numpy as np
import psutil
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness.runtime.engine import products_in_engine


@given(models=st.integers(1, 20))
def test_the_engines_products_are_scipys(trial, models):
    X = trial.problem.X
    weights = np.random.default_rng(models).standard_normal((models, X.shape[1]), np.float32)
    np.testing.assert_allclose(products_in_engine(trial.problem, weights), (X @ weights.T).T, atol=1e-5)


def test_large_results_outlive_their_file_and_can_be_changed(trial):
    X = trial.problem.X
    weights = np.ones((1 + (4 << 20) // (4 * X.shape[0]), X.shape[1]), np.float32)
    products = products_in_engine(trial.problem, weights)
    products[0] = 0
    assert not products[0].any()
    np.testing.assert_allclose(products[-1], X.sum(axis=1), atol=1e-4)


def test_small_results_hold_no_file_open(trial):
    weights = np.ones((1, trial.problem.X.shape[1]), np.float32)
    before = psutil.Process().num_fds()
    kept = [products_in_engine(trial.problem, weights) for _ in range(10)]
    assert psutil.Process().num_fds() < before + len(kept) / 2
