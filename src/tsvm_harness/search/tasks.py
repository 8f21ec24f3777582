"""The work that goes to an executor: fit one batch, and score it in blocks of bounded memory."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from ..core.errors import SolverError
from ..core.matrices import Array
from ..core.problem import Bulky, LinearModel, Problem, Solution
from ..runtime.engine import LANES, products_in_engine
from ..selection.entropy import label_entropy
from ..selection.folds import Fold
from ..solvers.contract import Outcome, Point, Settings, Solver

Columns: TypeAlias = dict[str, Array]  # one entry a point

_SCORES_AT_ONCE = 1 << 22  # smaller blocks multiply slowly, and larger ones spend their time on page faults
_ENTRIES_FOR_ENGINE = 500_000  # with fewer non-zeros, starting the engine costs more than it saves


class Observer(Bulky, ABC):
    """Adds columns of its own, such as accuracies on hidden labels. Rules never see them."""

    @abstractmethod
    def columns(self, weights: Array, biases: Array, positive_on_unlabelled: Array) -> Columns:
        """``weights`` is points × features, and the decisions are rows × points."""


def products_of(problem: Problem, weights: Array) -> Array:
    """Rows × points: the scores without their biases."""
    in_engine = problem.X.nnz >= _ENTRIES_FOR_ENGINE  # by the matrix alone, so that a point's scores never vary
    return products_in_engine(problem, weights).T if in_engine else problem.X @ np.ascontiguousarray(weights.T)


def score_all(problem: Problem, weights: Array, biases: Array) -> Array:
    """Rows × points. Each point's scores lie together in memory, where sums over the rows are quick."""
    scores: Array = np.add(products_of(problem, weights), biases, dtype=np.float64, order="F")
    return scores


def spread(scores: Array) -> Array:
    deviation: Array = scores.std(axis=0) if len(scores) > 1 else np.ones(scores.shape[1:])
    return deviation


def _stacked(outcomes: Sequence[Outcome], problem: Problem) -> tuple[Array, Array]:
    """Weights and biases; zeros stand in for a failure."""
    nothing = LinearModel(np.zeros(problem.X.shape[1], np.float32), 0)
    models = [outcome.model if isinstance(outcome, Solution) else nothing for outcome in outcomes]
    return np.array([model.w for model in models], np.float32), np.array([model.b for model in models], np.float64)


def _blocks(points: int, problem: Problem) -> Iterator[slice]:
    size = max(LANES // 2, _SCORES_AT_ONCE // max(problem.X.shape) // LANES * LANES)  # so that no lane idles
    return (slice(first, first + size) for first in range(0, points, size))


def _scores(problem: Problem, outcomes: Sequence[Outcome], weights: Array, biases: Array) -> Iterable[Array]:
    """Each point's, on all rows."""
    given = [each.products for each in outcomes if isinstance(each, Solution) and each.products is not None]
    if len(given) < len(outcomes):
        given = list(products_of(problem, weights).T)
    return (np.add(products, bias, dtype=np.float64) for products, bias in zip(given, biases, strict=True))


def _measures(
    problem: Problem, outcomes: Sequence[Outcome], weights: Array, biases: Array, observer: Observer | None
) -> Columns:
    """One point at a time stays in the cache."""
    positive, rows = np.empty((len(weights), len(problem.unlabelled)), bool), []
    is_positive = problem.y[problem.labelled] > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        for f, w, guessed in zip(_scores(problem, outcomes, weights, biases), weights, positive, strict=True):
            on_unlabelled = f.take(problem.unlabelled)
            np.greater(on_unlabelled, 0, out=guessed)
            rows.append(
                {
                    "acc_L": np.count_nonzero((f[problem.labelled] > 0) == is_positive) / np.float64(len(is_positive)),
                    "entropy": label_entropy(on_unlabelled),
                    "margin": 1 / np.float64(np.square(w).sum()),
                    "pos_U": np.count_nonzero(guessed) / np.float64(len(guessed)),
                    "sd_U": spread(on_unlabelled),
                    "one_class": f.min() > 0 or f.max() <= 0,
                }
            )
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return columns | (observer.columns(weights, biases, positive.T) if observer else {})


def _statuses(outcomes: Sequence[Outcome]) -> Columns:
    return {
        "status": np.array([outcome.kind if isinstance(outcome, SolverError) else "ok" for outcome in outcomes]),
        "cause": np.array([str(outcome) if isinstance(outcome, SolverError) else "" for outcome in outcomes]),
    }


def fit_points(
    problem: Problem,
    solver: Solver,
    points: Sequence[Point],
    settings: Settings,
    observer: Observer | None,
    keep_weights: bool,
) -> Columns:
    started = time.perf_counter()
    outcomes = solver.solve(problem, points, settings)
    seconds = (time.perf_counter() - started) / len(points)
    whole = _stacked(outcomes, problem) if keep_weights else None  # else they may be too large to copy at once
    blocks = []
    for block in _blocks(len(outcomes), problem):
        weights, biases = (whole[0][block], whole[1][block]) if whole else _stacked(outcomes[block], problem)
        blocks.append(_measures(problem, outcomes[block], weights, biases, observer))
    fits = [outcome if isinstance(outcome, Solution) else None for outcome in outcomes]
    return {
        **_statuses(outcomes),
        "objective": np.array([fit.objective if fit else np.nan for fit in fits]),
        "stop": np.array([("converged" if fit.converged else "iteration limit") if fit else "" for fit in fits]),
        "seconds": np.full(len(points), seconds),
        "program": np.full(len(points), str(solver.program())),
        **{name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]},
        **(dict(zip("wb", whole, strict=True)) if whole else {}),
    }


def held_out_scores(problem: Problem, fold: Fold, outcomes: Sequence[Outcome]) -> Columns:
    held_out, spreads = [], []
    for block in _blocks(len(outcomes), problem):
        scores = score_all(problem, *_stacked(outcomes[block], problem))
        held_out.append(scores[problem.labelled[fold.held_out]].T)
        spreads.append(spread(scores[problem.unlabelled]))
    return {**_statuses(outcomes), "scores": np.concatenate(held_out), "sd_U": np.concatenate(spreads)}


def fit_fold(problem: Problem, fold: Fold, solver: Solver, points: Sequence[Point], settings: Settings) -> Columns:
    return held_out_scores(problem, fold, solver.solve(fold.training(problem), points, settings))
