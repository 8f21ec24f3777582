"""One sheet of an xlsx workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.files import PathLike
from ...core.notices import notice

MAX_UNPACKED_BYTES = 2 << 30
_UNCOMPUTED = re.compile(rb"<c (?![^>]*t=\"str\")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>|</c>)")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _choose_sheet(sheets: list[Any], wanted: str | None, path: PathLike) -> Any:
    titles = ", ".join(sheet.title for sheet in sheets)
    if wanted is not None:
        by_key = {str(number): sheet for number, sheet in enumerate(sheets, 1)} | {
            sheet.title.casefold(): sheet for sheet in sheets
        }
        if str(wanted).casefold() not in by_key:
            raise InputError(f"{path}: no sheet {wanted!r}; it has {titles}")
        return by_key[str(wanted).casefold()]
    if len(sheets) == 1:
        return sheets[0]
    fullest = max(sheets, key=lambda sheet: sum(map(any, islice(sheet.values, 50))))
    notice(f"{path}: took the sheet {fullest.title!r} of {titles}; --sheet picks another")
    return fullest


def _mention_uncomputed_formulas(archive: zipfile.ZipFile, path: PathLike) -> None:
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as sheet:
            if any(map(_UNCOMPUTED.search, iter(partial(sheet.read, 1 << 22), b""))):
                notice(f"{path}: some formulas have no stored result and read as empty; save the file in a spreadsheet")
                return


def sheet_records(path: PathLike, sheet: str | None) -> Iterator[list[str]]:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
    try:
        with Path(path).open("rb") as file:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
            _mention_uncomputed_formulas(zipfile.ZipFile(file), path)
            sheets: list[Any] = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for each in sheets:
                each.reset_dimensions()  # some programs misstate them, which would cut rows off
            for row in _choose_sheet(sheets, sheet, path).values:
                yield [_cell(value) for value in row]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error type of its own
        raise InputError(f"{path}: not an xlsx workbook, or a damaged one ({error})") from None
