"""CSV and TSV: finding the separator, and telling quoted line breaks from stray quote marks."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ..data.streams import MAX_LINE_BYTES
from ..errors import InputError
from ..support.files import PathLike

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
    best, best_fit = Dialect(NO_SEPARATOR, 1), -2.0
    for separator in stated[1] if stated else SEPARATORS:
        spaced = all(line.count(separator) == line.count(separator + " ") for line in lines if '"' not in line)
        spaced &= separator != "\t" and any(separator + " " in line for line in lines)
        readings = [list(csv.reader(lines, delimiter=separator, skipinitialspace=spaced))]
        if separator == "\t":
            readings.append([line.split("\t") for line in lines])
        for rows in readings:
            if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
                continue
            header = next((row for row in rows[:20] if len(row) > 1 and any(map(is_name, row))), None)
            width = len(header) if header else widths.most_common(1)[0][0]
            fit = (widths[width] - sum(count for other, count in widths.items() if other > width)) / len(rows)
            fit += 2 * bool(header)
            plausible = fit >= (0.8 if len(rows[0]) == 1 or spaced else 0.5) or (separator == "\t" and len(rows[0]) > 1)
            if not header and len(rows[0]) == 1 and is_name(rows[0][0]):
                continue
            if plausible and fit > best_fit:
                best, best_fit = Dialect(separator, width, spaced), fit
    return best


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
                return dialect.parsed(each for part in ([line], following(taken)) for each in part)
        waiting.extendleft(reversed(taken))
        taken.clear()
        if dialect.separator != "\t" and not has_full_width(line):
            raise InputError(
                f'{path}, line {number}: a quote mark (") is not closed, or not doubled inside a quoted cell'
            )
        quoted = ((cell, _WHOLLY_QUOTED.fullmatch(cell)) for cell in dialect.split(line))
        return [whole[1].replace('""', '"') if whole else cell for cell, whole in quoted]

    number = 0
    while line := waiting.popleft() if waiting else next(lines, ""):
        further: list[str] = []
        number += 1
        if '"' in line:
            yield quoted_record(line, number, further)
        else:
            yield dialect.split(line) if line.strip() else []
        number += len(further)
