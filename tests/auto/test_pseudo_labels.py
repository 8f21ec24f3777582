"""The guesses that an encoder is tuned on. The scores here are generated."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tsvm_harness.auto.folds import CrossValidation
from tsvm_harness.auto.pseudo_labels import rows_to_tune_on, with_pseudo_labels
from tsvm_harness.auto.recipe import DEFAULT
from tsvm_harness.core.labels import Labels

ROWS, LABELLED = 200, 20
RECIPE = replace(DEFAULT, tuning_rows=(120, 2000), surest=0.5)
LABELS = Labels.from_codes(np.arange(2), np.where(np.arange(ROWS) < LABELLED, np.arange(ROWS) % 2, -1))
VALIDATION = CrossValidation(LABELS, np.arange(LABELLED))


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_each_fit_takes_the_surer_half_of_its_own_guesses_and_no_held_out_row(seed):
    leads = np.random.default_rng(seed).normal(size=(len(VALIDATION.visible), ROWS))
    found = with_pseudo_labels({DEFAULT.candidates[0]: [np.array([-own, own]) for own in leads]}, VALIDATION, RECIPE)
    for labels, visible, lead in zip(found, VALIDATION.visible, leads, strict=True):
        assert labels.codes[:LABELLED].tolist() == visible.codes[:LABELLED].tolist()
        assert set(labels.labelled) <= set(rows_to_tune_on(LABELS, RECIPE))
        for code, own in enumerate([-lead[LABELLED:120], lead[LABELLED:120]]):
            assert np.array_equal(labels.codes[LABELLED:120] == code, own > np.median(own[own > 0]))


def test_many_labels_need_no_guesses():
    recipe = replace(DEFAULT, tuning_rows=(10, 15))
    assert rows_to_tune_on(LABELS, recipe).tolist() == list(range(15))
    assert with_pseudo_labels({}, VALIDATION, recipe) is VALIDATION.visible
