"""What descriptions and columns of hints are worth, with minilm: python hints.py [PART...]"""

import numpy as np
import pandas as pd
from measuring import HARNESS, SHARED, measure, run_parts, verdict
from text_tasks import NAMES, RUNTIME, text_task

from tsvm_harness.auto.recipe import usual_recipe
from tsvm_harness.features.encoders.encoder import Encoder


def _hint_column(task):
    return pd.read_csv(SHARED / f"data/hints/{task.name}.csv", keep_default_na=False)["hint"][: task.size].tolist()


def _on_draws(task, pool, **hints):
    """The mean accuracy in %, and the part of the intervals that hold."""
    fits = [task.fit(pool, kept, **hints) for kept in task.reference_draws()]
    found = [task.accuracy(fit.model) for fit in fits]
    held = [fit.accuracy.low <= own <= fit.accuracy.high for fit, own in zip(fits, found, strict=True)]
    return 100 * np.mean(found), np.mean(held)


def no_labels(_):
    rows, encoder = {}, Encoder.named("minilm")
    for task in map(text_task, NAMES):
        classes = task.descriptions()
        texts = [*(classes[name][0] for name in task.classes), *task.texts[task.size :]]
        described, test = np.split(encoder.encode(texts, RUNTIME)[:, : encoder.width], [len(classes)])
        words = task.pool([], recipe=usual_recipe(multi=False, is_described=True))
        rows[task.name] = {
            "nearest": 100 * np.mean((test @ described.T).argmax(axis=1) == task.truth[task.size :]),
            "minilm": 100 * task.accuracy(task.fit(task.pool(["minilm"]), [], classes).model),
            "words": 100 * task.accuracy(task.fit(words, [], classes).model),
        }
    print((table := pd.DataFrame(rows).T).round(1).to_string())
    eight = table.drop(["newsgroups", "german-news"], errors="ignore")
    verdict("mean accuracy without newsgroups and german-news, %", eight["minilm"].mean(), at_least=76)
    verdict(
        "the worst of those against the nearest description", (eight["minilm"] - eight["nearest"]).min(), at_least=-5
    )


def with_labels(_):
    """The class names alone, the descriptions, and the descriptions each moved to the next class."""
    rows, held = {}, []
    for task in map(text_task, NAMES):
        pool, classes = task.pool(["minilm"]), task.descriptions()
        texts = list(classes.values())
        kinds = {
            "names": None,
            "described": classes,
            "shuffled": dict(zip(classes, texts[1:] + texts[:1], strict=True)),
        }
        found = {kind: _on_draws(task, pool, classes=own) for kind, own in kinds.items()}
        rows[task.name] = {kind: own[0] for kind, own in found.items()}
        held.append([own[1] for own in found.values()])
    table = pd.DataFrame(rows).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(2).to_string())
    verdict("mean accuracy, %", table["described"].mean(), at_least=83.5)
    verdict("greatest cost of shuffled descriptions, points", (table["names"] - table["shuffled"]).max(), at_most=1)
    verdict("intervals that hold, %", 100 * np.mean(held), at_least=85)


def columns(_):
    """The test rows have no hint."""
    for name, target in {"trec-rules": 75, "ag-news-crowd": 87.3}.items():
        task = text_task(name, "hints")
        pool, real, (first, second) = task.pool(["minilm"]), _hint_column(task), task.classes[-2:]
        kinds = {
            "real": real,
            "random": np.random.default_rng(0).choice(task.classes, task.size).tolist(),
            "swapped": [{first: second, second: first}.get(hint, hint) for hint in real],
        }
        alone, found = (
            _on_draws(task, pool)[0],
            {k: _on_draws(task, pool, columns={k: own}) for k, own in kinds.items()},
        )
        untrusted = 100 * task.accuracy(task.fit(pool, [], {each: [] for each in task.classes}, {"hint": real}).model)
        verdict(
            f"{name}: {alone:.1f} without hints, {untrusted:.1f} without labels; with both, %",
            found["real"][0],
            at_least=target,
        )
        for kind in ("random", "swapped"):
            verdict(f"{name}: cost of {kind} hints, points", alone - found[kind][0], at_most=1)
        verdict(f"{name}: intervals that hold, %", 100 * np.mean([own[1] for own in found.values()]), at_least=85)


def cost(folder):
    """Whole processes, the best of three, with the vectors in the cache. Names such as c1 give no hint."""
    for name in ("trec-rules", "ag-news-crowd"):
        task = text_task(name, "hints")
        rows, classes = task.frame(task.reference_draws()[0]), SHARED / f"data/classes/{name.rpartition('-')[0]}.csv"
        rows.assign(hint=_hint_column(task)).to_csv(folder / "hinted.csv", index=False)
        rows.replace({"label": {each: f"c{k}" for k, each in enumerate(task.classes)}}).to_csv(
            folder / "plain.csv", index=False
        )
        command = [*HARNESS, "fit", "--encoder", "minilm", "--out", "model", "--quiet"]
        plain, hinted = (
            min(measure([*command, *flags], folder).cpu for _ in range(3))
            for flags in (["plain.csv"], ["hinted.csv", "--hints", "hint", "--classes", classes])
        )
        verdict(f"{name}: CPU time with both kinds of hints, over {plain:.1f} s", hinted / plain, at_most=4 / 3)


if __name__ == "__main__":
    run_parts(no_labels, with_labels, columns, cost)
