"""The errors that users see."""


class HarnessError(Exception):
    """Anything that the harness can explain in a line."""


class InputError(HarnessError, ValueError):
    """A bad argument or file. The command exits with code 2."""


class SolverError(HarnessError, RuntimeError):
    """A program hung, crashed or gave no sound output.

    ``kind`` is ``timeout``, ``crash``, ``error`` or ``bad-output``; ``stderr`` is what the program wrote there.
    """

    def __init__(self, kind: str, cause: str, stderr: str = "") -> None:
        super().__init__(kind, cause, stderr)
        self.kind = kind
        self.cause = cause
        self.stderr = stderr

    def __str__(self) -> str:
        last_words = " ".join(self.stderr.split())[-300:]
        return f"{self.cause}: {last_words}" if last_words else self.cause


class HarnessWarning(UserWarning):
    """The result stands, but may be poor."""
