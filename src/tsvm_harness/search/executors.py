"""Where tasks run."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

from ..errors import InputError
from ..support.cancellation import raise_if_cancelled, stop_signal
from ..support.checks import whole_number
from ..support.imports import slow_import

T = TypeVar("T")


class Executor(ABC):
    @abstractmethod
    def run(self, tasks: Sequence["partial[T]"], receive: Callable[[int, T], None]) -> None:
        """Calls ``receive(position, result)`` in the calling thread as each task finishes."""

    def ask(self, question: Callable[[], T]) -> T:
        """Calls ``question`` on every machine that runs tasks, and returns one answer unless any raises."""
        return question()

    def close(self) -> None:  # noqa: B027
        """Frees what earlier runs hold. The executor stays usable."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalExecutor(Executor):
    """Threads, each of which mostly waits for its solver's process."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = usable_cores() if jobs in (None, -1) else whole_number("jobs", jobs, 1)

    def run(self, tasks: Sequence["partial[T]"], receive: Callable[[int, T], None]) -> None:
        if self.jobs == 1:
            for position, task in enumerate(tasks):
                raise_if_cancelled()
                receive(position, task())
            return
        stop = threading.Event()
        running: dict[Future[T], int] = {}

        def collect(at_most: int) -> None:
            while len(running) > at_most:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    receive(running.pop(future), future.result())

        with ThreadPoolExecutor(self.jobs, initializer=stop_signal.set, initargs=(stop,)) as pool:
            try:
                for position, task in enumerate(tasks):
                    running[pool.submit(task)] = position
                    collect(self.jobs)  # one task waits its turn; results never pile up in memory
                collect(0)
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)


def make_executor(jobs: int | None, scheduler: str | None = None, client: Any = None) -> Executor:
    local = LocalExecutor(jobs)
    if scheduler is None and client is None:
        return local
    if scheduler is not None and client is not None:
        raise InputError("give a scheduler's address or a client, not both")
    if find_spec("distributed") is None:
        raise InputError("a cluster needs Dask: install tsvm-harness with its extra, as in pip install '.[dask]'")
    if not (scheduler or hasattr(client, "register_plugin")):
        raise InputError("scheduler takes an address, and client a dask.distributed.Client")
    cluster: Executor = slow_import(f"{__package__}.cluster").ClusterExecutor(scheduler, client)
    return cluster
