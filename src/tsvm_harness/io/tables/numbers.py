"""Cells as numbers, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.matrices import MAX_MAGNITUDE, Array
from ...core.notices import notice, option
from .table import Table

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?"})
_NUMERIC = re.compile(r"[+−-]?(\d[\d.,'\s]*|[.,]\d+)([eE][+-]?\d+)?")
_OTHER_MARK = {".": ",", ",": "."}


def _form(decimal: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]} ']\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_FORMS = {decimal: _form(decimal) for decimal in _OTHER_MARK}


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number under some choice of marks."""
    return bool(_NUMERIC.fullmatch(cell.strip()))


def _plain(cell: Any) -> str | float:
    """A value that is a number already stays one, and so raises no question of marks."""
    if isinstance(cell, str):
        return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")).strip()
    if isinstance(cell, int | float | Decimal | np.integer | np.floating | np.bool_):
        return float(cell)
    return "" if pd.isna(cell) is True else str(cell)


class NumberReader:
    """One decimal mark holds for the whole file: the one given, else that of a cell that reads only one way.

    Failing both it is a comma between semicolons, or a point, provided that ``learnt``, a model's own, agrees.
    """

    def __init__(self, table: Table, positions: Sequence[int], decimal: str | None, learnt: str | None = None) -> None:
        if decimal not in (None, *_OTHER_MARK):
            raise InputError(f"{option('decimal')} takes . or , and not {decimal!r}")
        self._table, self._positions, self._learnt = table, list(positions), learnt
        self.decimal, self._missing = decimal, 0

    def read(self, block: pd.DataFrame) -> Array:
        """The chosen columns of a block. NaN stands for a missing value."""
        block = block.iloc[:, self._positions]
        native = np.array([dtype.kind in "biuf" for dtype in block.dtypes], bool)
        if native.all():
            values = np.array(block.to_numpy(float, na_value=np.nan), order="C")
        else:
            values = np.zeros(block.shape)
            values[:, native] = block.iloc[:, native].to_numpy(float, na_value=np.nan)
        # A column with a value out of range goes cell by cell too, which names the first bad cell as in a file.
        by_cell = np.flatnonzero(~native | ((values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE)).any(axis=0))
        if len(by_cell):
            rows = block.iloc[:, by_cell].to_numpy(object).tolist()
            names = [self._table.names[self._positions[k]] for k in by_cell]
            self.decimal = self.decimal or self._evident_mark(rows)
            for k, (number, row) in enumerate(zip(block.index, rows, strict=True)):
                if (found := self._plain_row(row)) is None:
                    found = np.array(
                        [self._number(_plain(cell), number, name) for cell, name in zip(row, names, strict=True)]
                    )
                values[k, by_cell] = found
        self._missing += int(np.count_nonzero(np.isnan(values)))
        return values

    def report_missing(self) -> None:
        """Give one notice for all blocks read so far."""
        if self._missing:
            notice(f"{self._table.name}: {self._missing:,} numbers are missing; each counts as its column's mean")

    def _plain_row(self, row: list[Any]) -> Array | None:
        """A row of texts that raise no question, in one step, which is many times as fast as cell by cell."""
        try:
            text = "".join(row)
            if any(mark in text for mark in "_.," if mark != self.decimal):
                return None
            values = np.array([cell.replace(",", ".") for cell in row] if self.decimal == "," else row, float)
        except (TypeError, ValueError):
            return None
        return values if np.abs(values).max() <= MAX_MAGNITUDE else None

    @staticmethod
    def _evident_mark(rows: Iterable[list[Any]]) -> str | None:
        texts = (cell for row in rows for cell in row if isinstance(cell, str) and not cell.isdecimal())
        for cell in map(str, map(_plain, texts)):
            if len(marks := [mark for mark, form in _FORMS.items() if form.fullmatch(cell)]) == 1:
                return marks[0]
        return None

    def _number(self, cell: str | float, row: int, name: str) -> float:
        try:
            value = self._parsed(cell) if isinstance(cell, str) else cell
            if abs(value) > MAX_MAGNITUDE:
                raise ValueError("is not a number" if cell in (math.inf, -math.inf) else "is beyond the limit of 1e15")
        except ValueError as cause:
            raise InputError(f"{self._table.name}, row {row}, column {name!r}: {str(cell)[:40]!r} {cause}") from None
        return value

    def _parsed(self, cell: str) -> float:
        if cell.casefold() in MISSING:
            return math.nan
        decimal = self.decimal or ("," if "," in cell else ".")
        if not _FORMS[decimal].fullmatch(cell):
            other = _FORMS[_OTHER_MARK[decimal]].fullmatch(cell)
            raise ValueError(f"does not use the file's decimal mark ({decimal})" if other else "is not a number")
        if self.decimal is None and decimal in cell:
            if decimal != (self._learnt or ("," if self._table.semicolons and "," in cell else ".")):
                raise ValueError(
                    f"could hold a decimal mark or a thousands mark; give the decimal mark with {option('decimal')}"
                )
            self.decimal = decimal
        return float(re.sub(r"[ ']", "", cell.replace(_OTHER_MARK[decimal], "")).replace(",", "."))
