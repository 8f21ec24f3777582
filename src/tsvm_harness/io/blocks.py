"""A user's file as a stream of blocks of a model's features, so that its length does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..core.errors import InputError
from ..core.files import PathLike
from ..core.matrices import Array, Sparse, with_width
from ..core.notices import notice
from ..model.model import Model
from .sparse_text import layout_of, mark_file_labels, read_blocks, read_numbers, rebased
from .tables.columns import Chooser, Column, ColumnChoice
from .tables.labels import label_key
from .tables.numbers import NumberReader
from .tables.table import Reading, Row, is_sparse_text, open_table

_BLOCK_ROWS, _BLOCK_CHARACTERS = 4096, 1 << 22


@dataclass(frozen=True, eq=False)
class Block:
    numbers: Array  # of the rows, as a spreadsheet shows them; in a sparse file, from 1
    features: Sparse
    unlabelled: Array
    cells: Sequence[list[str]] = ()


@dataclass(frozen=True, eq=False)
class Stream:
    blocks: Iterator[Block]
    names: Sequence[str] = ()  # of a table's columns
    positions: Sequence[int] = ()  # of those that the model reads
    has_labels: bool = True


def joined_text(cells: list[str], positions: Sequence[int]) -> str:
    return "\n".join(cells[position] for position in positions)


def report_missing(path: PathLike, reader: NumberReader) -> None:
    if reader.missing:
        notice(f"{path}: {reader.missing:,} numbers are missing; each counts as its column's mean")


def open_stream(
    model: Model,
    path: PathLike,
    columns: ColumnChoice,
    reading: Reading,
    label: Column | None = None,
    labels: PathLike | None = None,
    wanted: Sequence[str] = (),
) -> Stream:
    if is_sparse_text(path):
        if model.layout and model.layout["kind"] == "text":
            raise InputError(f"{path}: holds SVMlight-format rows, and this model was trained on text")
        return Stream(_sparse_blocks(model, path, labels))
    if (layout := model.layout) is None:
        raise InputError(f"{path}: this model takes SVMlight-format or SvmLin rows, and the file is not in that form")
    known = [*(layout["names"] or ()), layout["label_name"] or "", *wanted]
    table = open_table(path, reading, [name for name in known if name])
    batches = _batches(table.rows)
    chooser = Chooser(table, next(batches))
    positions = chooser.given(columns, f"--{layout['kind']}") or chooser.features_like(layout)
    if layout["kind"] == "numeric" and len(positions) != len(layout["positions"]):
        raise InputError(f"the model takes {len(layout['positions'])} numeric columns, and {len(positions)} were named")
    names = [table.names[position] for position in positions]
    if names != layout["names"] and columns is None:
        notice(f"{path}: took {', '.join(map(chooser.title, positions[:8]))}" + (", ..." if positions[8:] else ""))
    targets = chooser.given(label, "--label") or [each for each in chooser.label_like(layout) if each not in positions]

    def blocks() -> Iterator[Block]:
        reader = NumberReader(path, names, reading.decimal, table.semicolons, layout.get("decimal"))
        for batch in filter(None, chain([chooser.rows], batches)):
            numbers, cells = zip(*batch, strict=True)
            if layout["kind"] == "text":
                features = model.features([joined_text(row, positions) for row in cells])
            else:
                features = model.features(reader.read(numbers, [[row[k] for k in positions] for row in cells]))
            typed = [row[targets[0]] if targets else "" for row in cells]
            blanks = {cell for cell in set(typed) if label_key(cell) in ("", layout["marker"])}
            yield Block(np.array(numbers), features, np.array([cell in blanks for cell in typed]), cells)
        report_missing(path, reader)

    return Stream(blocks(), table.names, positions, bool(targets))


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row[1])) + len(row[1])
        if len(batch) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _sparse_blocks(model: Model, path: PathLike, labels: PathLike | None) -> Iterator[Block]:
    layout, done, ignored = "examples" if labels else layout_of(path), 0, 0
    beside = None if labels is None else mark_file_labels(read_numbers(labels), "auto", svmlin=True)
    for rows, own in read_blocks(path, layout, _BLOCK_CHARACTERS):
        if beside is not None:
            own = beside[done : done + rows.shape[0]]
            rows = rows[: len(own)] if rows.indptr[len(own)] == rows.nnz else rows  # blank last lines
        X, below = rebased(rows, model.index_base)
        X, beyond = with_width(X, model.weights.shape[1])
        unlabelled = np.ones(X.shape[0], bool)
        unlabelled[: len(own)] = ~np.isin(own, model.classes)
        yield Block(np.arange(done, done + X.shape[0]) + 1, model.features(X), unlabelled)
        done, ignored = done + X.shape[0], ignored + below + beyond
    if beside is not None and len(beside) != done:
        raise InputError(f"{path} has {done} rows, but {labels} has {len(beside)} labels")
    if ignored:
        notice(f"{path}: ignored {ignored:,} values whose index is not in the training data")
