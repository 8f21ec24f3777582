"""Transductive SVMs for a few labelled rows and many unlabelled ones.

Only the names in ``__all__`` are public. They load on first use, so the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.load import load_data as load_data
    from .errors import HarnessError as HarnessError
    from .errors import InputError as InputError
    from .errors import SolverError as SolverError
    from .experiments.baselines import baseline as baseline
    from .experiments.grid import grid_search as grid_search
    from .experiments.splits import make_split as make_split
    from .model.model import Model as Model
    from .model.model import load_model as load_model

_HOMES = {
    "HarnessError": "errors",
    "InputError": "errors",
    "Model": "model.model",
    "SolverError": "errors",
    "baseline": "experiments.baselines",
    "grid_search": "experiments.grid",
    "load_data": "data.load",
    "load_model": "model.model",
    "make_split": "experiments.splits",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
