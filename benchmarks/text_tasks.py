"""The raw-text tasks that several benchmarks share. A task's Pool is built once, and serves all its draws."""

import functools
import os
from dataclasses import dataclass

import numpy as np
import pandas as pd
from measuring import SHARED

from tsvm_harness.auto.fit import fit_model
from tsvm_harness.auto.pool import Pool
from tsvm_harness.core.labels import Labels
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.encoders.encoder import named_encoders
from tsvm_harness.io.classes import read_classes
from tsvm_harness.labelling.hinting import hints_for
from tsvm_harness.labelling.joining import with_classes
from tsvm_harness.runtime.executors import LocalExecutor, Runtime

REFERENCE_DRAWS = pd.concat(pd.read_csv(SHARED / f"reference/{name}-draws.tsv", sep="\t") for name in ("text", "more"))
NAMES = os.environ.get("TASKS", "").split() or sorted(path.stem for path in SHARED.glob("data/text/*.csv"))
JOBS = int(os.environ.get("JOBS", "-1"))
RUNTIME = Runtime(LocalExecutor(JOBS))


@dataclass(frozen=True, eq=False)
class TextTask:
    """The first ``size`` rows are for training, and the rest are the test set."""

    name: str
    texts: list
    classes: np.ndarray
    truth: np.ndarray
    size: int

    @classmethod
    def of(cls, name, table, size):
        return cls(name, table["text"].tolist(), *np.unique(table["label"].to_numpy(), return_inverse=True), size)

    @property
    def usual_labels(self):
        return max(50, 5 * len(self.classes))

    def labels(self, kept):
        return Labels.from_codes(
            self.classes, np.where(np.isin(np.arange(self.size), kept), self.truth[: self.size], -1)
        )

    def frame(self, kept):
        """The training rows, as a user would have them."""
        codes = self.labels(kept).codes
        return pd.DataFrame({"text": self.texts[: self.size], "label": np.where(codes < 0, None, self.classes[codes])})

    def pool(self, encoders, **options):
        inputs = Inputs(self.texts[: self.size])
        return Pool.of(inputs, seed=0, encoders=named_encoders(encoders), runtime=RUNTIME, **options)

    def descriptions(self):
        return read_classes(SHARED / f"data/classes/{self.name}.csv")

    def fit(self, pool, kept, classes=None, columns=None, **options):
        """What ``th.fit`` does once it has read the rows."""
        codes = self.labels(kept).codes
        labels = with_classes(Labels.of(self.classes[codes], codes < 0, partial=True), classes or {})
        hints = hints_for(labels, classes or {}, columns or {}, of_texts=True)[0]
        return fit_model(pool, labels, hints=hints, **options)

    def predicted(self, model):
        return np.searchsorted(self.classes, model.predict(self.texts[self.size :]))

    def accuracy(self, model):
        return float(np.mean(self.predicted(model) == self.truth[self.size :]))

    def reference_draws(self):
        draws = REFERENCE_DRAWS.loc[REFERENCE_DRAWS["task"] == self.name, "labelled"]
        return [np.array(draw.split(), int) for draw in draws]

    def draw(self, seed, count=None):
        """As the reference draws are made: two rows of each class, and the rest at random."""
        rng, truth = np.random.default_rng(seed), self.truth[: self.size]
        two = np.concatenate([rng.permutation(np.flatnonzero(truth == k))[:2] for k in range(len(self.classes))])
        rest = rng.permutation(np.setdiff1d(np.arange(self.size), two))[: (count or self.usual_labels) - len(two)]
        return np.sort(np.concatenate([two, rest]))

    def thinned(self, chances, seed=0):
        """With each row kept by its class's chance."""
        kept = np.flatnonzero(np.random.default_rng(seed).random(len(self.truth)) < chances[self.truth])
        table = pd.DataFrame({"text": np.array(self.texts, object)[kept], "label": self.classes[self.truth[kept]]})
        return TextTask.of(self.name, table, int(np.sum(kept < self.size)))

    def at_shares(self, shares):
        """Thinned no more than it takes for the classes to have about these shares."""
        chances = np.array(shares) / np.bincount(self.truth)
        return self.thinned(chances / chances.max())


@functools.cache
def text_task(name, folder="text"):
    table = pd.read_csv(SHARED / f"data/{folder}/{name}.csv", keep_default_na=False, dtype=object)
    return TextTask.of(name, table, int(REFERENCE_DRAWS.loc[REFERENCE_DRAWS["task"] == name, "pool"].iloc[0]))


def merged(*names, rows_a_class):
    """A generated task with the classes of several. Each has up to so many rows, and a third as many to test."""
    tables = []
    for task in map(text_task, names):
        table = pd.DataFrame(
            {"text": task.texts, "label": [f"{task.name} {each}" for each in task.classes[task.truth]]}
        )
        tables.append((table[: task.size].groupby("label").head(rows_a_class), table[task.size :]))
    training, test = map(pd.concat, zip(*tables, strict=True))
    test = test.groupby("label").head(rows_a_class // 3)
    return TextTask.of(" + ".join(names), pd.concat([training, test]), len(training))


def draws(usual):
    """The seeds of the random draws. DRAWS in the environment shortens a run."""
    return range(int(os.environ.get("DRAWS", usual)))
