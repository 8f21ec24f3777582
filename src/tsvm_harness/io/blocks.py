"""A user's rows as a stream of blocks, so that their number does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.files import PathLike
from ..core.matrices import Array, with_width
from ..core.notices import notice
from ..core.schema import Inputs, Schema
from .reading import Reading, Source
from .source import is_sparse_text, open_source, read_table
from .sparse_text import layout_of, mark_file_labels, pair_blocks, read_blocks, rebased
from .streams import File
from .tables.columns import Chooser, joined_texts, wanted_names
from .tables.labels import label_key
from .tables.numbers import NumberReader
from .tables.table import FRAME_NAME, texts_of

# Large enough that the cost of a block is spread thin, and small enough that its features take a few megabytes.
_BLOCK_ROWS, _SPARSE_BLOCK_BYTES = 4096, 1 << 22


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
    """``names`` are those of a table's columns; a sparse file has none.

    ``identity`` is the column of ``Block.cells`` that says which document a row is, such as a file's path.
    """

    name: str
    blocks: Iterator[Block]
    names: Sequence[str] = ()
    has_labels: bool = True
    identity: str | None = None


def frame_inputs(frame: pd.DataFrame, schema: Schema) -> Inputs:
    """All rows of a DataFrame, with its columns matched as a file's are."""
    if blocks := list(_table_stream(frame, Reading(), schema, None).blocks):
        return blocks[0].inputs
    return Inputs([]) if schema.text else Inputs(numbers=np.empty((0, len(schema.numbers))))


def open_stream(source: Source, reading: Reading, expected: Expected) -> Stream:
    """The rows of a source as a model takes them. No block is empty."""
    opened = open_source(source)
    is_pair = reading.labels is not None and expected.schema is None
    if isinstance(opened, File) and (is_pair or is_sparse_text(opened)):
        if expected.schema and expected.schema.text:
            raise InputError(f"{opened}: holds SVMlight-format rows, and this model was trained on text")
        return Stream(opened.name, _sparse_blocks(expected, opened, reading.labels))
    if expected.schema is None:
        name = opened.name if isinstance(opened, File) else FRAME_NAME
        raise InputError(f"{name}: this model takes SVMlight-format or SvmLin rows, and this is not in that form")
    return _table_stream(opened, reading, expected.schema, _BLOCK_ROWS)


def _table_stream(source: File | pd.DataFrame, reading: Reading, schema: Schema, block_rows: int | None) -> Stream:
    columns, own = reading.numeric if reading.text is None else reading.text, schema.text or schema.numbers
    known = [*(column.name for column in (*own, schema.label) if column), *wanted_names(columns, reading.label)]
    table = read_table(source, reading, [name for name in known if name])
    later = table.blocks(block_rows)
    chooser = Chooser(table, next(later))
    if table.typed and chooser.rows.shape == (0, 0):
        return Stream(table.name, iter(()))
    positions = chooser.given(columns, "text" if schema.text else "numeric") or chooser.features_like(schema)
    if schema.numbers and len(positions) != len(own):
        raise InputError(f"the model takes {len(own)} numeric columns, and {len(positions)} were named")
    if columns is None and [table.names[position] for position in positions] != [column.name for column in own]:
        notice(f"{table.name}: took {chooser.listing(positions)}")
    targets = chooser.given(reading.label, "label") or [k for k in chooser.label_like(schema) if k not in positions]
    reader = NumberReader(table, positions, reading.decimal, schema.decimal)

    def blocks() -> Iterator[Block]:
        for rows in filter(len, chain([chooser.rows], later)):
            inputs = Inputs(joined_texts(rows, positions)) if schema.text else Inputs(numbers=reader.read(rows))
            cells = texts_of(rows.iloc[:, targets[0]]) if targets else [""] * len(rows)
            blanks = {cell for cell in set(cells) if label_key(cell) in ("", schema.marker)}
            labels = np.array(["" if cell in blanks else cell for cell in cells], object)
            yield Block(rows.index.to_numpy(), inputs, labels, rows)
        reader.report_missing()

    return Stream(table.name, blocks(), table.names, bool(targets))


def _sparse_blocks(expected: Expected, file: File, labels: PathLike | None) -> Iterator[Block]:
    if labels is None:
        parts = read_blocks(file, layout_of(file), _SPARSE_BLOCK_BYTES)
    else:
        parts = pair_blocks(file, labels, _SPARSE_BLOCK_BYTES)
    done = ignored = 0
    for rows, own in (part for part in parts if part[0].shape[0]):
        X, below = rebased(rows, expected.index_base)
        X, beyond = with_width(X, expected.width)
        own = own if labels is None else mark_file_labels(own, "auto", svmlin=True)
        known = np.full(X.shape[0], "", object)
        known[: len(own)] = [f"{label:g}" if label in expected.classes else "" for label in own.tolist()]
        yield Block(np.arange(done, done + X.shape[0]) + 1, Inputs(numbers=X), known)
        done, ignored = done + X.shape[0], ignored + below + beyond
    if ignored:
        notice(f"{file}: ignored {ignored:,} values whose index is not in the training data")
