from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import harness, harness_json

from tsvm_harness import InputError, baseline, load_data, make_split
from tsvm_harness.experiments.splits import read_split


@given(l=st.integers(2, 399), seed=st.integers(0, 1000), stratify=st.booleans())
def test_a_split_partitions_the_rows(small, l, seed, stratify):
    split = make_split(small, l=l, seed=seed, stratify=stratify)
    assert (len(split.labelled), len(split.unlabelled), len(split.holdout)) == (l, 400 - l, 400)
    assert np.sum(small.signs[split.holdout] > 0) == 160
    assert set(small.signs[split.labelled]) == {-1, 1}
    assert np.count_nonzero(split.visible_labels) == l
    if stratify:
        assert abs(np.sum(small.signs[split.labelled] > 0) - 0.4 * l) <= 0.5


def test_the_blogs_commands_run_on_the_written_files(small_file):
    harness("split", "--data", small_file, "--l", 90, "--out", ".")
    harness("svmlin", "-A", 2, "-W", 0.001, "-R", 0.4, "svmlin.train.examples.90", "svmlin.train.labels.90")
    scored = harness_json(
        "svmlin", "-f", "svmlin.train.examples.90.weights", "svmlin.testHO.examples.90", "svmlin.testHO.labels.90"
    )
    assert scored["accuracy"] > 0.85


@pytest.mark.parametrize(("format", "marker"), [("svmlight", "0"), ("universvm", "-3")])
def test_each_format_has_its_own_marker(small, format, marker):
    split = make_split(small, l=20, format=format, out="inputs")
    first_words = [line.split()[0] for line in Path(f"inputs/{format}.train.20").read_text().splitlines()]
    assert first_words.count(marker) == 380
    np.testing.assert_array_equal(load_data(f"inputs/{format}.train.20").signs, split.visible_labels)
    np.testing.assert_array_equal(read_split("inputs/split.20", small).roles, split.roles)


@pytest.mark.parametrize(
    ("text", "words"),
    [("L\nX\n", "line 2"), ("L\nU\n", "2 lines, but synthetic has 800"), ("U\n" * 800, "one class only or none")],
)
def test_a_bad_split_file(small, text, words):
    Path("split").write_text(text)
    with pytest.raises(InputError, match=words):
        read_split("split", small)


def test_baseline_leaves_out_sizes_that_are_too_large(small_file):
    done = harness("baseline", "--data", small_file, "--trials", 2)
    assert "left out l = 1446, 2892" in done.stderr
    assert [line.split()[1] for line in done.stdout.splitlines()[3:]] == ["90", "180", "361", "400"]


def test_baselines_do_not_depend_on_the_jobs(small):
    assert baseline(small, l=[20, 90], jobs=1).equals(baseline(small, l=[20, 90], jobs=2))
