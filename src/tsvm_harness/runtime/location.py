"""Where programs are. Light on imports: ``harness svmlin`` needs nothing else."""

import os
import shutil
import sys
from pathlib import Path

from ..core.errors import HarnessError, InputError


def engine_path() -> Path:
    # An editable install keeps the Python files in the checkout and the engine in site-packages.
    packages = [Path(__file__).parents[1], *(Path(entry, "tsvm_harness") for entry in sys.path)]
    for package in packages:
        if (engine := package / "bin" / "tsvm-engine").is_file():
            return engine.absolute()
    raise HarnessError("the engine is missing; reinstall tsvm-harness with pip, which compiles it")


def user_binary(name: str) -> Path:
    """A program that the user named by its path, or by a name on PATH."""
    path = Path(name).expanduser()
    if not path.is_file() and (found := shutil.which(name)):
        path = Path(found)
    if not path.is_file():
        raise InputError(f"{name}: no such program; give the path of an executable")
    if not os.access(path, os.X_OK):
        raise InputError(f"{name}: the file is not executable")
    return path.absolute()
