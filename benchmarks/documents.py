"""fit and predict on real documents: python documents.py [PART...]"""

import json

import numpy as np
import pandas as pd
from measuring import HARNESS, SHARED, measure, run_parts, verdict

from tsvm_harness.io.reading import Reading
from tsvm_harness.io.source import open_source, read_table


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


if __name__ == "__main__":
    run_parts(accuracy)
