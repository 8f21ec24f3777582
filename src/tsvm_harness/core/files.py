"""Atomic writes and versioned JSON."""

import fcntl
import glob
import io
import json
import math
import os
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, BinaryIO

from .errors import HarnessError, InputError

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


def is_standard_output(path: PathLike | None) -> bool:
    """A file that is really named ``-`` is ``./-``, or a ``Path``."""
    return path == "-" or (path is not None and os.fspath(path) in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"))


def _is_stream(path: PathLike) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which no file can take the place of."""
    place = Path(path)
    descriptor = str(place.parent) in ("/dev/fd", "/proc/self/fd") or str(place) == "/dev/stderr"
    return is_standard_output(path) or descriptor or (place.exists() and not place.is_file())


def _refuse_folder(path: PathLike) -> None:
    if not is_standard_output(path) and (os.fspath(path).endswith("/") or Path(path).is_dir()):
        raise InputError(f"{path}: is a folder, and a file name is needed")


def check_place(path: PathLike) -> None:
    """Refuses a place where no file can be written, and clears what a killed run left there. It creates nothing."""
    if is_standard_output(path):
        return
    try:
        _refuse_folder(path)
        with suppress(FileNotFoundError):
            if stat.S_ISSOCK(Path(path).stat().st_mode):
                raise InputError(f"{path}: is a socket, and a file name is needed")
        if not os.access(path, os.W_OK) and (Path(path).exists() or _is_stream(path)):
            raise InputError(f"{path}: cannot be written (Permission denied)")
        if not _is_stream(path):
            target = Path(path).resolve()
            tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
            _clear_partials(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None


def _partial_name(target: Path, token: str) -> str:
    return f".{os.fsencode(target.name)[:100].decode(errors='ignore')}.{token}.part"


def _clear_partials(target: Path) -> None:
    """A run holds a lock on its partial file, and the system frees that however the run ends."""
    for partial in target.parent.glob(glob.escape(_partial_name(target, "/")).replace("/", "[0-9a-f]" * 8)):
        with suppress(OSError), os.fdopen(os.open(partial, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            partial.unlink()


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    make_folder(target.parent)
    old = target.stat() if target.exists() else None
    with ExitStack() as stack:
        while True:
            partial = target.with_name(_partial_name(target, secrets.token_hex(4)))
            stack.callback(partial.unlink, missing_ok=True)
            held = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
            stack.callback(os.close, held)
            with suppress(OSError):  # where there are no locks, nothing is cleared either
                fcntl.flock(held, fcntl.LOCK_EX)
            if partial.exists():  # else another run cleared it just before the lock
                break
        with os.fdopen(os.dup(held), "wb") as file:
            yield file
        if old:
            with suppress(OSError):  # only root may give a file away
                os.fchown(held, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            with suppress(PermissionError):  # some file systems have no modes
                os.fchmod(held, stat.S_IMODE(old.st_mode))
        partial.replace(target)


class _Onward(io.RawIOBase):
    """Hides ``seek``, which /dev/null and a file that is appended to accept but do not obey."""

    def __init__(self, file: IO[Any]) -> None:
        self._file = file

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, data: Any) -> int:
        # A notebook's stdout takes only text.
        self._file.write(bytes(data).decode(errors="replace") if isinstance(self._file, io.TextIOBase) else data)
        self._file.flush()
        return len(data)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file appears whole or not at all, and keeps its mode; a symlink keeps its target.

    A pipe, a device and standard output, ``"-"``, are written through.
    """
    _refuse_folder(path)
    try:
        with ExitStack() as stack:
            if is_standard_output(path):
                sys.stdout.flush()
                yield stack.enter_context(io.BufferedWriter(_Onward(getattr(sys.stdout, "buffer", sys.stdout))))
            elif _is_stream(path):
                yield stack.enter_context(io.BufferedWriter(_Onward(stack.enter_context(Path(path).open("ab")))))
            else:
                yield stack.enter_context(_replacing(Path(os.path.realpath(path))))
    except OSError as error:
        if isinstance(error, BrokenPipeError) and not is_standard_output(path):
            raise HarnessError(f"{path}: the pipe was closed before all was written") from None
        if error.filename is None or Path(str(error.filename)).match(PARTIAL_FILES):
            error.filename = os.fspath(path)
        raise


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
