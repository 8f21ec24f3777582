"""The one place where a user's source is opened, its format is told, and it becomes a table."""

import os
import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ..core.errors import InputError
from .reading import Reading, Source
from .streams import File, has_table_name, plain_name
from .tables.delimited import delimited_records, find_dialect
from .tables.encoding import Text
from .tables.header import name_test, table_of_records
from .tables.json_lines import json_table
from .tables.table import Table, table_of_frame
from .tables.workbook import sheet_records

_SPARSE_ROW = re.compile(r"([+-]?[\d.]+(e[+-]?\d+)?\s+)?(qid:\S+\s+)?\d+:[^\s,;]*(\s+\d+:[^\s,;]*)*\s*")
_ZIP = b"PK\x03\x04"
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as xlsx or CSV",
    b"PAR1": "a Parquet file; save it as CSV",
    b"```": "inside a Markdown code fence; remove the lines with ```",
    b"%PDF": "a PDF file, not a table",
}


def open_source(source: Source) -> File | pd.DataFrame:
    """Open a path, pass a DataFrame on, and refuse anything else."""
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"a file's path or a DataFrame is needed, not {type(source).__name__}; "
            "put texts in a DataFrame, and give a matrix to AutoS3VM or Model"
        )
    if Path(source).exists() and not (Path(source).is_file() or Path(source).is_dir()):
        raise InputError(f"{source}: a pipe cannot be read twice; save it to a file first")
    return File(source)


def is_sparse_text(file: File) -> bool:
    """Whether the file is in SVMlight's format, or a SvmLin examples file: most of its first lines look so."""
    if has_table_name(file):
        return False
    lines = file.start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1").splitlines()[:200]
    rows = [row for line in lines if ":" in (row := " ".join(line.partition("#")[0].split()[:20]))]
    matches = sum(bool(_SPARSE_ROW.fullmatch(row)) for row in rows)
    return plain_name(file).suffix.lower() == ".svm" or 2 * matches > len(rows)


def read_table(source: File | pd.DataFrame, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """The source as a table. ``wanted`` are names that the caller expects, which helps to find the header."""
    if isinstance(source, pd.DataFrame):
        return table_of_frame(source)
    name, is_name = source.name, name_test(wanted)
    for magic, kind in _REFUSED.items():
        if source.start.startswith(magic):
            raise InputError(f"{name}: this is {kind}")
    if source.start.startswith(_ZIP):
        return table_of_records(name, sheet_records(source, reading.sheet), is_name, reading.header, sheet=True)
    text = Text(source, reading.encoding)
    sample = text.first_lines()
    named_json = plain_name(source).suffix.lower() in (".jsonl", ".ndjson", ".json")
    if named_json or re.match(r'\s*\[?\s*\{\s*"', "".join(sample[:20])):
        return json_table(name, text)
    dialect = find_dialect(sample, is_name)
    records = delimited_records(iter(text), dialect, name)
    return table_of_records(name, records, is_name, reading.header, semicolons=dialect.separator == ";")
