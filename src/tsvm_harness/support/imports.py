"""Libraries that take seconds to import are loaded when needed, or beside other work."""

import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

# Two threads that import overlapping packages can see each other's half-built modules.
_one_at_a_time = threading.RLock()


def slow_import(name: str) -> Any:
    with _one_at_a_time:
        return import_module(name)


def import_meanwhile(*names: str) -> None:
    def load() -> None:
        # Imports fail once the process is ending. Any other failure shows when the module is needed.
        with suppress(Exception):
            for name in names:
                slow_import(name)

    threading.Thread(target=load).start()
