"""Where tasks run."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from numbers import Integral
from typing import Any, TypeVar

from ..core.cancellation import raise_if_cancelled, stop_signal
from ..core.errors import InputError
from ..core.imports import slow_import
from ..core.notices import progress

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


def _thread_count(jobs: Any) -> int:
    if jobs is None:
        return usable_cores()
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs must be a whole number other than 0 (-1 is all cores, -2 all but one), not {jobs!r}")
    # joblib's count of cores also heeds a container's quota and LOKY_MAX_CPU_COUNT.
    return int(jobs) if int(jobs) > 0 else max(int(slow_import("joblib").cpu_count()) + 1 + int(jobs), 1)


class LocalExecutor(Executor):
    """Threads, each of which mostly waits for its solver's process."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = _thread_count(jobs)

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


@dataclass(frozen=True)
class Runtime:
    """Where a search runs, and whether it shows progress."""

    executor: Executor = field(default_factory=lambda: LocalExecutor(1))
    quiet: bool = True

    def results(self, title: str, work: Sequence["partial[T]"]) -> list[T]:
        """In the order of ``work``."""
        results: dict[int, T] = {}
        with progress(title, len(work), quiet=self.quiet) as advance:

            def receive(position: int, result: T) -> None:
                results[position] = result
                advance(1)

            self.executor.run(work, receive)
        return [results[position] for position in range(len(work))]
