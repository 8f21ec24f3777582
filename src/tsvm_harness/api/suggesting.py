"""``suggest``: the unlabelled rows most worth labelling next."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..core.checks import whole_number
from ..core.files import PathLike
from ..core.matrices import Array, Sparse
from ..core.notices import notice, progress
from ..io.blocks import joined_text, open_stream
from ..io.tables.columns import Column, ColumnChoice
from ..io.tables.table import Reading
from ..io.training import wanted_names
from ..io.writers import refuse_overwriting, write_csv
from ..model.model import Model, load_model
from .predicting import verdicts

MAX_SUGGESTIONS = 1000
_LARGEST_POOL = 4000  # the pool is the more doubtful half of the unlabelled rows, up to this
_LONGEST_TEXT = 2000


def doubts(model: Model, features: Sparse) -> Array:
    """Greater for rows nearer a boundary."""
    scores = model.scores_of(features)
    gaps: Array = np.abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    return -gaps


def representatives(pool: Sparse, count: int) -> list[int]:
    """Greedily, the rows that bring the rest of the pool closest to a chosen one. Near copies add little."""
    lengths = np.maximum(np.sqrt((pool * pool).sum(axis=1)), 1e-12)
    cosines = (pool @ pool.T).toarray() / lengths / lengths[:, np.newaxis]
    closest, chosen = np.zeros(len(cosines), cosines.dtype), list[int]()
    for _ in range(min(count, len(cosines))):
        gains = np.maximum(cosines - closest, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        closest = np.maximum(closest, cosines[chosen[-1]])
    return chosen


def suggest(
    model: Model | PathLike,
    file: PathLike,
    *,
    n: int = 20,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    label: Column | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    quiet: bool = False,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """Rows that the model doubts, and that stand for many others that it doubts, the most useful first.

    ``row`` is the number that a spreadsheet shows, and ``index`` the position among the data rows, from 0.
    """
    whole_number("n", n, 1, MAX_SUGGESTIONS)
    refuse_overwriting(out, model, file, labels)
    model = model if isinstance(model, Model) else load_model(model)
    reading, columns = Reading(encoding, sheet, header, decimal), numeric if text is None else text
    stream = open_stream(model, file, columns, reading, label, labels, wanted_names(columns, label))
    if not stream.has_labels:
        notice(f"{file}: found no label column, so every row counts as unlabelled; name one with --label")
    pool, features = pd.DataFrame({"row": [], "index": [], "text": []}), sp.csr_array((0, model.weights.shape[1]))
    done = usable = 0
    with progress("rows", None, quiet=quiet) as advance:
        for block in stream.blocks:
            wanted = np.flatnonzero(block.unlabelled & (np.diff(block.features.indptr) > 0))
            texts = [
                joined_text(block.cells[k], stream.positions)[:_LONGEST_TEXT] if block.cells else ""
                for k in wanted.tolist()
            ]
            pool = pd.concat(
                [pool, pd.DataFrame({"row": block.numbers[wanted], "index": done + wanted, "text": texts})]
            )
            features = sp.vstack([features, block.features[wanted]], format="csr")
            kept = np.argsort(-doubts(model, features), kind="stable")[:_LARGEST_POOL]
            pool, features, done = pool.iloc[kept], features[kept], done + len(block.numbers)
            usable += len(wanted)
            advance(len(block.numbers))
    if len(pool) < n:
        notice(f"{file}: unlabelled rows that hold something the model knows: only {len(pool)}")
    chosen = np.array(representatives(features[: max(n, usable // 2)], n), int)
    winners, scores, chances = verdicts(model, features[chosen])
    table = pool.iloc[chosen].astype({"row": int, "index": int}).reset_index(drop=True)
    table = table.assign(predicted=model.classes.take(winners), score=scores, probability=chances)
    table = table[["row", "index", "predicted", "score", "probability", *(["text"] if stream.names else [])]]
    if out is not None:
        write_csv(out, table)
    return table
