"""Results go to stdout, and everything else to stderr."""

import logging
import sys
import warnings
from typing import Any

from ..core.notices import speak_in_flags


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because the progress bar redirects it.
        print(f"note: {record.getMessage()}", file=sys.stderr)


def route_messages() -> None:
    speak_in_flags()
    logging.getLogger("tsvm_harness").addHandler(_ToStderr())
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")


def show(as_json: bool, result: dict[str, Any], *paragraphs: str) -> None:
    from ..core.files import to_json

    print(to_json(result) if as_json else "\n\n".join(filter(None, paragraphs)))
