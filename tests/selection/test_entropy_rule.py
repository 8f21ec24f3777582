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
        "U": [10, 0.1, 1, 1, 10],
        "objective": [0.5, 0.001, 0.002, 0.003, 0.004],
        "acc_L": [1, 0.9, 1, 1, 1],
        "entropy": [1.0, 2.0, 3.01, 3.0, 4.0],
    }
)


def choose(fof_max=0.01, comparable=True, kernel=False):
    candidates = Candidates(TABLE, np.array([1, -1]), [], comparable, lambda: 1)
    return entropy.choose(candidates, RuleOptions(fof_max, kernel=kernel))


def test_the_three_steps_and_their_counts():
    choice = choose()
    assert choice.point == 3
    assert [step["left"] for step in choice.details["steps"]] == [5, 4, 3, 2, 1]
    assert choice.details["classes"] == [[3, 2], [4]]
    assert choice.details["pick_for_each_R"] == [2, 3]
    assert choice.details["pick_without_objective_filter"] == choose(None).point == 0


@pytest.mark.parametrize(
    ("fof_max", "kernel", "limit", "point"), [("auto", False, 0.1, 3), ("auto", True, 0.00202, 2), (0.1, True, 0.1, 3)]
)
def test_with_a_kernel_the_default_limit_follows_the_least_objective(fof_max, kernel, limit, point):
    choice = choose(fof_max, kernel=kernel)
    assert (choice.details["steps"][1]["step"], choice.point) == (f"objective ≤ {limit}", point)


def test_a_grid_of_small_weights_takes_the_limit_from_its_greatest():
    assert RuleOptions(kernel=True).objective_limit(TABLE.assign(U=TABLE["U"] / 100)) == 0.00404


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


@pytest.mark.parametrize("rows", [1000, 2100, 4000, 30_000])
@pytest.mark.parametrize("spread", [1e-4, 1, 30])
def test_the_entropy_of_many_rows_keeps_its_last_digits(rows, spread):
    scores = np.random.default_rng(0).normal(0, spread, rows)
    sigmoids = 1 / (1 + np.exp(-scores))
    expected = -math.fsum(p * math.log(p) + (1 - p) * math.log1p(-p) for p in sigmoids / sigmoids.sum())
    assert entropy.label_entropy(scores) == pytest.approx(expected, rel=1e-14, abs=0)
