"""A user's partly labelled file as the input of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.checks import as_list, name_key
from ..core.errors import InputError
from ..core.files import PathLike
from ..core.matrices import Array
from ..core.notices import notice
from ..features.transforms import Standardise, Terms, TermWeights, Transform, UnitRows
from .blocks import joined_text, report_missing
from .load import Marker, read_file
from .tables.columns import Chooser, Column, ColumnChoice
from .tables.labels import read_labels
from .tables.numbers import NumberReader
from .tables.table import Reading, is_sparse_text, open_table

_NAMED_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Training:
    """``reading`` leads from the user's rows to X, and ``scaling`` on from there; None leaves it to the search."""

    X: Any
    codes: Array
    classes: Array
    took: dict[str, str]
    reading: tuple[Transform, ...] = ()
    scaling: tuple[Transform, ...] | None = None
    layout: dict[str, Any] | None = None
    index_base: int = 1


def wanted_names(*choices: ColumnChoice) -> list[str]:
    return [str(column) for choice in choices if choice is not None for column in as_list(choice)]


def read_training(
    path: PathLike,
    labels: PathLike | None,
    text: ColumnChoice,
    numeric: ColumnChoice,
    label: Column | None,
    unlabeled: Marker,
    reading: Reading,
) -> Training:
    wanted = wanted_names(text, numeric, label)
    if labels is not None or is_sparse_text(path):
        if wanted:
            raise InputError(
                f"{path}: --text, --numeric and --label name a table's columns, and this is read as sparse rows"
            )
        data = read_file(path, labels, unlabeled)
        took = {"Features": f"{data.X.shape[1]:,}, from " + ("a SvmLin pair" if labels else "an SVMlight-format file")}
        return Training(data.X, data.codes, data.classes, took, index_base=data.index_base)
    if text is not None and numeric is not None:
        raise InputError("a model learns from --text or from --numeric, and both were given")

    table = open_table(path, reading, wanted)
    chooser = Chooser(table, list(table.rows))
    if not chooser.rows:
        raise InputError(f"{path}: the file has no rows of data")
    texts, numbers = chooser.given(text, "--text"), chooser.given(numeric, "--numeric")
    target, *more = chooser.given(label, "--label") or [chooser.label(texts + numbers)]
    if more or target in texts + numbers:
        raise InputError(f"{path}: --label needs one column of its own")
    if not (texts or numbers):
        texts = chooser.text([target])
        numbers = [] if texts else chooser.numeric([target])
    cells = [row[target] for _, row in chooser.rows]
    classes, codes, marker = read_labels(cells, unlabeled, f"{path}, {chooser.title(target)}")

    unused = [position for position in range(len(table.names)) if position not in (target, *texts, *numbers)]
    roles = {"Text": texts, "Numbers": numbers, "Label": [target], "Not used": unused}
    took = {role: _listing(chooser, positions) for role, positions in roles.items() if positions}
    layout = chooser.layout("text" if texts else "numeric", texts or numbers, target, marker)
    if texts:
        terms, counts = Terms.fitted([joined_text(row, texts) for _, row in chooser.rows])
        if counts.nnz == 0:
            raise InputError(f"{path}, {took['Text']}: no words to learn from")
        if wordless := int(np.sum(np.diff(counts.indptr) == 0)):
            notice(f"{path}, {took['Text']}: rows without a usable word: {wordless:,}")
        return Training(counts, codes, classes, took, (terms,), (TermWeights.fitted(counts), UnitRows()), layout)
    if numeric is None and (words := sorted(set(unused) - set(chooser.number_like()))):
        notice(f"{path}: left out {_listing(chooser, words)}, where the cells are not plain numbers")
    last_number, last_row = chooser.rows[-1]
    if any(name_key(cell) in ("total", "totals", "sum", "grand total") for cell in last_row):
        notice(f"{path}: row {last_number} looks like a row of totals, but is taken as data; remove it if it is one")
    reader = NumberReader(path, [table.names[position] for position in numbers], reading.decimal, table.semicolons)
    X = reader.read([number for number, _ in chooser.rows], [[row[k] for k in numbers] for _, row in chooser.rows])
    report_missing(path, reader)
    return Training(X, codes, classes, took, (), (Standardise.fitted(X),), layout | {"decimal": reader.decimal})


def _listing(chooser: Chooser, positions: list[int]) -> str:
    more = len(positions) - _NAMED_COLUMNS
    return ", ".join(map(chooser.title, positions[:_NAMED_COLUMNS])) + (f" and {more:,} more" if more > 0 else "")
