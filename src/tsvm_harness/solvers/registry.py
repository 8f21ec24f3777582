"""Solvers by name. A new solver is one module and one line here."""

from ..support.checks import one_of
from ..support.files import PathLike
from .contract import Solver
from .svmlin import MultiSwitch

SOLVERS: dict[str, type[Solver]] = {solver.name: solver for solver in (MultiSwitch,)}


def make_solver(name: str, binary: PathLike | None = None) -> Solver:
    return SOLVERS[one_of("solver", name, SOLVERS)](binary)
