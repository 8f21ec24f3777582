import shutil
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from support import ROOT, hub_folder, needed
from tiny_encoders import WIDTH, tiny_encoder, tiny_torch_encoder

import tsvm_harness as th
from tsvm_harness.auto import fit, recipe
from tsvm_harness.auto.pool import Pool
from tsvm_harness.auto.recipe import BAYES, DEFAULT, INNER, TUNED
from tsvm_harness.core import cancellation
from tsvm_harness.core.labels import Labels
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.encoders import libraries
from tsvm_harness.features.encoders.backends import Tokens
from tsvm_harness.features.encoders.encoder import Encoder
from tsvm_harness.features.encoders.exporting import with_graph
from tsvm_harness.features.encoders.graph import Graph
from tsvm_harness.features.encoders.torch_layers import UpperLayers
from tsvm_harness.features.encoders.tuning import tuned_weights
from tsvm_harness.model.model import encoders_of
from tsvm_harness.runtime.executors import LocalExecutor, Runtime

TICKETS = ROOT / "examples" / "tickets.csv"
TEXTS = pd.read_csv(TICKETS)["text"].tolist()
CODES = np.where(np.arange(len(TEXTS)) < 30, np.arange(len(TEXTS)) % 3, -1)  # nothing to do with the texts
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from tsvm_harness.cli import main; main()"


@pytest.fixture(autouse=True)
def torch_is_there():
    needed("PyTorch", find_spec("sentence_transformers"))


@pytest.fixture
def always_tuned(monkeypatch):
    """The folds would hardly keep the tuning of random weights."""
    monkeypatch.setattr(recipe, "DEFAULT", replace(DEFAULT, tuning_lead=-100, clear_lead=100))


@pytest.fixture(params=["minilm", "exported"])
def encoder(request):
    """A published ONNX graph, and one that is exported from PyTorch."""
    return with_graph(Encoder.named(hub_folder("minilm") if request.param == "minilm" else tiny_torch_encoder("tiny")))


def changes(encoder, *visible, jobs=1, **settings):
    runtime = Runtime(LocalExecutor(jobs))
    return tuned_weights(encoder, TEXTS, visible, replace(DEFAULT.tuning, **settings), 0, "cpu", runtime)


def labels(codes=CODES):
    return Labels.from_codes(np.arange(3), codes)


def test_pytorch_gives_the_graphs_own_states(encoder):
    graph = Graph(encoder.checked_files())
    layers, tokens = UpperLayers(graph, 1, "cpu"), Tokens(encoder.checked_files(), graph, None)
    batches = [tokens.batch(list(map(tokens.of, texts))) for texts in (TEXTS[:3], TEXTS[3:5])]
    found = layers(layers.trainable(), list(map(layers.frozen, batches)))
    for states, batch in zip(found, batches, strict=True):
        (expected,) = graph.session([graph.output], int8=False).run(None, batch)
        assert np.linalg.norm(states.detach().numpy() - expected) < 0.03 * np.linalg.norm(expected)


def test_a_thinned_batch_gives_the_states_of_the_texts_that_it_keeps(encoder):
    graph, kept = Graph(encoder.checked_files()), np.array([False, True, True, False, True])
    layers, tokens = UpperLayers(graph, 1, "cpu"), Tokens(encoder.checked_files(), graph, None)
    frozen = layers.frozen(tokens.batch(list(map(tokens.of, TEXTS[:5]))))
    thinned = layers.thinning(tokens.batch([tokens.of(TEXTS[9])]))(frozen, kept)
    whole, part = (each.detach().numpy() for each in layers(layers.trainable(), [frozen, thinned]))
    assert np.linalg.norm(part - whole[kept]) < 0.01 * np.linalg.norm(part)


def test_tuning_draws_a_class_together_and_leaves_the_other_vectors_alone():
    encoder = Encoder.named(tiny_encoder("tiny"))
    before, after = encoder.apply(TEXTS[:30]), encoder.tuned(*changes(encoder, labels(), rate=0.02)).apply(TEXTS[:30])
    np.testing.assert_allclose(after[:, :-WIDTH], before, atol=1e-6)
    alike = CODES[:30, np.newaxis] == CODES[:30]
    errors = [np.square(own @ own.T - alike).mean() for own in (before[:, :WIDTH], after[:, -WIDTH:])]
    assert errors[1] < 0.8 * errors[0]


def test_tuning_moves_the_matrices_of_attention_and_no_others(encoder):
    layer, [found] = changes(encoder, labels(), steps=3)
    weights = list(Graph(encoder.checked_files()).tunable(layer).values())
    parts = np.split(found, np.cumsum([each.size for each in weights])[:-1])
    matrices = [(each.shape, part.any()) for each, part in zip(weights, parts, strict=True) if each.ndim == 2]
    assert [moved for _, moved in matrices] == [rows == columns for (rows, columns), _ in matrices]
    assert 3 * sum(moved for _, moved in matrices) == 2 * len(matrices) > 0


def test_a_folds_tuning_ignores_its_held_out_labels_and_the_number_of_jobs():
    encoder, held_out, other = Encoder.named(tiny_encoder("tiny")), np.arange(6), CODES.copy()
    other[held_out] = 0
    (_, first), (_, second) = (
        changes(encoder, own, own.without(held_out), jobs=jobs) for own, jobs in ((labels(), 1), (labels(other), 2))
    )
    assert not np.array_equal(first[0], second[0])
    np.testing.assert_array_equal(first[1], second[1])


def test_the_model_of_all_labels_gets_the_mean_of_all_tunings():
    encoder, fold = Encoder.named(tiny_encoder("tiny")), labels().without(np.arange(6))
    (_, [alone]), (_, [mean, own]) = changes(encoder, labels()), changes(encoder, labels(), fold)
    assert not np.allclose(alone, own, atol=1e-4)
    np.testing.assert_allclose(mean, (alone + own) / 2, atol=1e-5)


def test_the_tuned_view_keeps_what_the_inner_layer_knows():
    narrow = replace(DEFAULT, topics=5, layer_components=5)  # a view with more columns than rows spans any other
    pool = Pool.of(Inputs(TEXTS), seed=0, encoders=[Encoder.named(tiny_encoder("tiny"))], recipe=narrow)
    assert pool.views.named(TUNED, 3, pool.blocks) is None
    (tuned,) = pool.tuned(np.arange(30), [labels()], DEFAULT.tuning, "cpu")
    inner, view = (pool.views.named(name, 3, tuned.blocks).coordinates for name in (INNER, TUNED))
    np.testing.assert_allclose(view @ np.linalg.lstsq(view, inner, rcond=None)[0], inner, atol=1e-3)


def test_the_tuned_layers_leave_naive_bayes_its_part_of_the_blend(monkeypatch):
    teachers, distil_all = [], fit.distil_all

    def watched(pools, validation, own, *rest):
        teachers.append(own[0])
        return distil_all(pools, validation, own, *rest)

    monkeypatch.setattr(fit, "distil_all", watched)
    monkeypatch.setattr(recipe, "DEFAULT", replace(DEFAULT, with_encoder=DEFAULT.with_encoder | {"blend_prior": 1e6}))
    th.fit(TICKETS, encoder=tiny_encoder("tiny"), tune=True, quiet=True)
    untuned, tuned = (sum(part for each, part in own.parts.items() if each.method == BAYES) for own in teachers)
    assert tuned > 0.75 * untuned > 0


def test_an_export_keeps_the_vectors_and_a_tuned_model_predicts_without_pytorch(always_tuned):
    encoder = Encoder.named(tiny_torch_encoder("tiny"))
    np.testing.assert_allclose(with_graph(encoder).apply(TEXTS), encoder.apply(TEXTS), atol=1e-4)
    model = th.fit(TICKETS, encoder="tiny", tune=True, out="model", quiet=True).model
    expected = th.predict(model, TICKETS, quiet=True).table
    for folder in ("tiny", "cache"):
        shutil.rmtree(folder)
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, "predict", "model", TICKETS, "--out", "found.csv"], check=True)
    pd.testing.assert_frame_equal(pd.read_csv("found.csv"), expected, atol=1e-4)


def test_a_seed_repeats_and_the_file_holds_the_tuned_weights(always_tuned):
    folder = tiny_encoder("tiny")
    first, second = (th.fit(TICKETS, encoder=folder, tune=True, seed=3, quiet=True, jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(first.model.weights, second.model.weights)
    assert "tuning" in first.summary["statement"]
    model = first.model
    model.save("model")
    loaded = th.load_model("model")
    assert encoders_of(loaded)[0].copies == first.summary["tuned"] == 1
    np.testing.assert_array_equal(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_weights_that_tuning_leaves_alone_take_no_room_in_the_file(always_tuned):
    model = th.fit(TICKETS, encoder=tiny_encoder("tiny"), tune=True, quiet=True).model
    (encoder,) = encoders_of(model)
    encoder.changes[:] = 0
    model.save("model")
    with zipfile.ZipFile("model") as archive:
        (entry,) = (each for each in archive.infolist() if "changes" in each.filename)
    assert entry.compress_size < entry.file_size / 10


def test_the_folds_reject_a_tuning_that_does_harm(monkeypatch):
    ruinous = replace(DEFAULT.tuning, rate=0.3, steps=3)  # and its vectors swamp the words, which tell the classes
    monkeypatch.setattr(recipe, "DEFAULT", replace(DEFAULT, tuning=ruinous, tuned_length=1000))
    rows, folder = pd.read_csv(TICKETS), tiny_encoder("tiny")
    rows["label"] = th.fit(rows, quiet=True).model.predict(TEXTS)
    tuned, plain = (th.fit(rows, encoder=folder, tune=tune, quiet=True) for tune in (True, False))
    assert not tuned.summary["tuned"] and "labels speak against tuning" in tuned.summary["statement"]
    np.testing.assert_array_equal(tuned.model.weights, plain.model.weights)


def test_tuning_stops_when_it_is_cancelled():
    encoder, stop = Encoder.named(tiny_encoder("tiny")), threading.Event()
    threading.Timer(1, stop.set).start()
    token = cancellation.stop_signal.set(stop)
    with pytest.raises(cancellation.CancelledError):
        changes(encoder, labels(), steps=10**7)
    cancellation.stop_signal.reset(token)


def test_what_cannot_be_tuned_says_why(monkeypatch):
    with pytest.raises(th.InputError, match="tune=True is for an encoder"):
        th.fit(TICKETS, tune=True)
    with pytest.raises(th.InputError, match="is for tune=True"):
        th.fit(TICKETS, device="cuda")
    with pytest.raises(th.InputError, match="device='gpu7': PyTorch cannot use"):
        th.fit(TICKETS, encoder="minilm", tune=True, device="gpu7")
    with pytest.raises(th.InputError, match="no layers of attention"):
        th.fit(TICKETS, encoder=tiny_encoder("flat", layers=0), tune=True)
    monkeypatch.setattr(libraries, "find_spec", lambda name: None if name == "torch" else find_spec(name))
    with pytest.raises(th.InputError, match=r"tune=True needs torch.*\[embed-torch\]"):
        th.fit(TICKETS, encoder="minilm", tune=True)


def test_several_labels_a_row_are_tuned_on(monkeypatch):
    monkeypatch.setattr(recipe, "MULTI_LABEL", replace(recipe.MULTI_LABEL, tuning_lead=-100, clear_lead=100))
    rows = ROOT / "examples/tickets-with-tags.csv"
    model = th.fit(rows, multi_label=True, encoder=tiny_encoder("tiny"), tune=True, quiet=True).model
    assert model.origin["tuned"] and model.predict(TEXTS).shape == (len(TEXTS), 3)
