"""Opens a user's file whatever its compression, within stated limits."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ..core.errors import InputError
from ..core.files import PathLike

MAX_LINE_BYTES = 1 << 26
MAX_UNPACKED_BYTES = 1 << 34
COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz")
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\x00": lzma.open}
_BLOCK_BYTES = 1 << 24
_begun: dict[str, Future[Iterator[tuple[bytes, int]]]] = {}


class _Unpacked(io.RawIOBase):
    """Turns a decompressor's errors into ours, and stops a file that unpacks without end."""

    def __init__(self, source: IO[bytes], path: PathLike, limit: float) -> None:
        self._source, self._path, self._left = source, path, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._source.read(len(buffer))
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{self._path}: the compressed file is truncated or damaged ({error})") from None
        self._left -= len(data)
        if self._left < 0:
            raise InputError(f"{self._path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        try:
            file: Any = stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        start = file.peek(6)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                unpacked = _Unpacked(stack.enter_context(decompress(file)), path, MAX_UNPACKED_BYTES)
                file = io.BufferedReader(unpacked, 1 << 16)
        yield file


def read_meanwhile(path: PathLike) -> None:
    """Unpacks the first blocks of a file in another thread, for the next ``line_blocks`` of that path."""
    if Path(path).is_file():
        blocks = _line_blocks(path, _BLOCK_BYTES)
        _begun[str(path)] = ThreadPoolExecutor(1).submit(lambda: chain(list(islice(blocks, 3)), blocks))


def line_blocks(path: PathLike, size: int | None = None) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines in an ASCII-compatible encoding, each with the number of its first line."""
    return _begun.pop(str(path)).result() if str(path) in _begun else _line_blocks(path, size or _BLOCK_BYTES)


def _line_blocks(path: PathLike, size: int) -> Iterator[tuple[bytes, int]]:
    with open_bytes(path) as file:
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
    return plain_name(path).suffix.lower() in (".csv", ".tsv", ".jsonl", ".xlsx")
