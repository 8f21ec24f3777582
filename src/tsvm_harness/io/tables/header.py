"""Where a table starts, and whether its first row names the columns."""

from collections.abc import Callable
from statistics import median

from .numbers import looks_numeric

_MOST_TITLE_ROWS = 30
_LONGEST_NAME = 100  # forms put whole questions there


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


def find_header(
    numbered: list[tuple[int, list[str]]], is_name: Callable[[str], bool], stated: bool | None
) -> int | None:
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
