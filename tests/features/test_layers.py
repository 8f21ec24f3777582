"""Inner layers and bundles, with tiny generated encoders."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, harness
from tiny_encoders import WIDTH, tiny_encoder

import tsvm_harness as th
from tsvm_harness.features.encoders import bundles, encoder
from tsvm_harness.features.encoders.encoder import Encoder
from tsvm_harness.features.encoders.files import EncoderFiles
from tsvm_harness.model.archive import read_arrays, write_arrays

TICKETS = ROOT / "examples" / "tickets.csv"
TEXTS = ["My parcel is late", "", "refund"]


@pytest.mark.parametrize(("depth", "inner"), [(2, 1), (3, 2), (6, 4), (12, 8)])
def test_the_inner_layer_is_the_output_of_the_lower_layers_alone(depth, inner):
    whole, lower = (Encoder.named(tiny_encoder(f"of{each}", layers=each)).apply(TEXTS) for each in (depth, inner))
    np.testing.assert_allclose(whole[:, WIDTH : 2 * WIDTH], lower[:, :WIDTH], atol=1e-5)
    assert not whole[1].any()


def test_the_opening_tokens_give_a_vector_of_their_own():
    start = "my parcel is late and "
    vectors = Encoder.named(tiny_encoder("tiny")).apply([start + 9 * "refund ", start + 9 * "login ", "a"])
    whole, opening = (own[0] @ own[1] for own in np.hsplit(vectors, 3)[1:])
    assert opening > whole and np.isfinite(vectors).all()


@pytest.mark.parametrize("depth", [0, 1])
def test_an_encoder_without_an_inner_layer_gives_its_last(depth):
    assert Encoder.named(folder := tiny_encoder("flat", layers=depth)).widths == [WIDTH]
    assert th.fit(TICKETS, encoder=folder, quiet=True).model.predict(TEXTS[:1]).tolist() == ["delivery"]


def test_a_second_fit_finds_all_layers_in_the_cache_and_loads_no_weights(monkeypatch):
    first = th.fit(TICKETS, encoder=(folder := tiny_encoder("tiny")), quiet=True).model
    for name in ("new_backend", "shared_backend"):
        monkeypatch.setattr(encoder, name, lambda *_: pytest.fail("loaded the weights"))
    monkeypatch.setattr("onnx.load", lambda *_, **__: pytest.fail("read the graph"))
    np.testing.assert_array_equal(th.fit(TICKETS, encoder=folder, quiet=True).model.weights, first.weights)


def test_a_call_with_one_row_touches_no_file(monkeypatch):
    th.fit(TICKETS, encoder=tiny_encoder("tiny"), out="model", quiet=True)
    model = th.load_model("model")
    expected = model.predict_proba(5 * TEXTS)[:1]
    for name in ("VectorCache", "stored_files"):
        monkeypatch.setattr(encoder, name, lambda *_, **__: pytest.fail("needless work"))
    np.testing.assert_allclose(model.predict_proba(TEXTS[:1]), expected, atol=1e-5)


def test_a_bundled_model_predicts_without_its_encoders_and_leaves_no_files(monkeypatch, tmp_path):
    folders = tiny_encoder("one"), tiny_encoder("two", seed=1)
    harness("fit", TICKETS, "--encoder", "one", "--encoder", "two", "--bundle", "--out", "model")
    expected = th.predict(th.fit(TICKETS, encoder=folders, quiet=True).model, TICKETS, quiet=True).table
    for folder in (*folders, "cache"):
        shutil.rmtree(folder)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    harness("predict", "model", TICKETS, "--out", "found.csv")
    pd.testing.assert_frame_equal(pd.read_csv("found.csv"), expected, atol=1e-4)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("damage", ["bytes", "../outside.json", "/outside.json", "config.json/inside.json"])
def test_a_damaged_bundle_is_refused_on_loading(damage, monkeypatch):
    monkeypatch.setattr(bundles, "_unpacked", {})
    th.fit(TICKETS, encoder=tiny_encoder("tiny"), bundle=True, out="model", quiet=True)
    arrays = read_arrays("model", "model")
    if damage == "bytes":
        next(array for name, array in arrays.items() if name.endswith(".bundle"))[-100] ^= 1
    else:
        header = arrays["header"].tobytes().replace(b'"modules.json"', json.dumps(damage).encode())
        arrays["header"] = np.frombuffer(header, np.uint8)
    write_arrays("model", arrays)
    with pytest.raises(th.InputError, match="the model is damaged"):
        th.load_model("model")


def test_a_bundle_that_needs_its_own_code_is_refused():
    own = Encoder.named(tiny_encoder("tiny"))
    Path("tiny/modules.json").write_text(json.dumps([{"type": "custom.Module"}]))
    files = EncoderFiles("tiny", None, Path("tiny"), own.files)
    with pytest.raises(th.InputError, match="its own code"):
        bundles.unpacked("tiny", files.checksum(), files.names, *bundles.packed(files))
