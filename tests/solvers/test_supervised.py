import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from tsvm_harness.core.features import Features
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.solvers.supervised import baseline_model, fit_svm


def test_the_baseline_is_scikit_learns(trial):
    labelled = trial.problem.subset(trial.problem.labelled)
    theirs = LinearSVC(C=10, fit_intercept=False, random_state=0).fit(labelled.X, labelled.y)
    ours = baseline_model(trial.problem)
    np.testing.assert_allclose(ours.w, theirs.coef_[0], atol=1e-4)
    assert ours.b == 0


@given(st.integers(0, 1000), st.sampled_from([0.01, 1, 100]), st.booleans(), st.sampled_from([2, 50]))
def test_any_cost_weights_and_intercept_agree_with_scikit_learn(seed, C, intercept, width):
    rng = np.random.default_rng(seed)
    X, y, weights = as_matrix(rng.normal(size=(20, width))), np.resize([1, -1], 20), rng.uniform(0.1, 2, 20)
    theirs = LinearSVC(C=C, fit_intercept=intercept, dual=False, tol=1e-10, max_iter=10_000).fit(X, y, weights)
    ours = fit_svm(Features(X[:, :1], X[:, 1:].toarray()), y, C * weights, intercept=intercept)
    np.testing.assert_allclose(ours.w, theirs.coef_[0], atol=1e-3)
    assert ours.b == pytest.approx(np.ravel(theirs.intercept_)[0], abs=1e-3)
