"""The workers' side of a Dask run: data that arrives once, and tasks that refer to it."""

import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from distributed import WorkerPlugin, get_worker

from ..core.cancellation import stop_signal
from ..core.errors import HarnessError, InputError
from ..core.files import harness_version

PREFIX = "tsvm-harness/"
_ARRIVAL_SECONDS = 60


@dataclass(frozen=True)
class Shipped:
    """Stands in a task for an argument that the workers already hold."""

    name: str


class Shipment(WorkerPlugin):  # type: ignore[misc]
    """The scheduler hands a plugin to every worker, later ones too, so a dying worker takes no data with it."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def setup(self, worker: Any) -> None:
        self.stop, self._unpacking = threading.Event(), threading.Lock()

    def teardown(self, worker: Any) -> None:
        self.stop.set()

    def value(self) -> Any:
        with self._unpacking:
            if self._content:
                self._value, self._content = pickle.loads(self._content), b""
            return self._value


def abandoned_shipments(dask_scheduler: Any) -> list[str]:
    """Those of clients that died without removing them."""
    ours = (name for name in dask_scheduler.worker_plugins if name.startswith(PREFIX))
    return [name for name in ours if name.split("/")[1] not in dask_scheduler.clients]


def is_adaptive(dask_scheduler: Any) -> bool:
    """Whether something asks the scheduler how many workers it wants, as Dask's adaptive scaling does."""
    return any(counts.get("adaptive_target") for counts in dask_scheduler.counters["op"].components)


def version_error(who: str, found: object, wanted: str) -> InputError:
    has = f"tsvm-harness {found}" if isinstance(found, str) else "no tsvm-harness"
    return InputError(f"{who} has {has}, and this machine has {wanted}; install the same version everywhere")


def _shipment(name: str) -> Shipment:
    deadline = time.monotonic() + _ARRIVAL_SECONDS  # a worker that has just joined may still be receiving it
    while not hasattr(shipment := get_worker().plugins.get(name), "stop"):
        if time.monotonic() > deadline:
            raise HarnessError(f"the data did not reach the worker {get_worker().address}")
        time.sleep(0.05)
    found: Shipment = shipment
    return found


@dataclass(frozen=True)
class Call:
    """One object, so that Dask does not look for tasks of its own among the arguments."""

    version: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def run(self) -> Any:
        who = f"the worker {get_worker().address}"
        if harness_version() != self.version:
            raise version_error(who, harness_version(), self.version)
        shipments = {each: _shipment(each.name) for each in self.arguments if isinstance(each, Shipped)}
        token = stop_signal.set(next((shipment.stop for shipment in shipments.values()), None))
        try:
            return self.function(
                *(shipments[each].value() if isinstance(each, Shipped) else each for each in self.arguments)
            )
        except InputError as error:
            raise InputError(f"{who}: {error}") from None
        finally:
            stop_signal.reset(token)
