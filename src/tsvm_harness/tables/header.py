"""Where a table starts, and whether its first row names the columns."""

from collections.abc import Callable
from statistics import median

from .numbers import looks_numeric

_MOST_TITLE_ROWS = 30
_LONGEST_NAME = 40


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
    return len(name.split()) <= 2 and (3 * len(set(below)) <= len(below) or 3 * len(name) < median(map(len, below)))


def find_header(rows: list[list[str]], is_name: Callable[[str], bool], stated: bool | None) -> int | None:
    """The position of the header among the first rows of a file. Rows above it are titles."""
    if stated is False:
        return None
    used = sum(2 * len(_column(rows, position)) > len(rows) for position in range(max(map(len, rows))))
    several = any(_filled(row) > 1 for row in rows)
    full = [
        position
        for position, row in enumerate(rows[: _MOST_TITLE_ROWS if several else 1])
        if _filled(row) >= max(used - 1, 1 + several)  # an index column may have no name
    ]

    def columns(position: int) -> list[tuple[str, list[str]]]:
        return [(cell.strip().casefold(), _column(rows[position + 1 :], k)) for k, cell in enumerate(rows[position])]

    for position in full:
        if any(is_name(name) and name not in below for name, below in columns(position) if name):
            return position
    if stated:
        return full[0] if full else 0
    if not (full and several):
        return None
    cells = columns(full[0])
    unlike_data = all(
        len(name) <= _LONGEST_NAME and not looks_numeric(name) and name not in below for name, below in cells
    )
    return full[0] if unlike_data and any(_stands_out(*cell) for cell in cells) else None
