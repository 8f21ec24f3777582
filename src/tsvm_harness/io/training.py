"""A user's partly labelled file or DataFrame as the input of a fit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.checks import name_key
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import notice, option
from ..core.schema import Inputs, Schema
from ..features.words import split_words
from .load import read_file
from .reading import Reading, Source
from .source import is_sparse_text, open_source, read_table
from .streams import File
from .tables.columns import Chooser, joined_texts, wanted_names
from .tables.labels import read_labels
from .tables.numbers import NumberReader
from .tables.table import FRAME_NAME, Table, texts_of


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
    """All rows of a source, with their labels."""
    opened, wanted = open_source(source), wanted_names(reading.text, reading.numeric, reading.label)
    if isinstance(opened, File) and (reading.labels is not None or is_sparse_text(opened)):
        if wanted:
            arguments = f"{option('text')}, {option('numeric')} and {option('label')}"
            raise InputError(f"{opened}: {arguments} name a table's columns, and this is read as sparse rows")
        return _sparse_training(opened, reading)
    if reading.labels is not None:
        raise InputError(
            f"{FRAME_NAME}: {option('labels')} goes with a SvmLin examples file; name a column with {option('label')}"
        )
    if reading.text is not None and reading.numeric is not None:
        raise InputError(f"a model learns from {option('text')} or from {option('numeric')}, and both were given")
    return _table_training(read_table(opened, reading, wanted), reading)


def _sparse_training(file: File, reading: Reading) -> Training:
    data = read_file(file, reading.labels, reading.unlabeled)
    roles = {
        "Features": f"{data.X.shape[1]:,}, from {'a SvmLin pair' if reading.labels else 'an SVMlight-format file'}"
    }
    row_numbers = np.arange(len(data.y)) + 1
    return Training(
        Path(file).name, Inputs(numbers=data.X), data.labels, row_numbers, roles, index_base=data.index_base
    )


def _table_training(table: Table, reading: Reading) -> Training:
    (rows,) = table.blocks(None)
    if not len(rows):
        raise InputError(f"{table.name}: the table has no rows of data")
    chooser = Chooser(table, rows)
    texts, numbers = chooser.given(reading.text, "text"), chooser.given(reading.numeric, "numeric")
    target, *more = chooser.given(reading.label, "label") or [chooser.label(texts + numbers)]
    if more or target in texts + numbers:
        raise InputError(f"{table.name}: {option('label')} needs one column of its own")
    if not (texts or numbers):
        texts = chooser.text([target])
        numbers = [] if texts else chooser.numeric([target])
    place = f"{table.name}, {chooser.title(target)}"
    labels, marker = read_labels(rows.iloc[:, target], reading.unlabeled, place, typed=table.typed)

    unused = sorted(set(range(len(table.names))) - {target, *texts, *numbers})
    chosen = {"Text": texts, "Numbers": numbers, "Label": [target], "Not used": unused}
    roles = {role: chooser.listing(positions) for role, positions in chosen.items() if positions}
    if texts:
        inputs, decimal = _texts(chooser, texts), None
    else:
        if reading.numeric is None and unused and (words := sorted(set(unused) - set(chooser.number_like()))):
            notice(f"{table.name}: left out {chooser.listing(words)}, where the cells are not plain numbers")
        inputs, decimal = _numbers(chooser, numbers, reading.decimal)
    schema = Schema(
        text=chooser.columns(texts),
        numbers=chooser.columns(numbers),
        label=chooser.columns([target])[0],
        width=len(table.names),
        marker=marker,
        decimal=decimal,
    )
    return Training(Path(table.name).name, inputs, labels, rows.index.to_numpy(), roles, schema)


def _texts(chooser: Chooser, positions: list[int]) -> Inputs:
    texts, place = joined_texts(chooser.rows, positions), f"{chooser.table.name}, {chooser.listing(positions)}"
    if (wordless := sum(not split_words(text) for text in texts)) == len(texts):
        raise InputError(f"{place}: no words to learn from")
    if wordless:
        notice(f"{place}: rows without a usable word: {wordless:,}")
    return Inputs(texts)


def _numbers(chooser: Chooser, positions: list[int], decimal: str | None) -> tuple[Inputs, str | None]:
    """The numbers, and the decimal mark that they were read with."""
    table, last = chooser.table, chooser.rows.iloc[-1]
    if any(name_key(cell) in ("total", "totals", "sum", "grand total") for cell in texts_of(last)):
        notice(
            f"{table.name}: row {last.name} looks like a row of totals, but is taken as data; remove it if it is one"
        )
    reader = NumberReader(table, positions, decimal)
    numbers = reader.read(chooser.rows)
    reader.report_missing()
    return Inputs(numbers=numbers), reader.decimal
