"""Parquet. A column has one type, which only the last block settles, so the blocks wait in a scratch file."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import pandas as pd

from ...core.notices import notice
from .cells import Append, distinct_names, encoded, flat_value

# Arrow's errors about values derive from these.
_MISFITS = (ValueError, TypeError, OverflowError, NotImplementedError)


@contextmanager
def parquet_writer(file: IO[bytes], place: str) -> Iterator[Append]:
    """Values keep their types. A column whose values share none becomes text, with a notice."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    names, schemas, as_text, count = list[str](), list[Any](), set[str](), 0

    def array_of(name: str, cells: pd.Series) -> Any:
        try:
            array = pa.array(cells, from_pandas=True)
        except _MISFITS:
            as_text.add(name)
            return _texts(cells.tolist())
        return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array

    def append(block: pd.DataFrame) -> None:
        nonlocal count
        names[:] = names or distinct_names(block, place)
        table = pa.table({name: array_of(name, cells) for name, (_, cells) in zip(names, block.items(), strict=True)})
        if table.schema not in schemas:
            schemas.append(table.schema)
        with pa.ipc.new_stream(scratch, table.schema) as stream:
            stream.write_table(table)
        count += 1

    def waiting() -> Iterator[Any]:
        scratch.seek(0)
        return (pa.ipc.open_stream(scratch).read_all() for _ in range(count))

    def common_type(name: str) -> Any:
        own = [pa.schema([schema.field(name)]) for schema in schemas]
        try:
            common = pa.unify_schemas(own, promote_options="permissive")
            pq.write_table(common.empty_table(), pa.BufferOutputStream())  # Parquet has no type for {}
            if any(each != common and each.types != [pa.null()] for each in own):
                for table in waiting():  # a long whole number does not fit a float
                    _converted(table[name], common.types[0])
        except _MISFITS:
            as_text.add(name)
        return pa.string() if name in as_text else common.types[0]

    with TemporaryFile() as scratch:
        yield append
        schema = pa.schema([(name, common_type(name)) for name in names])
        with pq.ParquetWriter(file, schema) as writer:
            for table in waiting():
                columns = [
                    _texts(table[name].to_pylist()) if name in as_text else _converted(table[name], kind)
                    for name, kind in zip(names, schema.types, strict=True)
                ]
                writer.write_table(pa.table(columns, schema=schema))
    for name in sorted(as_text):
        notice(f"{place}: the values of {name!r} have no one type in Parquet, so they are written as text")


def _converted(column: Any, kind: Any) -> Any:
    import pyarrow as pa

    return column if column.type == kind else pa.array(column.to_pylist(), kind)


def _texts(values: list[Any]) -> Any:
    import pyarrow as pa

    return pa.array([None if value is None else encoded(str(value)) for value in map(flat_value, values)], pa.string())
