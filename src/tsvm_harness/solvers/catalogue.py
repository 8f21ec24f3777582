"""Which solvers can run here, and building those that cannot yet."""

from functools import partial
from pathlib import Path

import numpy as np

from ..core.checks import one_of
from ..core.errors import HarnessError, InputError, SolverError
from ..core.files import PathLike
from ..core.matrices import as_matrix
from ..core.notices import notice
from ..core.problem import Problem
from .contract import Settings
from .external.build import build
from .external.vendor import built_folder, homes
from .registry import SOLVERS

BUILDABLE = ("svmlight", "liblinear")


def list_solvers() -> list[dict[str, str | bool | None]]:
    """For each solver: its program, version and licence, and the command that supplies it if it is missing."""
    rows: list[dict[str, str | bool | None]] = []
    for name, solver in SOLVERS.items():
        try:
            program, missing = solver().program(), False
        except InputError:
            program, missing = solver.usual_program(), True
        facts = {"program": program.name, "version": program.version, "licence": program.licence}
        rows.append(
            {
                "solver": name,
                **facts,
                "available": not missing,
                "command": f"harness solvers build {name}" if missing else None,
            }
        )
    return rows


def build_solver(name: str, *, archive: PathLike | None = None) -> dict[str, Path]:
    """Compiles ``svmlight``, ``liblinear`` or ``all``, and returns the folder of each."""
    if name in ("svmlin", "svmlin-da", "universvm"):
        raise InputError(f"{name} needs no build: the engine runs in its place, and --binary takes your own original")
    names = BUILDABLE if one_of("solver to build", name, (*BUILDABLE, "all")) == "all" else (name,)
    if archive is not None and len(names) > 1:
        raise InputError("--archive holds one solver's source, so name that solver")
    return {each: build(each, archive, partial(_smoke_test, each)) for each in names}


def program_folders() -> dict[str, Path]:
    """Finds the programs that ``build_solver`` makes, with a notice for those that it has yet to make.

    Returns
    -------
    dict
        For each solver, the folder where its programs are or will be.
    """
    folders = {name: built_folder(name) for name in BUILDABLE}
    for name, folder in folders.items():
        if folder is None:
            notice(f"programs of {name} are missing; run `harness solvers build {name}`")
    return {name: folder or homes(name)[0] for name, folder in folders.items()}


def _smoke_test(name: str, program: Path) -> None:
    problem = Problem(as_matrix([[1, 0], [0, 1], [0.9, 0.1], [0.1, 0.9]]), np.array([1, -1, 0, 0], np.int8))
    (outcome,) = SOLVERS[name](program).solve(problem, [{"c": 10, "R": 0.5}], Settings(timeout=60))
    if isinstance(outcome, SolverError):
        raise HarnessError(f"the new {name} failed its smoke test: {outcome}")
    if np.sign(outcome.model.scores(problem.X)).tolist() != [1, -1, 1, -1]:
        raise HarnessError(f"the new {name} failed its smoke test: it mislabels four easy rows")
