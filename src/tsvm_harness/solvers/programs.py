"""Naming the program behind a result. The engine is never passed off as an original."""

from dataclasses import dataclass
from importlib.metadata import version

from ..core.files import harness_version
from ..runtime.engine import engine_name
from ..runtime.location import user_binary
from .external.vendor import manifest


@dataclass(frozen=True)
class Program:
    name: str
    version: str
    licence: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


def engine_program() -> Program:
    return Program("tsvm-harness engine", engine_name().removeprefix("tsvm-harness engine "), "MIT")


def python_program(library: str) -> Program:
    return Program("tsvm-harness in Python", f"{harness_version()} ({library} {version(library)})", "MIT")


def vendor_program(vendor: str) -> Program:
    facts = manifest(vendor)
    return Program(facts["title"], facts["version"], facts["licence"])


def users_program(vendor: str, binary: str) -> Program:
    facts = manifest(vendor)
    return Program(f"the user's {facts['title']} ({user_binary(binary).name})", "", facts["licence"])
