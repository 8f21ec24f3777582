"""From a file's bytes to its lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import islice

import charset_normalizer

from ...core.errors import InputError
from ...core.files import PathLike
from ...core.notices import notice
from ..streams import MAX_LINE_BYTES, open_bytes

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 1 << 20


def find_encoding(path: PathLike) -> str:
    with open_bytes(path) as file:
        block = file.read(_SAMPLE)
        if marked := next((name for mark, name in _MARKS.items() if block.startswith(mark)), None):
            return marked
        if 50 * block.count(0) > len(block) and (b"\n\0" in block or b"\0\n" in block):
            return "utf-16-be" if block[::2].count(0) > block[1::2].count(0) else "utf-16-le"
        decoder, sound = codecs.getincrementaldecoder("utf-8")(), 0
        try:
            while block:
                sound += len(block) - len(decoder.decode(block))
                block = file.read(_SAMPLE)
            decoder.decode(b"", final=True)
            return "utf-8"
        except UnicodeDecodeError as error:
            block = error.object
    return _legacy_encoding(path, block, sound)


def _legacy_encoding(path: PathLike, sample: bytes, sound_before: int) -> str:
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    if sound_before + sum(character > "\x7f" for character in as_utf8) - broken > 2 * broken:
        return "utf-8"  # with a damaged line, which text_lines names
    # Detectors confuse the Latin code pages with each other, so they decide only between scripts.
    foreign = sum(byte > 127 for byte in sample) > 0.4 * sum(chr(byte).isalpha() for byte in sample)
    best = charset_normalizer.from_bytes(sample).best() if foreign else None
    encoding = best.encoding if best else "cp1252"
    notice(f"{path}: not UTF-8, so read as {encoding}; if that is wrong, pass --encoding")
    return encoding


def text_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """With their line ends. Bytes that the encoding lacks stop the reading at their line."""
    with open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}") from None
        number = 0
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"{path}, line {number}: the line is longer than the limit of 64 MiB")
                if not line.isascii():
                    line.encode()
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(
                f"{path}, line {max(number, 1)}: not {encoding} text; name the encoding with --encoding"
            ) from None


def first_lines(path: PathLike, encoding: str, count: int) -> list[str]:
    lines, size = [], 0
    for line in islice(text_lines(path, encoding), count):
        lines.append(line)
        if (size := size + len(line)) > 4 * _SAMPLE:
            break
    return lines
