"""w and b as the adapters recover them must give the programs' own scores."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import RECORDED, original, require_solver, shared, write_svm

from tsvm_harness import load_data
from tsvm_harness.core.matrices import with_width
from tsvm_harness.core.problem import Problem
from tsvm_harness.solvers.contract import Settings
from tsvm_harness.solvers.external import liblinear, original_svmlin, original_universvm, svmlight
from tsvm_harness.solvers.external.vendor import built_program
from tsvm_harness.solvers.registry import make_solver
from tsvm_harness.solvers.supervised import linear_svc

WIDTH = 1000


def recording(case):
    return RECORDED / case.removeprefix("own/") if case.startswith("own/") else shared(f"recorded/{case}")


def rows(path, **options):
    return with_width(load_data(path, **options).X, WIDTH)[0]


@pytest.mark.parametrize("case", ["svmlight/classify", "own/svmlight"])
def test_svmlight_scores(case):
    folder = recording(case)
    model = svmlight.parse_model((folder / "model.txt").read_text(), WIDTH)
    np.testing.assert_allclose(model.scores(rows(folder / "test.dat")), np.loadtxt(folder / "decision.txt"), atol=1e-4)


def test_svmlight_objective():
    folder = shared("recorded/svmlight/transductive_verbose")
    problem = Problem(rows(folder / "train.svml"), load_data(folder / "train.svml").signs)
    model = svmlight.parse_model((folder / "model.txt").read_text(), WIDTH)
    guesses = svmlight.parse_guesses((folder / "trans_predictions").read_text(), 150)
    printed = float(re.findall(r"objective = (\S+)", (folder / "stdout.txt").read_text())[-1])
    assert np.sum(guesses > 0) == 60
    assert svmlight.objective(problem, {"c": 10, "R": 0.4}, model, guesses) == pytest.approx(printed, rel=0.02)


@pytest.mark.parametrize("case", ["universvm/cccp", "universvm/cccp_blog", "universvm/supervised", "own/universvm"])
def test_universvm_scores(case):
    folder = recording(case)
    model = original_universvm.parse_model((folder / "model.txt").read_text(), WIDTH)
    printed = re.search(r"\[(.*)\]", (folder / "decision.txt").read_text())[1].split(",")
    np.testing.assert_allclose(model.scores(rows(folder / "test.dat")), np.array(printed, float), atol=1e-4)


@pytest.mark.parametrize("case", ["liblinear/predict", "own/liblinear"])
def test_liblinear_labels(case):
    folder = recording(case)
    model = liblinear.parse_model((folder / "model.txt").read_text(), WIDTH)
    np.testing.assert_array_equal(
        np.sign(model.scores(rows(folder / "test.dat"))), np.loadtxt(folder / "predicted.txt")
    )


def test_liblinear_weights_speak_for_the_greater_label():
    usual, flipped = (
        liblinear.parse_model(shared(f"recorded/liblinear/{case}/model.txt").read_text(), WIDTH)
        for case in ("train_bias", "train_labels_0_1")
    )
    np.testing.assert_allclose([*flipped.w, flipped.b], [*usual.w, usual.b], atol=1e-6)


@pytest.mark.parametrize(("case", "value"), [("multiswitch", 0.0558753), ("annealing", 0.0438063)])
def test_svmlin_scores_and_objective(case, value):
    folder = shared(f"recorded/svmlin/{case}")
    model = original_svmlin.parse_weights((folder / "train.examples.weights").read_text(), 615, WIDTH)
    X = rows(folder / "train.examples", labels=folder / "train.labels")
    np.testing.assert_allclose(model.scores(X), np.loadtxt(folder / "train.examples.outputs"), atol=1e-4)
    assert original_svmlin.parse_objective((folder / "stdout.txt").read_text()) == value


@pytest.mark.parametrize("module", [svmlight, original_universvm, liblinear])
def test_a_truncated_model_is_refused(module):
    lines = (RECORDED / module.__name__.split(".")[-1].removeprefix("original_") / "model.txt").read_text().splitlines()
    with pytest.raises(ValueError, match="in place of"):
        module.parse_model("\n".join(lines[:12]), WIDTH)


def test_svmlight_against_its_own_classifier(trial):
    require_solver("svmlight")
    problem = trial.problem
    (fit,) = make_solver("svmlight").solve(problem, [{"c": 10, "R": 0.4}], Settings())
    write_svm("train", problem.X, problem.y)
    subprocess.run([built_program("svmlight", "svm_learn"), "-c", "10", "-p", "0.4", "train", "model"], check=True)
    subprocess.run([built_program("svmlight", "svm_classify"), "train", "model", "scores"], check=True)
    np.testing.assert_allclose(fit.model.scores(problem.X), np.loadtxt("scores"), atol=1e-4)


@pytest.mark.parametrize("program", ["usual", "debian"])
@pytest.mark.parametrize("bias", [-1, 1])
def test_liblinear_against_scikit_learn(trial, program, bias):
    require_solver("liblinear")
    binary = (
        None if program == "usual" else shutil.which("liblinear-train") or pytest.skip("no liblinear-train on PATH")
    )
    (fit,) = make_solver("liblinear", binary).solve(trial.problem, [{"c": 10, "B": bias}], Settings())
    expected = linear_svc(trial.problem, 10, intercept=bias > 0)
    np.testing.assert_allclose(fit.model.scores(trial.problem.X), expected.scores(trial.problem.X), atol=2e-3)


def test_our_liblinear_front_end_takes_the_usual_flags(small_file):
    train = built_program("liblinear", "train") or pytest.skip("LIBLINEAR is not built")
    assert "Cross Validation Accuracy = 9" in subprocess.check_output([train, "-q", "-v", "5", small_file], text=True)
    subprocess.run([train, "-s", "0", small_file], check=True)
    assert Path("small.svm.model").read_text().startswith("solver_type L2R_LR")
    Path("unsorted").write_text("1 2:1 1:1\n")
    assert "line 1" in subprocess.run([train, "unsorted"], capture_output=True, text=True).stderr


@pytest.mark.parametrize("z", [0, 0.5])
def test_cccp_against_the_original_universvm(trial, z):
    point = {"c": 10, "z": z, "S": -0.3, "R": 0.4}
    ours, theirs = (
        make_solver("universvm", binary).solve(trial.problem, [point], Settings())[0]
        for binary in (None, original("ORIGINAL_UNIVERSVM"))
    )
    assert ours.objective == pytest.approx(theirs.objective, rel=0.02)
    assert trial.evaluate(ours.model)["acc_HO"] == pytest.approx(trial.evaluate(theirs.model)["acc_HO"], abs=0.011)
