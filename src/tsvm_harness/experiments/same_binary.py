"""Keeps a reopened run from mixing the results of two builds of a user's program."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import InputError
from ..core.notices import option
from ..core.problem import LinearModel
from ..runtime.executors import Executor
from ..search.search import Search
from ..selection.candidates import Choice
from ..solvers.contract import Solver

T = TypeVar("T")


@dataclass
class SameBinary(Executor):
    """An executor that fits nothing with another binary than the run's.

    Parameters
    ----------
    executor : Executor
        Runs the tasks. The binary is looked for on its machines.
    solver : Solver
        The run's solver.
    sha256 : str or None
        The binary's checksum in the manifest, or None if the run had no ``binary``.
    folder : Path
        The run folder, for the message.
    """

    executor: Executor
    solver: Solver
    sha256: str | None
    folder: Path

    def check(self, *, may_be_missing: bool) -> None:
        """Raises InputError if the binary has changed."""
        if self.sha256 is None:
            return
        try:
            _, path, sha256 = self.executor.ask(self.solver.identify)
        except InputError:
            if may_be_missing:
                return
            raise
        if sha256 != self.sha256:
            raise InputError(
                f"{self.folder}: holds a run that differs in its binary: {path} has changed since; "
                f"restore the program, or run the grid again with another {option('out')}"
            )

    def run(self, tasks: Sequence["partial[T]"], receive: Callable[[int, T], None]) -> None:
        if tasks:
            self.check(may_be_missing=False)
        self.executor.run(tasks, receive)

    def ask(self, question: Callable[[], T]) -> T:
        return self.executor.ask(question)

    def close(self) -> None:
        self.executor.close()


class SameBinarySearch(Search):
    """Refuses to select once the binary has changed. Without the binary, stored fits can still be used."""

    executor: SameBinary

    def select(self, *arguments: Any, **options: Any) -> tuple[Choice, LinearModel]:
        self.executor.check(may_be_missing=True)
        return super().select(*arguments, **options)
