"""The class shares that scores show. All scores here are generated."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness.auto.mixture import at_shown_shares
from tsvm_harness.auto.prior import ClassPrior
from tsvm_harness.auto.recipe import DEFAULT
from tsvm_harness.core.labels import Labels
from tsvm_harness.model.head import SIGMOID

ROWS, SHARES, WRONG = 3000, np.array([0.5, 0.3, 0.2]), np.array([0.4, 0.3, 0.3])
LABELS = Labels.from_codes(np.arange(3), np.r_[0, 1, 2, [-1] * (ROWS - 3)])


def scores_of(rng, gap):
    codes = np.r_[0, 1, 2, rng.choice(3, ROWS - 3, p=SHARES)]
    return ClassPrior(WRONG).balanced((gap * np.eye(3)[:, codes] + rng.normal(size=(3, ROWS))).astype(np.float32))


@given(st.integers(0, 1000))
def test_clear_clusters_correct_the_shares(seed):
    prior, _ = at_shown_shares(scores_of(np.random.default_rng(seed), 5), LABELS, ClassPrior(WRONG), DEFAULT)
    assert np.abs(prior.shares - SHARES).sum() < 0.75 * np.abs(WRONG - SHARES).sum()


@given(st.integers(0, 1000))
def test_many_classes_keep_their_shares_though_some_have_fainter_scores(seed):
    rng, codes, even = np.random.default_rng(seed), np.arange(ROWS) % 40, ClassPrior(np.full(40, 1 / 40))
    labels = Labels.from_codes(np.arange(40), np.where(np.arange(ROWS) < 40, codes, -1))
    scores = np.linspace(0.3, 1.5, 40)[:, np.newaxis] * (6 * np.eye(40)[:, codes] + rng.normal(size=(40, ROWS)))
    scores = even.balanced(scores.astype(np.float32))
    with_encoder, clustered = (
        np.abs(at_shown_shares(scores, labels, even, recipe)[0].shares - even.shares).sum()
        for recipe in (replace(DEFAULT, clustered_classes=DEFAULT.with_encoder["clustered_classes"]), DEFAULT)
    )
    assert with_encoder < clustered


def test_sharpened_scores_are_surer_at_the_same_shares():
    scores = scores_of(np.random.default_rng(0), 2)
    (prior, plain), (_, sharp) = (
        at_shown_shares(scores, LABELS, ClassPrior(WRONG), replace(DEFAULT, sharpening=factor)) for factor in (1, 2)
    )
    plain, sharp = map(prior.head.probabilities, (plain, sharp))
    np.testing.assert_allclose(sharp.mean(axis=1), prior.shares, atol=0.01)
    assert sharp.max(axis=0).mean() > plain.max(axis=0).mean() + 0.05


def test_the_users_shares_stay():
    scores = scores_of(np.random.default_rng(0), 5)
    prior, same = at_shown_shares(scores, LABELS, replace(ClassPrior(WRONG), is_given=True), DEFAULT)
    assert prior.shares is WRONG and same is scores


@given(st.integers(0, 1000))
def test_tags_that_were_miscounted_get_their_own_shares(seed):
    rng, shares = np.random.default_rng(seed), np.array([0.05, 0.15, 0.1])
    present = rng.random((ROWS, 3)) < shares
    labels = Labels.from_indicators(np.arange(3), np.where(np.arange(ROWS)[:, np.newaxis] < 20, present, np.nan))
    scores = (6 * present.T + rng.normal(size=(3, ROWS))).astype(np.float32)
    prior, _ = at_shown_shares(scores, labels, ClassPrior(np.full(3, 0.1), SIGMOID), DEFAULT)
    np.testing.assert_allclose(prior.shares, shares, atol=0.025)
