"""Whether more data, or worse data, ever harms fit: python robustness.py [PART...]"""

import time

import numpy as np
import pandas as pd
from measuring import run_parts, verdict
from sklearn.linear_model import LogisticRegression
from text_tasks import JOBS, RUNTIME, draws, text_task

import tsvm_harness as th
from tsvm_harness.features.encoders.encoder import Encoder

TASKS = ["ag-news", "sst2", "stackoverflow", "subj", "trec"]
ENCODERS = {"words": None, "minilm": "minilm"}


def _accuracy(task, rows, encoder):
    return 100 * task.accuracy(th.fit(rows, encoder=encoder, jobs=JOBS, quiet=True).model)


def _means(figures):
    means = pd.DataFrame(figures).groupby(["case", "task"]).mean()
    print(means.round(1).to_string(), flush=True)
    return means


def flipped(_):
    """1,000 labels of which 300 name another class, alone and in their pool, beside default logistic regression."""
    figures = []
    for task in map(text_task, TASKS):
        vectors = Encoder.named("minilm").encode(task.texts, RUNTIME)[:, :384]
        for rng in map(np.random.default_rng, draws(2)):
            kept, count = rng.choice(task.size, 1000, replace=False), len(task.classes)
            codes, rows = (task.truth[kept] + np.r_[rng.integers(1, count, 300), [0] * 700]) % count, task.frame(kept)
            rows.loc[kept, "label"] = task.classes[codes]
            peer = 100 * LogisticRegression().fit(vectors[kept], codes).score(
                vectors[task.size :], task.truth[task.size :]
            )
            for case, own in {"alone": rows.dropna(), "in the pool": rows}.items():
                figures.append({"case": case, "task": task.name, "ours": _accuracy(task, own, "minilm"), "peer": peer})
    means = _means(figures)
    verdict("the worst task against logistic regression, points", (means["ours"] - means["peer"]).min(), at_least=-1)


def all_labels(_):
    figures = []
    for task in map(text_task, TASKS):
        for case, encoder in ENCODERS.items():
            whole = _accuracy(task, task.frame(np.arange(task.size)), encoder)
            for seed in draws(2):
                half = _accuracy(task, task.frame(task.draw(seed, task.size // 2)), encoder)
                figures.append({"case": case, "task": task.name, "all": whole, "half": half})
    means = _means(figures)
    verdict("all labels against half, on the worst task, points", (means["all"] - means["half"]).min(), at_least=-0.5)


def foreign_pool(_):
    """The usual labels of one task, with the unlabelled rows of another."""
    figures = []
    for name, other in zip(TASKS, ["banking77", "sms", "reviews", "ag-news", "stackoverflow"], strict=True):
        task, strangers = text_task(name), text_task(other).frame([])
        for case, encoder in ENCODERS.items():
            for rows in (task.frame(task.draw(seed)).dropna() for seed in draws(3)):
                mixed = th.fit(pd.concat([rows, strangers]), encoder=encoder, jobs=JOBS, quiet=True)
                figures.append(
                    {"case": case, "task": name, "alone": _accuracy(task, rows, encoder)}
                    | {
                        "mixed": 100 * task.accuracy(mixed.model),
                        "said": 100 * ("unlike" in mixed.summary["statement"]),
                    }
                )
    means = _means(figures)
    verdict("the cost on the worst task, points", (means["alone"] - means["mixed"]).max(), at_most=2)


def largest_class(_):
    """Two classes thinned to 68 against 32, with 50 labels. In the last case they are shuffled."""
    figures = []
    for whole in map(text_task, ["reviews", "sms", "sst2", "subj"]):
        task = whole.at_shares([68, 32])
        largest = 100 * np.mean(task.truth[task.size :] == 0)
        for case, encoder in (ENCODERS | {"no signal": None}).items():
            for seed in draws(8):
                rows = task.frame(kept := task.draw(seed))
                if case == "no signal":
                    rows.loc[kept, "label"] = np.random.default_rng(seed).permutation(rows.loc[kept, "label"])
                figures.append(
                    {"case": case, "task": task.name, "ours": _accuracy(task, rows, encoder), "largest": largest}
                )
    means = _means(figures)
    verdict("the worst task against its largest class, points", (means["ours"] - means["largest"]).min(), at_least=-2)


def one_label(_):
    """One label a class, with the pool and without it."""
    figures = []
    for task in map(text_task, ["ag-news", "german-news", "subj", "trec"]):
        for case, encoder in ENCODERS.items():
            for rng in map(np.random.default_rng, draws(3)):
                rows = task.frame(
                    [rng.choice(np.flatnonzero(task.truth[: task.size] == k)) for k in range(len(task.classes))]
                )
                figures.append(
                    {
                        "case": case,
                        "task": task.name,
                        "alone": _accuracy(task, rows.dropna(), encoder),
                        "pool": _accuracy(task, rows, encoder),
                    }
                )
    means = _means(figures)
    verdict("the mean gain from the pool, points", (means["pool"] - means["alone"]).mean(), at_least=0)


def cost(_):
    """5,000 rows, with any vectors already in the cache."""
    ratios = {}
    for task in map(text_task, ["banking77", "sms", "subj", "trec"]):
        rows = pd.DataFrame({"text": task.texts, "label": task.classes[task.truth]})[:5000]
        for case, encoder in ENCODERS.items():
            seconds = {}
            for count in (500, 500, 2000):
                start = time.process_time()
                th.fit(rows.assign(label=rows["label"][:count]), encoder=encoder, jobs=1, quiet=True)
                seconds[count] = time.process_time() - start
            ratios[task.name, case] = round(seconds[2000] / seconds[500], 2)
    verdict(f"CPU time of 2,000 labels over 500, {ratios}: the worst", max(ratios.values()), at_most=2)


if __name__ == "__main__":
    run_parts(flipped, all_labels, foreign_pool, largest_class, one_label, cost)
