"""Notices and progress. Both go to stderr."""

import logging
import shlex
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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


def notice(message: str) -> None:
    logger.warning("%s", message)


def warn(message: str) -> None:
    warnings.warn(message, HarnessWarning, stacklevel=3)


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
        console=Console(stderr=True, force_jupyter=False),
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)
