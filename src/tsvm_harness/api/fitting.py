"""``fit``: a partly labelled file to the best model that we can make."""

from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..auto.fitting import fit_auto
from ..core.checks import valid_seed
from ..core.files import PathLike
from ..features.transforms import Terms
from ..features.words import NUMBER_MARK, STEM_MARK, terms_of
from ..io.load import Marker
from ..io.tables.columns import Column, ColumnChoice
from ..io.tables.table import Reading
from ..io.training import read_training
from ..io.writers import refuse_overwriting
from ..model.model import Model
from ..report.fit_report import write_fit_report
from ..runtime.engine import engine_name
from ..runtime.executors import make_executor
from ..selection.class_share import Shares

_STRONGEST = 12


@dataclass(frozen=True, eq=False)
class FitResult:
    """``summary`` is what ``harness fit --json`` prints."""

    model: Model
    summary: dict[str, Any] = field(repr=False)


def fit(
    file: PathLike,
    *,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    label: Column | None = None,
    unlabeled: Marker = "auto",
    share: Shares = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    quiet: bool = False,
    out: PathLike | None = None,
    report: PathLike | None = None,
) -> FitResult:
    """The arguments are the flags of ``harness fit``. A column is a name, or a position counted from 1."""
    refuse_overwriting(out, file, labels)
    refuse_overwriting(report, file, labels, out)
    seed, executor = valid_seed(seed), make_executor(jobs, scheduler, client)
    with closing(executor):
        program = executor.ask(engine_name)
        data = read_training(file, labels, text, numeric, label, unlabeled, Reading(encoding, sheet, header, decimal))
        auto = fit_auto(
            data.X,
            data.codes,
            data.classes,
            share=share,
            scaling=data.scaling,
            seed=seed,
            executor=executor,
            quiet=quiet,
        )

    names = list(map(str, data.classes))
    counts = np.bincount(data.codes[data.codes >= 0])
    notes = list(auto.notes)
    if auto.accuracy and auto.accuracy.value < counts.max() / counts.sum() + 0.001:
        notes.append("The estimate is no better than always guessing the largest class; check the columns and labels.")
    origin = {
        "data": Path(file).name,
        "rows": len(data.codes),
        "labelled": int(counts.sum()),
        "unlabelled": int(np.sum(data.codes < 0)),
        "classes": dict(zip(names, counts.tolist(), strict=True)),
        "columns": data.took,
        "program": program,
        "seed": seed,
        "supervised": auto.supervised,
        "statement": auto.statement,
        "accuracy": auto.accuracy and asdict(auto.accuracy),
        "baseline_accuracy": auto.baseline_accuracy and asdict(auto.baseline_accuracy),
        "shares": {name: each.summary() for name, each in zip(names[-len(auto.shares) :], auto.shares, strict=False)},
        "notes": notes,
    }
    transforms = data.reading + auto.model.transforms
    model = replace(auto.model, transforms=transforms, index_base=data.index_base, layout=data.layout, origin=origin)
    summary = origin | {
        "strongest": strongest_features(model),
        "model": out and str(out),
        "report": report and str(report),
    }
    if out is not None:
        model.save(out)
    if report is not None:
        write_fit_report(report, summary)
    return FitResult(model, summary)


def strongest_features(model: Model) -> dict[str, list[str]]:
    """For each class, the words, columns or indices that speak most for it."""
    weights = np.vstack([-model.weights, model.weights]) if len(model.classes) == 2 else model.weights
    names: Any = range(model.index_base, model.index_base + weights.shape[1])
    if model.transforms and isinstance(terms := model.transforms[0], Terms):
        # A word brings its stem along, so it is credited with both. A rare word's weight says less.
        own = [k for k, term in enumerate(terms.terms) if not term.endswith((STEM_MARK, NUMBER_MARK))]
        names = [terms.terms[k] for k in own]
        parts = terms.counted([[term for term in terms_of(name) if not term.endswith(NUMBER_MARK)] for name in names])
        weights = (parts @ weights.T).T * np.exp(-model.transforms[1].arrays()["idf"][own] / 4)
    elif model.layout:
        names = model.layout["names"] or [f"column {position + 1}" for position in model.layout["positions"]]
    return {
        str(name): [str(names[k]) for k in np.argsort(-row, kind="stable")[:_STRONGEST] if row[k] > 0]
        for name, row in zip(model.classes, weights, strict=True)
    }
