"""``predict``: one row of output for each row of input."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.checks import name_key
from ..core.errors import InputError
from ..core.files import PathLike, atomic_write
from ..core.matrices import Array, Sparse
from ..core.notices import notice, progress
from ..io.blocks import open_stream
from ..io.tables.columns import ColumnChoice
from ..io.tables.table import Reading
from ..io.training import wanted_names
from ..io.writers import inert_cell, refuse_overwriting
from ..model.model import Model, load_model, winning_classes

COLUMNS = ("label", "score", "probability")


def verdicts(model: Model, features: Sparse) -> tuple[Array, Array, Array]:
    """Each row's class number, its score, and its probability: NaN without a calibration.

    With two classes the score is positive for the second; with more it is the winner's.
    """
    scores = model.scores_of(features)
    chances = np.full(len(scores), np.nan) if model.calibration is None else model.probabilities_of(scores).max(axis=1)
    return winning_classes(scores), scores if scores.ndim == 1 else scores.max(axis=1), chances


def predict(
    model: Model | PathLike,
    file: PathLike,
    *,
    out: PathLike,
    keep: bool = False,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    quiet: bool = False,
) -> dict[str, Any]:
    """Writes ``label``, ``score`` and ``probability``, with ``keep`` the input's columns too; returns the counts."""
    refuse_overwriting(out, model, file, labels)
    model = model if isinstance(model, Model) else load_model(model)
    reading, columns = Reading(encoding, sheet, header, decimal), numeric if text is None else text
    stream = open_stream(model, file, columns, reading, labels=labels, wanted=wanted_names(columns))
    if keep and not stream.names:
        raise InputError(f"{file}: --keep copies a table's columns, and this file holds sparse rows")
    names = [inert_cell(str(name)) for name in model.classes]
    counts, blank = np.zeros(len(names), int), 0
    with atomic_write(out) as target, progress("rows", None, quiet=quiet) as advance:
        target.write(_csv([[*COLUMNS, *(["row", *_kept_names(stream.names)] if keep else ())]]))
        for block in stream.blocks:
            winners, scores, chances = verdicts(model, block.features)
            rows = [
                [names[winner], f"{score:.6g}", "" if np.isnan(chance) else f"{chance:.6g}"]
                for winner, score, chance in zip(winners.tolist(), scores.tolist(), chances.tolist(), strict=True)
            ]
            if keep:
                kept = zip(rows, block.numbers, block.cells, strict=True)
                rows = [[*row, str(number), *map(inert_cell, cells)] for row, number, cells in kept]
            target.write(_csv(rows))
            counts += np.bincount(winners, minlength=len(names))
            blank += int(np.sum(np.diff(block.features.indptr) == 0))
            advance(len(rows))
    if blank:
        notice(f"{file}: rows that hold nothing the model knows, and so get its default label: {blank:,}")
    by_class = dict(zip(map(str, model.classes), counts.tolist(), strict=True))
    return {"data": str(file), "rows": int(counts.sum()), "classes": by_class, "out": str(out)}


def _csv(rows: list[list[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode(errors="replace")


def _kept_names(names: Sequence[str]) -> list[str]:
    """The input's own ``label`` becomes ``input_label``."""
    taken, kept = {*COLUMNS, "row", *map(name_key, names)}, []
    for name in names:
        if name_key(name) in (*COLUMNS, "row"):
            while name_key(name) in taken:
                name = f"input_{name}"
        kept.append(inert_cell(name))
    return kept
