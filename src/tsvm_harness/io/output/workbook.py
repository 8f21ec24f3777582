"""xlsx."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd

from ...core.errors import InputError
from .cells import Append, columns_of, encoded, flat_value

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1 << 20, 1 << 14, 32_767
_LONG_NUMBER = 10**15  # a spreadsheet keeps 15 digits
_ROWS_MEASURED, _WIDEST, _EMPTY_WIDTH = 100, 70, 12  # widths are in characters
_ADVICE = "choose a name that ends in .csv, .jsonl or .parquet"


@contextmanager
def workbook_writer(file: IO[bytes], place: str) -> Iterator[Append]:
    """Text goes into text cells, which are never run as formulas. What a sheet cannot hold is refused."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    done = 0

    def write_row(values: Sequence[Any], names: Sequence[Any]) -> None:
        nonlocal done
        for column, value in enumerate(values):
            if not _write_cell(sheet, done, column, value):
                raise InputError(
                    f"{place}, row {done + 1}, column {str(names[column])[:80]!r}: "
                    f"a cell in xlsx holds at most {MAX_CELL_LENGTH:,} characters; {_ADVICE}"
                )
        done += 1

    def append(block: pd.DataFrame) -> None:
        if max(done, 1) + len(block) > MAX_ROWS or block.shape[1] > MAX_COLUMNS:
            raise InputError(f"{place}: xlsx holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; {_ADVICE}")
        if not done:
            _lay_out(book, sheet, block)
            write_row(list(map(str, block.columns)), block.columns)
        for row in zip(*columns_of(block), strict=True):
            write_row(row, block.columns)

    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        book = Workbook(file, options | {"tmpdir": scratch})
        sheet = book.add_worksheet()
        with closing(sheet.row_data_fh):
            yield append
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None


def _lay_out(book: Any, sheet: Any, block: pd.DataFrame) -> None:
    """The header stays in sight, and columns fit their first rows. Long texts wrap."""
    sheet.freeze_panes(1, 0)
    for column, (name, cells) in enumerate(block.head(_ROWS_MEASURED).items()):
        width = max(len(str(cell)) for cell in [name, *cells.dropna()]) if cells.notna().any() else _EMPTY_WIDTH
        style = book.add_format({"valign": "top", "text_wrap": width > _WIDEST})
        sheet.set_column(column, column, min(width, _WIDEST) + 2, style)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> bool:
    """Whether the value fits."""
    if isinstance(value, date) and value.year > 1900 and not (isinstance(value, datetime) and value.tzinfo):
        return not sheet.write_datetime(row, column, value)
    value = flat_value(value)
    if value is None or value == "":
        return True
    if isinstance(value, bool):
        return not sheet.write_boolean(row, column, value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _LONG_NUMBER):
        return not sheet.write_number(row, column, value)
    text = encoded(str(value)).decode()
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
        return False
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return not sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return not sheet.write_string(row, column, text)
