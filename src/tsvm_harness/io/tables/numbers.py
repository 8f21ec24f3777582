"""Cells as numbers, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ...core.errors import InputError
from ...core.files import PathLike
from ...core.matrices import MAX_MAGNITUDE, Array

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?"})
_NUMERIC = re.compile(r"[+−-]?(\d[\d.,'\s]*|[.,]\d+)([eE][+-]?\d+)?")
_OTHER_MARK = {".": ",", ",": "."}


def _form(decimal: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]} ']\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_FORMS = {decimal: _form(decimal) for decimal in _OTHER_MARK}


def looks_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell.strip()))


def _plain(cell: str) -> str:
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")).strip()


class NumberReader:
    """One decimal mark holds for the whole file: the one given, else that of a cell that reads only one way.

    Failing both it is a comma between semicolons, or a point, provided that ``learnt``, a model's own, agrees.
    """

    def __init__(
        self, path: PathLike, names: Sequence[str], decimal: str | None, semicolons: bool, learnt: str | None = None
    ) -> None:
        if decimal not in (None, *_OTHER_MARK):
            raise InputError(f"--decimal takes . or , and not {decimal!r}")
        self._path, self._names, self._semicolons, self._learnt = path, names, semicolons, learnt
        self.decimal, self.missing = decimal, 0

    def read(self, row_numbers: Sequence[int], rows: Sequence[Sequence[str]]) -> Array:
        """NaN stands for a missing value."""
        cells = [[_plain(cell) for cell in row] for row in rows]
        self.decimal = self.decimal or self._evident_mark(cells)
        values = np.empty((len(cells), len(self._names)))
        for row, number, target in zip(cells, row_numbers, values, strict=True):
            target[:] = [self._number(cell, number, name) for cell, name in zip(row, self._names, strict=True)]
        return values

    @staticmethod
    def _evident_mark(cells: list[list[str]]) -> str | None:
        for cell in (cell for row in cells for cell in row):
            if len(marks := [mark for mark, form in _FORMS.items() if form.fullmatch(cell)]) == 1:
                return marks[0]
        return None

    def _number(self, cell: str, row: int, name: str) -> float:
        if cell.casefold() in MISSING:
            self.missing += 1
            return math.nan
        decimal = self.decimal or ("," if "," in cell else ".")
        guessed = self.decimal is None and decimal in cell
        if not _FORMS[decimal].fullmatch(cell):
            other = _FORMS[_OTHER_MARK[decimal]].fullmatch(cell)
            cause = f"does not use the file's decimal mark ({decimal})" if other else "is not a number"
        elif guessed and decimal != (self._learnt or ("," if self._semicolons and "," in cell else ".")):
            cause = "could hold a decimal mark or a thousands mark; give the decimal mark with --decimal"
        else:
            self.decimal = decimal if guessed else self.decimal
            value = float(re.sub(r"[ ']", "", cell.replace(_OTHER_MARK[decimal], "")).replace(",", "."))
            if abs(value) <= MAX_MAGNITUDE:
                return value
            cause = "is beyond the limit of 1e15"
        raise InputError(f"{self._path}, row {row}, column {name!r}: {cell[:40]!r} {cause}")
