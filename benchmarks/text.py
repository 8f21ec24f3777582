"""fit on ten raw-text tasks, beside its peers: python text.py [PART...]

The part `setfit` needs SETFIT_PYTHON, a Python that has SetFit, and `against_release` needs RELEASED_PYTHON.
"""

import numpy as np
import pandas as pd
from measuring import HARNESS, SHARED, measure, released_python, run_parts, setfit_python, verdict
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from text_tasks import NAMES, RUNTIME, text_task

from tsvm_harness import load_model
from tsvm_harness.features.encoders.encoder import Encoder

SETFIT = """
import pandas as pd
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
rows = Dataset.from_pandas(pd.read_csv("rows.csv").dropna(), preserve_index=False)
arguments = TrainingArguments(batch_size=16, num_iterations=20, num_epochs=1, save_strategy="no", report_to="none")
Trainer(model=model, args=arguments, train_dataset=rows).train()
"""


def recorded():
    """The peers' accuracies in %, from the table in reference/README.md."""
    lines = (SHARED / "reference/README.md").read_text().splitlines()
    rows = [[cell.split()[0] if cell.split() else "nan" for cell in line.split("|")[1:-1]] for line in lines]
    table = pd.DataFrame([row for row in rows if row and row[0] in NAMES]).set_index(0).astype(float)
    return table.set_axis(["words", "vectors", "released", "recipe", "ceiling", "setfit", "recipe 0"], axis=1)


def on_reference_draws(encoders, tasks=None, **options):
    """Tasks × draws: test accuracy in %."""
    rows = {}
    for task in tasks or map(text_task, NAMES):
        pool = task.pool(encoders)
        fits = (task.fit(pool, kept, **options) for kept in task.reference_draws())
        found = [(task.accuracy(fit.model), fit.accuracy) for fit in fits]
        rows[task.name], held = (
            [100 * own for own, _ in found],
            sum(rate.low <= own <= rate.high for own, rate in found),
        )
        print(f"{task.name}: {np.mean(rows[task.name]):.1f}", np.round(rows[task.name], 1), f"{held} held", flush=True)
    return pd.DataFrame(rows).T


def words(_):
    ours = on_reference_draws([]).mean(axis=1)
    verdict("mean accuracy, %", ours.mean(), at_least=74.2)
    verdict("the worst task against the release, points", (ours - recorded()["released"]).min(), at_least=-1)


def minilm(_):
    draws, peers = on_reference_draws(["minilm"]), recorded()
    ours, setfit = draws.mean(axis=1), peers["setfit"].dropna()
    verdict("mean accuracy, %", ours.mean(), at_least=82)
    verdict(
        "the worst task against the better peer", (ours - peers[["released", "vectors"]].max(axis=1)).min(), at_least=-1
    )
    verdict("draw 0 of SetFit's tasks, %", draws.loc[setfit.index, 0].mean(), at_least=setfit.mean())


def tuned(_):
    plain, draws = on_reference_draws(["minilm"]), on_reference_draws(["minilm"], tune_on="cpu")
    setfit = recorded()["setfit"].dropna()
    verdict("mean accuracy without tuning, %", plain.mean(axis=None), at_least=82)
    verdict("mean accuracy, %", draws.mean(axis=None), at_least=83)
    verdict("the worst task against no tuning, points", (draws - plain).mean(axis=1).min(), at_least=-1)
    verdict("the worst task against SetFit on draw 0, points", (draws[0] - setfit).min(), at_least=-1)


def both_encoders(_):
    verdict("mean accuracy, %", on_reference_draws(["minilm", "multilingual"]).mean(axis=None), at_least=81.5)


def check(_):
    """Three tasks on which nothing is tuned."""
    tasks = [text_task(path.stem, "check") for path in sorted(SHARED.glob("data/check/*.csv"))]
    for device in (None, "cpu"):
        mean = on_reference_draws(["minilm"], tasks, tune_on=device).mean(axis=None)
        verdict(f"mean accuracy{' with tuning' * bool(device)}, %", mean, at_least=63.4)


def skewed(_):
    """Class sizes fall as 1/rank. Three draws each, with minilm, against logistic regression on the same vectors."""
    for whole in map(text_task, ["stackoverflow", "newsgroups"]):
        task = whole.thinned(1 / (1 + np.random.default_rng(0).permutation(len(whole.classes))))
        pool, vectors = task.pool(["minilm"]), Encoder.named("minilm").encode(task.texts, RUNTIME)[:, :384]
        figures, truth = [], task.truth[task.size :]
        for kept in map(task.draw, range(3)):
            peer = LogisticRegression(C=100, class_weight="balanced", max_iter=1000).fit(
                vectors[kept], task.truth[kept]
            )
            both = task.predicted(task.fit(pool, kept).model), peer.predict(vectors[task.size :])
            figures.append([[np.mean(each == truth), f1_score(truth, each, average="macro")] for each in both])
        for name, (ours, theirs) in zip(["accuracy", "macro F1"], 100 * np.mean(figures, axis=0).T, strict=True):
            verdict(f"{task.name}, {task.size} rows: {name}, %", ours, at_least=round(theirs, 1))


def _fit(command, folder, *flags, **options):
    return measure([*command, "fit", "rows.csv", "--out", "model", "--quiet", *flags], folder, **options)


def against_release(folder):
    """Whole processes on draw 0, the best of two. The vectors come from each one's cache."""
    for flags in ([], ["--encoder", "minilm"]):
        ratios = {}
        for task in map(text_task, NAMES):
            task.frame(task.reference_draws()[0]).to_csv(folder / "rows.csv", index=False)
            before, now = (
                min(_fit(command, folder, *flags).cpu for _ in range(2))
                for command in ([released_python(), "-m", "tsvm_harness"], HARNESS)
            )
            ratios[task.name] = round(now / before, 2)
        verdict(f"CPU time over the release's, {ratios}: the worst", max(ratios.values()), at_most=1)


def setfit(folder):
    """Whole processes on draw 0, with encoding included and no cache of vectors."""
    for task in map(text_task, recorded()["setfit"].dropna().index):
        task.frame(task.reference_draws()[0]).to_csv(folder / "rows.csv", index=False)
        command = ["env", "HARNESS_VECTOR_CACHE_MB=0", *HARNESS]
        ours = _fit(command, folder, "--encoder", "minilm", "--tune", memory=True)
        theirs = measure([setfit_python(), "-c", SETFIT], folder).cpu
        accuracy, peer = 100 * task.accuracy(load_model(folder / "model")), recorded()["setfit"][task.name]
        verdict(f"{task.name}: accuracy with tuning, %", accuracy, at_least=peer - 1)
        verdict(f"{task.name}: CPU time, ours {ours.cpu:.0f} s / SetFit's {theirs:.0f} s", ours.cpu / theirs, at_most=1)
        verdict(f"{task.name}: GB with tuning", ours.peak_gb, at_most=4)


def scale(folder):
    """Generated texts of 150 classes, five labels each. Encoding, which is linear, is included."""
    rng, costs = np.random.default_rng(0), {}
    vocabulary = (
        pd.Series(" ".join(text_task("stackoverflow").texts).lower().split()).value_counts().index[:3000].to_numpy()
    )
    topics = rng.choice(vocabulary, (150, 15))
    for rows in (2000, 20_000):
        texts = [" ".join([*rng.choice(topics[k % 150], 3), *rng.choice(vocabulary, 3)]) for k in range(rows)]
        labels = [f"c{k % 150}" if k < 750 else "" for k in range(rows)]
        pd.DataFrame({"text": texts, "label": labels}).to_csv(folder / "rows.csv", index=False)
        costs[rows] = _fit(["env", "HARNESS_VECTOR_CACHE_MB=0", *HARNESS], folder, "--encoder", "minilm", memory=True)
        print(f"{rows:,} rows: {costs[rows].cpu:.0f} CPU s, {costs[rows].peak_gb:.2f} GB", flush=True)
    verdict("GB at 20,000 rows", costs[20_000].peak_gb, at_most=3)
    verdict("growth of CPU time over linear", costs[20_000].cpu / costs[2000].cpu / 10, at_most=1.3)


if __name__ == "__main__":
    run_parts(words, minilm, tuned, both_encoders, check, skewed, against_release, setfit, scale)
