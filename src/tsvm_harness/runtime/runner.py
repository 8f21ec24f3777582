"""Runs one program safely: no shell, a private folder, closed stdin, a timeout, and no survivors."""

import errno
import os
import selectors
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plumbum import local

from ..core.cancellation import raise_if_cancelled
from ..core.errors import SolverError
from .location import engine_path

_KEPT_OUTPUT = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run_program(program: Path, arguments: Sequence[object], folder: Path, timeout: float | None = None) -> str:
    """Returns the end of stdout, or raises SolverError.

    The engine's guard stands between us and the program. It holds one end of a socket pair, and
    kills the program's process group when the other end closes, even if we die by SIGKILL.
    """
    ours, guards = socket.socketpair()
    with ours, guards, (folder / ".stdout").open("wb") as stdout, (folder / ".stderr").open("wb") as stderr:
        guard: Any = local[str(engine_path())].popen(
            ["--guard", str(guards.fileno()), str(program), *map(str, arguments)],
            cwd=str(folder),
            env={**os.environ, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            pass_fds=[guards.fileno()],
            new_session=True,
        )
        guards.close()
        try:
            ended = _wait_for_close(ours, timeout)
        finally:
            ours.close()
            code = guard.wait()
    if not ended:
        raise SolverError("timeout", f"{program.name} was still running after {timeout:g} s", stderr_in(folder))
    if code == 0:
        return _tail(folder / ".stdout")
    _raise_if_disk_is_full(folder, code)
    if code < 0:
        raise SolverError("crash", f"{program.name} crashed ({signal.strsignal(-code)})", stderr_in(folder))
    words = stderr_in(folder) or _tail(folder / ".stdout")
    raise SolverError("error", f"{program.name} exited with code {code}", words)


def stderr_in(folder: Path) -> str:
    """What the last program to run in ``folder`` wrote to stderr."""
    return _tail(folder / ".stderr")


def _wait_for_close(lifeline: socket.socket, timeout: float | None) -> bool:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    with selectors.DefaultSelector() as selector:
        selector.register(lifeline, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0:
            raise_if_cancelled()
            if selector.select(min(left, 0.1)):
                return True
    return False


def _tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _KEPT_OUTPUT))
        return file.read().decode(errors="replace")


def _raise_if_disk_is_full(folder: Path, code: int) -> None:
    """A full disk stops the run: it is not the fault of the point."""
    words = stderr_in(folder)
    if code == -signal.SIGXFSZ or shutil.disk_usage(folder).free == 0 or any(os.strerror(n) in words for n in _NO_ROOM):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parents[1]))
