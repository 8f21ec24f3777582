"""Descriptions and columns of hints, on generated texts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, harness, harness_json, hub_folder

import tsvm_harness as th
from tsvm_harness.auto.pool import Pool
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.describing import name_as_text
from tsvm_harness.io.classes import read_classes

NAMES = np.array(["c1", "c2", "c3"])
DESCRIPTIONS = {name: f"{name}w0 {name}w1 {name}w2" for name in NAMES.tolist()}
TICKETS, CLASSES = ROOT / "examples/tickets.csv", ROOT / "examples/ticket-classes.csv"


def generated(rows=450, seed=0, own=0.3):
    """A part ``own`` of a text's words is from its class's forty, and the rest from any class's."""
    rng = np.random.default_rng(seed)
    truth = NAMES[np.arange(rows) % 3]
    texts = [
        " ".join(f"{name if rng.random() < own else rng.choice(NAMES)}w{rng.integers(40)}" for _ in range(16))
        for name in truth
    ]
    return pd.DataFrame({"text": texts, "label": truth})


def noisy(truth, right, seed=1):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(truth)) < right, truth, rng.choice(NAMES, len(truth)))


def partly(table, kept=30, **columns):
    return table.assign(label=table["label"].where(np.arange(len(table)) < kept), **columns)


def accuracy(result, test):
    return np.mean(th.predict(result.model, test, quiet=True).table["label"] == test["label"])


TRAIN, TEST, EASY = generated(1200, own=0.22), generated(1200, seed=9, own=0.22), generated(own=0.7)
EASY_TEST = generated(seed=9, own=0.7)


def test_descriptions_alone_make_a_model_with_probabilities_and_no_estimate():
    result = th.fit(EASY[["text"]], classes=DESCRIPTIONS, quiet=True, out="model", report="report.html")
    assert accuracy(result, EASY_TEST) > 0.9
    assert result.summary["accuracy"] is None and "label about 50 rows" in " ".join(result.summary["notes"])
    assert sum(own["predicted"] for own in result.summary["per_class"].values()) == len(EASY)
    assert result.summary["typical"]["c1"][0]["text"][:40] in repr(result)
    assert th.load_model("model").predict_proba(EASY_TEST["text"]).max(axis=1).mean() > 0.6


@pytest.mark.parametrize("seed", range(3))
def test_a_common_word_in_one_description_does_not_swell_its_class(seed):
    texts = generated(900, seed, own=0.35)["text"] + np.where(np.arange(900) % 10, " and", "")
    classes = {"c1": "c1w0 and c1w1", "c2": "c2w0 c2w1", "c3": "c3w0 c3w1"}
    summary = th.fit(texts.to_frame(), classes=classes, quiet=True).summary
    assert summary["per_class"]["c1"]["predicted"] == pytest.approx(300, rel=0.12)


def test_one_word_a_class_reaches_the_rows_that_lack_it():
    rows, test = generated(900, own=0.35), generated(900, seed=9, own=0.35)
    result = th.fit(rows[["text"]], classes={name: f"{name}w0" for name in NAMES.tolist()}, quiet=True)
    assert accuracy(result, test[~test["text"].str.contains("w0")]) > 0.85


def test_topics_carry_a_match_to_rows_without_the_word():
    pool = Pool.of(Inputs(EASY["text"].tolist()), seed=0)
    rows = EASY.iloc[pool.rows]
    matches = np.array([rows["text"].str.contains(f"{name}w0") for name in NAMES], np.float32)
    found = NAMES[pool.views.by_topics(matches).argmax(axis=0)]
    assert np.mean((found == rows["label"])[~matches.any(axis=0)]) > 0.9


def test_an_encoder_finds_classes_by_meaning():
    hub_folder("minilm")
    tickets = pd.read_csv(TICKETS)
    tickets[["text"]].to_csv("rows.csv", index=False)
    for classes in (CLASSES, "account,billing,delivery"):
        harness("fit", "rows.csv", "--classes", classes, "--encoder", "minilm", "--out", "model")
        assert th.evaluate("model", tickets, quiet=True).summary["accuracy"]["value"] > 0.8


def test_a_class_with_a_description_and_no_label_is_predicted():
    table = partly(EASY)
    result = th.fit(table.assign(label=table["label"].replace("c2", None)), classes=DESCRIPTIONS, quiet=True)
    assert np.mean(result.model.predict(EASY_TEST["text"][1::3]) == "c2") > 0.8
    assert "No row is labelled c2" in " ".join(result.summary["notes"])
    assert result.summary["per_class"]["c2"]["labelled"] == result.summary["per_class"]["c2"]["tested"] == 0


def test_a_class_that_nothing_speaks_for_is_never_predicted():
    result = th.fit(partly(EASY), classes=[*NAMES, "c4"], quiet=True)
    assert accuracy(result, EASY_TEST) > 0.95 and "c4, so it is never predicted" in " ".join(result.summary["notes"])


def test_good_hints_help():
    gains = []
    for seed in range(4):  # the gain of one draw of labels varies by several points
        rows = TRAIN.sample(frac=1, random_state=seed, ignore_index=True)
        hinted = th.fit(partly(rows, guess=noisy(rows["label"], 0.8)), hints="guess", quiet=True)
        gains.append(accuracy(hinted, TEST) - accuracy(th.fit(partly(rows), quiet=True), TEST))
    assert min(gains) > 0 and np.mean(gains) > 0.05


def test_bad_hints_do_no_harm_and_weigh_less_than_good_ones():
    alone = accuracy(th.fit(partly(TRAIN), quiet=True), TEST)
    good = th.fit(partly(TRAIN, guess=noisy(TRAIN["label"], 0.8)), hints="guess", quiet=True)
    random = th.fit(partly(TRAIN, guess=noisy(TRAIN["label"], 0)), hints="guess", quiet=True)
    swapped = th.fit(partly(TRAIN, guess=TRAIN["label"].replace({"c1": "c2", "c2": "c1"})), hints="guess", quiet=True)
    shuffled = th.fit(
        partly(TRAIN), classes=dict(zip(np.roll(NAMES, 1), DESCRIPTIONS.values(), strict=True)), quiet=True
    )
    for result in (random, swapped, shuffled):
        assert accuracy(result, TEST) > alone - 0.03
        assert result.summary["hints"][0]["accuracy"] < 0.5
    weights = [each.summary["hints"][0]["weight"] for each in (good, random, shuffled)]
    assert weights[0] > 0.3 and max(weights[1:]) < 0.1


def test_class_names_take_over_from_wrong_descriptions():
    words = {"c1": "ant bee cat", "c2": "oak elm fir", "c3": "red tan blue"}
    spelt = {rf"\b{name}w{k}\b": word for name, own in words.items() for k, word in enumerate(own.split())}
    table = partly(EASY, 15).replace({"text": spelt}, regex=True).replace({"label": words})
    names = list(words.values())
    wrong = dict(zip(names, names[1:] + names[:1], strict=True))
    by_name, misled = (th.fit(table, classes=classes, quiet=True).summary for classes in (None, wrong))
    assert "% descriptions" in by_name["statement"] and "% descriptions" in misled["statement"]
    assert misled["hints"][0]["weight"] < 0.1 < by_name["hints"][0]["weight"]


def test_hints_that_copy_the_labels_do_not_raise_the_estimate():
    table = partly(generated(own=0), 60)
    summary = th.fit(table.assign(guess=table["label"]), hints="guess", quiet=True).summary
    assert summary["accuracy"]["value"] < 0.55 < 0.9 < summary["accuracy_with_hints"]["value"]


def test_predict_uses_the_column_where_it_is_and_says_so(caplog):
    result = th.fit(partly(TRAIN, 60, guess=noisy(TRAIN["label"], 0.9)), hints="guess", out="model", quiet=True)
    assert "The estimate is for rows without hints" in " ".join(repr(result).split())
    without = th.predict("model", TEST, quiet=True).table
    assert "no hints from 'guess'" in caplog.text
    hinted = TEST.assign(Guess=noisy(TEST["label"], 0.9, seed=5))
    assert accuracy(result, hinted) > accuracy(result, TEST) + 0.03
    assert "using the hints in 'guess'" in caplog.text
    assert th.evaluate("model", hinted, quiet=True).summary["accuracy"]["value"] == accuracy(result, hinted)
    pd.testing.assert_frame_equal(th.predict("model", TEST.assign(guess=""), quiet=True).table, without)


def test_hints_match_as_labels_do_and_the_rest_are_counted():
    guess = np.array([f" {name.upper()}" for name in EASY["label"]], object)
    guess[::9], guess[1::9] = "I cannot tell", ""
    partly(EASY, guess=guess, rule=EASY["label"]).to_csv("rows.csv", index=False)
    summary = harness_json("fit", "rows.csv", "--hints", "guess", "--hints", "rule", "--out", "model")
    assert [(each["name"], each["coverage"], each["accuracy"]) for each in summary["hints"]] == [
        ("guess", pytest.approx(7 / 9), 1),
        ("rule", 1, 1),
    ]
    assert "count as blank: 50, such as 'i cannot tell' (50)" in " ".join(summary["notes"])


def test_hints_alone_make_a_model_with_no_estimate():
    result = th.fit(EASY[["text"]].assign(guess=noisy(EASY["label"], 0.6)), hints="guess", quiet=True)
    assert result.summary["accuracy"] is None and accuracy(result, EASY_TEST) > 0.9


def test_a_sheet_brings_its_own_hints():
    sheet = th.suggest(None, EASY[["text"]], n=120, quiet=True)
    truth = EASY["label"].to_numpy()[sheet["index"]]
    sheet = sheet.assign(llm=noisy(truth, 0.9), label=np.where(sheet["picked"] == "random", truth, None))
    result = th.fit(EASY[["text"]], answers=sheet, hints="llm", quiet=True)
    assert (result.summary["labelled"], result.summary["hints"][0]["coverage"]) == (24, 120 / 450)
    assert result.summary["accuracy"] and accuracy(result, EASY_TEST) > 0.9


@pytest.mark.parametrize("with_model", [False, True])
def test_suggest_offers_rows_whose_hint_is_wrong(with_model):
    table = EASY[["text"]].assign(guess=noisy(EASY["label"], 0.85))
    model = th.fit(table, hints="guess", quiet=True).model if with_model else None
    sheet = th.suggest(model, table, quiet=True, **{} if with_model else {"hints": "guess"})
    assert (table["guess"] != EASY["label"])[sheet["index"][sheet["picked"] == "chosen"]].mean() >= 0.45


def test_a_labeller_finds_a_class_by_its_description():
    rows = th.Labeller(EASY[["text"]], classes=DESCRIPTIONS, quiet=True).ask(20, find="c3")
    assert set(EASY["label"][rows["index"][rows["picked"] == "chosen"]]) == {"c3"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"hints": "guess"}, "no columns match 'guess'"),
        ({"hints": "label", "label": "label"}, "needs one column of its own"),
        ({"classes": {"c1": "one", "c2": " ", "c3": "three"}}, "description of 'c2' is empty"),
        ({"classes": "c1,c2,c3,C2"}, "'c2' and 'C2' name one class twice"),
        ({"classes": ["c1", "c3"]}, r"row \d: the label 'c2' is not among classes="),
        ({"classes": "absent.csv"}, "absent.csv"),
        ({"classes": pd.DataFrame({"name": ["c1"], "about": ["x"]})}, "has the columns 'class' and 'description'"),
    ],
)
def test_a_slip_gets_a_clear_message(options, words):
    with pytest.raises(th.InputError, match=words):
        th.fit(partly(EASY), quiet=True, **options)


@pytest.mark.parametrize(("classes", "words"), [("c1,c2", "description in words"), ("cats,dogs", "shares a word")])
def test_classes_that_say_nothing_cannot_stand_for_labels(classes, words):
    with pytest.raises(th.InputError, match=words):
        th.fit(EASY[["text"]], classes=classes, quiet=True)


def test_a_table_may_give_a_class_several_rows():
    Path("classes.csv").write_text("\ufeffClass;Description\r\na;one, two\r\nb;three\r\na ;four\r\n")
    assert read_classes("classes.csv") == {"a": ["one, two", "four"], "b": ["three"]}


@given(st.lists(st.from_regex("[a-z]{2,8}", fullmatch=True), min_size=1, max_size=4), st.sampled_from("_-. /"))
def test_a_name_gives_its_words(words, joint):
    assert name_as_text(joint.join(words)) == " ".join(words)
    assert name_as_text(f"{words[0][0]}{len(words)}") == ""
