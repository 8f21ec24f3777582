"""One solver's grid on one Problem: fit what is missing, keep it, and let rules choose."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import SolverError
from ..core.notices import notice, progress
from ..core.problem import LinearModel, Problem, Solution
from ..runtime.executors import Executor, LocalExecutor
from ..selection.candidates import SUPERVISED, Candidates, Choice, OutOfFold, RuleOptions
from ..selection.folds import FOLDS, Fold, fewer_folds, make_folds
from ..selection.rules import RULES
from ..solvers.contract import Point, Settings, Solver
from ..solvers.supervised import baseline_model
from .store import MemoryStore, Store
from .tasks import Columns, Observer, fit_fold, fit_points, held_out_scores, spread

MAX_KEPT_WEIGHT_BYTES = 256 << 20  # past this, the chosen points are fitted again and no weights are stored
BLIND_COLUMNS = ["objective", "acc_L", "entropy", "margin", "pos_U", "sd_U", "one_class"]
_FITS = "batches"

Job = Callable[[list[Point]], "partial[Columns]"]


@dataclass(eq=False)
class Search:
    problem: Problem
    solver: Solver
    points: list[Point]
    settings: Settings = field(default_factory=Settings)
    _: KW_ONLY
    executor: Executor = field(default_factory=lambda: LocalExecutor(1))
    store: Store = field(default_factory=MemoryStore)
    observer: Observer | None = None
    quiet: bool = True
    retry_failures: bool = False

    @cached_property
    def supervised(self) -> LinearModel:
        return baseline_model(self.problem)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a point, fitted now if the store does not have it."""
        keep_weights = 4 * len(self.points) * self.problem.X.shape[1] <= MAX_KEPT_WEIGHT_BYTES
        self._complete("fitting", {_FITS: lambda points: self._fit_task(points, self.observer, keep_weights)})
        rows = pd.concat([pd.DataFrame(batch) for batch in self.store.batches(_FITS)])
        rows = rows.sort_values("status", key=lambda status: status != "ok", kind="stable").drop_duplicates("point")
        rows = rows.set_index("point").sort_index()
        measured = rows.select_dtypes("number").columns.drop("seconds")
        rows.loc[rows["status"] != "ok", measured] = np.nan
        rows["one_class"] &= rows["status"] == "ok"
        return pd.DataFrame(self.points).rename_axis("point").join(rows)

    def candidates(self, fold_scheme: str | None) -> Candidates:
        fitted = self.table[self.table["status"] == "ok"]
        if fitted.empty:
            first = self.table.iloc[0]
            raise SolverError(first["status"], f"all {len(self.table)} points failed; the first: {first['cause']}")
        return Candidates(
            fitted[[*self.points[0], *BLIND_COLUMNS]],
            self.problem.y[self.problem.labelled],
            [self.solver.regularisation(self.solver.defaults | point) for point in self.points],
            self.solver.objective_is_svmlins,
            lambda: float(spread(self.supervised.scores(self.problem.X)[self.problem.unlabelled])),
            self.out_of_fold(fold_scheme) if fold_scheme else None,
        )

    def select(self, rule: str, options: RuleOptions) -> tuple[Choice, LinearModel]:
        if len(self.problem.unlabelled) == 0:
            return Choice({SUPERVISED: 1.0}, "the supervised model, since no row is unlabelled"), self.supervised
        candidates = self.candidates(RULES[rule].fold_scheme)
        choice = RULES[rule].choose(candidates, options)
        if candidates.out_of_fold and rule != "loo" and candidates.out_of_fold.folds < FOLDS:
            choice = replace(choice, notes=[*choice.notes, fewer_folds(candidates.out_of_fold.folds)])
        model = self.combine(choice.factors)
        positive = model.scores(self.problem.X) > 0
        if positive.all() or not positive.any():
            choice = replace(choice, notes=[*choice.notes, "The selected model predicts one class for every row."])
        return choice, model

    def out_of_fold(self, scheme: str) -> OutOfFold | None:
        folds = make_folds(self.problem, scheme, self.settings.seed)
        if not folds:
            return None
        sections = {f"folds/{scheme}-{len(folds)}/{number}": fold for number, fold in enumerate(folds)}
        self._complete("cross-validating", {name: partial(self._fold_task, fold) for name, fold in sections.items()})
        scores, spreads = np.full((2, len(self.points) + 1, len(self.problem.labelled)), np.nan)
        for section, fold in sections.items():
            for batch in (*self.store.batches(section), self._supervised_batch(fold)):
                fitted = batch["status"] == "ok"
                cells = np.ix_(batch["point"][fitted], fold.held_out)
                scores[cells], spreads[cells] = batch["scores"][fitted], batch["sd_U"][fitted, np.newaxis]
        return OutOfFold(scores, spreads, len(folds))

    def combine(self, factors: dict[int, float]) -> LinearModel:
        """Σ factor × model, from stored weights; points whose weights were not kept are fitted again."""
        wanted = set(factors) - {SUPERVISED}
        sums: dict[int, tuple[Any, float]] = {}

        def take(batch: Columns) -> None:
            usable = (batch["status"] == "ok") & np.isin(batch["point"], list(wanted))
            if "w" in batch and usable.any():
                numbers = batch["point"][usable].tolist()
                wanted.difference_update(numbers)
                multipliers = np.array([factors[number] for number in numbers])
                sums[numbers[0]] = (multipliers @ batch["w"][usable], float(multipliers @ batch["b"][usable]))

        for stored in self.store.batches(_FITS, weights_of=wanted):
            take(stored)
        self._run("refitting", [(lambda points: self._fit_task(points, None, True), wanted.copy(), take)])
        if wanted:
            raise SolverError("error", f"the chosen point {self.points[min(wanted)]} failed when fitted again")
        if SUPERVISED in factors:
            sums[SUPERVISED] = (
                factors[SUPERVISED] * self.supervised.w,
                factors[SUPERVISED] * self.supervised.b,
            )
        weights, biases = zip(*(sums[first] for first in sorted(sums)), strict=True)  # in a fixed order
        return LinearModel(np.sum(weights, axis=0).astype(np.float32), sum(biases))

    def _supervised_batch(self, fold: Fold) -> Columns:
        fit = Solution(baseline_model(fold.training(self.problem)), np.nan)
        return held_out_scores(self.problem, fold, [fit]) | {"point": np.array([SUPERVISED])}

    def _fit_task(self, points: list[Point], observer: Observer | None, keep_weights: bool) -> "partial[Columns]":
        return partial(fit_points, self.problem, self.solver, points, self.settings, observer, keep_weights)

    def _fold_task(self, fold: Fold, points: list[Point]) -> "partial[Columns]":
        return partial(fit_fold, self.problem, fold, self.solver, points, self.settings)

    def _missing(self, section: str) -> set[int]:
        missing = set(range(len(self.points)))
        for batch in self.store.batches(section):
            missing -= set(batch["point"][(batch["status"] == "ok") | (not self.retry_failures)].tolist())
        return missing

    def _complete(self, title: str, jobs: dict[str, Job]) -> None:
        """Runs, for each section of the store, its job on the points that the section lacks."""
        work = [(job, self._missing(section), partial(self.store.add, section)) for section, job in jobs.items()]
        total = len(jobs) * len(self.points)
        if (done := total - sum(len(numbers) for _, numbers, _ in work)) and not self.quiet:
            notice(f"{title}: {done:,} of {total:,} fits are already in the run folder")
        self._run(title, list(work))

    def _run(self, title: str, work: list[tuple[Job, Collection[int], Callable[[Columns], None]]]) -> None:
        tasks, receivers = [], []
        for job, numbers, receiver in work:
            ordered = np.array(sorted(numbers), np.int64)
            for batch in self.solver.batches([self.points[number] for number in ordered]):
                tasks.append(job([self.points[number] for number in ordered[batch]]))
                receivers.append((receiver, ordered[batch]))
        with progress(title, sum(len(numbers) for _, numbers in receivers), quiet=self.quiet) as advance:

            def receive(position: int, columns: Columns) -> None:
                receiver, numbers = receivers[position]
                receiver(columns | {"point": numbers})
                advance(len(numbers))

            self.executor.run(tasks, receive)
