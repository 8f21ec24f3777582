"""Tables that are safe to open in a spreadsheet."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.errors import InputError
from ..core.files import PathLike, atomic_write, write_text

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def refuse_overwriting(output: PathLike | None, *inputs: object) -> None:
    if output is None:
        return
    if Path(output).is_dir():
        raise InputError(f"{output}: is a folder, and a file name is needed")
    if Path(output).suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"{output}: no workbook is written; for a table, choose a name that ends in .csv")
    for source in inputs:
        if isinstance(source, str | Path) and Path(source).resolve() == Path(output).resolve():
            raise InputError(f"{output}: this command already uses that file; choose another name for the output")


def inert_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value.strip()):
        return value
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r") else value


def write_csv(path: PathLike, table: pd.DataFrame) -> None:
    text_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(inert_cell) for name in text_columns})
    write_text(path, safe.to_csv(index=False))


@contextmanager
def table_writer(path: PathLike) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yields a function that appends a block of rows. The file appears whole, or not at all."""
    with atomic_write(path) as file:

        def append(block: pd.DataFrame) -> None:
            safe = block.map(inert_cell).rename(columns=inert_cell)
            file.write(
                safe.to_csv(index=False, header=file.tell() == 0, lineterminator="\r\n").encode(errors="replace")
            )

        yield append
