"""Transductive SVMs for a few labelled rows and many unlabelled ones.

Only the names in ``__all__`` are public. They load on first use, so the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.fitting import fit as fit
    from .api.predicting import predict as predict
    from .api.suggesting import suggest as suggest
    from .core.errors import HarnessError as HarnessError
    from .core.errors import InputError as InputError
    from .core.errors import SolverError as SolverError
    from .estimators.auto import AutoS3VM as AutoS3VM
    from .estimators.named import QNS3VM as QNS3VM
    from .estimators.named import S4VM as S4VM
    from .estimators.named import LibLinear as LibLinear
    from .estimators.named import ManifoldSVM as ManifoldSVM
    from .estimators.named import SVMlight as SVMlight
    from .estimators.named import SvmLin as SvmLin
    from .estimators.named import UniverSVM as UniverSVM
    from .estimators.named import WellSVM as WellSVM
    from .estimators.splitter import LabelledKFold as LabelledKFold
    from .experiments.baselines import baseline as baseline
    from .experiments.grid import grid_search as grid_search
    from .experiments.reproduction import reproduce as reproduce
    from .experiments.splits import make_split as make_split
    from .experiments.stored_runs import best_tuning as best_tuning
    from .experiments.stored_runs import open_run as open_run
    from .experiments.studies import study as study
    from .io.load import load_data as load_data
    from .model.model import Model as Model
    from .model.model import load_model as load_model
    from .solvers.catalogue import build_solver as build_solver
    from .solvers.catalogue import list_solvers as list_solvers

_HOMES = {
    "AutoS3VM": "estimators.auto",
    "HarnessError": "core.errors",
    "InputError": "core.errors",
    "LabelledKFold": "estimators.splitter",
    "LibLinear": "estimators.named",
    "ManifoldSVM": "estimators.named",
    "Model": "model.model",
    "QNS3VM": "estimators.named",
    "S4VM": "estimators.named",
    "SVMlight": "estimators.named",
    "SolverError": "core.errors",
    "SvmLin": "estimators.named",
    "UniverSVM": "estimators.named",
    "WellSVM": "estimators.named",
    "baseline": "experiments.baselines",
    "best_tuning": "experiments.stored_runs",
    "build_solver": "solvers.catalogue",
    "fit": "api.fitting",
    "grid_search": "experiments.grid",
    "list_solvers": "solvers.catalogue",
    "load_data": "io.load",
    "load_model": "model.model",
    "make_split": "experiments.splits",
    "open_run": "experiments.stored_runs",
    "predict": "api.predicting",
    "reproduce": "experiments.reproduction",
    "study": "experiments.studies",
    "suggest": "api.suggesting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
