"""Which columns hold the text, the numbers and the labels. Where that is not plain, the user is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NoReturn

import pandas as pd

from ...core.checks import as_list, name_key
from ...core.errors import InputError
from ...core.notices import option
from ...core.schema import Column, Schema
from ...features.words import split_words
from ..reading import ColumnChoice
from .header import LABEL_NAMES, TEXT_NAMES
from .labels import label_key
from .numbers import MISSING, looks_numeric
from .table import Table, texts_of

_ROW_NAMES = ("", "id", "index", "row", "no", "nr", "#", "unnamed: 0")
_SAMPLE = 2000  # cells that judge a column: a share among them is right to within about two points
_PROSE_WORDS = 4  # names, places and classes are mostly shorter
_LONGEST_CLASS = 60  # characters; a longer value is a text
_NAMED_COLUMNS = 8  # in a notice or a summary, which should fit on a line or two
_LISTED_COLUMNS = 30  # in an error, which should fit on a screen


def wanted_names(*choices: ColumnChoice) -> list[str]:
    """All that the caller gave as columns, as text."""
    return [str(column) for choice in choices if choice is not None for column in as_list(choice)]


def joined_texts(block: pd.DataFrame, positions: Sequence[int]) -> list[str]:
    """One text for each row, with a line for each of the columns."""
    columns = [texts_of(block.iloc[:, position]) for position in positions]
    return ["\n".join(cells) for cells in zip(*columns, strict=True)]


@dataclass(frozen=True, eq=False)
class Chooser:
    """Finds columns, as positions from 0. ``rows`` is the whole table, or its first block."""

    table: Table
    rows: pd.DataFrame

    def title(self, position: int) -> str:
        """What messages call the column."""
        name = self.table.names[position]
        return f"column {position + 1}" + (f" {name[:40]!r}" if self.table.has_header and name else "")

    def listing(self, positions: Sequence[int]) -> str:
        """The titles of the first few columns, and the number of the rest."""
        more = len(positions) - _NAMED_COLUMNS
        return ", ".join(map(self.title, positions[:_NAMED_COLUMNS])) + (f" and {more:,} more" if more > 0 else "")

    def ask(self, cause: str, request: str) -> NoReturn:
        """Stop with an error that lists the columns."""
        positions = range(min(len(self.table.names), _LISTED_COLUMNS))
        examples = [next(iter(self._values(position)), "")[:25] for position in positions]
        listing = "; ".join(f"{self.title(position)}, as in {examples[position]!r}" for position in positions)
        raise InputError(f"{self.table.name}: {cause}; {request} (a name or a position). It has {listing or 'none'}")

    def named(self, name: str) -> list[int]:
        """The columns of this name. Case and spaces count only where they tell two columns apart."""
        found = self._by_key.get(name_key(name), []) if self.table.has_header else []
        return [position for position in found if self.table.names[position] == name] or found

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.table.names):
            positions.setdefault(name_key(name), []).append(position)
        return positions

    def given(self, columns: ColumnChoice, argument: str) -> list[int]:
        """The columns that the caller gave as ``argument``, by name or by position from 1."""
        positions = []
        for column in [] if columns is None else as_list(columns):
            found = self.named(column) if isinstance(column, str) else []
            if not found and str(column).isdecimal() and 1 <= int(column) <= len(self.table.names):
                found = [int(column) - 1]
            if not found and "," in str(column):
                positions += self.given(str(column).split(","), argument)
            elif len(found) != 1:
                self.ask(
                    f"{len(found) or 'no'} columns match {column!r}",
                    f"correct {option(argument)}; positions count from 1",
                )
            positions += found
        return positions

    def label(self, taken: Sequence[int]) -> int:
        """The label column: by its name, else the one with a few repeated values, best if it is partly filled."""
        free = [position for position in range(len(self.table.names)) if position not in taken]
        if len(plainly := [position for position in self.named("label") if position in free]) == 1:
            return plainly[0]
        categorical = list(filter(self._is_categorical, free))
        partial = [position for position in categorical if self._filled(position) < len(self.rows)]
        found = self.named("label") or [position for name in LABEL_NAMES for position in self.named(name)]
        found = [position for position in found if position in free]
        if not self.named("label") and len(found) > 1:
            found = [position for position in found if position in partial] or found
        elif not self.named("label") and found and partial and found[0] not in partial:
            found += partial  # a filled column with a likely name, beside a partly filled one
        found = found or partial or categorical
        if len(found) != 1:
            self.ask(
                "it is not plain which column holds the labels",
                f"name the columns with {option('label')} and {option('text')}",
            )
        return found[0]

    def text(self, taken: Sequence[int]) -> list[int]:
        """One column, or none where the table is one of numbers."""
        free = [position for position in range(len(self.table.names)) if position not in taken]
        if len(plainly := [position for position in self.named("text") if position in free]) == 1:
            return plainly
        numeric = self.numeric(taken)
        least = len(self.rows) / 2 if numeric else 0  # beside numbers, a rare remark is not the text
        others = [each for each in free if not self._is_numeric(each) and self._filled(each) > least]
        prose = [position for position in others if self._is_prose(position)]
        likely = [position for position in others if name_key(self.table.names[position]) in TEXT_NAMES]
        found = prose or likely or ([] if numeric else others)
        if len(found) > 1 or not (found or numeric):
            self.ask(
                "it is not plain which column holds the text",
                f"name it with {option('text')}, or numbers with {option('numeric')}",
            )
        return found

    def numeric(self, taken: Sequence[int]) -> list[int]:
        """The columns of numbers, without those that only number the rows."""
        return [
            position
            for position in self.number_like()
            if position not in taken and not self._numbers_the_rows(position)
        ]

    def number_like(self) -> list[int]:
        """All columns of numbers."""
        return [position for position in range(len(self.table.names)) if self._is_numeric(position)]

    @cached_property
    def _native(self) -> list[bool]:
        """Which columns have a numeric type. Turning them into text to judge them would be slow."""
        return [dtype.kind in "iuf" for dtype in self.rows.dtypes]

    def _cells(self, position: int, count: int | None = None) -> list[str]:
        return [cell.strip() for cell in texts_of(self.rows.iloc[:count, position])]

    def _filled(self, position: int) -> int:
        if self._native[position]:
            return int(self.rows.iloc[:, position].count())
        return sum(map(bool, self._cells(position)))

    def _values(self, position: int) -> list[str]:
        """An even sample of the cells that are not empty."""
        values = list(filter(None, self._cells(position)))
        return values[:: max(1, len(values) // _SAMPLE)]

    def _is_categorical(self, position: int) -> bool:
        if self._native[position]:
            numbers = self.rows.iloc[:, position].dropna()
            numbers = numbers.iloc[:: max(1, len(numbers) // _SAMPLE)]
            return bool(1 < numbers.nunique() <= max(len(numbers) // 2, 2))
        values = self._values(position)
        distinct = len(set(map(label_key, values)))
        short = all(len(value) <= _LONGEST_CLASS for value in values)
        return short and 1 < distinct <= max(len(values) // 2, 2) and not self._is_prose(position)

    def _is_numeric(self, position: int) -> bool:
        """Mostly numbers, so that a stray word in the column is an error and not a reason to pass it over."""
        if self._native[position]:
            return bool(self.rows.iloc[:_SAMPLE, position].count() or self._filled(position))
        values = [value for value in self._values(position) if value.casefold() not in MISSING]
        return 2 * sum(map(looks_numeric, values)) > len(values)

    def _is_prose(self, position: int) -> bool:
        if self._native[position]:
            return False
        values = self._values(position)
        words = sum(word.isalpha() or not word.isascii() for value in values for word in split_words(value))
        spaced = sum(" " in value or not value.isascii() for value in values)
        return words >= _PROSE_WORDS * len(values) and 2 * spaced > len(values)

    def _numbers_the_rows(self, position: int) -> bool:
        name = name_key(self.table.names[position])
        if self.table.has_header and (name in _ROW_NAMES or name.endswith(("_id", " id"))):
            return True
        if self.rows.iloc[:0, position].dtype.kind == "f":
            return False
        values = self._cells(position, _SAMPLE)
        return len(values) > 2 and all(
            a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(values)
        )

    def columns(self, positions: Sequence[int]) -> tuple[Column, ...]:
        """The columns as a model remembers them."""
        return tuple(Column(self.table.names[each] if self.table.has_header else None, each) for each in positions)

    def features_like(self, schema: Schema) -> list[int]:
        """The columns that a model was trained on: by name, else by position, else where they are plain."""
        columns = schema.text or schema.numbers
        names, positions = [each.name for each in columns if each.name is not None], [each.position for each in columns]
        # The names 0, 1, ... of a DataFrame are no header, but a model trained on its CSV knows them as names.
        found = [self.named(name) or (self._by_key.get(name, []) if self.table.typed else []) for name in names]
        if found and all(len(positions) == 1 for positions in found):
            return [positions[0] for positions in found]
        count, everything = len(columns), list(range(len(self.table.names)))
        by_name, one_text = names and self.table.has_header, len(schema.text) == 1
        if one_text and len(prose := [each for each in everything if self._is_prose(each)]) == 1:
            return prose
        if not by_name and len(everything) == schema.width and not any(map(self._numbers_the_rows, positions)):
            return positions
        lone_numbers = one_text and len(everything) == 1 and self._is_numeric(0)
        if (one_text or not by_name) and len(everything) == count and not lone_numbers:
            return everything
        if one_text and not lone_numbers and (plain := self.text(self.label_like(schema))):
            return plain
        if schema.numbers and not by_name and len(numbers := self.numeric([])) == count:
            return numbers
        needed = ", ".join(map(repr, names)) if names else f"{count} of them"
        argument = option("text" if schema.text else "numeric")
        return self.ask(f"the model's columns ({needed}) were not found", f"name them with {argument}")

    def label_like(self, schema: Schema) -> list[int]:
        """The label column of a model's training table, if this table has it too."""
        if schema.label is None:
            return []
        if schema.label.name and self.table.has_header:
            return [position for name in (schema.label.name, *LABEL_NAMES) for position in self.named(name)][:1]
        return [schema.label.position] if len(self.table.names) == schema.width else []
