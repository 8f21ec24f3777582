"""A user's partly labelled file as the input of a fit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.checks import name_key
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import notice
from ..core.schema import Inputs, Schema
from ..features.words import split_words
from .blocks import joined_text, report_missing, wanted_names
from .load import read_file
from .reading import Reading, Source
from .tables.columns import Chooser
from .tables.labels import read_labels
from .tables.numbers import NumberReader
from .tables.table import is_sparse_text, open_table

_NAMED_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Training:
    """``roles`` says in words which columns were taken for what. Sparse files have no schema."""

    name: str
    inputs: Inputs
    labels: Labels
    row_numbers: Array  # as a spreadsheet shows them; in a sparse file, from 1
    roles: dict[str, str]
    schema: Schema | None = None
    index_base: int = 1


def read_training(source: Source, reading: Reading) -> Training:
    text, numeric, label, labels = reading.text, reading.numeric, reading.label, reading.labels
    wanted = wanted_names(text, numeric, label)
    name, path = ("the DataFrame",) * 2 if isinstance(source, pd.DataFrame) else (Path(source).name, source)
    if labels is not None or is_sparse_text(source):
        if wanted:
            raise InputError(
                f"{path}: --text, --numeric and --label name a table's columns, and this is read as sparse rows"
            )
        data = read_file(path, labels, reading.unlabeled)
        took = {"Features": f"{data.X.shape[1]:,}, from " + ("a SvmLin pair" if labels else "an SVMlight-format file")}
        return Training(
            name, Inputs(numbers=data.X), data.labels, np.arange(len(data.y)) + 1, took, None, data.index_base
        )
    if text is not None and numeric is not None:
        raise InputError("a model learns from --text or from --numeric, and both were given")

    table = open_table(source, reading, wanted)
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
    known, marker = read_labels(cells, reading.unlabeled, f"{path}, {chooser.title(target)}")

    unused = [position for position in range(len(table.names)) if position not in (target, *texts, *numbers)]
    roles = {"Text": texts, "Numbers": numbers, "Label": [target], "Not used": unused}
    took = {role: _listing(chooser, positions) for role, positions in roles.items() if positions}
    (label_column,), row_numbers = chooser.columns([target]), np.array([number for number, _ in chooser.rows])
    if texts:
        joined = [joined_text(row, texts) for _, row in chooser.rows]
        if (wordless := sum(not split_words(each) for each in joined)) == len(joined):
            raise InputError(f"{path}, {took['Text']}: no words to learn from")
        if wordless:
            notice(f"{path}, {took['Text']}: rows without a usable word: {wordless:,}")
        schema = Schema(chooser.columns(texts), (), label_column, len(table.names), marker)
        return Training(name, Inputs(joined), known, row_numbers, took, schema)
    if numeric is None and (words := sorted(set(unused) - set(chooser.number_like()))):
        notice(f"{path}: left out {_listing(chooser, words)}, where the cells are not plain numbers")
    last_number, last_row = chooser.rows[-1]
    if any(name_key(cell) in ("total", "totals", "sum", "grand total") for cell in last_row):
        notice(f"{path}: row {last_number} looks like a row of totals, but is taken as data; remove it if it is one")
    reader = NumberReader(path, [table.names[position] for position in numbers], reading.decimal, table.semicolons)
    X = reader.read([number for number, _ in chooser.rows], [[row[k] for k in numbers] for _, row in chooser.rows])
    report_missing(path, reader)
    schema = Schema((), chooser.columns(numbers), label_column, len(table.names), marker, reader.decimal)
    return Training(name, Inputs(numbers=X), known, row_numbers, took, schema)


def _listing(chooser: Chooser, positions: list[int]) -> str:
    more = len(positions) - _NAMED_COLUMNS
    return ", ".join(map(chooser.title, positions[:_NAMED_COLUMNS])) + (f" and {more:,} more" if more > 0 else "")
