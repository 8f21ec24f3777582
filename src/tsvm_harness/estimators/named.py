"""One estimator for each solver. Throughout, ``R`` is the positive share of the unlabelled rows, and
``None`` takes the labelled share; ``unlabeled`` is the label that marks a row as unlabelled."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from ..core.checks import one_of
from ..core.files import PathLike
from ..solvers.contract import DEFAULT_TIMEOUT, Solver
from ..solvers.registry import make_solver
from .one_point import SolverEstimator

Share: TypeAlias = float | Sequence[float] | None


class SvmLin(SolverEstimator):
    """Sindhwani and Keerthi's TSVM, by ``method="multiswitch"`` or ``"annealing"``.

    ``W`` weighs the norm and ``U`` the unlabelled rows. The engine runs it unless ``binary`` names a SvmLin.
    """

    def __init__(
        self,
        W: float = 1e-3,
        U: float = 1.0,
        R: Share = None,
        *,
        method: str = "multiswitch",
        binary: PathLike | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        random_state: Any = 0,
        unlabeled: Any = "auto",
    ) -> None:
        self.W, self.U, self.R, self.method = W, U, R, method
        self.binary, self.timeout, self.random_state, self.unlabeled = binary, timeout, random_state, unlabeled

    def _solver(self) -> Solver:
        names = {"multiswitch": "svmlin", "annealing": "svmlin-da"}
        return make_solver(names[one_of("method", self.method, names)], self.binary)

    def _point(self) -> dict[str, Any]:
        return {"W": self.W, "U": self.U}


class SVMlight(SolverEstimator):
    """Joachims' TSVM with the cost ``C``. Needs ``harness solvers build svmlight``, or a ``binary``."""

    def __init__(
        self,
        C: float = 10.0,
        R: Share = None,
        *,
        binary: PathLike | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        unlabeled: Any = "auto",
    ) -> None:
        self.C, self.R = C, R
        self.binary, self.timeout, self.unlabeled = binary, timeout, unlabeled

    def _solver(self) -> Solver:
        return make_solver("svmlight", self.binary)

    def _point(self) -> dict[str, Any]:
        return {"c": self.C}


class UniverSVM(SolverEstimator):
    """The linear CCCP TSVM: ``C`` is the cost of a labelled row, ``z`` of an unlabelled one (``None``: C·l/u),
    and ``S`` the ramp. The engine runs it unless ``binary`` names a UniverSVM."""

    def __init__(
        self,
        C: float = 10.0,
        z: float | None = None,
        S: float = -0.3,
        R: Share = None,
        *,
        binary: PathLike | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        random_state: Any = 0,
        unlabeled: Any = "auto",
    ) -> None:
        self.C, self.z, self.S, self.R = C, z, S, R
        self.binary, self.timeout, self.random_state, self.unlabeled = binary, timeout, random_state, unlabeled

    def _solver(self) -> Solver:
        return make_solver("universvm", self.binary)

    def _point(self) -> dict[str, Any]:
        return {"c": self.C, "S": self.S} | ({} if self.z is None else {"z": self.z})


class LibLinear(SolverEstimator):
    """A supervised model: ``loss`` is ``"squared_hinge"``, ``"hinge"`` or ``"logistic"``."""

    def __init__(
        self,
        C: float = 10.0,
        *,
        loss: str = "squared_hinge",
        fit_intercept: bool = False,
        binary: PathLike | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        unlabeled: Any = "auto",
    ) -> None:
        self.C, self.loss, self.fit_intercept = C, loss, fit_intercept
        self.binary, self.timeout, self.unlabeled = binary, timeout, unlabeled

    def _solver(self) -> Solver:
        return make_solver("liblinear", self.binary)

    def _point(self) -> dict[str, Any]:
        kinds = {"squared_hinge": 2, "hinge": 3, "logistic": 0}
        return {"c": self.C, "s": kinds[one_of("loss", self.loss, kinds)], "B": 1 if self.fit_intercept else -1}


class QNS3VM(SolverEstimator):
    """Gieseke's quasi-Newton S3VM: ``lam`` weighs the norm and ``lam_u`` the unlabelled rows."""

    def __init__(self, lam: float = 1e-3, lam_u: float = 1.0, R: Share = None, *, unlabeled: Any = "auto") -> None:
        self.lam, self.lam_u, self.R, self.unlabeled = lam, lam_u, R, unlabeled

    def _solver(self) -> Solver:
        return make_solver("qns3vm")

    def _point(self) -> dict[str, Any]:
        return {"lam": self.lam, "lam_u": self.lam_u}


class ManifoldSVM(SolverEstimator):
    """Manifold regularisation: ``gamma_A`` weighs the norm, and ``gamma_I`` the roughness on a graph of ``k``
    neighbours with Gaussian weights of width ``sigma``."""

    def __init__(
        self,
        gamma_A: float = 1e-3,
        gamma_I: float = 1.0,
        R: Share = None,
        *,
        k: int = 10,
        sigma: float = 0.3,
        unlabeled: Any = "auto",
    ) -> None:
        self.gamma_A, self.gamma_I, self.R = gamma_A, gamma_I, R
        self.k, self.sigma, self.unlabeled = k, sigma, unlabeled

    def _solver(self) -> Solver:
        return make_solver("manifold")

    def _point(self) -> dict[str, Any]:
        return {"gamma_A": self.gamma_A, "gamma_I": self.gamma_I, "k": self.k, "sigma": self.sigma}


class S4VM(SolverEstimator):
    """Li and Zhou's safe S3VM. ``W`` and ``U`` are SvmLin's; ``T`` separators are kept of ``restarts``, and a row
    lost against the supervised SVM counts ``lam`` times a row gained. ``transduction_`` has the safe labels."""

    def __init__(
        self,
        W: float = 1e-3,
        U: float = 1.0,
        R: Share = None,
        *,
        T: int = 10,
        restarts: int = 32,
        lam: float = 3.0,
        random_state: Any = 0,
        unlabeled: Any = "auto",
    ) -> None:
        self.W, self.U, self.R, self.T, self.restarts, self.lam = W, U, R, T, restarts, lam
        self.random_state, self.unlabeled = random_state, unlabeled

    def _solver(self) -> Solver:
        return make_solver("s4vm")

    def _point(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("W", "U", "T", "restarts", "lam")}


class WellSVM(SolverEstimator):
    """The convex relaxation of Li, Tsang, Kwok and Zhou. ``W`` and ``U`` are SvmLin's; ``T`` caps the label vectors."""

    def __init__(
        self,
        W: float = 1e-2,
        U: float = 1.0,
        R: Share = None,
        *,
        T: int = 16,
        random_state: Any = 0,
        unlabeled: Any = "auto",
    ) -> None:
        self.W, self.U, self.R, self.T = W, U, R, T
        self.random_state, self.unlabeled = random_state, unlabeled

    def _solver(self) -> Solver:
        return make_solver("wellsvm")

    def _point(self) -> dict[str, Any]:
        return {"W": self.W, "U": self.U, "T": self.T}


ESTIMATORS: dict[str, Callable[[], SolverEstimator]] = {
    "svmlin": SvmLin,
    "svmlin-da": partial(SvmLin, method="annealing"),
    "universvm": UniverSVM,
    "svmlight": SVMlight,
    "liblinear": LibLinear,
    "qns3vm": QNS3VM,
    "manifold": ManifoldSVM,
    "s4vm": S4VM,
    "wellsvm": WellSVM,
}
