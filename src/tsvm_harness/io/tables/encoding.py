"""From a file's bytes to its lines."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ...core.errors import InputError
from ...core.notices import notice, option
from ..streams import MAX_LINE_BYTES, File

_EVIDENCE_BYTES = 200_000  # as much as chardet examines
_PASSAGE_BYTES = 4096  # the words around an accent tell chardet the language; single lines misled it
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 5000, 1 << 22  # enough to tell the separator, and quick to parse four ways


class Text:
    """The lines of a file, with their line ends. Each iteration starts at the first."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self._file, self._encoding = file, encoding or _find_encoding(file)

    def __iter__(self) -> Iterator[str]:
        try:
            text = io.TextIOWrapper(self._file.from_start(), self._encoding, "surrogateescape", newline="")
        except LookupError:
            raise InputError(f"unknown encoding {self._encoding!r}") from None
        number = 1
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"{self._file}, line {number}: the line is longer than the limit of 64 MiB")
                line.encode()  # fails on bytes that the encoding lacks, here where their line is known
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(
                f"{self._file}, line {number}: not {self._encoding} text; name the encoding with {option('encoding')}"
            ) from None

    def first_lines(self) -> list[str]:
        """A sample from the start of the file."""
        lines, size = [], 0
        for line in islice(self, _SAMPLE_LINES):
            lines.append(line)
            if (size := size + len(line)) > _SAMPLE_CHARACTERS:
                break
        return lines


def _find_encoding(file: File) -> str:
    """chardet sees the passages that are not plain ASCII, since the first of them may come late in a file."""
    evidence, stream = b"", file.from_start()
    while len(evidence) < _EVIDENCE_BYTES and (
        passage := stream.read(_PASSAGE_BYTES) + stream.readline(_PASSAGE_BYTES)
    ):
        if b"\0" in passage or not passage.isascii():  # UTF-16 shows by its zero bytes
            evidence += passage
    # UTF-8 with a damaged line must stop at that line. chardet would take it for a code page and garble every accent.
    as_utf8 = evidence.decode(errors="replace")
    if b"\0" not in evidence and 3 * as_utf8.count("\ufffd") <= sum(not character.isascii() for character in as_utf8):
        return "utf-8"
    import chardet

    # With DOS code pages among the candidates, chardet took most Windows-1252 files for one of them.
    found = chardet.detect(evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    encoding = found["encoding"] or "utf-8"
    if not encoding.lower().startswith("utf"):
        notice(f"{file}: not UTF-8, so read as {encoding}; if that is wrong, pass {option('encoding')}")
    return encoding
