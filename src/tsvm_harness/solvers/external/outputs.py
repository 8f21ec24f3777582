"""Reading what an outside program wrote, trusting none of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...core.errors import SolverError
from ...core.matrices import Array, Sparse, with_width
from ...io.sparse_text import rebased
from ...runtime.engine import parse_text
from ...runtime.runner import stderr_in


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


def parse_support_vectors(lines: list[str], count: int, width: int) -> tuple[Sparse, Array]:
    """Lines of ``coefficient index:value ...``, as rows in double precision and their coefficients."""
    rows, coefficients = parse_text("\n".join(lines).encode(), "labelled", "model", 1)
    if len(coefficients) < count:
        raise ValueError(f"{len(coefficients)} support vectors in place of {count}")
    return with_width(rebased(rows, 1)[0], width)[0].astype(np.float64), coefficients
