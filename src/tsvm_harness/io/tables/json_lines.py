"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from ...core.errors import InputError
from ...core.files import PathLike

MAX_COLUMNS = 100_000


def _objects(lines: Iterator[str], path: PathLike) -> Iterator[dict[str, Any] | None]:
    for number, line in enumerate(lines, 1):
        try:
            value = json.loads(line, strict=False) if line.strip() else None
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            raise InputError(
                f"{path}, line {number}: not JSON ({cause}); JSON Lines has one whole object a line"
            ) from None
        if line.strip() and not isinstance(value, dict):
            raise InputError(f'{path}, line {number}: JSON Lines needs one object a line, such as {{"text": "..."}}')
        yield value


def _cell(value: Any) -> str:
    if value is None or value != value:  # Python writes a missing number as NaN
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON can spell half a character


def json_table(lines: Callable[[], Iterator[str]], path: PathLike) -> tuple[list[str], Iterator[list[str]]]:
    """The names and the records. The file is read twice, since a key may first appear on its last line."""
    names: dict[str, Any] = {}
    for record in _objects(lines(), path):
        names.update(record or {})
        if len(names) > MAX_COLUMNS:
            raise InputError(f"{path}: more than the limit of {MAX_COLUMNS:,} different keys")
    records = (
        [] if record is None else [_cell(record.get(name)) for name in names] for record in _objects(lines(), path)
    )
    return list(map(_cell, names)), records
