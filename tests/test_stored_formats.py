"""What a release stored opens, whole, in every later one. The files under stored/ are never rewritten."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from public_surface import surface
from support import ROOT, write_svm
from tiny_encoders import tiny_graph

import tsvm_harness as th
from tsvm_harness.model import file as model
from tsvm_harness.search import run_folder
from tsvm_harness.solvers.svmlin import MultiSwitch

STORED = ROOT / "tests" / "stored"


@pytest.fixture(autouse=True)
def stored_encoder(tmp_path, monkeypatch):
    """In the hub's cache. Its weights are generated again, and the stored model's checksum proves them the same."""
    snapshot = tmp_path / "hub/models--generated--tiny-encoder/snapshots" / f"{1:040}"
    shutil.copytree(STORED / "v2/encoder", snapshot)
    vocabulary = json.loads((snapshot / "tokenizer.json").read_bytes())["model"]["vocab"]
    (snapshot / "onnx").mkdir()
    onnx.save(tiny_graph(len(vocabulary)), snapshot / "onnx/model.onnx")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return snapshot


def test_every_format_version_has_its_fixtures():
    assert len(list(STORED.glob("v*/text.tsvm"))) == model.FORMAT_VERSION
    assert len(list(STORED.glob("v*/run"))) == run_folder.FORMAT_VERSION


@pytest.mark.parametrize("path", sorted(STORED.glob("v*/*.tsvm")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_as_it_did(path):
    th.predict(path, path.with_name(f"{path.stem}-rows.csv"), out="out.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv("out.csv"), pd.read_csv(path.with_name(f"{path.stem}-expected.csv")), atol=1e-4
    )
    assert th.load_model(path).origin["statement"]


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*/run")), ids=lambda path: path.parent.name)
def test_a_stored_run_opens_and_resumes_without_fitting(folder, monkeypatch):
    shutil.copytree(folder, "run")
    monkeypatch.setattr(MultiSwitch, "fit_batch", lambda *_: pytest.fail("fitted again"))
    data = folder.parent / "generated.svm"
    run = th.open_run("run", data=data)
    np.testing.assert_allclose(run.table["acc_HO"], pd.read_csv(folder / "results.csv")["acc_HO"])
    np.testing.assert_allclose(
        run.select("blend").weights, th.load_model(folder / "model-blend.tsvm").weights, atol=1e-3
    )
    again = th.grid_search("svmlin", data, split="run/split.txt", W=0.01, U=[0.1, 1], R=0.4, out="run")
    assert again.summary["n_points"] == 2


@pytest.mark.parametrize(("labels", "marker"), [([1, 0, -1, -1, -1], 0), ([2, -1, -1], "none")])
def test_a_run_made_when_minus_one_was_never_the_marker_opens(small, labels, marker):
    write_svm("rows.svm", small.X[:100], np.resize(labels, 100))
    made = th.grid_search("svmlin", "rows.svm", unlabeled=marker, l=10, W=0.01, U=1, R=0.4, out="run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["data"]["source"]["unlabeled"] = "auto"
    Path("run/manifest.json").write_text(json.dumps(manifest))
    np.testing.assert_array_equal(th.open_run("run").select().weights, made.model.weights)


def test_a_stored_model_takes_its_encoder_from_a_folder(stored_encoder):
    folder = stored_encoder.rename("moved")
    moved = th.predict(STORED / "v2/encoded.tsvm", STORED / "v2/encoded-rows.csv", encoder=folder)
    np.testing.assert_allclose(
        moved.table["score"], pd.read_csv(STORED / "v2/encoded-expected.csv")["score"], atol=1e-4
    )


@pytest.mark.parametrize(
    "path", [*sorted(STORED.glob("v*/answers.jsonl")), STORED / "v2/sheet.csv"], ids=lambda path: path.name
)
def test_stored_answers_find_their_rows(path):
    summary = th.fit(path.with_name("answers-rows.csv"), answers=path, quiet=True).summary
    assert (summary["classes"], summary["chosen_labels"]) == ({"billing": 2, "delivery": 2}, 3)


def test_a_newer_run_folder_is_refused():
    shutil.copytree(STORED / "v1/run", "run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    Path("run/manifest.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(th.InputError, match="upgrade"):
        th.open_run("run")


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*/study")), ids=lambda path: path.parent.name)
def test_a_stored_study_resumes_without_fitting(folder, monkeypatch):
    shutil.copytree(folder, "study")
    monkeypatch.setattr(MultiSwitch, "fit_batch", lambda *_: pytest.fail("fitted again"))
    th.study(folder.parent / "generated.svm", l=10, rules=["entropy", "blend"], trials=2, out="study")
    for name in ("results.csv", "means.csv", "overall.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(f"study/{name}"), pd.read_csv(folder / name))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["SvmLin", "AutoS3VM", "Model"])
@pytest.mark.parametrize(
    "folder", [path.parent for path in sorted(STORED.glob("v*/pickles"))], ids=lambda path: path.name
)
def test_a_stored_pickle_predicts_as_it_did(folder, name):
    rows = {
        "SvmLin": th.load_data(STORED / "v1/generated.svm").X[:6],
        "AutoS3VM": pd.read_csv(folder / "pickles/frame.csv"),
        "Model": pd.read_csv(folder / "text-rows.csv", keep_default_na=False),
    }[name]
    fitted = pickle.loads((folder / f"pickles/{name}.pickle").read_bytes())
    expected = json.loads((folder / "pickles/expected.json").read_text())[name]
    assert type(fitted) is getattr(th, name)
    assert fitted.predict(rows).tolist() == expected["labels"]
    np.testing.assert_allclose(fitted.decision_function(rows), expected["scores"], atol=1e-4)
    if "probabilities" in expected:
        np.testing.assert_allclose(fitted.predict_proba(rows), expected["probabilities"], atol=1e-4)
    if name != "SvmLin":
        getattr(fitted, "model_", fitted).save("again.tsvm")
        np.testing.assert_allclose(
            th.load_model("again.tsvm").predict_proba(rows), fitted.predict_proba(rows), atol=1e-5
        )
    if name == "AutoS3VM":
        assert "unlabelled rows" in str(fitted.class_shares_["mid"])


@pytest.mark.parametrize("path", sorted(STORED.glob("v*/public.json")), ids=lambda path: path.parent.name)
def test_every_released_name_argument_and_flag_is_still_there(path):
    released, present = json.loads(path.read_text()), surface()
    for command, flags in released["commands"].items():
        assert set(flags) <= set(present["commands"][command]), command
    for name, arguments in released["python"].items():
        now = present["python"][name]
        positional = [each for each, facts in arguments.items() if facts["kind"] != "KEYWORD_ONLY"]
        assert [each for each, facts in now.items() if facts["kind"] != "KEYWORD_ONLY"][: len(positional)] == positional
        assert all(facts["default"] for each, facts in now.items() if each not in arguments), name
        for each, facts in arguments.items():
            # The post's 0.01 is a slip. "auto" is 0.1 unless there is a kernel, which no release had.
            corrected = {"fof_max": "'auto'"}.get(each, facts["default"])
            assert each in now, (name, each)
            assert facts["default"] is None or now[each]["default"] == corrected, (name, each)
