"""``harness solvers``."""

import os
from typing import Annotated

import typer

from . import options as flag
from .output import show

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def solvers(context: typer.Context, json: flag.Json = False) -> None:
    """List the solvers and their programs, or build one."""
    if context.invoked_subcommand is not None:
        return
    from ..report.wording import aligned
    from ..solvers.catalogue import list_solvers

    rows = list_solvers()
    columns = ("solver", "program", "version", "licence")
    lines = [
        (*(str(row[name]) for name in columns), "ready" if row["available"] else f"run: {row['command']}")
        for row in rows
    ]
    originals = (
        "The engine runs in place of the original SvmLin and UniverSVM; --binary PATH runs your own build of them."
    )
    show(json, {"solvers": rows}, aligned([(*columns, "state"), *lines], left=5), originals)


@app.command()
def build(
    name: Annotated[str, typer.Argument(help="svmlight (non-commercial use only), liblinear or all.")],
    archive: Annotated[str | None, typer.Option(metavar="FILE", help="The source package, to build offline.")] = None,
    json: flag.Json = False,
) -> None:
    """Download pinned source from your package index, check its SHA-256, compile it, and test it."""
    from ..solvers.catalogue import build_solver

    built = build_solver(name, archive=archive)
    show(json, {"built": built}, "\n".join(f"Built {solver} in {folder}" for solver, folder in built.items()))


@app.command()
def path(json: flag.Json = False) -> None:
    """Print the folders of the built programs, in the form that PATH takes."""
    from ..solvers.catalogue import program_folders

    folders = program_folders()
    show(json, {"folders": folders}, os.pathsep.join(map(str, folders.values())))
