"""The manifests of third-party solvers, and where their builds are kept."""

import os
import tomllib
from pathlib import Path
from typing import Any

from ...core.files import cache_folder
from ...runtime.location import engine_path


def installed_file(name: str) -> Path:
    return engine_path().parents[1] / "vendor" / name


def manifest(name: str) -> dict[str, Any]:
    return tomllib.loads(installed_file(f"{name}.toml").read_text())


def homes(name: str) -> list[Path]:
    """Where a build may be; a new one goes to the first. A checkout keeps its own under vendor/."""
    cached, in_checkout = cache_folder() / "solvers" / name, Path(__file__).parents[4] / "vendor" / name
    if not in_checkout.with_suffix(".toml").is_file():
        return [cached]
    return [cached, in_checkout] if os.environ.get("HARNESS_CACHE") else [in_checkout, cached]


def built_program(name: str, program: str) -> Path | None:
    return next((home / program for home in homes(name) if (home / program).is_file()), None)


def built_folder(name: str) -> Path | None:
    """The first build that has every program of the manifest; one by an earlier release may lack some."""
    programs = manifest(name)["build"]["programs"]
    return next((home for home in homes(name) if all((home / program).is_file() for program in programs)), None)
