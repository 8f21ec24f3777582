"""Notices and progress. Both go to stderr."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .errors import HarnessWarning

logger = logging.getLogger("tsvm_harness")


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
