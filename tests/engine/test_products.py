import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness.runtime.engine import products_in_engine


@given(models=st.integers(1, 20))
def test_the_engines_products_are_scipys(trial, models):
    X = trial.problem.X
    weights = np.random.default_rng(models).standard_normal((models, X.shape[1]), np.float32)
    np.testing.assert_allclose(products_in_engine(trial.problem, weights), (X @ weights.T).T, atol=1e-5)
