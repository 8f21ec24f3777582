"""Libraries that take seconds to import are loaded when needed."""

import threading
from importlib import import_module
from typing import Any

# Two threads that import overlapping packages can see each other's half-built modules.
_one_at_a_time = threading.RLock()


def slow_import(name: str) -> Any:
    with _one_at_a_time:
        return import_module(name)
