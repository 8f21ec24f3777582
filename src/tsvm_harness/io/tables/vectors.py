"""Cells that hold a vector, as a list, an array or the text of either, and their place among a row's numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.matrices import MAX_MAGNITUDE, Array
from ...core.notices import notice
from .numbers import MISSING, NumberReader
from .table import Table

_NUMBER = r"(?:np\.\w+\()?(?:[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|inf)|nan|NaN|null|None)\)?"
_START = re.compile(rf"\s*(?:array\(|tensor\()?\[[\[\s]*{_NUMBER}[\s,]+(?:{_NUMBER}|\.\.\.)(?:[\s,\]]|$)")
_WHOLE_CELL = re.compile(r"(?:array\(|tensor\()?\[(.*)\](?:(?:,[^\]]*)?\))?", re.DOTALL)
_SCALAR_CALL = re.compile(r"np\.\w+\(|\)")  # a list of NumPy's numbers prints as [np.float32(0.5), ...]
_CUT_SHORT = "was cut short when it was saved; save the vectors as lists (tolist()), or as Parquet"


def looks_like_vector(cell: Any) -> bool:
    """Whether the cell starts as a list of two or more numbers."""
    if isinstance(cell, str):
        return bool(_START.match(cell))
    if isinstance(cell, np.ndarray) and cell.dtype != object:
        return cell.size > 1 and cell.dtype.kind in "iuf"
    if not isinstance(cell, list | tuple | np.ndarray) or not len(cell):
        return False
    if len(cell) == 1:
        return not isinstance(cell[0], str) and looks_like_vector(cell[0])
    return all(isinstance(item, Number | None) for item in cell[:2])


def _vector(cell: Any) -> Array:
    """Empty for a missing vector. A ValueError holds the cause."""
    if isinstance(cell, str):
        cell = _items(cell.strip())
    elif not isinstance(cell, list | tuple | np.ndarray) and pd.isna(cell) is True:
        cell = []
    try:
        vector = np.array(cell, float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("is not a list of numbers") from None
    if vector.ndim == 0 or vector.size != vector.shape[-1]:
        raise ValueError("is not a flat list of numbers")
    if (np.abs(vector) > MAX_MAGNITUDE).any():
        raise ValueError("holds a value beyond the limit of 1e15")
    return vector.ravel()


def _items(text: str) -> list[str]:
    if len(text) < 5 and text.casefold() in MISSING:
        return []
    if "..." in text or "…" in text or (text.startswith("[") and "]" not in text):
        raise ValueError(_CUT_SHORT)
    if not (match := _WHOLE_CELL.fullmatch(text)):
        raise ValueError("is not a list of numbers")
    inner = match[1].strip("[]")
    if "n" in inner:
        inner = _SCALAR_CALL.sub("", inner).replace("null", "nan").replace("None", "nan")
    return inner.split(",") if "," in inner else inner.split()


def usual_length(cells: Sequence[Any]) -> tuple[int, int]:
    """The commonest length among the vectors that can be read, and how many have it."""
    lengths: Counter[int] = Counter()
    for cell in cells:
        try:
            lengths[len(_vector(cell))] += 1
        except ValueError:
            continue  # reading the column names the row
    del lengths[0]
    return lengths.most_common(1)[0] if lengths else (0, 0)


class MatrixReader:
    """Columns of numbers and of vectors as one matrix, in the order of ``positions``.

    ``lengths`` gives the vectors' length for each column that holds them. ``learnt`` is a model's decimal mark.
    """

    def __init__(
        self,
        table: Table,
        positions: Sequence[int],
        lengths: Mapping[int, int],
        decimal: str | None,
        learnt: str | None = None,
    ) -> None:
        self._table, self._positions, self._lengths = table, positions, lengths
        self._plain = NumberReader(table, [each for each in positions if each not in lengths], decimal, learnt)
        self._incomplete = 0

    @property
    def decimal(self) -> str | None:
        """The decimal mark that the plain numbers were read with."""
        return self._plain.decimal

    def read(self, block: pd.DataFrame) -> Array:
        """The rows of a block. NaN stands for a missing value."""
        plain = self._plain.read(block)
        if not self._lengths:
            return plain
        columns = iter(plain.T)
        parts = [self._vectors(block, each) if each in self._lengths else next(columns) for each in self._positions]
        return parts[0] if len(parts) == 1 else np.column_stack(parts)

    def report_missing(self) -> None:
        """Give the notices for all blocks read so far."""
        self._plain.report_missing()
        if self._incomplete:
            notice(
                f"{self._table.name}: vectors that are missing, whole or in part: {self._incomplete:,}; "
                "each missing number counts as the mean of its place"
            )

    def _vectors(self, block: pd.DataFrame, position: int) -> Array:
        length, name = self._lengths[position], self._table.names[position]
        values = np.empty((len(block), length))
        for k, (row, cell) in enumerate(block.iloc[:, position].items()):
            try:
                vector = _vector(cell)
                if length and len(vector) not in (0, length):
                    raise ValueError(f"has {len(vector):,} numbers, where {length:,} are expected")
            except ValueError as cause:
                raise InputError(
                    f"{self._table.name}, row {row}, column {name!r}: {str(cell)[:40]!r} {cause}"
                ) from None
            values[k] = vector if length and len(vector) else np.nan
        if not length:
            raise InputError(f"{self._table.name}, column {name!r}: too few cells hold a whole vector")
        self._incomplete += int(np.isnan(values).any(axis=1).sum())
        return values
