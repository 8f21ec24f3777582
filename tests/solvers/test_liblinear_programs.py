"""Our command lines for LIBLINEAR, as `harness solvers build liblinear` makes them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import RECORDED, write_svm

from tsvm_harness.solvers.external.liblinear import parse_model
from tsvm_harness.solvers.external.vendor import built_folder


def run(program, *arguments, code=0):
    if (folder := built_folder("liblinear")) is None:
        (pytest.fail if os.environ.get("REQUIRE_SOLVERS") else pytest.skip)("LIBLINEAR is not built")
    done = subprocess.run([folder / program, *map(str, arguments)], capture_output=True, text=True, timeout=60)
    assert done.returncode == code, done.stderr
    return done


def test_predict_writes_what_the_original_wrote():
    case = RECORDED / "liblinear"
    printed = run("predict", case / "test.dat", case / "model.txt", "out").stdout
    assert Path("out").read_text() == (case / "predicted.txt").read_text()
    right = np.loadtxt("out") == np.loadtxt(case / "test.dat", usecols=0)
    assert printed == f"Accuracy = {100 * right.mean():g}% ({right.sum()}/{len(right)})\n"


@pytest.mark.parametrize("bias", [-1, 0, 2])
def test_predict_follows_the_weights_and_ignores_unseen_features(small, small_file, bias):
    write_svm("narrow", small.X[:200, :700], small.signs[:200])
    run("train", "-s", 0, "-c", 10, "-B", bias, "narrow", "model")
    scores = parse_model(Path("model").read_text(), small.X.shape[1]).scores(small.X)
    assert run("predict", "-q", small_file, "model", "out").stdout == ""
    assert np.loadtxt("out").tolist() == np.where(scores > 0, 1, -1).tolist()
    run("predict", "-b", 1, small_file, "model", "out")
    assert Path("out").read_text().startswith("labels 1 -1\n")
    assert np.loadtxt("out", skiprows=1)[:, 1] == pytest.approx(1 / (1 + np.exp(-scores)), abs=1e-5)


def test_rows_as_people_save_them():
    Path("rows").write_bytes(b"1.0 1:1 \r\n2 2:1 # a remark\r\n3 3:1")
    run("train", "rows")
    assert run("predict", "rows", "rows.model", "out").stdout == "Accuracy = 100% (3/3)\n"
    assert Path("out").read_text() == "1\n2\n3\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("unsorted rows.model out", "unsorted, line 2"),
        ("absent rows.model out", "absent: cannot be opened"),
        ("rows rows out", "cannot be read as a LIBLINEAR model"),
        ("rows rows.model absent/out", "cannot be written"),
        ("-b 1 rows rows.model out", "logistic"),
        ("rows rows.model", "usage"),
    ],
)
def test_bad_input_to_predict_names_the_cause_and_writes_nothing(arguments, words):
    Path("rows").write_text("1 1:1\n-1 2:1\n")
    Path("unsorted").write_text("1 1:1\n-1 2:1 1:1\n")
    run("train", "rows")
    assert words in run("predict", *arguments.split(), code=1).stderr
    assert not Path("out").exists()
