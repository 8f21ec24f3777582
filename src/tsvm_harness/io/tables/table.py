"""A table of any format as names and a stream of rows of text."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ...core.checks import name_key
from ...core.errors import InputError
from ...core.files import PathLike
from ...core.notices import notice
from ..reading import Reading, Source
from ..streams import has_table_name, open_bytes, plain_name
from .delimited import delimited_records, find_dialect
from .encoding import find_encoding, first_lines, text_lines
from .header import find_header
from .json_lines import json_table
from .workbook import sheet_records

Row: TypeAlias = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

TEXT_NAMES = ("text", "texts", "document", "message", "content", "body", "review", "sentence", "tweet", "comment")
LABEL_NAMES = ("label", "labels", "class", "category", "target", "y", "tag", "topic", "sentiment")
_SAMPLE_ROWS = 1000
_SPARSE_ROW = re.compile(r"([+-]?[\d.]+(e[+-]?\d+)?\s+)?(qid:\S+\s+)?\d+:[^\s,;]*(\s+\d+:[^\s,;]*)*\s*")
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as xlsx or CSV",
    b"PAR1": "a Parquet file; save it as CSV",
    b"```": "inside a Markdown code fence; remove the lines with ```",
    b"%PDF": "a PDF file, not a table",
}


@dataclass(frozen=True, eq=False)
class Table:
    """Without a header, the names are the positions, from 1. ``rows`` can be read once."""

    path: PathLike
    names: list[str]
    has_header: bool
    rows: Iterator[Row]
    semicolons: bool = False


def _start(path: PathLike) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"a file's path is needed, not a {type(path).__name__}; for data in memory use AutoS3VM or Model"
        )
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        raise InputError(f"{path}: a pipe cannot be read twice; save it to a file first")
    with open_bytes(path) as file:
        return file.read(1 << 16)


def is_sparse_text(path: Source) -> bool:
    """Whether the file is in SVMlight's format, or a SvmLin examples file."""
    if isinstance(path, pd.DataFrame):
        return False
    start = _start(path)
    if has_table_name(path):
        return False
    lines = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1").splitlines()[:200]
    rows = [row for line in lines if ":" in (row := " ".join(line.partition("#")[0].split()[:20]))]
    return plain_name(path).suffix.lower() == ".svm" or 2 * sum(bool(_SPARSE_ROW.fullmatch(row)) for row in rows) > len(
        rows
    )


def open_table(path: Source, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """``wanted`` are names of columns that the caller expects, which helps to find the header."""
    if isinstance(path, pd.DataFrame):
        named = any(isinstance(name, str) for name in path.columns)
        titles = [str(name if named else k) for k, name in enumerate(path.columns, 1)]
        cells = path.astype(object).where(path.notna(), "").map(str).to_numpy().tolist()
        return Table("the DataFrame", titles, named, iter(enumerate(cells, 2)))
    names = {*TEXT_NAMES, *LABEL_NAMES, *(name_key(name) for name in wanted if not name.isdigit())}

    def is_name(cell: str) -> bool:
        return name_key(cell) in names

    start, semicolons = _start(path), False
    if cause := next((cause for magic, cause in _FOREIGN.items() if start.startswith(magic)), None):
        raise InputError(f"{path}: this is {cause}")
    if start.startswith(b"PK\x03\x04"):
        records = sheet_records(path, reading.sheet)
    else:
        encoding = reading.encoding or find_encoding(path)
        lines, sample = partial(text_lines, path, encoding), first_lines(path, encoding, 5 * _SAMPLE_ROWS)
        first = "".join(sample[:20]).lstrip()
        if plain_name(path).suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*\{\s*"', first):
            keys, records = json_table(lines, path)
            return Table(path, keys, True, _checked(path, enumerate(records, 1), len(keys), keep_blank=True))
        dialect = find_dialect(sample, is_name)
        records, semicolons = delimited_records(lines(), dialect, path), dialect.separator == ";"

    numbered = enumerate(records, 1)
    head = list(islice(numbered, _SAMPLE_ROWS))
    if not (filled := [row for row in head if any(map(str.strip, row[1]))]):
        raise InputError(f"{path}: the file has no rows")
    position = find_header(filled, is_name, reading.header)
    if position is None:
        width = max(_used_width(cells) for _, cells in filled)
        width = max(width, min(len(cells) for _, cells in filled))
        if reading.header is None:
            notice(f"{path}: found no header, so every row is data; pass --header if the first row names the columns")
        positions = [str(number) for number in range(1, width + 1)]
        return Table(path, positions, False, _checked(path, chain(head, numbered), width), semicolons)
    number, header = filled[position]
    if position:
        notice(f"{path}: the header is row {number}; title rows skipped above it: {position}")
    width = len(header) if not start.startswith(b"PK") else max(_used_width(cells) for _, cells in filled[position:])
    rows = _without_repeats(path, chain(head[number:], numbered), header)
    header = [cell.strip() for cell in (header + [""] * width)[:width]]
    return Table(path, header, True, _checked(path, rows, width), semicolons)


def _without_repeats(path: PathLike, rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for number, cells in rows:
        if cells == header and len(header) > 1:
            notice(f"{path}: skipped row {number}, which repeats the header")
        else:
            yield number, cells


def _used_width(cells: list[str]) -> int:
    return max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _checked(path: PathLike, rows: Iterator[Row], width: int, *, keep_blank: bool = False) -> Iterator[Row]:
    """Rows of exactly ``width`` cells. Short ones are padded, since programs leave out empty last cells."""
    first_empty, count = 0, 0
    for number, cells in rows:
        # In a table of one column, "" is how programs write an empty text.
        if not (any(map(str.strip, cells)) or (cells and (keep_blank or width == 1))):
            first_empty = first_empty or number
            count += 1
        elif len(cells) == width:
            yield number, cells
        elif _used_width(cells) > width:
            raise InputError(
                f"{path}, row {number}: {_used_width(cells)} cells, but the table has {width} columns; "
                "a text that holds the separator needs quotes around it"
            )
        else:
            yield number, (cells + [""] * width)[:width]
    if count:
        notice(f"{path}: empty rows skipped: {count:,}, the first at row {first_empty}")
