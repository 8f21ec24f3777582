"""Choosing rows from no labels, with the true labels answering: python labelling.py [PART...]"""

import time

import numpy as np
import pandas as pd
from measuring import run_parts, verdict
from text_tasks import JOBS, NAMES, draws, text_task

import tsvm_harness as th

ROUNDS_FOR_L = 2


def _answer(labeller, task, count):
    labeller.tell(task.classes[task.truth[labeller.ask(count)["index"]]].tolist())


def _curves(encoder):
    """Test accuracy in % at l, 2 l and 3 l labels. Random rows are drawn with no regard to class, as a user's are."""
    trials = []
    for task in map(text_task, NAMES):
        pool, usual = task.pool(encoder), task.usual_labels
        for seed in draws(5):
            labeller = th.Labeller(task.frame([])[["text"]], encoder=encoder, seed=seed, jobs=JOBS, quiet=True)
            at_random = np.random.default_rng(seed).permutation(task.size)
            for times in (1, 2, 3):
                for part in np.array_split(np.arange(usual), ROUNDS_FOR_L):
                    _answer(labeller, task, len(part))
                result = labeller.fit(quick=False)
                chosen, estimate = task.accuracy(result.model), result.summary["accuracy"]
                held = float(estimate["low"] <= chosen <= estimate["high"]) if estimate else np.nan
                random = task.accuracy(task.fit(pool, at_random[: times * usual]).model) if times < 3 else np.nan
                trials.append([task.name, times, chosen, random, held])
            print(task.name, np.round([trial[2:] for trial in trials[-3:]], 3).tolist(), flush=True)
    table = pd.DataFrame(trials, columns=["task", "times", "chosen", "random", "held"]).set_index(["task", "times"])
    print((100 * table.groupby(level=[0, 1]).mean().unstack()).round(1).to_string())
    means = 100 * table.groupby("times").mean()
    print(means.round(1).to_string(), f"\nfits with too few random labels: {table['held'].isna().sum()}")
    return means


def minilm(_):
    means = _curves(["minilm"])
    verdict("gain at l, points", means["chosen"][1] - means["random"][1], at_least=2.5)
    verdict("gain at 2 l, points", means["chosen"][2] - means["random"][2], at_least=1.2)
    verdict("intervals that hold the accuracy, at the worst of l, 2 l and 3 l, %", means["held"].min(), at_least=85)


def words(_):
    _curves([])


def find(_):
    """Five examples of one stackoverflow class and no other label; another class in each draw."""
    task, ratios = text_task("stackoverflow"), []
    for seed in draws(5):
        rng = np.random.default_rng(seed)
        own = task.truth[: task.size] == (wanted := rng.integers(len(task.classes)))
        labeller = th.Labeller(task.frame(rng.choice(np.flatnonzero(own), 5, False)), encoder="minilm", quiet=True)
        ratios.append(own[labeller.ask(50, find=task.classes[wanted])["index"]].mean() / own.mean())
    verdict("rows of the class in 50, over chance", np.mean(ratios), at_least=5)


def refit(_):
    """20,000 generated texts, each two ag-news texts of one class joined. No encoder, so no time goes to encoding."""
    task, rng = text_task("ag-news"), np.random.default_rng(0)
    truth = rng.integers(len(task.classes), size=20_000)
    members = [np.flatnonzero(task.truth == k) for k in range(len(task.classes))]
    texts = [" ".join(task.texts[row] for row in rng.choice(members[k], 2)) for k in truth]
    rows = pd.DataFrame({"text": texts, "label": [*task.classes[truth[:50]], *[None] * (len(texts) - 50)]})
    labeller, costs = th.Labeller(rows, quiet=True), []
    for _ in range(2):
        start = time.process_time()
        labeller.fit()
        costs.append(time.process_time() - start)
        labeller.tell(task.classes[truth[labeller.ask(20)["index"]]].tolist())
    verdict(f"CPU time, refit {costs[1]:.1f} s / first fit {costs[0]:.1f} s", costs[1] / costs[0], at_most=0.2)


if __name__ == "__main__":
    run_parts(minilm, words, find, refit)
