"""The ``harness`` command: parse, call the API, print."""

import atexit
import errno
import gc
import os
import signal
import sys
from typing import NoReturn

from ..core.errors import HarnessError, InputError
from ..runtime.location import engine_path


def _fail(message: str, code: int) -> NoReturn:
    from ..core.display import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(code)


def _run() -> None:
    if sys.argv[1:2] == ["svmlin"]:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(engine_path(), [str(engine_path()), *sys.argv[2:]])
    # The parallel work is ours to divide; BLAS threads would only spin beside it.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(100_000)  # the default spends much of the start-up looking through new modules
    atexit.register(gc.freeze)  # and of the exit
    sys.setswitchinterval(2e-4)  # or unpacking waits 5 ms after every small block for a thread that imports
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from .app import app
    from .output import outlive_closed_pipes

    outlive_closed_pipes()
    app(prog_name="harness")


def main() -> None:
    try:
        _run()
    except InputError as error:
        _fail(str(error), 2)
    except HarnessError as error:
        _fail(str(error), 1)
    except OSError as error:
        import tempfile  # here, because `harness svmlin` pays for every import above

        # Every write but those of scratch files names its file.
        place = error.filename or (error.errno == errno.ENOSPC and tempfile.gettempdir())
        _fail(f"{place}: {error.strerror}" if place else str(error), 1)
    except MemoryError:
        _fail("out of memory", 1)
    except KeyboardInterrupt:
        sys.exit(130)
