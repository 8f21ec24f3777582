"""The commands that hide labels: grid, select, baseline and split."""

from typing import Annotated, Any

from typer import Argument, Option

from ..core.errors import InputError
from . import options as flag
from .output import show


def _values(name: str, meaning: str) -> Any:
    return Option(f"--{name}", metavar="a,b", help=f"Values of {name}, {meaning}.")


def grid(
    solver: Annotated[str, Argument(help="A name from `harness solvers`, such as svmlin.")],
    data: flag.Data = None,
    labels: flag.Labels = None,
    test: Annotated[str | None, Option(metavar="FILE", help="Hold-out rows, in place of half of the data.")] = None,
    test_labels: Annotated[str | None, Option(metavar="FILE", help="The labels of a --test examples file.")] = None,
    unlabeled: flag.Unlabeled = "auto",
    positive: flag.Positive = None,
    text: flag.Text = None,
    label: flag.Label = None,
    encoder: flag.Encoders = None,
    kernel: flag.Kernel = "linear",
    gamma: flag.Gamma = None,
    l: Annotated[int | None, Option("--l", help="Labels to keep.  [default: 90]")] = None,
    split: Annotated[str | None, Option(metavar="FILE", help="A letter for each row: L, U or H.")] = None,
    stratify: flag.Stratify = True,
    W: Annotated[str | None, _values("W", "the weight of the norm")] = None,
    U: Annotated[str | None, _values("U", "the weight of the unlabelled rows")] = None,
    R: Annotated[str | None, _values("R", "the positive share of the unlabelled rows")] = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=a,b", help="Values of any parameter; repeatable.")] = None,
    select: flag.Select = "entropy",
    fof_max: flag.FofMax = "auto",
    metric: flag.Metric = "accuracy",
    share: Annotated[float | None, Option(help="The positive share of the unlabelled rows, if you know it.")] = None,
    binary: Annotated[str | None, Option(metavar="PATH", help="Your own build of the original program.")] = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds allowed for each point.")] = 3600,
    out: Annotated[str | None, Option(metavar="DIR", help="The run folder.  [default: under runs/]")] = None,
    seed: flag.Seed = 0,
    jobs: flag.Jobs = None,
    scheduler: flag.Scheduler = None,
    quiet: flag.Quiet = False,
    json: flag.Json = False,
) -> None:
    """Hide labels, search a grid, select without peeking, then score."""
    from ..io.streams import has_table_name, read_meanwhile
    from ..runtime.memory import reuse_freed_blocks

    reuse_freed_blocks()
    if data and jobs != 1 and not has_table_name(data):  # the imports below leave the other cores idle
        read_meanwhile(data)
    from ..experiments.grid import grid_search

    named = [f"{name}={text}" for name, text in (("W", W), ("U", U), ("R", R)) if text is not None]
    result = grid_search(
        solver,
        data,
        labels=labels,
        test=test,
        test_labels=test_labels,
        unlabeled=unlabeled,
        positive=positive,
        text=text,
        label=label,
        encoder=encoder,
        kernel=kernel,
        gamma=gamma,
        l=l,
        split=split,
        stratify=stratify,
        param=flag.parameter_values(named + (param or [])),
        select=select,
        fof_max=fof_max,
        metric=metric,
        share=share,
        binary=binary,
        timeout=timeout,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        quiet=quiet,
        out=out,
        runs="runs",
    )
    show(json, result.summary, str(result))


def select(
    run_dirs: Annotated[list[str], Argument(metavar="RUN_DIR...", help="With several, cv or loo picks the best.")],
    select: flag.Select,
    fof_max: flag.FofMax = "auto",
    metric: flag.Metric = "accuracy",
    data: Annotated[str | None, Option(metavar="FILE", help="The run's data, if it has moved.")] = None,
    labels: flag.Labels = None,
    test: Annotated[str | None, Option(metavar="FILE", help="The run's test file, if it has moved.")] = None,
    test_labels: Annotated[str | None, Option(metavar="FILE", help="The labels of a --test examples file.")] = None,
    seed: Annotated[int | None, Option(help="The run's own seed; no other is possible.")] = None,
    jobs: flag.Jobs = None,
    scheduler: flag.Scheduler = None,
    quiet: flag.Quiet = False,
    json: flag.Json = False,
) -> None:
    """Apply another rule to a finished run."""
    from ..experiments.stored_runs import best_tuning, open_run
    from ..selection.rules import rule_options

    rule_options(select, fof_max, metric)
    runs = [
        open_run(
            folder,
            data=data,
            labels=labels,
            test=test,
            test_labels=test_labels,
            jobs=jobs,
            scheduler=scheduler,
            quiet=quiet,
        )
        for folder in run_dirs
    ]
    if seed not in (None, runs[0].seed):
        raise InputError(f"{run_dirs[0]}: its folds follow the run's seed, {runs[0].seed}, so --seed cannot differ")
    if len(runs) == 1:
        runs[0].select(select, fof_max=fof_max, metric=metric)
        show(json, runs[0].summary, str(runs[0]))
        return
    best = best_tuning(runs, select=select, metric=metric)
    tuning = {str(run.run_dir): run.summary["selection"].get("tuning") for run in runs}
    listing = ", ".join(f"{folder} {score or 0:.3f}" for folder, score in tuning.items())
    best.summary["notes"].append(f"Tuning scores: {listing}.")
    show(json, {**best.summary, "tuning": tuning}, str(best))


def baseline(
    data: flag.Data = None,
    labels: flag.Labels = None,
    unlabeled: flag.Unlabeled = "auto",
    positive: flag.Positive = None,
    text: flag.Text = None,
    label: flag.Label = None,
    encoder: flag.Encoders = None,
    l: flag.LabelCounts = flag.POSTS_LABEL_COUNTS,
    trials: Annotated[int, Option(help="Draws of the split.")] = 5,
    stratify: flag.Stratify = True,
    seed: flag.Seed = 0,
    jobs: flag.Jobs = None,
    quiet: flag.Quiet = False,
    json: flag.Json = False,
) -> None:
    """Supervised baselines, and the ceiling that all labels give."""
    from ..experiments import baselines
    from ..report.wording import aligned, percent, table_rows

    sizes = flag.whole_numbers("--l", l)
    table = baselines.baseline(
        data,
        labels=labels,
        unlabeled=unlabeled,
        positive=positive,
        text=text,
        label=label,
        encoder=encoder,
        l=sizes,
        trials=trials,
        stratify=stratify,
        seed=seed,
        jobs=jobs,
        quiet=quiet,
    )
    name, rows = table["data"].iloc[0], table.drop(columns=["data", "trials"])
    show(
        json,
        {
            "data": name,
            "trials": trials,
            "rows": rows.to_dict("records"),
            "ceiling_HO": table["acc_HO"].iloc[-1],
        },
        f"Hold-out accuracy on {name}, mean and standard deviation of {trials} draws",
        aligned(table_rows(rows.assign(sd=rows["sd"].map(percent)))),
    )


def split(
    out: Annotated[str, Option(metavar="DIR", help="Where the files go.")],
    data: flag.Data = None,
    labels: flag.Labels = None,
    unlabeled: flag.Unlabeled = "auto",
    l: Annotated[int, Option("--l", help="Labels to keep.")] = 90,
    format: Annotated[str, Option(metavar="svmlin|svmlight|universvm", help="The program to write for.")] = "svmlin",
    stratify: flag.Stratify = True,
    seed: flag.Seed = 0,
    jobs: Annotated[int | None, Option(hidden=True)] = None,
    quiet: Annotated[bool, Option(hidden=True)] = False,
    json: flag.Json = False,
) -> None:
    """Write the blog's L, U and hold-out input files."""
    from ..core.checks import one_of
    from ..experiments.splits import FORMATS, make_split

    one_of("format", format, FORMATS)
    drawn = make_split(data, labels=labels, unlabeled=unlabeled, l=l, stratify=stratify, seed=seed)
    files = drawn.write_inputs(out, format=format)
    u, held_out = len(drawn.unlabelled), len(drawn.holdout)
    show(
        json,
        {
            "data": drawn.data.name,
            "generated": drawn.data.generated,
            "l": l,
            "u": u,
            "n_HO": held_out,
            "files": files,
        },
        str(drawn),
        "\n".join(map(str, files)),
    )
