"""CSV and TSV: finding the separator, and telling quoted line breaks from stray quote marks."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ...core.errors import InputError
from ...core.files import PathLike
from ...core.notices import notice
from ..streams import MAX_LINE_BYTES
from .numbers import looks_numeric

SEPARATORS = "\t;,|"  # a tie goes to the earlier, which is the rarer inside cells
NO_SEPARATOR = "\x1f"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int = 0  # the usual number of cells
    spaced: bool = False  # a space follows each separator

    def parsed(self, lines: Iterable[str]) -> list[str]:
        return next(csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True))

    def split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.separator)


def find_dialect(lines: list[str], is_name: Callable[[str], bool]) -> Dialect:
    """The separator under which most rows have one width. ``is_name`` knows some names of columns."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = [line for line in lines if line.strip()]
    stated = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None
    rated: list[tuple[float, Dialect]] = []
    for separator in stated[1] if stated else SEPARATORS:
        spaced = all(line.count(separator) == line.count(separator + " ") for line in lines if '"' not in line)
        spaced &= separator != "\t" and any(separator + " " in line for line in lines)
        readings = [list(csv.reader(lines, delimiter=separator, skipinitialspace=spaced))]
        if separator == "\t":
            readings.append([line.split("\t") for line in lines])
        rated += filter(None, (_rated(rows, Dialect(separator, 0, spaced), is_name) for rows in readings))
    return max(rated, key=lambda pair: pair[0])[1] if rated else Dialect(NO_SEPARATOR, 1)


def _rated(rows: list[list[str]], dialect: Dialect, is_name: Callable[[str], bool]) -> tuple[float, Dialect] | None:
    """How well the rows fit one width; None where the separator looks like punctuation in a single column."""
    if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
        return None
    header = next((row for row in rows[:20] if len(row) > 1 and any(map(is_name, row))), None)
    width = len(header) if header else widths.most_common(1)[0][0]
    fit = (widths[width] - sum(count for other, count in widths.items() if other > width)) / len(rows)
    if header:
        return 2 + fit, replace(dialect, width=width)
    if len(rows[0]) == 1 and is_name(rows[0][0]):
        return None
    endings = [row[-1] for row in rows if len(row) == width]
    has_values = 2 * len(set(endings)) <= len(endings) or all(map(looks_numeric, rows[-1]))
    even = fit >= (0.8 if len(rows[0]) == 1 else 0.5) and (not dialect.spaced or width > 2)
    return (
        (fit, replace(dialect, width=width)) if even or (has_values and fit > 0) or dialect.separator == "\t" else None
    )


def delimited_records(lines: Iterator[str], dialect: Dialect, path: PathLike) -> Iterator[list[str]]:
    waiting: deque[str] = deque()

    def following(taken: list[str]) -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    def has_full_width(line: str) -> bool:
        return len(dialect.split(line)) == dialect.width

    def quoted_record(line: str, number: int, taken: list[str]) -> list[str]:
        """Leaves in ``taken`` the further lines that belong to the record."""
        unquoting = dialect.separator == "\t" and has_full_width(line)
        with suppress(csv.Error):
            cells = dialect.parsed([line])
            if len(cells) == dialect.width or not unquoting:
                return cells
        # In a TSV, two whole rows in succession are two rows, whatever their quote marks suggest.
        next_line = next((each for each in following(taken) if each.strip()), None) if unquoting else None
        if next_line is None or not has_full_width(next_line):
            waiting.extendleft(reversed(taken))
            taken.clear()
            with suppress(csv.Error):
                cells = dialect.parsed(each for part in ([line], following(taken)) for each in part)
                if len(cells) >= dialect.width or dialect.separator != "\t":  # programs that quote write every cell
                    return cells
        waiting.extendleft(reversed(taken))
        taken.clear()
        if dialect.separator != "\t" and not has_full_width(line):
            raise InputError(
                f'{path}, line {number}: a quote mark (") is not closed, or not doubled inside a quoted cell'
            )
        quoted = ((cell, _WHOLLY_QUOTED.fullmatch(cell)) for cell in dialect.split(line))
        return [whole[1].replace('""', '"') if whole else cell for cell, whole in quoted]

    number, doubted = 0, False
    while line := waiting.popleft() if waiting else next(lines, ""):
        further: list[str] = []
        number += 1
        if '"' in line:
            yield quoted_record(line, number, further)
        else:
            yield dialect.split(line) if line.strip() else []
        if further and not doubted and all(map(has_full_width, [line, *further])):
            doubted = True
            notice(
                f"{path}: lines {number} to {number + len(further)} look like rows, but quote marks make them one row; "
                "if a mark there is stray, remove it"
            )
        number += len(further)
