"""``predict``: one row of output for each row of input."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import name_key
from ..core.display import Section, Summarised
from ..core.errors import InputError
from ..core.files import PathLike
from ..core.notices import notice, option, progress
from ..io.reading import ColumnChoice, Reading, Source
from ..io.writers import refuse_overwriting, table_writer
from ..model.model import Model, features_for
from .applying import as_model, stream_for, verdicts

COLUMNS = ("label", "score", "probability")
_DECIMALS = 6  # single precision holds no more


class Predictions(Summarised, dict[str, Any]):
    """The result of :func:`predict`: a dict of what ``harness predict --json`` prints, with the rows.

    Its keys are ``data``, ``rows``, ``classes`` (the rows predicted as each class) and ``out``.

    Attributes
    ----------
    table : pandas.DataFrame or None
        The predictions, unless they went to ``out``. For a DataFrame they have its index.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> result = th.predict("tickets.tsvm", "examples/tickets.csv", quiet=True)
    >>> result["rows"], list(result.table)
    (96, ['label', 'score', 'probability'])
    """

    table: pd.DataFrame | None = None

    def _sections(self) -> list[Section | str]:
        counts = [(name, f"{count:,}") for name, count in self["classes"].items()]
        place = "are in .table" if self["out"] is None else f"went to {self['out']}"
        return [Section([("Class", "Rows"), *counts]), f"{self['rows']:,} rows {place}"]


def predict(
    model: Model | PathLike,
    file: Source,
    *,
    out: PathLike | None = None,
    keep: bool = False,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    quiet: bool = False,
) -> Predictions:
    """Give a label, a score and a probability for each row of a table or a sparse file.

    Parameters
    ----------
    model : Model or path
        From :func:`fit` or :func:`grid_search`.
    file : path or DataFrame
        The rows. The model's columns are found by name.
    out : path, optional
        Where the predictions go, block by block, so that memory stays flat. Without it they are returned.
    keep : bool, default=False
        Add each row's number and the input's own columns.
    labels : path, optional
        The labels of a SvmLin examples file.
    text, numeric : str, int or list of them, optional
        The columns to read, where they have other names than in training.
    encoding, sheet, header, decimal : optional
        How the file is read, as for :func:`fit`.
    quiet : bool, default=False
        Show no progress.

    Returns
    -------
    Predictions
        The count of each class and, without ``out``, the rows in ``.table``.

    Examples
    --------
    >>> import pandas as pd, tsvm_harness as th
    >>> new = pd.DataFrame({"text": ["My parcel is late", "Please refund the fee"]})
    >>> th.predict("tickets.tsvm", new, quiet=True).table["label"].tolist()
    ['delivery', 'billing']
    """
    refuse_overwriting(out, model, file, labels)
    model = as_model(model)
    reading = Reading(
        text=text, numeric=numeric, labels=labels, encoding=encoding, sheet=sheet, header=header, decimal=decimal
    )
    stream = stream_for(model, file, reading)
    if keep and not stream.names:
        raise InputError(f"{stream.name}: {option('keep')} copies a table's columns, and this file holds sparse rows")
    names = [*COLUMNS, *(["row", *_kept_names(stream.names)] if keep else ())]
    counts, blank, parts = np.zeros(len(model.classes), int), 0, list[pd.DataFrame]()
    with (
        nullcontext(parts.append) if out is None else table_writer(out) as write,
        progress("rows", None, quiet=quiet) as advance,
    ):
        for block in stream.blocks:
            features = features_for(model, block.inputs)
            own = verdicts(model, features)
            rows = pd.DataFrame({"label": model.classes.take(own.winners)})
            rows = rows.assign(score=own.scores.round(_DECIMALS), probability=own.probabilities.round(_DECIMALS))
            if keep and block.cells is not None:
                rows = pd.concat([rows.assign(row=block.row_numbers), block.cells.reset_index(drop=True)], axis=1)
            write(rows.set_axis(names, axis=1))
            counts += np.bincount(own.winners, minlength=len(counts))
            blank += int(np.sum(features.lengths() == 0))
            advance(len(rows))
        if not counts.any():
            write(pd.DataFrame(columns=names))
    if blank:
        notice(f"{stream.name}: rows that hold nothing the model knows, and so get its default label: {blank:,}")
    by_class = dict(zip(map(str, model.classes), counts.tolist(), strict=True))
    result = Predictions(data=stream.name, rows=int(counts.sum()), classes=by_class, out=out and str(out))
    if out is None:
        table = pd.concat(parts, ignore_index=True)
        result.table = table.set_axis(file.index) if isinstance(file, pd.DataFrame) else table
    return result


def _kept_names(names: Sequence[str]) -> list[str]:
    """The input's own ``label`` becomes ``input_label``."""
    taken, kept = {*COLUMNS, "row", *map(name_key, names)}, []
    for name in names:
        if name_key(name) in (*COLUMNS, "row"):
            while name_key(name) in taken:
                name = f"input_{name}"
        kept.append(name)
    return kept
