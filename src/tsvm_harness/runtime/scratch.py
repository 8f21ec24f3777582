"""Private temporary folders that do not pile up, even after SIGKILL."""

import atexit
import os
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

_roots: dict[int, Path] = {}
_creating = threading.Lock()


def _remove(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    root.with_suffix(".lock").unlink(missing_ok=True)


def _remove_own(root: Path, lock: FileLock, owner: int) -> None:
    if os.getpid() == owner:
        _remove(root)
        lock.release()


def _process_root() -> Path:
    """Each process holds a lock on its folder, so a free lock marks one left by a dead process.

    If the system clears either, both are made again under a new name: anyone could have taken the old one.
    """
    with _creating:
        root = _roots.get(os.getpid())
        if root is None or not (root.is_dir() and root.with_suffix(".lock").exists()):
            parent, prefix = Path(tempfile.gettempdir()), f"tsvm-harness-{os.getuid()}-"
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for other in parent.glob(prefix + "?" * 16):
                with suppress(Timeout, OSError), FileLock(other.with_suffix(".lock"), timeout=0):
                    _remove(other)
            root = parent / (prefix + secrets.token_hex(8))
            lock = FileLock(root.with_suffix(".lock"), thread_local=False)
            lock.acquire()
            root.mkdir(mode=0o700)
            atexit.register(_remove_own, root, lock, os.getpid())
            _roots[os.getpid()] = root
        return root


class Scratch:
    """A folder that goes away at the end of a ``with`` block, or else with this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(dir=_process_root()))
        self._remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self._remove()


class KeptFile:
    """A scratch file that many runs share. It goes away with this object."""

    def __init__(self) -> None:
        self._scratch: Scratch | None = None
        self._writing = threading.Lock()

    def path(self, write: Callable[[Path], None]) -> Path:
        """Where the file is.

        Parameters
        ----------
        write : callable
            Writes the file to a path. It is called the first time, and again if the system has cleared the file.
        """
        with self._writing:
            kept = self._scratch
            # A folder that has lost its lock may be removed by another process at any time.
            if kept is None or kept.path.parent != _process_root() or not (kept.path / "file").exists():
                kept = Scratch()
                write(kept.path / "file")
                self._scratch = kept
            return kept.path / "file"
