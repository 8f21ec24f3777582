"""Reading what an outside program wrote, trusting none of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import SolverError
from ..native.runner import stderr_in
from ..problem import Array


@contextmanager
def reading_output(program: Path, folder: Path) -> Iterator[None]:
    """Turns any missing or malformed output into one typed error."""
    try:
        yield
    except FileNotFoundError as error:
        cause = f"{program.name} exited with code 0 but wrote no {Path(error.filename).name}"
        raise SolverError("bad-output", cause, stderr_in(folder)) from None
    except (ValueError, IndexError, KeyError) as error:
        raise SolverError(
            "bad-output", f"the output of {program.name} is unsound ({error})", stderr_in(folder)
        ) from None


def finite_numbers(words: list[str], count: int, what: str) -> Array:
    numbers = np.array(words, np.float64)
    if len(numbers) != count:
        raise ValueError(f"{len(numbers)} {what} in place of {count}")
    if not np.isfinite(numbers).all():
        raise ValueError(f"{what} that are not finite")
    return numbers
