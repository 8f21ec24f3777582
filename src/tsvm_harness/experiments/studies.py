"""``study``: the RealSSL protocol, or a comparison of selection rules, over many data sets and draws."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.checks import MAX_SEED, as_list, one_of, valid_seed, whole_number
from ..core.errors import InputError
from ..core.files import PathLike
from ..core.imports import slow_import
from ..io.dataset import Dataset
from ..io.load import Data, load_data
from ..io.reading import Marker
from ..io.writers import write_csv
from ..runtime.executors import make_executor
from ..search.run_folder import choose_folder, claimed
from ..selection.metrics import METRICS, metric_name
from ..selection.rules import RULES
from ..solvers.registry import make_solver
from .splits import draw_split
from .study_tables import means_by_data, overall_means, with_gains
from .study_trials import AUTO, BASELINE, UNTUNED, realssl_trial, require_pool, rules_trial
from .trial_jobs import Job, run_jobs

_COLUMNS = ["data", "l", "u", "metric", "trial", "method", "tuning", "transductive", "test"]
_EXTRA_COLUMNS = ["low", "high", "seconds", "chosen", "redraws"]
_SVM = "svm"


@dataclass(frozen=True, eq=False)
class StudyResult:
    """``table`` has a row for each trial and method, ``means`` for each data set, and ``overall`` for all together."""

    table: pd.DataFrame = field(repr=False)
    means: pd.DataFrame = field(repr=False)
    overall: pd.DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    run_dir: Path | None


def study(
    data: Data | Sequence[Data] = None,
    *,
    labels: PathLike | None = None,
    unlabeled: Marker = "auto",
    l: int | Sequence[int] | None = None,
    u: int | Sequence[int] | None = None,
    trials: int = 10,
    metric: str | Sequence[str] | None = None,
    solvers: str | Sequence[str] | None = None,
    rules: str | Sequence[str] | None = None,
    stratify: bool = True,
    balanced: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    quiet: bool = False,
    out: PathLike | None = None,
    runs: PathLike | None = None,
) -> StudyResult:
    """The arguments are the flags of ``harness study``. ``data`` is one data set, a list, or a folder of files.

    The study's folder is ``out``, or one under ``runs``. With neither, nothing is written.
    """
    plan = _plan(l, u, metric, solvers, rules)
    plan |= {"draw": "balanced" if balanced else "stratified" if stratify else "random", "seed": valid_seed(seed)}
    numbers = range(whole_number("trials", trials, 1, min(MAX_SEED - seed + 1, 100_000)))
    executor = make_executor(jobs, scheduler, client)
    datasets = _datasets(data, labels, unlabeled)
    work = [job for position, dataset in enumerate(datasets) for job in _jobs(position, dataset, plan, numbers)]

    identity = {"data": [dataset.checksum for dataset in datasets], **plan}
    kind = "rules" if plan["rules"] else "realssl"
    folder = choose_folder(out, runs, f"study-{kind}", identity)
    facts = {"study": kind, "data": [dataset.title for dataset in datasets], "trials": trials}
    with closing(executor), ExitStack() as stack:
        facts["programs"] = {name: str(executor.ask(make_solver(name).program)) for name in plan["solvers"]}
        if folder:
            stack.enter_context(claimed(folder, "study", identity, facts))
        table = pd.DataFrame(run_jobs(work, executor, folder, quiet=quiet), columns=_COLUMNS + _EXTRA_COLUMNS)
        table = table.astype(dict.fromkeys(["tuning", "transductive", "test", "low", "high", "seconds"], float))
        setting, reference = (["l"], BASELINE) if plan["rules"] else (["metric", "l", "u"], _SVM)
        gains = with_gains(table, setting, reference)
        means = means_by_data(gains, setting)
        overall = overall_means(gains, means, setting)
        summary = {**facts, **plan, "setting": setting, "reference": reference, "run_dir": folder and str(folder)}
        summary |= {"redraws": int(table.drop_duplicates(["data", "l", "trial"])["redraws"].sum())}
        summary |= {"overall": overall.to_dict("records"), "means": means.to_dict("records")}
        if folder:
            for name, rows in {"results": table, "means": means, "overall": overall}.items():
                write_csv(folder / f"{name}.csv", rows)
            slow_import("tsvm_harness.report.study_report").write_study_report(folder, summary, means, overall)
    return StudyResult(table, means, overall, summary, folder)


def _plan(l: Any, u: Any, metric: Any, solvers: Any, rules: Any) -> dict[str, Any]:
    """The checked settings, with each kind of study's defaults."""

    def listed(name: str, given: Any, default: list[Any]) -> list[Any]:
        if not (values := default if given is None else as_list(given)) and given is not None:
            raise InputError(f"{name} needs at least one value")
        return values

    chosen_rules = [one_of("rule", rule, [*RULES, AUTO, UNTUNED]) for rule in listed("rules", rules, [])]
    metrics = as_list(map(metric_name, listed("metric", metric, ["accuracy"] if chosen_rules else list(METRICS))))
    names = listed("solvers", solvers, ["svmlin"] if chosen_rules else ["svmlin", "manifold"])
    if chosen_rules and u is not None:
        raise InputError("--u does not go with --rules: on the blog's split, U is the rest of the training half")
    if chosen_rules and len(metrics) > 1:
        raise InputError("--rules takes one --metric, for cv and loo to maximise")
    for name in names:
        make_solver(name)
    return {
        "l": sorted(whole_number("l", size, 2) for size in listed("l", l, [20, 90] if chosen_rules else [10, 100])),
        "u": sorted(whole_number("u", size, 1) for size in listed("u", u, [] if chosen_rules else [100, 1000])),
        "metrics": metrics,
        "solvers": names if chosen_rules else as_list([_SVM, *names]),
        "rules": chosen_rules,
    }


def _datasets(data: Any, labels: PathLike | None, unlabeled: Marker) -> list[Dataset]:
    arrays = isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | Path | Dataset | tuple)
    sources = []
    for source in data if isinstance(data, list | tuple) and not arrays else [data]:
        is_folder = isinstance(source, str | Path) and Path(source).is_dir()
        sources += sorted(file for file in Path(source).glob("[!.]*") if file.is_file()) if is_folder else [source]
    if not sources:
        raise InputError("the study has no data: the list or folder is empty")
    datasets: list[Dataset] = []
    for source in sources:
        dataset = load_data(source, labels=labels, unlabeled=unlabeled)
        taken = any(other.name == dataset.name for other in datasets)
        datasets.append(replace(dataset, name=f"{dataset.name} ({len(datasets) + 1})") if taken else dataset)
    return datasets


def _jobs(position: int, data: Dataset, plan: dict[str, Any], numbers: range) -> list[Job]:
    """Raises here, before any work, if the data is too small."""
    draw, seed, solvers, metrics = plan["draw"], plan["seed"], plan["solvers"], plan["metrics"]
    pool_size = plan["l"][-1] + max(plan["u"], default=0)
    if plan["rules"]:
        draw_split(data, pool_size, seed, draw)
    else:
        require_pool(data, pool_size)
    return [
        Job(
            f"{position}-l{l}-u{u}-{number}.json",
            {"data": data.title, "l": l, "trial": number},
            partial(rules_trial, data, l, draw, seed + number, solvers, plan["rules"], metrics[0])
            if plan["rules"]
            else partial(realssl_trial, data, pool_size, l, u, draw, seed, number, solvers, metrics),
        )
        for l, u, number in product(plan["l"], plan["u"] or ["all"], numbers)
    ]
