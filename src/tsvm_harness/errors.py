"""The errors, under the path by which programs and warning filters already name them."""

from .core.errors import HarnessError, HarnessWarning, InputError, SolverError

__all__ = ["HarnessError", "HarnessWarning", "InputError", "SolverError"]
