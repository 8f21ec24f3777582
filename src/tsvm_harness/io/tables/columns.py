"""Which columns hold the text, the numbers and the labels. Where that is not plain, the user is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

from ...core.checks import as_list, name_key
from ...core.errors import InputError
from ...core.schema import Column, Schema
from ...features.words import split_words
from ..reading import ColumnChoice
from .labels import label_key
from .numbers import MISSING, looks_numeric
from .table import LABEL_NAMES, TEXT_NAMES, Row, Table

_ROW_NAMES = ("", "id", "index", "row", "no", "nr", "#", "unnamed: 0")
_SAMPLE = 2000
_PROSE_WORDS = 4


@dataclass(frozen=True, eq=False)
class Chooser:
    """``rows`` is the whole table, or its start."""

    table: Table
    rows: Sequence[Row]

    def title(self, position: int) -> str:
        name = self.table.names[position]
        return f"column {position + 1}" + (f" {name[:40]!r}" if self.table.has_header and name else "")

    def ask(self, cause: str, request: str) -> NoReturn:
        positions = range(min(len(self.table.names), 30))
        examples = [next(iter(self._values(position)), "")[:25] for position in positions]
        listing = "; ".join(f"{self.title(position)}, as in {examples[position]!r}" for position in positions)
        raise InputError(f"{self.table.path}: {cause}; {request} (a name or a position). It has {listing}")

    def named(self, name: str) -> list[int]:
        keys = map(name_key, self.table.names if self.table.has_header else ())
        return [position for position, key in enumerate(keys) if key == name_key(name)]

    def given(self, columns: ColumnChoice, flag: str) -> list[int]:
        positions = []
        for column in [] if columns is None else as_list(columns):
            found = self.named(column) if isinstance(column, str) else []
            if not found and str(column).isdecimal() and 1 <= int(column) <= len(self.table.names):
                found = [int(column) - 1]
            if not found and "," in str(column):
                positions += self.given(str(column).split(","), flag)
            elif len(found) != 1:
                self.ask(f"{len(found) or 'no'} columns match {column!r}", f"correct {flag}; positions count from 1")
            positions += found
        return positions

    def label(self, taken: Sequence[int]) -> int:
        free = [position for position in range(len(self.table.names)) if position not in taken]
        partial = [position for position in free if self._is_categorical(position) and not all(self._cells(position))]
        found = self.named("label") or [position for name in LABEL_NAMES for position in self.named(name)]
        found = [position for position in found if position in free]
        if not self.named("label") and len(found) > 1:
            found = [position for position in found if position in partial] or found
        elif not self.named("label") and found and partial and found[0] not in partial:
            found += partial  # a filled column with a likely name, beside a partly filled one
        found = found or partial or [position for position in free if self._is_categorical(position)]
        if len(found) != 1:
            self.ask("it is not plain which column holds the labels", "name the columns with --label and --text")
        return found[0]

    def text(self, taken: Sequence[int]) -> list[int]:
        """One column, or none where the table is one of numbers."""
        free = [position for position in range(len(self.table.names)) if position not in taken]
        if len(plainly := [position for position in self.named("text") if position in free]) == 1:
            return plainly
        numeric = self.numeric(taken)
        least = len(self.rows) / 2 if numeric else 0  # beside numbers, a rare remark is not the text
        others = [each for each in free if sum(map(bool, self._cells(each))) > least and not self._is_numeric(each)]
        prose = [position for position in others if self._is_prose(position)]
        likely = [position for position in others if name_key(self.table.names[position]) in TEXT_NAMES]
        found = prose or likely or ([] if numeric else others)
        if len(found) > 1 or not (found or numeric):
            self.ask("it is not plain which column holds the text", "name it with --text, or numbers with --numeric")
        return found

    def numeric(self, taken: Sequence[int]) -> list[int]:
        return [
            position
            for position in self.number_like()
            if position not in taken and not self._numbers_the_rows(position)
        ]

    def number_like(self) -> list[int]:
        return [position for position in range(len(self.table.names)) if self._is_numeric(position)]

    def _cells(self, position: int) -> list[str]:
        return [cells[position].strip() for _, cells in self.rows]

    def _values(self, position: int) -> list[str]:
        values = list(filter(None, self._cells(position)))
        return values[:: max(1, len(values) // _SAMPLE)]

    def _is_categorical(self, position: int) -> bool:
        values = self._values(position)
        distinct = len(set(map(label_key, values)))
        short = all(len(value) <= 60 for value in values)
        return short and 1 < distinct <= max(len(values) // 2, 2) and not self._is_prose(position)

    def _is_numeric(self, position: int) -> bool:
        """Mostly numbers, so that a stray word in the column is an error and not a reason to pass it over."""
        values = [value for value in self._values(position) if value.casefold() not in MISSING]
        return 2 * sum(map(looks_numeric, values)) > len(values)

    def _is_prose(self, position: int) -> bool:
        values = self._values(position)
        words = sum(word.isalpha() or not word.isascii() for value in values for word in split_words(value))
        spaced = sum(" " in value or not value.isascii() for value in values)
        return words >= _PROSE_WORDS * len(values) and 2 * spaced > len(values)

    def _numbers_the_rows(self, position: int) -> bool:
        name, values = name_key(self.table.names[position]), self._cells(position)[:_SAMPLE]
        if self.table.has_header and (name in _ROW_NAMES or name.endswith(("_id", " id"))):
            return True
        return len(values) > 2 and all(
            a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(values)
        )

    def columns(self, positions: Sequence[int]) -> tuple[Column, ...]:
        return tuple(Column(self.table.names[each] if self.table.has_header else None, each) for each in positions)

    def features_like(self, schema: Schema) -> list[int]:
        """The columns that a model was trained on: by name, else by position, else where they are plain."""
        columns = schema.text or schema.numbers
        names, positions = [each.name for each in columns if each.name is not None], [each.position for each in columns]
        found = [self.named(name) for name in names]
        if found and all(len(positions) == 1 for positions in found):
            return [positions[0] for positions in found]
        count, everything = len(columns), list(range(len(self.table.names)))
        by_name, one_text = names and self.table.has_header, len(schema.text) == 1
        if one_text and len(prose := [each for each in everything if self._is_prose(each)]) == 1:
            return prose
        if not by_name and len(everything) == schema.width and not any(map(self._numbers_the_rows, positions)):
            return positions
        if (one_text or not by_name) and len(everything) == count:
            return everything
        if one_text and (plain := self.text(self.label_like(schema))):
            return plain
        if schema.numbers and not by_name and len(numbers := self.numeric([])) == count:
            return numbers
        needed = ", ".join(map(repr, names)) if names else f"{count} of them"
        flag = "--text" if schema.text else "--numeric"
        return self.ask(f"the model's columns ({needed}) were not found", f"name them with {flag}")

    def label_like(self, schema: Schema) -> list[int]:
        if schema.label is None:
            return []
        if schema.label.name and self.table.has_header:
            return [position for name in (schema.label.name, *LABEL_NAMES) for position in self.named(name)][:1]
        return [schema.label.position] if len(self.table.names) == schema.width else []
