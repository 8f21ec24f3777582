"""A user's rows as a stream of blocks, so that their number does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from ..core.checks import as_list
from ..core.errors import InputError
from ..core.files import PathLike
from ..core.matrices import Array, with_width
from ..core.notices import notice
from ..core.schema import Inputs, Schema
from .reading import ColumnChoice, Reading, Source
from .sparse_text import layout_of, mark_file_labels, read_blocks, read_numbers, rebased
from .tables.columns import Chooser
from .tables.labels import label_key
from .tables.numbers import NumberReader
from .tables.table import Row, is_sparse_text, open_table

_BLOCK_ROWS, _BLOCK_CHARACTERS = 4096, 1 << 22


@dataclass(frozen=True, eq=False)
class Expected:
    """What a model takes: a table's columns, or sparse rows of ``width`` features counted from ``index_base``."""

    schema: Schema | None
    width: int
    index_base: int
    classes: Array


@dataclass(frozen=True, eq=False)
class Block:
    """``labels`` holds each row's label as text, and "" for an unlabelled row. ``cells`` has a table's own columns."""

    row_numbers: Array  # as a spreadsheet shows them; in a sparse file, from 1
    inputs: Inputs
    labels: Array
    cells: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Stream:
    """``names`` are those of a table's columns; a sparse file has none."""

    name: str
    blocks: Iterator[Block]
    names: Sequence[str] = ()
    has_labels: bool = True


def wanted_names(*choices: ColumnChoice) -> list[str]:
    return [str(column) for choice in choices if choice is not None for column in as_list(choice)]


def joined_text(cells: list[str], positions: Sequence[int]) -> str:
    return "\n".join(cells[position] for position in positions)


def report_missing(path: PathLike, reader: NumberReader) -> None:
    if reader.missing:
        notice(f"{path}: {reader.missing:,} numbers are missing; each counts as its column's mean")


def frame_inputs(frame: pd.DataFrame, schema: Schema) -> Inputs:
    """All rows of a DataFrame, with its columns matched as a file's are."""
    parts = [block.inputs for block in _table_stream(frame, Reading(), schema).blocks]
    if schema.text:
        return Inputs([text for part in parts for text in part.texts or ()])
    return Inputs(numbers=np.vstack([part.numbers for part in parts]))


def open_stream(source: Source, reading: Reading, expected: Expected) -> Stream:
    if is_sparse_text(source):
        if expected.schema and expected.schema.text:
            raise InputError(f"{source}: holds SVMlight-format rows, and this model was trained on text")
        return Stream(str(source), _sparse_blocks(expected, source, reading.labels))
    if expected.schema is None:
        raise InputError(f"{source}: this model takes SVMlight-format or SvmLin rows, and the file is not in that form")
    return _table_stream(source, reading, expected.schema)


def _table_stream(source: Source, reading: Reading, schema: Schema) -> Stream:
    columns, own = reading.numeric if reading.text is None else reading.text, schema.text or schema.numbers
    known = [*(column.name for column in (*own, schema.label) if column), *wanted_names(columns, reading.label)]
    table = open_table(source, reading, [name for name in known if name])
    batches, path = _batches(table.rows), table.path
    chooser = Chooser(table, next(batches))
    positions = chooser.given(columns, "--text" if schema.text else "--numeric") or chooser.features_like(schema)
    if schema.numbers and len(positions) != len(own):
        raise InputError(f"the model takes {len(own)} numeric columns, and {len(positions)} were named")
    names = [table.names[position] for position in positions]
    if names != [column.name for column in own] and columns is None:
        notice(f"{path}: took {', '.join(map(chooser.title, positions[:8]))}" + (", ..." if positions[8:] else ""))
    targets = chooser.given(reading.label, "--label") or [k for k in chooser.label_like(schema) if k not in positions]

    def blocks() -> Iterator[Block]:
        reader = NumberReader(path, names, reading.decimal, table.semicolons, schema.decimal)
        for batch in filter(None, chain([chooser.rows], batches)):
            numbers, cells = zip(*batch, strict=True)
            if schema.text:
                inputs = Inputs([joined_text(row, positions) for row in cells])
            else:
                inputs = Inputs(numbers=reader.read(numbers, [[row[k] for k in positions] for row in cells]))
            typed = [row[targets[0]] if targets else "" for row in cells]
            blanks = {cell for cell in set(typed) if label_key(cell) in ("", schema.marker)}
            labels = np.array(["" if cell in blanks else cell for cell in typed], object)
            yield Block(np.array(numbers), inputs, labels, pd.DataFrame(cells, columns=table.names))
        report_missing(path, reader)

    return Stream(str(path), blocks(), table.names, bool(targets))


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row[1])) + len(row[1])
        if len(batch) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _sparse_blocks(expected: Expected, path: PathLike, labels: PathLike | None) -> Iterator[Block]:
    layout, done, ignored = "examples" if labels else layout_of(path), 0, 0
    beside = None if labels is None else mark_file_labels(read_numbers(labels), "auto", svmlin=True)
    for rows, own in read_blocks(path, layout, _BLOCK_CHARACTERS):
        if beside is not None:
            own = beside[done : done + rows.shape[0]]
            rows = rows[: len(own)] if rows.indptr[len(own)] == rows.nnz else rows  # blank last lines
        X, below = rebased(rows, expected.index_base)
        X, beyond = with_width(X, expected.width)
        known = np.full(X.shape[0], "", object)
        known[: len(own)] = [f"{label:g}" if label in expected.classes else "" for label in own.tolist()]
        yield Block(np.arange(done, done + X.shape[0]) + 1, Inputs(numbers=X), known)
        done, ignored = done + X.shape[0], ignored + below + beyond
    if beside is not None and len(beside) != done:
        raise InputError(f"{path} has {done} rows, but {labels} has {len(beside)} labels")
    if ignored:
        notice(f"{path}: ignored {ignored:,} values whose index is not in the training data")
