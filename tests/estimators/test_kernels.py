"""The RBF kernel, on generated moons."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.kernel_approximation import Nystroem
from support import harness_json, require_solver, write_svm

import tsvm_harness as th
from tsvm_harness.core.matrices import as_matrix
from tsvm_harness.estimators.named import ESTIMATORS
from tsvm_harness.features.kernel import Rbf
from tsvm_harness.model.archive import read_arrays, write_arrays

(X, TRUTH), (NEW, NEW_TRUTH) = (make_moons(rows, noise=0.08, random_state=rows) for rows in (1200, 200))


def test_the_map_is_scikit_learns():
    rows = as_matrix(X[:40])
    theirs = Nystroem(gamma=30, n_components=40, random_state=3).fit(rows.astype(float))
    ours = Rbf(30).fitted(rows, 3)[0]
    np.testing.assert_allclose(ours.apply(NEW), theirs.transform(as_matrix(NEW).astype(float)), atol=1e-6)


def test_ten_labels_suffice_for_two_moons_and_the_run_keeps_its_kernel():
    data = write_svm("moons.svm", X, 2 * TRUTH - 1)
    summary = harness_json("grid", "svmlin", "--data", data, "--l", 10, "--kernel", "rbf", "--out", "run")
    assert summary["selected"]["acc_HO"] >= 0.95
    assert harness_json("select", "run", "--select", "entropy")["limits"] == summary["limits"]
    assert summary["selected"]["objective"] <= summary["limits"][0]["fof_max"] < 0.01
    for model in (th.load_model("run/model-entropy.tsvm"), th.open_run("run", quiet=True).select("entropy-average")):
        assert np.mean((model.predict(NEW) > 0) == NEW_TRUTH) >= 0.95
    with pytest.raises(th.InputError, match="differs in its kernel"):
        th.grid_search("svmlin", data, l=10, out="run")
    with pytest.raises(th.InputError, match="has a kernel"):
        th.predict("run/model-entropy.tsvm", data, explain=True, quiet=True)


@pytest.mark.parametrize("name", [*ESTIMATORS, "auto"])
def test_every_estimator_takes_the_kernel(name):
    if name != "auto":
        require_solver(name)
    estimator = (ESTIMATORS | {"auto": th.AutoS3VM})[name]().set_params(kernel="rbf", unlabeled=-1)
    estimator.fit(X[:150], np.where(np.arange(150) < 50, TRUTH[:150], -1))
    assert pickle.loads(pickle.dumps(estimator)).score(NEW, NEW_TRUTH) > 0.95  # a line gets about 0.88


def test_a_study_gains_from_the_kernel():
    options = {"l": 20, "trials": 1, "rules": "untuned", "quiet": True}
    linear, rbf = (th.study((X[:300], TRUTH[:300]), kernel=each, **options).overall for each in ("linear", "rbf"))
    assert rbf["test"].iloc[-1] > 0.97 > linear["test"].iloc[-1]


def test_a_saved_model_predicts_alike_and_damaged_landmarks_are_refused():
    fitted = th.AutoS3VM(kernel="rbf", gamma=5).fit(X[:100], [*TRUTH[:30], *[None] * 70])
    fitted.model_.save("model")
    np.testing.assert_allclose(th.load_model("model").predict_proba(NEW), fitted.predict_proba(NEW), atol=1e-5)
    arrays = read_arrays("model", "model")
    write_arrays("model", arrays | {"transform0.columns": arrays["transform0.columns"] + 5})
    with pytest.raises(th.InputError, match="damaged"):
        th.load_model("model")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kernel": "poly"}, "linear, rbf"), ({"gamma": 1}, "goes with"), ({"kernel": "rbf", "gamma": 0}, "above 0")],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(th.InputError, match=message):
        th.SvmLin(**options).fit(X, TRUTH)
