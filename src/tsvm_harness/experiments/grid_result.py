"""A finished grid: its table, its selections, and the files of its run folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.files import to_json, write_text
from ..core.notices import notice
from ..core.problem import LinearModel
from ..io.writers import write_csv
from ..model.model import Model
from ..report.grid_report import write_grid_report
from ..search.run_folder import locked
from ..search.search import Search
from ..selection.candidates import OBJECTIVE_LIMIT, PRINTED_OBJECTIVE_LIMIT, SUPERVISED, Choice, RuleOptions
from ..selection.class_share import ClassShare
from ..selection.rules import RULES, rule_options
from .splits import Split
from .truth import Trial

_COLUMN_ORDER = (
    *("status", "objective", "acc_L", "entropy", "margin", "pos_U", "seconds", "acc_U", "acc_HO", "pos_HO"),
    *("sd_U", "one_class", "stop", "cause", "program"),
)


class GridResult:
    """``table`` has one row a point. ``model`` and ``summary`` are those of the last rule applied."""

    model: Model
    summary: dict[str, Any]

    def __init__(
        self, split: Split, trial: Trial, search: Search, share: Callable[[], ClassShare], run_dir: Path | None
    ) -> None:
        self.split = split
        self.run_dir = run_dir
        self._trial = trial
        self.seed = search.settings.seed
        self._search = search
        self._find_share = share

    def __getattr__(self, name: str) -> Any:
        if name in ("model", "summary"):
            raise AttributeError(f"this run has no {name} until a rule is applied; call select() first")
        raise AttributeError(name)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with closing(self._search.executor), locked(self.run_dir) if self.run_dir else nullcontext():
            yield

    @property
    def table(self) -> pd.DataFrame:
        with nullcontext() if "_table" in vars(self) else self._working():
            return self._table

    @cached_property
    def _table(self) -> pd.DataFrame:
        table = self._search.table
        columns = [*self._search.points[0], *(name for name in _COLUMN_ORDER if name in table)]
        return table[columns].assign(data=self.split.data.title)

    def select(
        self, rule: str = "entropy", *, fof_max: float | str | None = OBJECTIVE_LIMIT, metric: str = "accuracy"
    ) -> Model:
        """Applies a rule, fitting only what is not stored yet, and updates the run folder."""
        options = rule_options(rule, fof_max, metric)
        with self._working():
            self.finish(rule, options)
        return self.model

    def finish(self, rule: str, options: RuleOptions) -> None:
        """Internal: the caller holds the folder's lock."""
        table = self._table
        if self.run_dir:
            write_csv(self.run_dir / "results.csv", table)
        failed = table[table["status"] != "ok"]
        if 0 < len(failed) < len(table):
            notice(f"{len(failed)} of {len(table)} points failed; the first: {failed['cause'].iloc[0]}")
        choice, linear = self._search.select(rule, replace(options, share=self._share))
        self.summary = self._summarise(rule, choice, linear) | {"limits": self._picks_by_limit(rule, options)}
        data = self.split.data
        origin = {
            key: self.summary[key] for key in ("data", "generated", "solver", "program", "rule", "statement", "seed")
        }
        origin["parameters"] = None if choice.point is None else self._search.points[choice.point]
        widened = linear.widened(self._trial.columns, data.X.shape[1])
        self.model = Model.binary(widened, data.classes, index_base=data.index_base, origin=origin)
        if self.run_dir:
            self.model.save(self.run_dir / f"model-{rule}.tsvm")
            write_text(self.run_dir / f"selection-{rule}.json", to_json(self.summary, indent=1))
            write_grid_report(self.run_dir / "report.html", self.summary, table, choice)

    @cached_property
    def _share(self) -> ClassShare:
        return self._find_share()

    @cached_property
    def _references(self) -> dict[str, float | None]:
        supervised = self._search.supervised
        on_holdout = self._trial.evaluate(supervised)
        return {
            "baseline_HO": on_holdout.get("acc_HO"),
            "baseline_U": on_holdout.get("acc_U"),
            "ceiling_HO": self._trial.ceiling(),
            "true_share_HO": self._trial.truth.holdout_share,
        }

    def _picks_by_limit(self, rule: str, options: RuleOptions) -> list[dict[str, Any]]:
        """The rule's pick under the limit in use, under the one that the post prints, and under none."""
        search = self._search
        if not (RULES[rule].limits_objective and search.solver.objective_is_svmlins and len(self.split.unlabelled)):
            return []
        picks = []
        for limit in dict.fromkeys([options.fof_max, PRINTED_OBJECTIVE_LIMIT, None]):
            choice, linear = search.select(rule, replace(options, fof_max=limit))
            picks.append(
                {
                    "fof_max": limit,
                    "passing": int((self._table["objective"] <= (limit or float("inf"))).sum()),
                    "point": choice.point,
                    "parameters": None if choice.point is None else search.points[choice.point],
                    "models": len(choice.factors),
                    "acc_HO": self._trial.evaluate(linear).get("acc_HO"),
                }
            )
        return picks

    def _summarise(self, rule: str, choice: Choice, linear: LinearModel) -> dict[str, Any]:
        table, data = self._table, self.split.data
        row = {} if choice.point is None else {"point": choice.point, **table.loc[choice.point].to_dict()}
        return {
            "data": data.name,
            "generated": data.generated,
            "solver": self._search.solver.name,
            "program": " and ".join(table["program"].unique()),
            "rule": rule,
            "seed": self.seed,
            "l": len(self.split.labelled),
            "u": len(self.split.unlabelled),
            "n_HO": len(self._trial.truth.holdout_signs),
            "parameters": list(self._search.points[0]),
            "n_points": len(table),
            "n_failed": int((table["status"] != "ok").sum()),
            "run_dir": self.run_dir and str(self.run_dir),
            **self._references,
            "best_HO": float(table["acc_HO"].max()) if "acc_HO" in table else None,
            "selected": {"acc_HO": None} | self._trial.evaluate(linear) | row,
            "statement": choice.statement,
            "supervised": self._search.solver.supervised or list(choice.factors) == [SUPERVISED],
            "share": self._share.summary(),
            "notes": choice.notes + self._share_notes(),
            "selection": choice.details,
        }

    def _share_notes(self) -> list[str]:
        share, table = self._share, self._table
        if (
            share.differs
            and "R" in table
            and (table["R"].min() > share.high + 0.01 or table["R"].max() < share.low - 0.01)
        ):
            return [f"Every R of this grid is far from the positive share of U; try --share {share.value:.2f}."]
        return []
