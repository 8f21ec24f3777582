"""Many independent trials: run those that a folder lacks, and keep each as it finishes."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from ..core.errors import SolverError
from ..core.files import to_json, write_text
from ..core.notices import notice, progress
from ..runtime.executors import Executor

Row: TypeAlias = dict[str, Any]  # as a trial's JSON file holds it


@dataclass(frozen=True)
class Job:
    """``name`` is that of its file, and ``place`` holds the columns that all its rows share."""

    name: str
    place: Row
    task: "partial[list[Row]]"


def run_jobs(work: list[Job], executor: Executor, folder: Path | None, *, quiet: bool) -> list[Row]:
    """The rows of all jobs, in order. A trial in which a solver fails is left out, with a notice."""
    done: dict[str, list[Row]] = {}
    for job in work if folder else ():
        with suppress(FileNotFoundError, ValueError, TypeError):  # a damaged trial is run again
            done[job.name] = list(map(dict, json.loads(Path(folder or "", "trials", job.name).read_bytes())))
    if done and not quiet:
        notice(f"{len(done):,} of {len(work):,} trials are already in the folder")
    missing = [job for job in work if job.name not in done]
    with progress("trials", len(missing), quiet=quiet) as advance:

        def receive(position: int, rows: list[Row] | SolverError) -> None:
            job = missing[position]
            if isinstance(rows, SolverError):  # the whole trial goes, so that the comparisons stay paired
                notice(f"left out trial {job.place['trial']} of {job.place['data']} at l = {job.place['l']}: {rows}")
            else:
                done[job.name] = rows
                if folder:
                    write_text(folder / "trials" / job.name, to_json(rows))
            advance(1)

        executor.run([partial(_attempt, job.task.func, *job.task.args) for job in missing], receive)
    if not done:
        raise SolverError("error", "a solver failed in every trial")
    return [job.place | row for job in work for row in done.get(job.name, [])]


def _attempt(trial: Callable[..., list[Row]], *arguments: Any) -> list[Row] | SolverError:
    try:
        return trial(*arguments)
    except SolverError as error:
        return error
