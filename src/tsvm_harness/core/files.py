"""Atomic writes and versioned JSON."""

import json
import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from .errors import InputError

PathLike = str | os.PathLike[str]
PARTIAL_FILES = ".*.part"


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


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))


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
