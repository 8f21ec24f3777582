"""One trial of a study. Each returns its rows of the results, one for each method and metric."""

import time
from dataclasses import dataclass

import numpy as np

from ..auto.fit import fit_model
from ..auto.pool import Pool
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.problem import LinearModel
from ..core.schema import Inputs
from ..estimators.named import ESTIMATORS
from ..features.kernel import Rbf
from ..io.dataset import Dataset
from ..model.model import Model
from ..search.grids import blend_grid, with_shares
from ..search.search import Search
from ..selection.candidates import RuleOptions
from ..selection.class_share import ClassShare, find_share
from ..selection.cross_validation import best_tuning
from ..selection.metrics import METRICS
from ..selection.rules import RULES
from ..solvers.contract import Settings, Solver, points_of
from ..solvers.registry import make_solver
from ..solvers.supervised import baseline_model
from .splits import Split, draw_labelled, draw_split, draw_with_share, require_truth
from .trial_jobs import Row
from .truth import Trial

AUTO, UNTUNED = "auto", "untuned"
BASELINE, CEILING, BEST_TUNING = "baseline", "ceiling", "best tuning"
_FIXED_SHARES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]  # RealSSL's grids do not depend on the data


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A study's checked settings. Its fields, in this order, are part of the folder's identity."""

    l: list[int]
    u: list[int]
    metrics: list[str]
    solvers: list[str]
    rules: list[str]  # empty in the RealSSL study
    draw: str
    seed: int
    kernel: Rbf | None = None

    @property
    def pool_size(self) -> int:
        """The rows that the largest trial trains on."""
        return max(self.l) + max(self.u, default=0)


def _scored(trial: Trial, model: LinearModel | Model, metric: str = "accuracy") -> Row:
    problem, truth = trial.problem, trial.truth
    parts = {
        "transductive": (problem.X[problem.unlabelled], truth.unlabelled_signs),
        "test": (truth.holdout_X, truth.holdout_signs),
    }
    score = model.decision_function if isinstance(model, Model) else model.scores
    scores = {
        name: float(METRICS[metric](score(X)[np.newaxis], signs)[0])
        for name, (X, signs) in parts.items()
        if signs is not None
    }
    return {"metric": metric, **scores}


def require_pool(data: Dataset, size: int) -> None:
    if size > len(require_truth(data)) - 2:
        raise InputError(
            f"{data.name} has {len(data.y):,} rows: too few for a pool of max(l) + max(u) = {size:,} and a test set"
        )


def _realssl_split(data: Dataset, plan: Plan, *, l: int, u: int, number: int) -> Split:
    """The pool follows from the study's seed alone. A trial keeps its L as u grows."""
    truth, everything = data.signs, np.arange(len(data.y))
    pool = draw_with_share(
        data, everything, plan.pool_size, float(np.mean(truth > 0)), np.random.default_rng(plan.seed)
    )
    rng = np.random.default_rng([plan.seed, number, l])
    labelled, redraws = draw_labelled(data, pool, l, plan.draw, rng)
    unlabelled, test = rng.permutation(np.setdiff1d(pool, labelled))[:u], np.setdiff1d(everything, pool)
    rows = np.concatenate([labelled, unlabelled, test])
    roles = np.repeat(["L", "U", "H"], [l, u, len(test)])
    return Split(Dataset(data.name, data.X[rows], data.y[rows], positive=data.positive), roles, redraws)


def realssl_trial(data: Dataset, plan: Plan, l: int, u: int, number: int) -> list[Row]:
    solvers, metrics = plan.solvers, plan.metrics
    split = _realssl_split(data, plan, l=l, u=u, number=number)
    trial, rows = Trial.of(split, None, plan.kernel, plan.seed + number), []
    for solver in map(make_solver, solvers):
        started, own = time.perf_counter(), []
        points = points_of(with_shares(solver.short_grid(0.5), _FIXED_SHARES))
        search = Search(trial.problem, solver, points, Settings(plan.seed + number))
        for metric in metrics:
            choice, model = search.select("cv", RuleOptions(metric=metric, with_supervised=False))
            own.append({"method": solver.name, "tuning": choice.details.get("tuning"), **_scored(trial, model, metric)})
        rows += [row | {"seconds": time.perf_counter() - started} for row in own]
    supervised = [make_solver(name).supervised for name in solvers]
    for metric in metrics:
        rivals = [row for row in rows if row["metric"] == metric]
        best = rivals[best_tuning([np.nan if row["tuning"] is None else row["tuning"] for row in rivals], supervised)]
        rows.append(
            best | {"method": BEST_TUNING, "chosen": best["method"], "seconds": sum(row["seconds"] for row in rivals)}
        )
    return [row | {"u": u, "redraws": split.redraws} for row in rows]


def _selected(trial: Trial, solver: Solver, rule: str, *, metric: str, share: ClassShare, seed: int) -> Row:
    problem = trial.problem
    grid = blend_grid(solver, problem, share) if RULES[rule].fold_scheme else solver.short_grid(share.labelled)
    search = Search(problem, solver, points_of(grid), Settings(seed))
    choice, model = search.select(rule, RuleOptions(metric=metric, share=share, kernel=bool(trial.kernel_steps)))
    return {"tuning": choice.details.get("tuning"), **_scored(trial, model)}


def _untuned(trial: Trial, solver: Solver) -> Row:
    """The solver's estimator at its defaults."""
    if solver.name == "svm":
        return _scored(trial, baseline_model(trial.problem))
    fitted = ESTIMATORS[solver.name]().set_params(unlabeled=0).fit(trial.problem.X, trial.problem.y)
    return _scored(trial, LinearModel(fitted.coef_[0], fitted.intercept_[0]))


def rules_trial(data: Dataset, plan: Plan, l: int, number: int) -> list[Row]:
    """On the split that ``harness grid`` draws with the study's seed plus ``number``."""
    seed, solvers, rules, metric = plan.seed + number, plan.solvers, plan.rules, plan.metrics[0]
    split = draw_split(data, l, seed, plan.draw)
    trial = Trial.of(split, None, plan.kernel, seed)
    problem, plain_rules = trial.problem, [rule for rule in rules if rule != AUTO]
    rows = [{"method": BASELINE, **_scored(trial, baseline_model(problem))}]
    share = find_share(problem, seed)
    for solver in map(make_solver, solvers):
        for rule in plain_rules:
            started = time.perf_counter()
            row = (
                _untuned(trial, solver)
                if rule == UNTUNED
                else _selected(trial, solver, rule, metric=metric, share=share, seed=seed)
            )
            method = rule if len(solvers) == 1 else f"{solver.name} {rule}"
            rows.append(row | {"method": method, "seconds": time.perf_counter() - started})
    if AUTO in rules:
        started, labels = time.perf_counter(), Labels.of(problem.y, problem.y == 0)
        fit = fit_model(Pool.of(Inputs(numbers=problem.X), seed=seed), labels)
        row = {"method": AUTO, "seconds": time.perf_counter() - started}
        if fit.accuracy:
            row |= {"tuning": fit.accuracy.value, "low": fit.accuracy.low, "high": fit.accuracy.high}
        rows.append(row | _scored(trial, fit.model))
    rows.append({"method": CEILING, "metric": "accuracy", "test": trial.ceiling()})
    return [row | {"u": len(problem.unlabelled), "redraws": split.redraws} for row in rows]
