"""From a file's bytes to its lines."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, islice

from ...core.errors import InputError
from ...core.notices import option
from ..streams import MAX_LINE_BYTES, File

_EVIDENCE_BYTES = 200_000  # as much as chardet examines
_PASSAGE_BYTES = 4096  # the words around an accent tell chardet the language; single lines misled it
# With every DOS and ISO code page among the candidates, chardet took most Windows-1252 files for one of them.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "utf-32-be", "utf-32-le"),
    *("big5hkscs", "cp932", "cp949", "euc_jis_2004", "gb18030", "cp874", "koi8-r", "koi8-u", "cp866", "iso8859-5"),
    *(f"cp{number}" for number in range(1250, 1259)),
)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 5000, 1 << 22  # enough to tell the separator, and quick to parse four ways


class Text:
    """The lines of a file, with their line ends. Each iteration starts at the first."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self._file, self._encoding = file, encoding or _find_encoding(file)
        self.guess = None if encoding or self._encoding.lower().startswith("utf") else self._encoding

    def _opened(self) -> io.TextIOWrapper:
        try:
            return io.TextIOWrapper(self._file.from_start(), self._encoding, "surrogateescape", newline="")
        except LookupError:
            raise InputError(f"unknown encoding {self._encoding!r}") from None

    def _undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self._file}, line {line}: not {self._encoding} text; name the encoding with {option('encoding')}"
        )

    def whole(self, limit: int) -> str:
        """All the text, if the file has at most ``limit`` bytes. They are counted before any is held."""
        sizes = accumulate(map(len, iter(partial(self._file.from_start().read, 1 << 20), b"")))
        if any(size > limit for size in sizes):
            raise InputError(f"{self._file}: larger than the limit of {limit >> 20:,} MiB for a file read whole")
        text = ""
        try:
            (text := self._opened().read()).encode()
        except UnicodeError as error:
            raise self._undecodable(text.count("\n", 0, getattr(error, "start", 0)) + 1) from None
        return text.removeprefix("\ufeff")

    def __iter__(self) -> Iterator[str]:
        text = self._opened()
        number = 1
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"{self._file}, line {number}: the line is longer than the limit of 64 MiB")
                line.encode()  # fails on bytes that the encoding lacks, here where their line is known
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise self._undecodable(number) from None

    def first_lines(self) -> list[str]:
        """A sample from the start of the file."""
        lines, size = [], 0
        for line in islice(self, _SAMPLE_LINES):
            lines.append(line)
            if (size := size + len(line)) > _SAMPLE_CHARACTERS:
                break
        return lines


def shared_encoding(files: Iterable[File]) -> str:
    """One guess for files in a code page, since each alone may be too short to tell."""
    evidence = b""
    for file in files:
        if len(evidence := evidence + file.start + b"\n") > _EVIDENCE_BYTES:
            break
    return _guess(evidence)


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
    return _guess(evidence)


def _guess(evidence: bytes) -> str:
    import chardet

    return chardet.detect(evidence, include_encodings=_CANDIDATES)["encoding"] or "utf-8"
