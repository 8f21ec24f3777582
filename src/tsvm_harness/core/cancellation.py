"""Ctrl-C reaches only the main thread; this passes it on to the work in other threads."""

import threading
from concurrent.futures import CancelledError
from contextvars import ContextVar

stop_signal: ContextVar[threading.Event | None] = ContextVar("stop_signal", default=None)


def raise_if_cancelled() -> None:
    signal = stop_signal.get()
    if signal is not None and signal.is_set():
        raise CancelledError
