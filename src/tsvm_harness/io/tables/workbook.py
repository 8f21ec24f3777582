"""One sheet of a workbook, read by calamine."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any
from xml.parsers import expat

from ...core.errors import InputError
from ...core.notices import notice, option
from ..streams import File, check_unpacked
from .table import cell_text

MAX_UNPACKED_BYTES = 2 << 30
MAX_SHEET_CELLS = 1 << 26  # about as many as fit in MAX_UNPACKED_BYTES of XML
_COUNTED_ROWS = 50  # enough to tell a sheet of data from one of notes
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_UNCOMPUTED = re.compile(rb"<c (?![^>]*t=\"str\")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>|</c>)")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Whether a zip is an Excel or OpenDocument workbook."""
    names = archive.namelist()
    is_ods = "mimetype" in names and b"opendocument.spreadsheet" in archive.open("mimetype").read(100)
    return is_ods or any(name.startswith("xl/workbook.") for name in names)


def sheet_records(file: File, wanted: str | None) -> Iterator[list[str]]:
    """The rows of the wanted sheet, or of the fullest, from row 1."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    try:
        if file.start.startswith(b"PK"):  # an xls sheet has at most 2²⁴ cells, and is not packed
            _inspect(zipfile.ZipFile(file.packed()), file.name)
        book = CalamineWorkbook.from_filelike(file.packed())
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheet = book.get_sheet_by_name(_choose_sheet(book, titles, wanted, file.name))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and calamine have many types of error between them
        raise InputError(f"{file}: a damaged or encrypted workbook, or another kind of Office file ({error})") from None
    margin = [""] * sheet.start[1] if sheet.start else []  # calamine leaves out empty first columns
    for row in _rows(sheet):
        yield margin + [str(value).upper() if isinstance(value, bool) else cell_text(value) for value in row]


def _rows(sheet: Any) -> Iterator[list[Any]]:
    return iter(sheet.iter_rows() if sheet.start else ())


def _choose_sheet(book: Any, titles: list[str], wanted: str | None, name: str) -> str:
    if wanted is not None:
        by_number = {str(number): title for number, title in enumerate(titles, 1)}
        by_key = by_number | {title.casefold(): title for title in titles}
        if str(wanted).casefold() not in by_key:
            raise InputError(f"{name}: no sheet {wanted!r}; it has {', '.join(titles)}")
        return by_key[str(wanted).casefold()]
    if len(titles) == 1:
        return titles[0]
    fullest = max(titles, key=lambda title: sum(map(any, islice(_rows(book.get_sheet_by_name(title)), _COUNTED_ROWS))))
    notice(f"{name}: took the sheet {fullest!r} of {', '.join(titles)}; {option('sheet')} picks another")
    return fullest


def _check_extent(name: str, row: int, column: int) -> None:
    if row * column > MAX_SHEET_CELLS:
        raise InputError(
            f"{name}: a sheet reaches row {row:,} and column {column:,}, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells; clear any stray cell far from the table"
        )


def _inspect_ods(archive: zipfile.ZipFile, name: str) -> None:
    """In ods, one element can stand for any number of rows or cells."""
    row = column = width = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") for key in attributes):
                _check_extent(name, row, width := max(width, column))

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(archive.open("content.xml"))


def _inspect(archive: zipfile.ZipFile, name: str) -> None:
    """Check the limits first, since calamine holds a sheet's whole rectangle in memory, empty cells included."""
    if (size := sum(entry.file_size for entry in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
    check_unpacked(name, size, sum(entry.compress_size for entry in archive.infolist()))
    if "content.xml" in archive.namelist():
        _inspect_ods(archive, name)
    uncomputed = False
    for part in (part for part in archive.namelist() if part.startswith("xl/worksheets/")):
        width = 0
        with archive.open(part) as sheet:
            for xml in iter(partial(sheet.read, 1 << 22), b""):
                uncomputed |= bool(_UNCOMPUTED.search(xml))
                for letters, row in dict(_FILLED_CELL.findall(xml)).items():
                    width = max(width, sum((letter - ord("A") + 1) * 26**k for k, letter in enumerate(letters[::-1])))
                    _check_extent(name, int(row), width)
    if uncomputed:
        notice(f"{name}: some formulas have no stored result and read as empty; save the file in a spreadsheet")
