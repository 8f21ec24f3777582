import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import tsvm_harness as th
from tsvm_harness.auto import views
from tsvm_harness.auto.blend import stacking_weights
from tsvm_harness.auto.compare import preferred
from tsvm_harness.auto.fit import fit_model
from tsvm_harness.auto.pool import Pool
from tsvm_harness.auto.prior import ClassPrior, estimate_prior
from tsvm_harness.auto.recipe import DEFAULT, LOGISTIC, TSVM
from tsvm_harness.auto.search import search
from tsvm_harness.core.features import Features
from tsvm_harness.core.labels import Labels
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.term_rates import TermRates
from tsvm_harness.model.head import SOFTMAX
from tsvm_harness.solvers.many_class import fit_against_rest, fit_logistic


def clusters(sizes, labels_each, width=80, noise=2.2):
    """Generated rows around one centre a class, their classes, and the first few labels of each."""
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(sizes), width))[truth] + noise * rng.normal(size=(len(truth), width))
    rank = np.concatenate([np.arange(size) for size in sizes])
    return X, truth, np.where(rank < np.broadcast_to(labels_each, len(sizes))[truth], truth, -1)


def test_many_classes_gain_from_the_unlabelled_rows():
    X, truth, y = clusters([60] * 12, 3)
    supervised = LogisticRegression().fit(X[y >= 0], y[y >= 0]).score(X, truth)
    with pytest.warns(UserWarning, match="3 folds"):
        assert th.AutoS3VM().fit(X, y).score(X, truth) > supervised + 0.1


@pytest.mark.parametrize(("classes", "slack"), [(12, 0.03), (25, 0.05), (40, 0.03)])
def test_classes_in_a_narrow_table_are_not_swallowed_by_the_outer_ones(classes, slack):
    X, truth, y = clusters([50] * classes, 5, width=5, noise=0.35)
    supervised = LogisticRegression().fit(X[y >= 0], y[y >= 0]).score(X, truth)
    assert th.AutoS3VM().fit(X, y).score(X, truth) > supervised - slack


def test_skewed_classes_are_safe_even_with_equal_labels():
    X, truth, y = clusters([500, 100, 50, 30, 20], 5, noise=2.6)
    auto = th.AutoS3VM().fit(X, y)
    assert auto.score(X, truth) > LogisticRegression().fit(X[y >= 0], y[y >= 0]).score(X, truth)
    assert (auto.class_shares_[0].value > 0.55, auto.class_shares_[0].differs) == (True, True)


def test_given_shares_are_held():
    X, _, y = clusters([150] * 3, 5, noise=5)
    auto = th.AutoS3VM(share=[0.6, 0.2, 0.2]).fit(X, y)
    assert np.mean(auto.transduction_ == 0) == pytest.approx(0.6, abs=0.08)


def test_small_classes_do_not_cut_the_folds_of_the_others():
    X, _, y = clusters([60] * 4, [10, 10, 2, 1], noise=1)
    with pytest.warns(UserWarning, match="Only one labelled row of class 3"):
        assert "in 5 folds" in th.AutoS3VM().fit(X, y).statement_


def test_a_refit_repeats_no_work_that_needs_no_labels(small, monkeypatch):
    truth, pool = np.arange(300) % 3, Pool.of(Inputs(numbers=small.X[:300]), seed=0)
    labels = Labels.from_codes(np.arange(3), truth)
    fit_model(pool, labels.without(np.arange(15, 300)))
    for name in ("leading_components", "nearest_neighbours", "View"):
        monkeypatch.setattr(views, name, lambda *_: pytest.fail("done again"))
    assert fit_model(pool, labels.without(np.arange(30, 300))).accuracy


@given(st.integers(0, 1000))
def test_the_many_class_solvers_agree_with_scikit_learn(seed):
    X, y = np.random.default_rng(seed).normal(size=(30, 6)) / 2, np.arange(30) % 3
    rows, members = Features(as_matrix(X[:, :2]), X[:, 2:].astype(np.float32)), y == np.arange(3)[:, np.newaxis]
    expected = LogisticRegression(C=2, fit_intercept=False, tol=1e-8).fit(X, y).coef_
    np.testing.assert_allclose(fit_logistic(rows, members, np.full(30, 2.0), SOFTMAX, steps=100).T, expected, atol=0.03)
    expected = LinearSVC(C=2, fit_intercept=False, tol=1e-8).fit(X, y).coef_
    np.testing.assert_allclose(fit_against_rest(rows, members, 2, steps=100).T, expected, atol=0.03)


@given(st.integers(0, 1000))
def test_balancing_meets_the_shares(seed):
    rng = np.random.default_rng(seed)
    shares, scores = rng.dirichlet([5] * 4), rng.normal(size=(4, 200)).astype(np.float32)
    np.testing.assert_allclose(
        SOFTMAX.probabilities(ClassPrior(shares).balanced(scores)).mean(axis=1), shares, atol=1e-3
    )


def test_ridge_by_shrinkage_solves_the_normal_equations():
    coordinates = np.random.default_rng(0).normal(size=(40, 5))
    view, X = views.View(coordinates), np.c_[coordinates, np.full(40, 0.3)]
    kernel = view.rows.times_columns(view.shrinkage(0.5, 0.2)).inner_products(view.rows)
    np.testing.assert_allclose(kernel, X @ np.linalg.solve(0.5 * np.eye(6) + 0.2 * X.T @ X, X.T), atol=1e-4)


@pytest.mark.parametrize(
    ("sizes", "labels_each"),
    [([200, 200, 200], [8, 12, 10]), ([450, 100, 50], [22, 5, 3]), ([450, 100, 50], 10), ([80, 520], 15)],
)
def test_the_prior_finds_the_shares_whether_or_not_the_labels_are_a_random_sample(sizes, labels_each):
    X, _, y = clusters(sizes, labels_each, noise=1.5)
    pool = Pool.of(Inputs(numbers=X), seed=0)
    labels = pool.distinct_labels(Labels.from_codes(np.arange(len(sizes)), y))
    prior = estimate_prior(pool.views.smoothed(len(sizes)), labels, DEFAULT)
    np.testing.assert_allclose(prior.shares, np.array(sizes) / 600, atol=0.04)


@given(st.integers(0, 1000))
def test_term_rates_are_those_of_scikit_learns_naive_bayes(seed):
    X, y = np.random.default_rng(seed).poisson(0.5, (30, 8)).astype(np.float32), np.arange(30) % 3
    rates, _ = TermRates(as_matrix(X), 0.5, 1).fitted(np.eye(3, dtype=np.float32)[:, y])
    expected = MultinomialNB(alpha=X.sum(axis=0) / 6 + 1e-3).fit(X, y).feature_log_prob_
    np.testing.assert_allclose(rates.T, expected - expected.mean(axis=0), atol=1e-4)


def test_negative_values_are_no_terms():
    assert Pool.of(Inputs(numbers=as_matrix(np.eye(9) - 2 * np.eye(9, k=1))), seed=0).views.terms is None


@given(st.integers(0, 1000))
def test_stacking_prefers_independent_errors_to_a_copy_or_noise(seed):
    rng, codes = np.random.default_rng(seed), np.arange(600) % 3
    first, other, noise = rng.normal(size=(3, 3, 600)) + np.multiply.outer([1, 1, 0], np.eye(3)[:, codes])
    scores, targets = np.array([first, first, other, noise], np.float32), np.eye(3)[:, codes]
    weights = stacking_weights(scores, targets, np.full(4, 0.25), SOFTMAX, 3)
    assert weights[2] / weights.sum() == pytest.approx(0.5, abs=0.15)
    assert weights[3] / weights.sum() < 0.12


def test_the_best_student_gives_way_only_beyond_the_noise():
    even, noisy = np.ones(50), np.resize([0.0, 2.2], 50)
    assert preferred(np.array([2 * even, noisy, even]), np.zeros(1), True, DEFAULT) == 1
    assert preferred(np.array([2 * even, noisy + 0.5, even]), np.zeros(1), True, DEFAULT) == 2
    assert preferred(np.array([even - 0.01, even]), np.zeros(1), False, DEFAULT) == 1


def test_a_saved_model_keeps_its_tempering():
    X, _, y = clusters([40] * 4, 5)
    model = th.AutoS3VM().fit(X, y).model_
    model.save("model")
    assert model.tempering == 0.5
    np.testing.assert_allclose(th.load_model("model").predict_proba(X), model.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(
    ("classes", "width", "methods"),
    [
        (2, 100, {TSVM}),
        (3, 100, {TSVM, LOGISTIC}),
        (30, 101, {TSVM}),
        (31, 101, {TSVM, LOGISTIC}),
        (50, 80, {TSVM, LOGISTIC}),
        (51, 80, {LOGISTIC}),
    ],
)
def test_the_numbers_of_classes_and_columns_say_which_methods_are_blended(classes, width, methods):
    X, _, y = clusters([12] * classes, 3, width)
    pool, labels = Pool.of(Inputs(numbers=X), seed=0), Labels.from_codes(np.arange(classes), y)
    prior = ClassPrior(np.full(classes, 1 / classes))
    found = search([pool], [], [pool.distinct_labels(labels)], [prior], DEFAULT, pool.runtime)
    assert {each.method for each in found} == methods
