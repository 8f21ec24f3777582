"""Atomic writes, CSV that is safe in a spreadsheet, and versioned JSON."""

import json
import math
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
PARTIAL_FILES = ".*.part"

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def harness_version() -> str:
    return version("tsvm-harness")


def cache_folder() -> Path:
    if chosen := os.environ.get("HARNESS_CACHE"):
        return Path(chosen).absolute()
    import pooch

    return Path(pooch.os_cache("tsvm-harness"))


def make_folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot be used as a folder ({error.strerror})") from None
    return Path(path)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """The file appears under its name whole, or not at all."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target}: is a folder, and a file name is needed")
    partial = make_folder(target.parent) / f".{target.name[:100]}.{secrets.token_hex(4)}.part"
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(target)
        raise
    finally:
        partial.unlink(missing_ok=True)


def refuse_overwriting(output: PathLike | None, *inputs: object) -> None:
    if output is None:
        return
    if Path(output).is_dir():
        raise InputError(f"{output}: is a folder, and a file name is needed")
    if Path(output).suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"{output}: no workbook is written; for a table, choose a name that ends in .csv")
    for source in inputs:
        if isinstance(source, str | Path) and Path(source).resolve() == Path(output).resolve():
            raise InputError(f"{output}: this command already uses that file; choose another name for the output")


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def inert_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value.strip()):
        return value
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r") else value


def write_csv(path: PathLike, table: "pd.DataFrame") -> None:
    text_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(inert_cell) for name in text_columns})
    write_text(path, safe.to_csv(index=False))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def to_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON: arrays become lists, and NaN becomes null."""
    return json.dumps(_plain(value), indent=indent)


def parse_versioned(text: bytes, kind: str, newest: int, place: PathLike) -> dict[str, Any]:
    """The header of one of our formats, after checking that it is ours and not from a later release."""
    try:
        header: dict[str, Any] = json.loads(text)
        ours = header["format"] == f"tsvm-harness {kind}" and header["version"] >= 1
    except (ValueError, KeyError, TypeError, RecursionError):
        ours = False
    if not ours:
        raise InputError(f"{place}: not a tsvm-harness {kind}, or a damaged one")
    if header["version"] > newest:
        raise InputError(
            f"{place}: this {kind} has format version {header['version']}, and this release reads up to "
            f"{newest}; upgrade tsvm-harness"
        )
    return header
