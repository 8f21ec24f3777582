"""``harness svmlin``: SvmLin's flags and files, without its traps."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import harness, harness_json, shared

from tsvm_harness.solvers.external.original_svmlin import parse_objective

EXAMPLES, LABELS = "1:1 3:0.5\n2:1\n\n1:0.8\n2:0.7 3:0.1\n", "+1\n-1\n0\n0\n0\n"


def train(examples=EXAMPLES, labels=LABELS, *flags, code=0):
    Path("x").write_bytes(examples.encode())
    Path("y").write_bytes(labels.encode())
    return harness("svmlin", "-A", 2, "-W", 0.01, *flags, "x", "y", code=code)


@pytest.mark.parametrize("case", ["rls", "svm", "multiswitch", "annealing", "predict"])
def test_recorded_runs_of_the_original(case):
    recorded = shared(f"recorded/svmlin/{case}")
    written = (recorded / "written.txt").read_text().split()
    for path in recorded.iterdir():
        if path.name not in written:
            shutil.copy(path, path.name)
    stdout = harness(*(recorded / "argv.txt").read_text().split()).stdout
    for name in written:
        ours, theirs = np.loadtxt(name), np.loadtxt(recorded / name)
        if case in ("multiswitch", "annealing"):  # another local minimum is welcome if it is lower
            assert np.corrcoef(ours, theirs)[0, 1] > 0.9
            assert parse_objective(stdout) <= 1.03 * parse_objective((recorded / "stdout.txt").read_text())
        else:
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
    if case == "predict":
        assert "Accuracy = 83.3333 %" in stdout


@pytest.mark.parametrize(
    "examples",
    [
        EXAMPLES.rstrip("\n"),
        EXAMPLES.replace("\n", "\r\n"),
        EXAMPLES.replace("\n", "\r"),
        "\ufeff" + EXAMPLES,
        EXAMPLES + "\n\n",
        "# header\n" + EXAMPLES.replace("1:1 3:0.5", "qid:4 3:0.5\t1:1 # unsorted"),
    ],
)
def test_untidy_files_give_the_clean_result(examples):
    train()
    clean = Path("x.outputs").read_text()
    train(examples, LABELS + "\n")
    assert Path("x.outputs").read_text() == clean
    assert len(clean.split()) == 5


@pytest.mark.parametrize(
    ("examples", "labels", "flags", "words"),
    [
        ("1:1\n2:nan\n", "1\n-1\n", [], "x, line 2"),
        ("1:1\n2:1 2:3\n", "1\n-1\n", [], "line 2: index 2 is repeated"),
        ("0:1\n2:1\n", "1\n-1\n", [], "line 1: indices start at 1"),
        ("1:1\n99999999999:1\n", "1\n-1\n", [], "above the limit"),
        ("", "", [], "no rows"),
        (EXAMPLES, "1\n-1\n", [], "5 rows, but y has 2"),
        (EXAMPLES, LABELS + "1\n", [], "5 rows, but y has 6"),
        (EXAMPLES, "1\n1\n0\n0\n0\n", [], "no row is labelled -1"),
        (EXAMPLES, "1\n2\n0\n0\n0\n", [], "y, line 2"),
        (EXAMPLES, "1\n\n-1\n0\n0\n0\n", [], "blank line 2"),
        (EXAMPLES, LABELS, ["-W", "0"], "-W must be"),
        (EXAMPLES, LABELS, ["-W", "abc"], "-W must be"),
        (EXAMPLES, LABELS, ["-R", "1"], "-R must be"),
        (EXAMPLES, LABELS, ["-A", "7"], "-A must be"),
        (EXAMPLES, LABELS, ["-Z", "1"], "unknown flag -Z"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(examples, labels, flags, words):
    stderr = train(examples, labels, *flags, code=2).stderr
    assert words in stderr
    assert stderr.count("\n") == 1
    assert not Path("x.weights").exists()


def test_a_missing_file_is_named():
    assert "nowhere: No such file" in harness("svmlin", "nowhere", "y", code=2).stderr


def test_supervised_modes_skip_unlabelled_rows():
    assert "Examples: 2" in train(EXAMPLES, LABELS, "-A", 1).stdout
    assert len(np.loadtxt("x.outputs")) == 2


def test_an_index_beyond_the_model_is_not_read_as_the_bias():
    Path("w").write_text("2\n0.5\n")
    Path("probe").write_text("1:1\n1:1 2:10\n")
    assert harness_json("svmlin", "-f", "w", "probe")["ignored_values"] == 1
    assert np.loadtxt("probe.outputs").tolist() == [2.5, 2.5]
