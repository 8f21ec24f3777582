"""Notices and progress. Both go to stderr."""

import logging
import os
import shlex
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO, cast

from .display import printable
from .errors import HarnessWarning

logger = logging.getLogger("tsvm_harness")


_speaks_in_flags = False


def speak_in_flags() -> None:
    """For the command: from now on, messages name flags and not Python's arguments."""
    global _speaks_in_flags
    _speaks_in_flags = True


def option(name: str, value: object = ...) -> str:
    """A setting as the caller writes it: ``l=90`` in Python, and ``--l 90`` on the command line."""
    if not _speaks_in_flags:
        return f"{name}=" if value is ... else f"{name}={value!r}"
    flag = "--" + name.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return flag.replace("--", "--no-") if value is False else flag
    text = shlex.quote("none" if value is None else str(value))
    return f"{flag}={text}" if text.startswith("-") else f"{flag} {text}"


class _Forgiving:
    def __init__(self, stream: TextIO, forgiven: type[OSError]) -> None:
        self._stream, self._forgiven = stream, forgiven

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except self._forgiven:
            # What is still buffered would fail again when Python exits.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


def forgiving(stream: TextIO | None, forgiven: type[OSError]) -> TextIO:
    """The stream, which falls silent on that error, so that the work goes on when nobody reads about it."""
    if stream is None:  # closed before the program began
        return open(os.devnull, "w")  # noqa: PTH123
    return cast(TextIO, _Forgiving(stream, forgiven))


def notice(message: str) -> None:
    logger.warning("%s", printable(message))


def warn(message: str) -> None:
    warnings.warn(printable(message), HarnessWarning, stacklevel=3)


@contextmanager
def progress(title: str, total: int | None, *, quiet: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances the bar."""
    if quiet or total == 0:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(file=forgiving(sys.stderr, OSError), force_jupyter=False),
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(title), total=total)
        yield lambda steps: bar.advance(task, steps)
