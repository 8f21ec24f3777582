"""S4VM (Li and Zhou 2015): labels that gain most over the supervised SVM under the worst of many good separators."""

from typing import ClassVar

import numpy as np

from ..core.imports import slow_import
from ..core.matrices import Array
from ..core.problem import Problem, Solution
from ..runtime.engine import fit_in_engine
from .contract import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    Grid,
    Point,
    PointwiseSolver,
    Range,
    Settings,
    shares_around,
    top_share,
)
from .mixture import fit_mixture
from .programs import Program, engine_program
from .supervised import baseline_model
from .svmlin import supervised_in_engine, tsvm_objective

_SHARE_SLACK = 0.05  # the paper's balance of 0.1 on the mean label
_MOST_NOISE = 2  # of a start's random direction, against the SVM's scores


def _standard(scores: Array) -> Array:
    standard: Array = (scores - scores.mean()) / (scores.std() or 1)
    return standard


def find_separators(problem: Problem, point: Point, svm_scores: Array, settings: Settings) -> list[Solution]:
    """Local minima from random starts, clustered by their labels; each cluster gives its lowest."""
    rng, count = np.random.default_rng([settings.seed, 4]), int(point["restarts"])
    rows, slack = problem.X[problem.unlabelled], min(_SHARE_SLACK, point["R"] / 2, (1 - point["R"]) / 2)
    shares, starts = point["R"] + rng.uniform(-slack, slack, count), []
    centre = _standard(svm_scores)
    for share, noise in zip(shares, np.linspace(0, _MOST_NOISE, count), strict=True):
        direction = rows.T @ rng.standard_normal(rows.shape[0], np.float32)  # of rows, so it follows their clusters
        starts.append(top_share(centre + noise * _standard(rows @ direction), share))
    points = [[point["W"], point["U"], share, len(svm_scores)] for share in shares]
    fits = fit_in_engine("restarts", problem, points, settings.seed, settings.timeout, np.array(starts))
    if count <= point["T"]:
        return fits
    hierarchy = slow_import("scipy.cluster.hierarchy")
    clusters = hierarchy.fcluster(
        hierarchy.ward(np.array([fit.guesses for fit in fits], float)), point["T"], "maxclust"
    )
    return [
        min((fits[k] for k in np.flatnonzero(clusters == each)), key=lambda fit: fit.objective)
        for each in np.unique(clusters)
    ]


def safest_labels(svm: Array, separators: Array, risk: float, urgency: Array) -> Array:
    """Maximises the least, over the separators, of rows gained − risk × rows lost against the labels ``svm``.

    Rows on which all separators take the same sides are interchangeable, so the linear program counts how many
    of each such group to flip; those of highest ``urgency`` go first.
    """
    patterns, groups, sizes = np.unique((separators != svm).T, axis=0, return_inverse=True, return_counts=True)
    gains = np.where(patterns, 1, -risk).T  # separators × groups, for one flip
    tie_break = 1e-3 / len(svm) / (1 + risk) * gains.mean(axis=0)
    solution = slow_import("scipy.optimize").linprog(
        -np.append(tie_break, 1),
        A_ub=np.column_stack([-gains, np.ones(len(gains))]),
        b_ub=np.zeros(len(gains)),
        bounds=[*((0, size) for size in sizes), (None, None)],
    )
    flips, labels = np.round(solution.x[:-1]).astype(int), svm.copy()
    if (gains @ flips).min() >= 0:
        for group in np.flatnonzero(flips):
            members = np.flatnonzero(groups.ravel() == group)
            labels[members[np.argsort(-urgency[members], kind="stable")[: flips[group]]]] *= -1
    return labels


class SafeSvm(PointwiseSolver):
    """W, U and R are SvmLin's. ``T`` separators are kept of ``restarts``, and ``lam`` weighs a lost row."""

    name = "s4vm"
    parameters: ClassVar[dict[str, Range]] = {
        "W": POSITIVE,
        "U": NON_NEGATIVE,
        "R": SHARE,
        "T": COUNT,
        "restarts": COUNT,
        "lam": Range("a number from 1 to 1000", lambda value: 1 <= value <= 1000),
    }
    defaults: ClassVar[Point] = {"T": 10, "restarts": 32, "lam": 3}

    @classmethod
    def usual_program(cls) -> Program:
        return engine_program()

    def default_grid(self, share: float) -> Grid:
        return {"W": [1e-4, 1e-3], "U": [1], "R": shares_around(share, 1, 0.04)}

    def regularisation(self, point: Point) -> tuple[float, ...]:
        return point["W"], -point["U"]

    def fit_point(self, problem: Problem, point: Point, settings: Settings) -> Solution:
        if point["U"] == 0 or len(problem.unlabelled) == 0:
            return supervised_in_engine(problem, point, settings)
        supervised, rows = baseline_model(problem), problem.X[problem.unlabelled]
        scores = supervised.scores(rows)
        svm = np.where(scores > 0, 1, -1).astype(np.int8)
        separators = find_separators(problem, point, scores, settings)
        against = -svm * np.sum([fit.model.scores(rows) for fit in separators], axis=0)
        labels = safest_labels(svm, np.array([fit.guesses for fit in separators]), point["lam"], against)
        if np.array_equal(labels, svm):
            return Solution(supervised, tsvm_objective(problem, point, supervised), guesses=svm)
        taught = fit_mixture(problem, point, labels[np.newaxis], settings)  # the model for new rows
        return Solution(taught.model, tsvm_objective(problem, point, taught.model), taught.converged, labels)
