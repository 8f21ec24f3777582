import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness.selection import entropy
from tsvm_harness.selection.candidates import Candidates, RuleOptions

TABLE = pd.DataFrame(
    {
        "R": [0.3, 0.3, 0.3, 0.4, 0.4],
        "objective": [0.5, 0.001, 0.002, 0.003, 0.004],
        "acc_L": [1, 0.9, 1, 1, 1],
        "entropy": [1.0, 2.0, 3.01, 3.0, 4.0],
    }
)


def choose(fof_max=0.01, comparable=True):
    return entropy.choose(Candidates(TABLE, np.array([1, -1]), [], comparable, lambda: 1), RuleOptions(fof_max))


def test_the_three_steps_and_their_counts():
    choice = choose()
    assert choice.point == 3
    assert [step["left"] for step in choice.details["steps"]] == [5, 4, 3, 2, 1]
    assert choice.details["classes"] == [[3, 2], [4]]
    assert choice.details["pick_for_each_R"] == [2, 3]
    assert choice.details["pick_without_objective_filter"] == choose(None).point == 0


@pytest.mark.parametrize("options", [{"fof_max": 1e-9}, {"comparable": False}])
def test_a_filter_that_cannot_apply_is_skipped_aloud(options):
    choice = choose(**options)
    assert choice.point == 0
    assert "skipped" in choice.notes[0]


@given(st.lists(st.floats(-5, 5), min_size=2, max_size=20))
def test_the_entropy_follows_its_formula(scores):
    sigmoids = [1 / (1 + math.exp(-f)) for f in scores]
    shares = [value / sum(sigmoids) for value in sigmoids]
    expected = -sum(p * math.log(p) + (1 - p) * math.log(1 - p) for p in shares)
    assert entropy.label_entropy(np.array(scores)) == pytest.approx(expected)
