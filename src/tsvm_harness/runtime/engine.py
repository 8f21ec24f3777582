"""The bridge to the engine. The binary layouts are described in linalg/matrix.h and commands/batch_command.cpp."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ..core.errors import InputError, SolverError
from ..core.matrices import Array, Sparse, csr
from ..core.problem import LinearModel, Problem, Solution
from .location import engine_path
from .runner import run_program
from .scratch import KeptFile, Scratch

LANES = 16  # paths that the widest register holds
_MAPPED_BYTES = 4 << 20


@functools.cache
def engine_name() -> str:
    with Scratch() as folder:
        return run_program(engine_path(), ["--version"], folder).strip()


def parse_text(text: bytes, layout: str, name: str, first_line: int) -> tuple[Sparse, Array]:
    """Whole lines of ``labelled`` rows, ``examples`` or ``numbers``. A column is the file's own index."""
    with Scratch() as folder:
        (folder / "text").write_bytes(text)
        try:
            run_program(engine_path(), ["--parse", layout, "text", "?", first_line], folder)
        except SolverError as error:
            if not error.stderr.startswith("error: ?"):
                raise
            raise InputError(name + error.stderr.removeprefix("error: ?").strip()) from None
        with (folder / "matrix").open("rb") as file:
            rows, width, entries = np.fromfile(file, np.int64, 3).tolist()
            starts = np.fromfile(file, np.int64, rows + 1)
            columns = np.fromfile(file, np.int32, entries)
            matrix = csr(np.fromfile(file, np.float32), columns, starts, (rows, width))
        return matrix, np.fromfile(folder / "numbers", np.float64)


def _write(path: Path, *arrays: Array) -> None:
    with path.open("wb") as file:
        for array in arrays:
            file.write(np.ascontiguousarray(array).data)


def _read(path: Path, dtype: DTypeLike) -> Array:
    """Mapping saves a copy, but holds the file open, so the many small results are read."""
    is_large = path.stat().st_size >= _MAPPED_BYTES
    return np.asarray(np.memmap(path, dtype, "c")) if is_large else np.fromfile(path, dtype)


def matrix_file(problem: Problem) -> Path:
    """Written once; every engine process maps this one file."""

    def write(path: Path) -> None:
        X = problem.X
        header = np.array([*X.shape, X.nnz], np.int64)
        _write(path, header, X.indptr.astype(np.int64), np.asarray(X.indices, np.int32), X.data)

    return problem.memo.get("engine matrix", KeptFile).path(write)


def products_in_engine(problem: Problem, weights: Array) -> Array:
    """Models × rows, for ``weights`` of models × features. The engine's lanes are thrice as fast as SciPy."""
    with Scratch() as folder:
        _write(folder / "weights", np.asarray(weights, np.float32))
        run_program(engine_path(), ["--products", matrix_file(problem), "weights", "products"], folder)
        return _read(folder / "products", np.float32).reshape(len(weights), -1)


def mix_in_engine(
    problem: Problem, vectors: Array, start: Array, seed: int, timeout: float
) -> tuple[bool, Array, Array]:
    """Whether it converged, the vectors' weights and the dual variables. mixture_command.cpp describes ``start``."""
    with Scratch() as folder:
        _write(folder / "vectors", vectors)
        _write(folder / "start", start)
        run_program(
            engine_path(), ["--mixture", matrix_file(problem), "vectors", "start", "out", seed], folder, timeout
        )
        converged, vector_weights, alpha = np.split(np.fromfile(folder / "out"), [1, 1 + len(vectors)])
    return bool(converged[0]), vector_weights, alpha


def fit_in_engine(
    method: str,
    problem: Problem,
    points: Sequence[Sequence[float]],
    seed: int,
    timeout: float | None,
    guesses: Array | None = None,
) -> list[Solution]:
    """One process for all ``points``. ``guesses`` are each point's first labels, for the method ``restarts``."""
    matrix = matrix_file(problem)
    record = np.dtype(
        [
            ("point", np.int64),
            ("converged", np.int64),
            ("objective", np.float64),
            ("b", np.float64),
            ("w", np.float32, (problem.X.shape[1],)),
            ("products", np.float32, (problem.X.shape[0],)),
            ("guesses", np.int8, (len(problem.unlabelled),)),
        ]
    )
    with Scratch() as folder:
        _write(folder / "labels", problem.y.astype(np.int8))
        _write(folder / "points", np.array(points, np.float64))
        if guesses is not None:
            _write(folder / "guesses", guesses.astype(np.int8))
        run_program(engine_path(), ["--batch", method, matrix, "labels", "points", "fits", seed], folder, timeout)
        records = _read(folder / "fits", record)
    return [
        Solution(
            LinearModel(fit["w"], float(fit["b"])),
            float(fit["objective"]),
            bool(fit["converged"]),
            fit["guesses"],
            fit["products"],
        )
        for fit in (records[position] for position in np.argsort(records["point"]))
    ]
