"""``suggest``: the unlabelled rows most worth labelling next."""

import numpy as np
import pandas as pd

from ..core.checks import whole_number
from ..core.features import Features
from ..core.files import PathLike
from ..core.matrices import Array
from ..core.notices import notice, option, progress
from ..io.reading import ColumnChoice, ColumnName, Reading, Source
from ..io.writers import check_output, write_table
from ..model.model import Model, features_for
from .applying import as_model, stream_for, verdicts

MAX_SUGGESTIONS = 1000
_LARGEST_POOL = 4000  # the pool is the more doubtful half of the unlabelled rows, up to this
_LONGEST_TEXT = 2000


def doubts(model: Model, features: Features) -> Array:
    """Greater for rows nearer a boundary."""
    scores = model.scores_of(features)
    gaps: Array = np.abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    return -gaps


def representatives(pool: Features, count: int) -> list[int]:
    """Greedily, the rows that bring the rest of the pool closest to a chosen one. Near copies add little."""
    unit = pool.unit_rows()
    cosines = unit.inner_products(unit)
    closest, chosen = np.zeros(len(cosines), cosines.dtype), list[int]()
    for _ in range(min(count, len(cosines))):
        gains = np.maximum(cosines - closest, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        closest = np.maximum(closest, cosines[chosen[-1]])
    return chosen


def suggest(
    model: Model | PathLike,
    file: Source,
    *,
    n: int = 20,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    label: ColumnName | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    quiet: bool = False,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """List the unlabelled rows that the model doubts, and that stand for many others, the most useful first.

    Parameters
    ----------
    model : Model or path
        From :func:`fit` or :func:`grid_search`.
    file : path or DataFrame
        The rows to choose from. Those with a label are passed over.
    n : int, default=20
        How many rows, up to 1,000.
    labels, text, numeric, label, encoding, sheet, header, decimal, separator : optional
        How the file is read, as for :func:`fit`.
    quiet : bool, default=False
        Show no progress.
    out : path, optional
        Also write the rows here, in the form of the suffix, as :func:`predict` does.

    Returns
    -------
    pandas.DataFrame
        ``row`` is the number that a spreadsheet shows, and ``index`` the position among the data rows, from 0.
        A folder's rows also have their file's path.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> len(th.suggest("tickets.tsvm", "examples/tickets.csv", n=5, quiet=True))
    5
    """
    whole_number("n", n, 1, MAX_SUGGESTIONS)
    check_output(out, model, file, labels)
    model = as_model(model)
    reading = Reading(
        text=text,
        numeric=numeric,
        label=label,
        labels=labels,
        encoding=encoding,
        sheet=sheet,
        header=header,
        decimal=decimal,
        separator=separator,
    )
    stream = stream_for(model, file, reading)
    if not stream.has_labels:
        notice(
            f"{stream.name}: found no label column, so every row counts as unlabelled; name one with {option('label')}"
        )
    identity = [stream.identity] if stream.identity else []
    pool, held = pd.DataFrame({name: [] for name in ("row", "index", "text", *identity)}), list[Features]()
    done = usable = 0
    with progress("rows", None, quiet=quiet) as advance:
        for block in stream.blocks:
            own, all_texts = features_for(model, block.inputs), block.inputs.texts
            wanted = np.flatnonzero((block.labels == "") & (own.lengths() > 0))
            texts = [all_texts[k][:_LONGEST_TEXT] if all_texts else "" for k in wanted.tolist()]
            rows = pd.DataFrame({"row": block.row_numbers[wanted], "index": done + wanted, "text": texts})
            if stream.identity and block.cells is not None:
                rows[stream.identity] = block.cells[stream.identity].to_numpy()[wanted]
            pool = pd.concat([pool, rows])
            features = Features.stacked([*held, own[wanted]])
            kept = np.argsort(-doubts(model, features), kind="stable")[:_LARGEST_POOL]
            pool, held, done, usable = pool.iloc[kept], [features[kept]], done + len(own), usable + len(wanted)
            advance(len(own))
    if len(pool) < n:
        notice(f"{stream.name}: unlabelled rows that hold something the model knows: only {len(pool)}")
    features = held[0] if held else Features.of(np.zeros((0, model.weights.shape[1])))
    chosen = np.array(representatives(features[: max(n, usable // 2)], n), int)
    verdict = verdicts(model, features[chosen])
    table = pool.iloc[chosen].astype({"row": int, "index": int}).reset_index(drop=True)
    table = table.assign(
        predicted=model.classes.take(verdict.winners), score=verdict.scores, probability=verdict.probabilities
    )
    table = table[["row", "index", "predicted", "score", "probability", *identity, *(["text"] if stream.names else [])]]
    if out is not None:
        write_table(out, table)
    return table
