"""Opens a user's file whatever its compression, within stated limits."""

import codecs
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from ..core.errors import InputError
from ..core.files import PathLike

MAX_LINE_BYTES = 1 << 26
MAX_UNPACKED_BYTES = 1 << 34
MAX_PACKING_RATIO = 250  # real text packs about 4 to 1
ANY_RATIO_BYTES = 1 << 29  # up to this size, a file may pack as well as it likes
COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst")
_TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
_START_BYTES = 1 << 16  # enough lines to tell the format
_BLOCK_BYTES = 1 << 24  # large enough that starting the engine's parser for each block costs little
_begun: dict[str, Future[Iterator[tuple[bytes, int]]]] = {}


class File(os.PathLike[str]):
    """A user's file, opened once and closed when nothing refers to it any more. One reader at a time may use it.

    It can stand wherever a path does, so that code which takes a path reads from the open file.
    With ``stored``, those are its bytes, and ``path`` is only what messages call it.
    """

    def __init__(self, path: PathLike, stored: Any = None) -> None:
        self.name = os.fspath(path)
        try:
            raw = io.FileIO(path) if stored is None else stored
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        raw.name = ""  # makes xopen go by the content: browsers unpack a download and keep its ending
        self._file: io.BufferedReader = io.BufferedReader(raw)
        weakref.finalize(self, self._file.close)

    @classmethod
    def copy_of(cls, name: str, stream: IO[bytes]) -> "File":
        """Keeps a stream in a nameless temporary file, since readers go through their source more than once."""
        stored = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        file = cls(name, stored)
        with open(stored.fileno(), "wb", closefd=False) as copy:
            shutil.copyfileobj(stream, copy)
        return file

    def __fspath__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name

    @cached_property
    def start(self) -> bytes:
        """The first bytes, unpacked."""
        return self.from_start().read(_START_BYTES)

    def packed(self) -> io.BufferedReader:
        """The bytes as they are stored, from the first, for a library that seeks in them."""
        if self._file.seekable():
            self._file.seek(0)
        return self._file

    def from_start(self) -> io.BufferedReader:
        """The bytes, unpacked, from the first."""
        return io.BufferedReader(_Unpacked(self), _START_BYTES)

    def is_compressed(self) -> bool:
        """Whether the stored bytes differ from the unpacked ones."""
        return self.start != self.packed().read(_START_BYTES)

    def check_size(self) -> None:
        """Unpacks the file once and holds nothing, so that one past the limits is refused before it fills memory."""
        stream, size = self.from_start(), 0
        while block := stream.read(1 << 20):
            size += len(block)
            check_unpacked(self.name, size, self._file.tell())


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Refuse sizes, in bytes, that are past the limits on what a file unpacks to."""
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
    if unpacked > max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"{name}: unpacks to more than {ANY_RATIO_BYTES >> 20} MiB and past the limit of {MAX_PACKING_RATIO} "
            "times its size; if that is meant, save it as plain text"
        )


class _Unpacked(io.RawIOBase):
    """Turns a decompressor's errors into ours, and stops a file that unpacks without end."""

    def __init__(self, file: File) -> None:
        packed = file.packed()
        self._file, self._left = file, MAX_UNPACKED_BYTES
        self._stream: Any = xopen(packed, "rb", threads=0)  # with threads, xopen would start other programs
        self._compressed = self._stream is not packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has its own types of error
            raise InputError(f"{self._file}: the file is truncated or damaged ({error})") from None
        self._left -= size
        if self._compressed and self._left < 0:
            raise InputError(f"{self._file}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
        return size


def read_meanwhile(path: PathLike) -> None:
    """Unpacks the first blocks of a file in another thread, for the next ``line_blocks`` of that path."""
    if Path(path).is_file():
        blocks = _line_blocks(path, _BLOCK_BYTES)
        _begun[str(path)] = ThreadPoolExecutor(1).submit(lambda: chain(list(islice(blocks, 3)), blocks))


def line_blocks(path: PathLike, size: int | None = None) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines in an ASCII-compatible encoding, each with the number of its first line."""
    return _begun.pop(str(path)).result() if str(path) in _begun else _line_blocks(path, size or _BLOCK_BYTES)


def _line_blocks(path: PathLike, size: int) -> Iterator[tuple[bytes, int]]:
    file = (path if isinstance(path, File) else File(path)).from_start()
    is_utf16 = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    source = codecs.EncodedFile(file, "utf-8", "utf-16", "replace") if is_utf16 else file
    line, rest = 1, b""
    while block := source.read(size):
        rest += block
        # A last CR may be half of a CRLF.
        end = (rest.rfind(b"\n") + 1) or (rest.rfind(b"\r", 0, -1) + 1)
        if end:
            yield rest[:end], line
            line += rest.count(b"\n", 0, end) or rest.count(b"\r", 0, end)
            rest = rest[end:]
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"{path}, line {line}: the line is longer than the limit of 64 MiB")
    if rest:
        yield rest, line


def plain_name(path: PathLike) -> Path:
    """The file's name without the ending of its compression."""
    name = Path(Path(path).name)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED_ENDINGS else name


def has_table_name(path: PathLike) -> bool:
    """Whether the file's name says that it is a table."""
    return plain_name(path).suffix.lower() in _TABLE_ENDINGS
