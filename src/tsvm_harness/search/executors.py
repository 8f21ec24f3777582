"""Where tasks run."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from ..support.cancellation import raise_if_cancelled, stop_signal
from ..support.checks import whole_number

T = TypeVar("T")


class Executor(ABC):
    @abstractmethod
    def run(self, tasks: Sequence["partial[T]"], receive: Callable[[int, T], None]) -> None:
        """Calls ``receive(position, result)`` in the calling thread as each task finishes."""

    def gather(self, tasks: Sequence["partial[T]"]) -> list[T]:
        results: dict[int, T] = {}
        self.run(tasks, results.__setitem__)
        return [results[position] for position in range(len(tasks))]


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


def make_executor(jobs: int | None) -> Executor:
    return LocalExecutor(jobs)
