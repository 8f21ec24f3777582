"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...core.errors import InputError
from .table import Table, table_of_rows

MAX_COLUMNS = 100_000


def _objects(lines: Iterable[str], name: str) -> Iterator[dict[str, Any] | None]:
    for number, line in enumerate(lines, 1):
        try:
            value = json.loads(line, strict=False) if line.strip() else None
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            raise InputError(
                f"{name}, line {number}: not JSON ({cause}); JSON Lines has one whole object a line"
            ) from None
        if line.strip() and not isinstance(value, dict):
            raise InputError(f'{name}, line {number}: JSON Lines needs one object a line, such as {{"text": "..."}}')
        yield value


def _cell(value: Any) -> str:
    if value is None or value != value:  # Python writes a missing number as NaN
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON can spell half a character


def json_table(name: str, lines: Iterable[str]) -> Table:
    """The lines are read twice, since a key may first appear on the last."""
    keys: dict[str, Any] = {}
    for record in _objects(lines, name):
        keys.update(record or {})
        if len(keys) > MAX_COLUMNS:
            raise InputError(f"{name}: more than the limit of {MAX_COLUMNS:,} different keys")
    records = ([] if record is None else [_cell(record.get(key)) for key in keys] for record in _objects(lines, name))
    return table_of_rows(name, list(map(_cell, keys)), enumerate(records, 1), has_header=True, keep_blank=True)
