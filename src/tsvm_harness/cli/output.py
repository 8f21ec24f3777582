"""Results go to stdout, and everything else to stderr."""

import logging
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec

from ..core.display import printable, printable_lines
from ..core.notices import forgiving, speak_in_flags


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because the progress bar redirects it.
        print(f"note: {record.getMessage()}", file=sys.stderr)


def outlive_closed_pipes() -> None:
    sys.stdout, sys.stderr = forgiving(sys.stdout, BrokenPipeError), forgiving(sys.stderr, OSError)


def route_messages() -> None:
    speak_in_flags()
    logging.getLogger("tsvm_harness").addHandler(_ToStderr())
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {printable(str(message))}", file=sys.stderr)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")


def quieten_dask(scheduler: str | None) -> str | None:
    """Dask logs tracebacks of what the command reports in a line."""
    if scheduler is not None and find_spec("distributed"):
        import distributed  # first, because the import sets these levels

        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
    return scheduler


def show(as_json: bool, result: Mapping[str, object], *paragraphs: str, outputs: Sequence[str | None] = ()) -> None:
    """Prints to stdout, unless one of the command's ``outputs`` went there."""
    from ..core.files import is_standard_output, to_json

    text = to_json(result) if as_json else printable_lines("\n\n".join(filter(None, paragraphs)))
    print(text, file=sys.stderr if any(map(is_standard_output, outputs)) else sys.stdout, flush=True)
