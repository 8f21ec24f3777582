"""Where a table starts, and whether its first row names the columns."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from statistics import median

from ...core.checks import name_key
from ...core.errors import InputError
from ...core.notices import notice, option
from ..streams import has_table_name
from .numbers import looks_numeric
from .table import Row, Table, even_rows, table_of_rows, used_width

TEXT_NAMES = ("text", "texts", "document", "message", "content", "body", "review", "sentence", "tweet", "comment")
LABEL_NAMES = ("label", "labels", "class", "category", "target", "y", "tag", "topic", "sentiment")
_SAMPLE_ROWS = 1000  # enough to show what each column usually holds
_MOST_TITLE_ROWS = 30  # about a screen of a spreadsheet
_LONGEST_NAME = 100  # forms put whole questions there


def name_test(wanted: Collection[str]) -> Callable[[str], bool]:
    """A test of whether a cell is a usual name of a column, or one of those wanted."""
    names = {*TEXT_NAMES, *LABEL_NAMES, *(name_key(name) for name in wanted if not name.isdigit())}
    return lambda cell: name_key(cell) in names


def table_of_records(
    name: str,
    records: Iterator[list[str]],
    is_name: Callable[[str], bool],
    header: bool | None,
    *,
    sheet: bool = False,
    semicolons: bool = False,
) -> Table:
    """The table below any title rows. In a ``sheet`` a column may hold data without having a name."""
    numbered = enumerate(records, 1)
    head = list(islice(numbered, _SAMPLE_ROWS))
    if not (filled := [row for row in head if _filled(row[1])]):
        raise InputError(f"{name}: the file has no rows")
    position = _find_header(filled, is_name, header)
    if position is None and header is None and has_table_name(name) and _is_word_above_texts(filled):
        notice(f"{name}: took {filled[0][1][0]!r} for the header; if it is a text, pass {option('header', False)}")
        position = 0
    width = max(used_width(cells) for _, cells in filled[position:])
    rows: Iterator[Row]
    if position is None:
        if header is None:
            request = f"pass {option('header', True)} if the first row names the columns"
            notice(f"{name}: found no header, so every row is data; {request}")
        width = width if sheet else max(width, min(len(cells) for _, cells in filled))
        names, rows = [str(number) for number in range(1, width + 1)], chain(head, numbered)
    else:
        number, cells = filled[position]
        if position:
            notice(f"{name}: the header is row {number}; title rows skipped above it: {position}")
        names = [cell.strip() for cell in (cells[:width] if sheet else cells)]
        rows = _without_repeats(name, chain(head[number:], numbered), cells)
    rows = even_rows(name, rows, len(names))
    return replace(table_of_rows(name, names, rows, has_header=position is not None), semicolons=semicolons)


def _without_repeats(name: str, rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for number, cells in rows:
        if cells == header and len(header) > 1:
            notice(f"{name}: skipped row {number}, which repeats the header")
        else:
            yield number, cells


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _column(rows: list[list[str]], position: int) -> list[str]:
    return [cell for row in rows if position < len(row) and (cell := row[position].strip().casefold())]


def _stands_out(name: str, below: list[str]) -> bool:
    """A word above numbers, above a few repeated values, or above long texts."""
    if not below or not name or looks_numeric(name):
        return False
    if 2 * sum(map(looks_numeric, below)) > len(below):
        return True
    return 3 * len(set(below)) <= len(below) or (len(name.split()) <= 2 and 3 * len(name) < median(map(len, below)))


def _is_word_above_texts(rows: list[Row]) -> bool:
    """Whether a table of one column starts with a word or two, where nearly all the other rows have more."""
    if any(len(cells) > 1 for _, cells in rows) or rows[0][1][0].endswith((".", "!", "?")):
        return False
    first, *others = (len(cells[0].split()) for _, cells in rows)
    return first <= 2 and sum(words > 2 for words in others) > 0.8 * len(others)


def _find_header(numbered: list[Row], is_name: Callable[[str], bool], stated: bool | None) -> int | None:
    """The position of the header among the first rows of a file that are not empty. Rows above it are titles."""
    if stated is False:
        return None
    numbers, rows = [number for number, _ in numbered], [row for _, row in numbered]
    used = sum(2 * len(_column(rows, position)) > len(rows) for position in range(max(map(len, rows))))
    several = any(_filled(row) > 1 for row in rows)
    full = [
        position
        for position, row in enumerate(rows[: _MOST_TITLE_ROWS if several else 1])
        if _filled(row) >= max(used - 1, 1 + several)  # an index column may have no name
    ]

    def columns(position: int) -> list[tuple[str, list[str]]]:
        return [(cell.strip().casefold(), _column(rows[position + 1 :], k)) for k, cell in enumerate(rows[position])]

    def set_apart(position: int) -> bool:
        """From the rows above it: they are emptier, or an empty row lies between."""
        emptier = all(_filled(row) < _filled(rows[position]) for row in rows[:position])
        return emptier or numbers[position] > numbers[position - 1] + 1

    def recurs(position: int) -> bool:
        return any(name in below for name, below in columns(position))

    for position in full:
        known = sum(map(is_name, rows[position]))
        if known > 1 or (known and set_apart(position) and not recurs(position)):
            return position
    if stated:
        return full[0] if full else 0
    if not (full and several):
        return None
    cells = columns(full[0])
    like_names = all(len(name) <= _LONGEST_NAME and not looks_numeric(name) for name, _ in cells)
    return full[0] if like_names and not recurs(full[0]) and any(_stands_out(*cell) for cell in cells) else None
