"""fit, predict and suggest on real documents: python documents.py [PART...]"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import HARNESS, SHARED, measure, run_parts, verdict
from scipy.stats import ttest_rel

import tsvm_harness as th
from tsvm_harness.experiments.splits import draw_split
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.source import open_source, read_table
from tsvm_harness.io.sparse_text import write_rows


def table_of(name):
    table = read_table(open_source(SHARED / "data" / name), Reading())
    rows = next(table.blocks(None)).reset_index(drop=True)
    return rows.set_axis(table.names if table.has_header else ["label", "text"], axis=1)


def predictions(folder, training, *flags, rows):
    summary = json.loads(
        measure([*HARNESS, "fit", training, *flags, "--out", "model", "--quiet", "--json"], folder).stdout
    )
    measure([*HARNESS, "predict", "model", rows, "--out", "out.csv", "--quiet"], folder)
    return summary, pd.read_csv(folder / "out.csv")


def accuracy(folder):
    """100 random labels kept, 5 draws; the other rows of the same file are scored."""
    for name, target in {"ag-news.csv": 79, "sms-spam.tsv": 95}.items():
        table, figures = table_of(name), []
        for rng in map(np.random.default_rng, range(5)):
            kept = np.isin(range(len(table)), rng.choice(len(table), 100, replace=False))
            table.assign(label=table["label"].where(kept)).to_csv(folder / "rows.csv", index=False)
            summary, predicted = predictions(folder, "rows.csv", rows="rows.csv")
            estimates = [summary[key]["value"] for key in ("accuracy", "baseline_accuracy")]
            figures.append(
                [
                    np.mean((predicted["label"] == table["label"])[~kept]),
                    *estimates,
                    predicted["probability"][~kept].mean(),
                ]
            )
        true, estimate, baseline, sureness = 100 * np.mean(figures, axis=0)
        print(f"{len(table):,} rows; estimate {estimate:.1f}, baseline's {baseline:.1f}, probability {sureness:.1f} %")
        verdict(f"{name}, %", true, at_least=target)
    example = SHARED / "data/svmlin-example"
    _, predicted = predictions(
        folder, example / "training_examples", "--labels", example / "training_labels", rows=example / "test_examples"
    )
    verdict(
        "svmlin-example, %", 100 * np.mean(predicted["label"] == np.loadtxt(example / "test_labels")), at_least=92.6
    )


def _with_twenty_more(split, seed):
    """Hold-out accuracy with the first labels, with 20 random ones more, and with 20 suggested ones more."""
    X, truth, holdout = split.data.X[split.training], split.data.signs[split.training], split.holdout

    def fitted(more):
        labels = split.visible_labels
        labels[more] = truth[more]
        return th.AutoS3VM(unlabeled=0).fit(X, labels)

    first = fitted([])
    with tempfile.TemporaryDirectory() as folder:
        write_rows(Path(folder, "rows.svm"), X, split.visible_labels)
        suggested = th.suggest(first.model_, Path(folder, "rows.svm"), n=20, quiet=True)["index"]
    at_random = np.random.default_rng(seed).choice(np.flatnonzero(split.visible_labels == 0), 20, replace=False)
    return [
        100 * each.score(split.data.X[holdout], split.data.signs[holdout])
        for each in (first, fitted(at_random), fitted(suggested))
    ]


def suggestions(_):
    """The suite's 12 tasks, 5 draws each of 30 random labels."""
    trials = []
    for data in map(th.load_data, sorted((SHARED / "data/suite").iterdir())):
        trials += [_with_twenty_more(draw_split(data, 30, seed, "random"), seed) for seed in range(5)]
        print(data.name, np.mean(trials[-5:], axis=0).round(1), flush=True)
    first, random, suggested = np.transpose(trials)
    print(f"30 labels {first.mean():.1f} %; 20 more at random {random.mean():.1f}, suggested {suggested.mean():.1f}")
    print(f"won {np.sum(suggested > random)} of {len(trials)} trials, p = {ttest_rel(suggested, random).pvalue:.2g}")


if __name__ == "__main__":
    run_parts(accuracy, suggestions)
