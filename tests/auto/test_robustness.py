"""More data, or worse data, does no harm. All rows here are generated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from support import ROOT, partly
from test_all_classes import clusters
from tiny_encoders import tiny_encoder

import tsvm_harness as th
from tsvm_harness.auto import fit, pool
from tsvm_harness.auto.pool import Pool
from tsvm_harness.auto.recipe import BAYES, DEFAULT
from tsvm_harness.core.hints import Hints
from tsvm_harness.core.labels import Labels
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.encoders.encoder import Encoder

TICKETS = pd.read_csv(ROOT / "examples/tickets.csv")[["text", "label"]]
pytestmark = pytest.mark.filterwarnings("ignore::tsvm_harness.errors.HarnessWarning")


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_order_of_rows_changes_nothing(seed):
    rows = pd.concat([TICKETS, TICKETS[:30].assign(text=TICKETS["text"][:30].str.upper())])
    first, second = (th.fit(each, quiet=True) for each in (rows, rows.sample(frac=1, random_state=seed)))
    np.testing.assert_array_equal(first.model.weights, second.model.weights)
    assert first.summary["accuracy"] == second.summary["accuracy"]


def test_accents_that_are_saved_apart_from_their_letters_change_nothing():
    texts = TICKETS["text"] + np.resize([", café", ", Müller", ""], len(TICKETS))
    first, second = (th.fit(TICKETS.assign(text=texts.str.normalize(form)), quiet=True) for form in ("NFC", "NFD"))
    np.testing.assert_array_equal(first.model.weights, second.model.weights)
    assert first.summary["accuracy"] == second.summary["accuracy"]


def test_the_order_of_a_matrix_changes_nothing(small):
    y, order = np.array(partly(small.y[:300], 30, np.nan)), np.random.default_rng(0).permutation(300)
    first, second = (th.AutoS3VM().fit(small.X[rows], y[rows]) for rows in (np.arange(300), order))
    np.testing.assert_array_equal(first.coef_, second.coef_)


@given(st.sets(st.integers(0, 199), max_size=20))
def test_labels_only_add_to_the_sample(labelled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "MOST_SAMPLED", 50)
        sample = Pool.of(Inputs([f"text {k}" for k in range(200)]), seed=0)
        labels = Labels.from_codes(np.arange(2), np.isin(np.arange(200), list(labelled)) - 1)
        assert set(sample.with_labelled(labels).rows) == set(sample.rows) | labelled
    assert len(sample.rows) == 50


def test_wrong_labels_are_not_learnt_by_heart():
    X, truth, _ = clusters([400] * 3, 0, width=200, noise=5)
    rng, train = np.random.default_rng(0), np.arange(1200) % 2 == 0
    noisy = np.where(rng.random(1200) < 0.3, (truth + rng.integers(1, 3, 1200)) % 3, truth)
    peer = max(
        LogisticRegression(C=C, max_iter=1000).fit(X[train], noisy[train]).score(X[~train], truth[~train])
        for C in (1e-4, 1)
    )
    assert th.AutoS3VM().fit(X[train], noisy[train]).score(X[~train], truth[~train]) > peer - 0.01


def test_a_foreign_pool_is_named_and_left_out():
    rng, labelled = np.random.default_rng(0), TICKETS.dropna()
    strangers = pd.DataFrame({"text": [" ".join(f"zq{k}" for k in rng.integers(60, size=8)) for _ in range(300)]})
    mixed = th.fit(pd.concat([labelled, strangers]), quiet=True)
    np.testing.assert_array_equal(mixed.model.weights, th.fit(labelled, quiet=True).model.weights)
    assert "unlike the labelled" in mixed.summary["statement"]
    assert any("label some at random" in note for note in mixed.summary["notes"])
    assert "unlike" not in th.fit(TICKETS, quiet=True).summary["statement"]


@pytest.mark.parametrize("larger", [30, 36])
def test_labels_that_say_nothing_give_the_larger_class(small, larger):
    codes = [0] * larger + [1] * (50 - larger)
    draws = [np.random.default_rng(seed).permutation(codes).tolist() + [None] * 350 for seed in range(6)]
    assert np.mean([th.AutoS3VM().fit(small.X[:400], y).predict(small.X[400:]) for y in draws]) < 0.1


def test_one_label_a_class_learns_from_the_pool():
    X, truth, y = clusters([100] * 4, 1, noise=2)
    alone = th.AutoS3VM().fit(X[y >= 0], y[y >= 0]).score(X, truth)
    assert th.AutoS3VM().fit(X, y).score(X, truth) > alone + 0.1


def test_very_many_labels_need_no_graph(monkeypatch):
    monkeypatch.setattr(fit, "MOST_SAMPLED", 100)
    monkeypatch.setattr("tsvm_harness.auto.views.nearest_neighbours", lambda *_: pytest.fail("looked for neighbours"))
    X, truth, y = clusters([100] * 3, 60)
    assert th.AutoS3VM().fit(X, y).score(X, truth) > 0.95


def test_the_engine_is_named_only_where_it_fitted():
    two = TICKETS.replace({"label": {"account": "billing"}})
    assert ["engine" in th.fit(rows, quiet=True).summary["program"] for rows in (TICKETS, two)] == [False, True]


@pytest.mark.parametrize(("repeats", "has_grams"), [(1, True), (10, False)])
def test_only_short_texts_give_character_n_grams(repeats, has_grams):
    texts = ((TICKETS["text"] + " ") * repeats).tolist()
    assert ("fund…" in Pool.of(Inputs(texts), seed=0).blocks[0].steps[0].terms) == has_grams


def test_a_description_matches_parts_of_words_in_long_texts():
    rng, filler = np.random.default_rng(0), " ".join(["and so on and so forth"] * 12)
    words = {"birds": ["songbirds", "seabirds", "shorebirds"], "ships": ["steamships", "warships", "airships"]}
    truth = rng.choice(list(words), 60)
    texts = [f"{' '.join(rng.choice(words[name], 5))} {filler}" for name in truth]
    classes = {"first": "birds", "second": "ships"}
    model = th.fit(pd.DataFrame({"text": texts}), classes=classes, quiet=True).model
    assert [classes[name] for name in model.predict(texts)] == truth.tolist()


def test_a_fit_without_labels_leaves_no_trace_on_the_next_one_of_its_pool():
    labels = Labels.of(TICKETS["label"].to_numpy(), TICKETS["label"].isna().to_numpy())
    hints = Hints(tuple((name,) for name in labels.classes.tolist()), are_given=True)
    encoders = [Encoder.named(tiny_encoder("tiny"))]
    used, fresh = (Pool.of(Inputs(TICKETS["text"].tolist()), seed=0, encoders=encoders) for _ in range(2))
    fit.fit_model(used, labels.without(labels.labelled), hints=hints)
    first, second = (fit.fit_model(each, labels, hints=hints).hints for each in (used, fresh))
    assert first == second


def test_naive_bayes_starts_from_the_labels_where_classes_are_many():
    rng, truth = np.random.default_rng(0), np.arange(400) % 40
    texts = [" ".join(f"{'abcdefgh'[k % 8]}{'pqrst'[k // 8]}{'uvwxyz'[j]}" for j in rng.choice(6, 4)) for k in truth]
    labels = Labels.from_codes(np.arange(40), np.where(np.arange(400) < 80, truth, -1))
    alone = replace(DEFAULT, candidates=tuple(each for each in DEFAULT.candidates if each.method == BAYES))
    model = fit.fit_model(Pool.of(Inputs(texts), seed=0), labels, recipe=alone).model
    assert np.mean(model.predict(texts[80:]) == truth[80:]) > 0.95


@pytest.mark.parametrize(
    ("classes", "has_encoder", "heeded"), [(31, True, True), (30, True, False), (31, False, False)]
)
def test_topics_give_way_only_to_an_encoder_and_for_many_classes(classes, has_encoder, heeded):
    inputs = Inputs(TICKETS["text"].tolist(), numbers=np.random.default_rng(0).normal(size=(len(TICKETS), 3)))
    encoders = [Encoder.named(tiny_encoder("tiny"))] if has_encoder else []
    usual, unchanged = (
        Pool.of(inputs, seed=0, encoders=encoders, recipe=recipe).views.smoothed(classes).coordinates
        for recipe in (DEFAULT, replace(DEFAULT, topics_length_for_many=DEFAULT.topics_length[1]))
    )
    assert np.allclose(usual, unchanged) != heeded
