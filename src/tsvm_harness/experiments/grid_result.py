"""A finished grid: its table, its selections, and the files of its run folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..core.display import Section, Summarised
from ..core.files import to_json, write_text
from ..core.notices import notice, option
from ..core.problem import LinearModel
from ..io.writers import write_csv
from ..model.model import Model
from ..report.grid_report import write_grid_report
from ..report.summaries import GridSummary, LimitPick, References
from ..report.wording import grid_sections
from ..search.run_folder import locked
from ..search.search import Search
from ..selection.candidates import PRINTED_OBJECTIVE_LIMIT, SUPERVISED, Choice, RuleOptions
from ..selection.class_share import ClassShare
from ..selection.rules import RULES, rule_options
from .splits import Split
from .truth import Trial

_SHARE_SLACK = 0.01  # one step of R in the post's grid
_ORIGIN_KEYS = ("data", "generated", "solver", "program", "rule", "statement", "seed")
_COLUMN_ORDER = (
    *("status", "objective", "acc_L", "entropy", "margin", "pos_U", "seconds", "acc_U", "acc_HO", "pos_HO"),
    *("sd_U", "one_class", "stop", "cause", "program"),
)


class GridResult(Summarised):
    """The result of :func:`grid_search` or :func:`open_run`, which are the ways to make one.

    Parameters
    ----------
    split : Split
        The labelled, unlabelled and hold-out rows. Kept as an attribute.
    trial, search, share : object
        Internal: the run's rows, its fits, and its estimate of the class share.
    run_dir : pathlib.Path or None
        The run folder. Kept as an attribute.

    Attributes
    ----------
    model : Model
        The pick of the last rule applied. A run that was opened has none until :meth:`select`.
    summary : dict
        What ``harness grid --json`` prints for that rule.
    seed : int
        The seed of the split and the folds.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.preprocessing import normalize
    >>> X, y = load_digits(n_class=2, return_X_y=True)
    >>> result = th.grid_search("svmlin", (normalize(X), y), l=20, W=[0.001, 0.01], U=1, R=0.5, quiet=True)
    >>> result.summary["rule"], len(result.table), result.model.classes.tolist()
    ('entropy', 2, [0, 1])
    """

    model: Model
    summary: GridSummary

    def __init__(
        self, split: Split, *, trial: Trial, search: Search, share: Callable[[], ClassShare], run_dir: Path | None
    ) -> None:
        self.split = split
        self.run_dir = run_dir
        self._trial = trial
        self.seed = search.settings.seed
        self._search = search
        self._find_share = share

    if not TYPE_CHECKING:  # or a type checker would accept any misspelt attribute

        def __getattr__(self, name: str) -> Any:
            if name in ("model", "summary"):
                raise AttributeError(f"this run has no {name} until a rule is applied; call select() first")
            raise AttributeError(name)

    def _sections(self) -> list[Section | str]:
        if "summary" in vars(self):
            return grid_sections(self.summary)
        facts: list[tuple[str, ...]] = [  # without the table, which may still need fits
            ("Data", str(self.split)),
            ("Solver", self._search.solver.name),
            ("Grid", f"{len(self._search.points):,} points"),
            ("Folder", str(self.run_dir)),
        ]
        return [Section(facts, left=2, header=False), "No rule is applied yet; call select()."]

    @contextmanager
    def _working(self) -> Iterator[None]:
        with closing(self._search.executor), locked(self.run_dir) if self.run_dir else nullcontext():
            yield

    @property
    def table(self) -> pd.DataFrame:
        """A DataFrame with a row for each point: its parameters and figures, as in ``results.csv``."""
        with nullcontext() if "_table" in vars(self) else self._working():
            return self._table

    @cached_property
    def _table(self) -> pd.DataFrame:
        table = self._search.table
        columns = [*self._search.points[0], *(name for name in _COLUMN_ORDER if name in table)]
        return table[columns].assign(data=self.split.data.title)

    def select(self, rule: str = "entropy", *, fof_max: float | str | None = "auto", metric: str = "accuracy") -> Model:
        """Apply a rule, fitting only what is not stored yet.

        This updates ``model``, ``summary`` and the run folder.

        Parameters
        ----------
        rule : {"entropy", "entropy-average", "cv", "loo", "blend"}, default="entropy"
            The selection rule. No rule sees a hidden label.
        fof_max : float, "auto" or None, default="auto"
            The entropy rules keep the points whose final objective is at most this. None sets no limit.
            ``"auto"`` is the blog's 0.1 or, with a kernel, the least objective among the points with U ≥ 1.
        metric : {"accuracy", "maxf1", "auroc"}, default="accuracy"
            What ``cv`` and ``loo`` maximise.

        Returns
        -------
        Model
            The rule's pick.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> from sklearn.datasets import load_digits
        >>> from sklearn.preprocessing import normalize
        >>> X, y = load_digits(n_class=2, return_X_y=True)
        >>> result = th.grid_search("svmlin", (normalize(X), y), l=20, W=[0.001, 0.01], U=1, R=0.5, quiet=True)
        >>> result.select("cv").origin["rule"]
        'cv'
        """
        options = rule_options(rule, fof_max, metric)
        with self._working():
            self._apply(rule, options)
        return self.model

    def _apply(self, rule: str, options: RuleOptions) -> None:
        table = self._table
        if self.run_dir:
            write_csv(self.run_dir / "results.csv", table)
        failed = table[table["status"] != "ok"]
        if 0 < len(failed) < len(table):
            notice(f"{len(failed)} of {len(table)} points failed; the first: {failed['cause'].iloc[0]}")
        options = replace(options, share=self._share, kernel=bool(self._trial.kernel_steps))
        choice, linear = self._search.select(rule, options)
        self.summary = self._summarise(rule, options, choice, linear)
        origin = {key: dict(self.summary)[key] for key in _ORIGIN_KEYS}
        origin["parameters"] = None if choice.point is None else self._search.points[choice.point]
        self.model = self._trial.model_of(linear, self.split.data, origin)
        if self.run_dir:
            self.model.save(self.run_dir / f"model-{rule}.tsvm")
            write_text(self.run_dir / f"selection-{rule}.json", to_json(self.summary, indent=1))
            write_grid_report(self.run_dir / "report.html", self.summary, table, choice)

    @cached_property
    def _share(self) -> ClassShare:
        return self._find_share()

    @cached_property
    def _references(self) -> References:
        supervised = self._search.supervised
        on_holdout = self._trial.evaluate(supervised)
        return {
            "baseline_HO": on_holdout.get("acc_HO"),
            "baseline_U": on_holdout.get("acc_U"),
            "ceiling_HO": self._trial.ceiling(),
            "true_share_HO": self._trial.truth.holdout_share,
        }

    def _picks_by_limit(self, rule: str, options: RuleOptions) -> list[LimitPick]:
        """The rule's pick under the limit in use, under the one that the post prints, and under none."""
        search = self._search
        if not (RULES[rule].limits_objective and search.solver.objective_is_svmlins and len(self.split.unlabelled)):
            return []
        picks: list[LimitPick] = []
        in_use = options.objective_limit(search.candidates(None).table)
        for limit in dict.fromkeys([in_use, PRINTED_OBJECTIVE_LIMIT, None]):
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

    def _summarise(self, rule: str, options: RuleOptions, choice: Choice, linear: LinearModel) -> GridSummary:
        table, data = self._table, self.split.data
        row = {} if choice.point is None else {"point": choice.point, **table.loc[choice.point].to_dict()}
        return {
            "data": data.name,
            "generated": data.generated,
            "solver": self._search.solver.name,
            "program": " and ".join(table["program"].unique()),
            "classes": data.classes.tolist(),
            "gamma": self._trial.kernel_steps[0].gamma if self._trial.kernel_steps else None,
            "rule": rule,
            "seed": self.seed,
            "l": len(self.split.labelled),
            "u": len(self.split.unlabelled),
            "n_HO": len(self._trial.truth.holdout_signs),
            "parameters": list(self._search.points[0]),
            "n_points": len(table),
            "n_failed": int((table["status"] != "ok").sum()),
            "run_dir": str(self.run_dir) if self.run_dir else None,
            **self._references,
            "best_HO": float(table["acc_HO"].max()) if "acc_HO" in table else None,
            "selected": {"acc_HO": None} | self._trial.evaluate(linear) | row,
            "statement": choice.statement,
            "supervised": self._search.solver.supervised or list(choice.factors) == [SUPERVISED],
            "share": self._share.summary(),
            "notes": choice.notes + self._share_notes(),
            "selection": choice.details,
            "limits": self._picks_by_limit(rule, options),
        }

    def _share_notes(self) -> list[str]:
        share, table = self._share, self._table
        if (
            share.differs
            and "R" in table
            and (table["R"].min() > share.high + _SHARE_SLACK or table["R"].max() < share.low - _SHARE_SLACK)
        ):
            advice = option("share", round(float(share.value), 2))
            return [f"Every R of this grid is far from the positive share of the unlabelled rows; try {advice}."]
        return []


def apply_first_rule(result: GridResult, rule: str, options: RuleOptions) -> None:
    """As ``result.select``, for a caller that already holds the folder's lock."""
    result._apply(rule, options)
