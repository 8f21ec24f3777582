"""Tasks on a Dask cluster, whose workers share no files with us."""

import importlib.metadata
import pickle
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import distributed

from ..core.errors import HarnessError, InputError
from ..core.files import harness_version
from ..core.notices import notice
from ..core.problem import Bulky
from .cluster_worker import PREFIX, Call, Shipment, Shipped, abandoned_shipments, is_adaptive, version_error
from .executors import Executor

T = TypeVar("T")

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 20
_QUEUED_PER_THREAD = 2


class ClusterExecutor(Executor):
    """Connects when first needed. ``close`` takes our data off the workers, and leaves a user's own client open."""

    def __init__(self, scheduler: str | None, client: Any) -> None:
        self._address, self._users_client = scheduler or client.scheduler.address, client
        self._client: Any = None
        self._demand: Any = None
        self._shipped: dict[Bulky, Shipped] = {}

    def _connected(self) -> Any:
        if self._client is None:
            self._client = self._users_client or self._connect()
            with self._talking():
                self._check_cluster()
        return self._client

    def _connect(self) -> Any:
        try:
            return distributed.Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {self._address}: {error}") from None

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise HarnessError("one task ended several workers in turn; they may be short of memory") from None
        except (
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
            ConnectionError,
            CancelledError,
        ):
            raise HarnessError(f"lost the scheduler at {self._address}; finished work is kept") from None

    def _check_cluster(self) -> None:
        client, wanted = self._client, harness_version()
        try:
            found = client.run_on_scheduler(importlib.metadata.version, "tsvm-harness")
        except ImportError as error:
            found = error
        if found != wanted:
            raise version_error("the scheduler", found, wanted)
        # An adaptive cluster starts a worker only for a task, and keeps its last worker while that holds a result.
        self._demand = client.submit(int, key=f"harness-{secrets.token_hex(8)}")
        for address, found in self._answers(partial(importlib.metadata.version, "tsvm-harness")).items():
            if found != wanted:
                raise version_error(f"the worker {address}", found, wanted)
        for name in client.run_on_scheduler(abandoned_shipments):
            with suppress(ValueError, KeyError):  # another client was quicker
                client.unregister_worker_plugin(name)

    def _threads(self) -> int:
        """Waits for a worker: without a limit on an adaptive cluster, whose workers may stand in a batch queue."""
        deadline, adaptive = time.monotonic() + _WORKERLESS_SECONDS, False
        while True:
            if self._client.status != "running":
                raise ConnectionError
            if threads := sum(self._client.nthreads().values()):
                return int(threads)
            if not adaptive and (adaptive := self._client.run_on_scheduler(is_adaptive)):
                notice(f"waiting for the adaptive cluster at {self._address} to start a worker")
            if not adaptive and time.monotonic() > deadline:
                raise HarnessError(f"the scheduler at {self._address} has no workers; start one with `dask worker`")
            time.sleep(0.2)

    def _answers(self, question: Callable[[], Any]) -> dict[str, Any]:
        """Each worker's answer or exception, without the workers that left meanwhile. There is at least one."""
        while True:
            self._threads()
            answers, present = self._client.run(question, on_error="return"), self._client.nthreads()
            if answers := {address: answer for address, answer in answers.items() if address in present}:
                return answers

    def ask(self, question: Callable[[], T]) -> T:
        self._connected()
        with self._talking():
            answers = self._answers(question)
        for address, answer in answers.items():
            if isinstance(answer, Exception):
                raise InputError(f"the worker {address}: {answer}")
        first: T = answers[min(answers)]
        return first

    def _ship(self, argument: Any) -> Any:
        if not isinstance(argument, Bulky):
            return argument
        if argument not in self._shipped:
            self._shipped[argument] = Shipped(f"{PREFIX}{self._client.id}/{secrets.token_hex(8)}")
            self._client.register_plugin(Shipment(pickle.dumps(argument, 5)), name=self._shipped[argument].name)
        return self._shipped[argument]

    def run(self, tasks: Sequence["partial[T]"], receive: Callable[[int, T], None]) -> None:
        if not tasks:
            return
        client, version = self._connected(), harness_version()
        running: dict[Any, int] = {}
        submitted = 0
        try:
            while submitted < len(tasks) or running:
                with self._talking():
                    room = _QUEUED_PER_THREAD * self._threads() - len(running)
                    for task in tasks[submitted : submitted + max(room, 0)]:
                        call = Call(version, task.func, tuple(map(self._ship, task.args)))
                        running[client.submit(call.run, key=f"harness-{secrets.token_hex(8)}")] = submitted
                        submitted += 1
                    with suppress(TimeoutError), client.as_current():
                        distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
                # Results before errors, so that one failure costs no finished work.
                for future in sorted(filter(distributed.Future.done, running), key=lambda each: each.status == "error"):
                    if future.status == "lost":  # its worker died, and the scheduler runs it again
                        continue
                    with self._talking():
                        result = future.result()
                    future.release()  # a timeout's traceback may still refer to it, and so hold its worker
                    receive(running.pop(future), result)
        finally:
            for future in running:
                future.release()

    def close(self) -> None:
        client, shipped, self._client, self._shipped = self._client, self._shipped, None, {}
        if client is None:
            return
        if self._demand is not None:
            self._demand.release()
            self._demand = None
        for each in shipped.values():
            with suppress(Exception):  # the cluster may be gone; if not, the next client tidies up
                if client.status == "running":
                    client.unregister_worker_plugin(each.name)
        if client is not self._users_client:
            with suppress(OSError):
                client.close(timeout=_CONNECT_SECONDS)
