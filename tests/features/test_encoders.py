import json
import shutil
import sqlite3
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, harness, hub_folder, needed

import tsvm_harness as th
from tsvm_harness.auto import pool
from tsvm_harness.features.encoders import encoder, finding, libraries
from tsvm_harness.features.encoders.cache import VectorCache
from tsvm_harness.features.encoders.encoder import Encoder
from tsvm_harness.runtime.executors import Runtime

TICKETS = ROOT / "examples" / "tickets.csv"
TEXTS = ["Where is my parcel?", "  Grüße aus 東京 🙂 ", "word " * 400 + "the end", "x"]


@pytest.fixture
def minilm():
    hub_folder("minilm")
    return Encoder.named("minilm")


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach a backend."""
    texts, real = [], encoder._vectors
    monkeypatch.setattr(encoder, "_vectors", lambda own, batch: texts.extend(batch) or real(own, batch))
    return texts


def test_both_backends_give_the_vectors_of_sentence_transformers(minilm):
    needed("sentence-transformers", find_spec("sentence_transformers"))
    from sentence_transformers import SentenceTransformer

    folder = hub_folder("all-MiniLM-L6-v2")
    expected, in_torch = (
        SentenceTransformer(str(folder), device="cpu").encode(TEXTS),
        Encoder.named(folder).apply(TEXTS),
    )
    np.testing.assert_allclose(in_torch[:, :384], expected, atol=1e-5)
    np.testing.assert_allclose(replace(minilm, int8=False).apply(TEXTS), in_torch, atol=1e-5)
    assert minilm.int8 and minilm.widths == [384, 384, 384]
    assert (minilm.apply(TEXTS) * in_torch).reshape(-1, 384).sum(axis=1).min() > 0.98


def test_a_rows_probabilities_do_not_depend_on_its_batch(minilm, monkeypatch):
    monkeypatch.setenv("HARNESS_VECTOR_CACHE_MB", "0")
    model, texts = th.fit(TICKETS, encoder="minilm", quiet=True).model, pd.read_csv(TICKETS)["text"].tolist()
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(model.predict_proba(texts), alone, atol=1e-3)


def test_an_encoder_knows_words_that_training_never_saw(minilm):
    done = harness("fit", TICKETS, "--encoder", "minilm", "--out", "model")
    assert "encoding with minilm" in done.stderr
    model = th.load_model("model")
    new = ["Reimburse me, you overbilled", "The postman mislaid my shipment", "I cannot authenticate"]
    assert model.predict(new).tolist() == ["billing", "delivery", "account"]
    odd = pd.DataFrame({"text": ["", "parcel " * 500_000, "\ud800"]}, dtype=object)
    assert th.predict(model, odd, quiet=True).table["label"][1] == "delivery"
    assert model.origin["encoders"] == [finding.MINILM]


def test_without_the_flag_fit_only_mentions_it(caplog, monkeypatch):
    monkeypatch.setattr(encoder, "find_files", lambda *_: pytest.fail("looked for an encoder"))
    th.fit(TICKETS)
    assert caplog.text.count("encoder='minilm'") == 1


def test_only_the_rows_in_use_are_encoded_and_only_once(minilm, encoded, monkeypatch):
    monkeypatch.setattr(pool, "MOST_SAMPLED", 30)
    first, again = (th.fit(TICKETS, encoder="minilm", jobs=jobs, quiet=True) for jobs in (1, 2))
    assert 30 < len(encoded) == len(set(encoded)) <= 18 + 30
    np.testing.assert_array_equal(first.model.weights, again.model.weights)


def test_encoding_and_the_search_run_on_dask(minilm, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("HARNESS_VECTOR_CACHE_MB", "0")
    local = th.fit(TICKETS, encoder="minilm", quiet=True)
    monkeypatch.setattr(encoder.Encoder, "backend", property(lambda _: pytest.fail("encoded here")))
    monkeypatch.setattr("tsvm_harness.auto.search._METHODS", {})
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        remote = th.fit(TICKETS, encoder="minilm", client=client, quiet=True)
    np.testing.assert_allclose(remote.model.weights, local.model.weights, atol=1e-3)


def test_a_moved_folder_is_named_again_and_changed_weights_are_refused():
    shutil.copytree(hub_folder("minilm"), "here")
    model = th.fit(TICKETS, encoder="here", out="model", quiet=True).model
    expected = model.predict(TEXTS).tolist()
    Path("here").rename("there")
    with pytest.raises(th.InputError, match="no longer at"):
        th.load_model("model")
    moved = th.load_model("model", encoder="there")
    assert moved.predict(TEXTS).tolist() == expected
    with Path("there/onnx/model.onnx").open("r+b") as weights:
        weights.seek(50_000_000)
        weights.write(b"\0\0\0\0")
    with pytest.raises(th.InputError, match="have changed"):
        moved.predict(3 * TEXTS)
    with pytest.raises(th.InputError, match="checksum differs"):
        th.load_model("model", encoder="there")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"config.json": "{}", "pytorch_model.bin": "pickle"}, "pickled"),
        ({"model.safetensors": "", "2_Dense/pytorch_model.bin": "pickle"}, "pickled"),
        ({"model.safetensors": "", "modules.json": json.dumps([{"type": "custom.Module"}])}, "its own code"),
        ({"notes.txt": ""}, "not a sentence encoder"),
        ({"onnx/model.onnx": "torn", "tokenizer.json": "{}"}, "cannot be loaded"),
    ],
)
def test_a_folder_that_is_no_safe_encoder_is_refused(content, words):
    for name, text in content.items():
        Path("folder", name).parent.mkdir(parents=True, exist_ok=True)
        Path("folder", name).write_text(text)
    with pytest.raises(th.InputError, match=words):
        Encoder.named("folder")


def test_what_cannot_be_had_says_what_to_do(monkeypatch):
    with pytest.raises(th.InputError, match=r"cannot be had.*encoder='FOLDER'"):
        th.fit(TICKETS, encoder="nobody/nothing")
    with pytest.raises(th.InputError, match="no such folder"):
        th.fit(TICKETS, encoder="./missing/folder")
    with pytest.raises(th.InputError, match="needs a column of text"):
        th.fit(pd.DataFrame({"x": [1.5, 7, 2], "label": ["a", "b", None]}), encoder="minilm")
    monkeypatch.setattr(libraries, "find_spec", lambda _: None)
    with pytest.raises(th.InputError, match=r"pip install '.*\[embed\]'"):
        th.fit(TICKETS, encoder="nobody/else")


@pytest.mark.parametrize("damage", ["file", "vector"])
def test_a_damaged_cache_is_rebuilt(minilm, encoded, damage):
    expected, path = minilm.encode(TEXTS, Runtime()), Path("cache/vectors.sqlite")
    if damage == "file":
        path.write_bytes(b"torn" * 1000)
    else:
        with sqlite3.connect(path) as database:
            database.execute("UPDATE vectors SET vector = zeroblob(3072)")
    for _ in range(2):
        np.testing.assert_array_equal(minilm.encode(TEXTS, Runtime()), expected)
    assert len(encoded) == 2 * len(TEXTS)


def test_the_cache_keeps_to_its_limit_and_its_models_apart(monkeypatch):
    monkeypatch.setenv("HARNESS_VECTOR_CACHE_MB", "1")
    cache = VectorCache("one")
    for first in range(0, 2000, 100):
        cache.add({str(k): np.full(384, k, np.float32) for k in range(first, first + 100)})
    assert Path("cache/vectors.sqlite").stat().st_size <= 10**6
    assert {text: vector[0] for text, vector in cache.find(["0", "1999"]).items()} == {"1999": 1999}
    assert VectorCache("another").find(["1999"]) == {}
