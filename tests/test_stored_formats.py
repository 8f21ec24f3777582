"""What a release stored opens, whole, in every later one. The files under stored/ are never rewritten."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import tsvm_harness as th
from tsvm_harness.model import model
from tsvm_harness.search import run_folder
from tsvm_harness.solvers.svmlin import MultiSwitch

STORED = ROOT / "tests" / "stored"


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


def test_a_newer_run_folder_is_refused():
    shutil.copytree(STORED / "v1/run", "run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    Path("run/manifest.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(th.InputError, match="upgrade"):
        th.open_run("run")
