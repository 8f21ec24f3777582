"""Which solvers can run here, and building those that cannot yet."""

from functools import partial
from pathlib import Path

import numpy as np

from ..core.checks import one_of
from ..core.errors import HarnessError, InputError, SolverError
from ..core.files import PathLike
from ..core.matrices import as_matrix
from ..core.notices import notice, option
from ..core.problem import Problem
from .contract import Settings
from .external.build import build
from .external.vendor import built_folder, homes
from .registry import SOLVERS

BUILDABLE = ("svmlight", "liblinear")


def list_solvers() -> list[dict[str, str | bool | None]]:
    """List the solvers, and whether each can run here.

    Returns
    -------
    list of dict
        Each has ``solver``, ``program``, ``version``, ``licence``, ``available``, and the ``command`` that supplies a
        missing program.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> {row["solver"]: row["available"] for row in th.list_solvers()}["svmlin"]
    True
    """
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
    """Download a program's pinned source from your package index, check it, compile it and test it.

    Parameters
    ----------
    name : {"svmlight", "liblinear", "all"}
        The solver. SVMlight is for non-commercial use only.
    archive : path, optional
        The source package of one solver, to build offline.

    Returns
    -------
    dict
        For each solver, the folder of its programs.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> folders = th.build_solver("liblinear")  # doctest: +SKIP

    The engine's own solvers need no build:

    >>> th.build_solver("svmlin")
    Traceback (most recent call last):
    tsvm_harness.core.errors.InputError: svmlin needs no build: ...
    """
    if name in ("svmlin", "svmlin-da", "universvm"):
        raise InputError(
            f"{name} needs no build: the engine runs in its place, and {option('binary')} takes your own original"
        )
    names = BUILDABLE if one_of("solver to build", name, (*BUILDABLE, "all")) == "all" else (name,)
    if archive is not None and len(names) > 1:
        raise InputError(f"{option('archive')} holds one solver's source, so name that solver")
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
