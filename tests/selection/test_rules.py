import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_curve, roc_auc_score
from support import TINY_FLAGS, TINY_GRID, harness, harness_json

import tsvm_harness as th
from tsvm_harness.core.problem import Problem
from tsvm_harness.experiments.splits import Split, draw_split
from tsvm_harness.selection.candidates import SUPERVISED, Candidates, OutOfFold, RuleOptions
from tsvm_harness.selection.class_share import find_share
from tsvm_harness.selection.cross_validation import best_tuning
from tsvm_harness.selection.folds import make_folds
from tsvm_harness.selection.metrics import METRICS
from tsvm_harness.selection.rules import RULES
from tsvm_harness.solvers.supervised import baseline_model
from tsvm_harness.solvers.svmlin import MultiSwitch

LABELS = np.array([1, 1, -1, -1])
RIGHT, ONE_WRONG = [1, 1, -1, -1], [1, -1, -1, -1]


def candidates(scores, **columns):
    """The last row of scores is the supervised model's; later points are the more regularised."""
    count = len(scores) - 1
    table = pd.DataFrame({"pos_U": 0.5, "sd_U": 2.0, "objective": 0, "acc_L": 1} | columns, index=range(count))
    folded = OutOfFold(np.array(scores, float), np.ones((count + 1, 4)), 2)
    return Candidates(table, LABELS, [(number,) for number in range(count)], True, lambda: 1.0, folded)


@given(st.lists(st.tuples(st.integers(-3, 3), st.sampled_from([-1, 1])), max_size=20))
def test_the_metrics_agree_with_scikit_learn(pairs):
    scores, labels = np.array([(0, 1), (0, -1), *pairs]).T
    precision, recall, _ = precision_recall_curve(labels, scores)
    expected = {
        "accuracy": accuracy_score(labels > 0, scores > 0),
        "maxf1": np.max(2 * precision * recall / np.maximum(precision + recall, 1e-12)),
        "auroc": roc_auc_score(labels, scores),
    }
    assert {name: METRICS[name](scores[None].astype(float), labels)[0] for name in METRICS} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [
        ([RIGHT, ONE_WRONG, ONE_WRONG], 0),
        ([RIGHT, RIGHT, ONE_WRONG], 1),
        ([RIGHT, RIGHT, RIGHT], SUPERVISED),
        ([[1, 1, -1, np.nan], ONE_WRONG, [-1, -1, -1, -1]], 1),
    ],
    ids=["best", "stronger regularisation", "supervised", "failed in a fold"],
)
def test_cv_and_its_ties(scores, chosen):
    assert RULES["cv"].choose(candidates(scores), RuleOptions()).factors == {chosen: 1}


def test_best_tuning_gives_a_tie_to_the_supervised_model():
    assert best_tuning([0.9, 0.9, 0.8], [False, True, False]) == 1
    assert best_tuning([0.91, 0.9, np.nan], [False, True, False]) == 0


def test_blend_follows_its_formula():
    scores = np.array([RIGHT, ONE_WRONG, [0.5, 0.5, -0.5, -0.5]])
    weights = np.exp(-np.log1p(np.exp(-2.5 * LABELS * scores)).sum(axis=1) / 2)
    expected = dict(zip([0, 1, SUPERVISED], weights / weights.sum() / [2, 2, 1], strict=True))
    assert RULES["blend"].choose(candidates(scores), RuleOptions()).factors == pytest.approx(expected)


def test_entropy_average_weighs_each_share_alike():
    pool = candidates([RIGHT] * 6, R=[0.3, 0.3, 0.3, 0.4, 0.4], entropy=[1, 1.001, 2, 3, 4])
    assert RULES["entropy-average"].choose(pool, RuleOptions()).factors == {0: 0.25, 1: 0.25, 3: 0.5}


@pytest.mark.parametrize("rule", RULES)
def test_permuting_the_hidden_labels_changes_no_chosen_model(small, rule):
    split = draw_split(small, 12, 0)
    y, hidden = small.y.copy(), split.roles != "L"
    y[hidden] = np.random.default_rng(0).permutation(y[hidden])
    shuffled = Split(replace(small, y=y), split.roles)
    grid = {} if rule == "blend" else TINY_GRID
    honest, permuted = (th.grid_search(split=each, select=rule, **grid) for each in (split, shuffled))
    assert honest.summary["best_HO"] > permuted.summary["best_HO"] + 0.15
    np.testing.assert_array_equal(honest.model.weights, permuted.model.weights)
    np.testing.assert_array_equal(honest.model.intercepts, permuted.model.intercepts)


@pytest.mark.parametrize("scheme", ["realssl", "loo", "transductive"])
def test_every_label_is_held_out_once_and_then_reaches_no_solver(trial, scheme):
    problem, folds = trial.problem, make_folds(trial.problem, scheme, 0)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == list(range(30))
    for fold in folds:
        flipped = problem.y.copy()
        flipped[problem.labelled[fold.held_out]] *= -1
        np.testing.assert_array_equal(fold.training(problem).y, fold.training(problem.relabelled(flipped)).y)
    assert len(folds[0].training(problem).unlabelled) == {"realssl": 296, "loo": 370, "transductive": 376}[scheme]


def test_a_second_rule_on_the_same_folds_fits_nothing(small_file, monkeypatch):
    th.grid_search("svmlin", small_file, l=30, select="cv", out="run", **TINY_GRID)
    monkeypatch.setattr(MultiSwitch, "fit_batch", lambda *_: pytest.fail("fitted again"))
    run = th.open_run("run")
    run.select("cv", metric="AUROC")
    assert run.summary["selection"]["metric"] == "auroc"
    run.select("entropy-average")
    assert Path("run/model-entropy-average.tsvm").exists()


def test_select_on_a_finished_run_whose_data_has_moved(small_file):
    shutil.copy(small_file, "here.svm")
    assert "blend" in harness("grid", "svmlin", "--data", "here.svm", "--l", 30, *TINY_FLAGS, "--out", "run").stdout
    Path("here.svm").rename("there.svm")
    assert "--data" in harness("select", "run", "--select", "blend", code=2).stderr
    summary = harness_json("select", "run", "--select", "blend", "--data", "there.svm")
    direct = th.grid_search("svmlin", small_file, l=30, select="blend", **TINY_GRID).summary
    assert summary["selected"] == direct["selected"]
    assert summary["selected"]["acc_HO"] > summary["baseline_HO"]
    with pytest.raises(th.InputError, match="not the data of this run"):
        th.open_run("run", data=(np.eye(2), [0, 1]))


def test_best_tuning_across_solvers(small_file):
    for name, grid in {"svm": {}, "svmlin": TINY_GRID}.items():
        th.grid_search(name, small_file, l=30, out=name, **grid)
    summary = harness_json("select", "svm", "svmlin", "--select", "cv")
    assert summary["selection"]["tuning"] == max(summary["tuning"].values())
    with pytest.raises(th.InputError, match="differ"):
        th.best_tuning([th.open_run("svm"), th.grid_search("svm", small_file, l=31)])


def with_labels(small, positives, negatives, unlabelled=300):
    roles = np.where(np.arange(800) < unlabelled, "U", "H")
    roles[np.flatnonzero(small.y > 0)[-positives:]] = roles[np.flatnonzero(small.y < 0)[-negatives:]] = "L"
    return Split(small, roles)


@pytest.mark.parametrize("rule", ["cv", "blend"])
def test_few_labels_use_fewer_folds_or_the_supervised_model(small, rule):
    few, lonely, supervised = (
        th.grid_search(split=with_labels(small, *counts), select=rule, out=str(counts), **TINY_GRID).summary
        for counts in ((3, 9), (1, 1), (9, 9, 0))
    )
    assert "3 folds were used" in few["notes"][0]
    assert "only one labelled row" in lonely["notes"][0]
    for summary in (lonely, supervised):
        assert summary["supervised"]
        assert summary["selected"]["acc_HO"] == summary["baseline_HO"]


def test_the_share_is_found_when_equal_numbers_were_labelled(small):
    rows = np.r_[np.flatnonzero(small.y > 0)[:100], np.flatnonzero(small.y < 0)]
    y = np.zeros(len(rows), np.int8)
    y[:45], y[-45:] = 1, -1
    share = find_share(Problem(small.X[rows], y), 0)
    assert share.differs
    assert share.low < 55 / 490 < share.high < 0.3
    assert "differs" in str(share)


def test_a_random_sample_is_taken_for_one(trial):
    share = find_share(trial.problem, 0)
    assert not share.differs
    assert share.low < 0.4 < share.high
    assert "assuming" in str(share)


@pytest.mark.parametrize(("rule", "points"), [("entropy", 13), ("blend", 8)])
def test_a_given_share_places_the_grid(small, rule, points):
    table = th.grid_search("svmlin", small, l=30, W=1e-3, U=1, share=0.2, select=rule).table
    assert (len(table), table["R"].mean()) == (points, pytest.approx(0.2, abs=0.005))


def test_the_supervised_candidate_is_the_baseline(trial, small):
    model = th.grid_search("svmlin", small, l=30, W=1e4, U=1, R=0.1, select="cv").model
    np.testing.assert_array_equal(model.weights[0, trial.columns], baseline_model(trial.problem).w)
