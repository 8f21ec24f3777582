"""``grid_search``: hide labels, search a grid, select without peeking, and only then score."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from ..core.checks import as_list, valid_seed
from ..core.errors import InputError
from ..core.files import PathLike
from ..core.matrices import checksum
from ..core.notices import notice, option
from ..features.encoders.encoder import EncoderNames
from ..features.kernel import named_kernel
from ..io.dataset import Dataset
from ..io.load import Data, load_data, load_test
from ..io.reading import ColumnChoice, ColumnName, Marker
from ..runtime.executors import make_executor
from ..search.grids import blend_grid
from ..search.run_folder import choose_folder, claimed, folder_stem, read_manifest
from ..search.search import Search
from ..search.store import FolderStore, MemoryStore
from ..selection.class_share import find_share
from ..selection.rules import rule_options
from ..solvers.contract import (
    DEFAULT_TIMEOUT,
    POSITIVE,
    SHARE,
    Grid,
    Settings,
    points_of,
    warn_unless_unit_rows,
)
from ..solvers.registry import make_solver
from .grid_result import GridResult, apply_first_rule
from .splits import DEFAULT_L, Split, draw_split, given_split, read_split
from .truth import Trial, test_checksum

Values: TypeAlias = float | Sequence[float] | None


def grid_search(
    solver: str = "svmlin",
    data: Data = None,
    *,
    labels: PathLike | None = None,
    test: PathLike | None = None,
    test_labels: PathLike | None = None,
    unlabeled: Marker = "auto",
    positive: str | float | None = None,
    text: ColumnChoice = None,
    label: ColumnName | None = None,
    encoder: EncoderNames = None,
    kernel: str = "linear",
    gamma: float | None = None,
    l: int | None = None,
    split: Split | PathLike | None = None,
    stratify: bool = True,
    W: Values = None,
    U: Values = None,
    R: Values = None,
    param: Mapping[str, Any] | None = None,
    select: str = "entropy",
    fof_max: float | str | None = "auto",
    metric: str = "accuracy",
    share: float | None = None,
    binary: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    quiet: bool = False,
    out: PathLike | None = None,
    runs: PathLike | None = None,
) -> GridResult:
    """Hide labels, fit a solver's grid, select without peeking, and only then score.

    Parameters
    ----------
    solver : str, default="svmlin"
        A name from :func:`list_solvers`.
    data : str, path, DataFrame, tuple of (X, y) or Dataset, optional
        Rows of two classes, as for :func:`load_data`. Partly labelled data is used as it is. The default is real-sim.
    labels : path, optional
        The labels of a SvmLin examples file.
    test : path, optional
        Hold-out rows, in place of half of the data.
    test_labels : path, optional
        The labels of ``test``, if it is a SvmLin examples file.
    unlabeled : number, "auto" or None, default="auto"
        The label that marks unlabelled rows.
    positive : label, optional
        Set this class against all the others. Data with more than two classes needs it.
    text : str, int or list of them, optional
        A table's columns of text. Found from the table by default.
    label : str or int, optional
        A table's column of labels, likewise.
    encoder : str, path or list of them, optional
        Pretrained encoders, as for :func:`fit`. Their vectors stand beside a table's words.
    kernel : {"linear", "rbf"}, default="linear"
        With ``"rbf"``, a Nyström map of the training rows comes first, and the weights are on its features.
    gamma : float, optional
        The kernel is exp(−gamma ‖x − x′‖²). By default it is above 1/e for a tenth of the pairs of rows.
    l : int, optional
        The number of labels to keep. The default is 90.
    split : Split or path, optional
        A split to use, or a file with L, U or H for each row. Drawn from ``seed`` by default.
    stratify : bool, default=True
        Draw the labelled rows with the data's class share. If False, draw them at random.
    W, U, R : float or sequence of float, optional
        Values of the weight of the norm, the weight of the unlabelled rows, and their positive share. A parameter
        without values keeps those of the solver's default grid.
    param : dict, optional
        Values for any of the solver's parameters, by name. They are joined with ``W``, ``U`` and ``R``.
    select : {"entropy", "entropy-average", "cv", "loo", "blend"}, default="entropy"
        The selection rule. No rule sees a hidden label.
    fof_max : float, "auto" or None, default="auto"
        The entropy rules keep the points whose final objective is at most this. None sets no limit.
        ``"auto"`` is the blog's 0.1 or, with a kernel, the least objective among the points with U ≥ 1.
    metric : {"accuracy", "maxf1", "auroc"}, default="accuracy"
        What ``cv`` and ``loo`` maximise.
    share : float, optional
        The positive share of the unlabelled rows, if you know it. It centres the default values of R.
    binary : path, optional
        Your own build of the original program.
    timeout : float, default=3600
        Seconds allowed for each point.
    seed : int, default=0
        One seed gives one result, for any number of jobs.
    jobs : int, optional
        Parallel jobs. The default is all cores.
    scheduler : str, optional
        The address of a Dask scheduler to run on.
    client : dask.distributed.Client, optional
        A cluster to run on, in place of ``scheduler``.
    quiet : bool, default=False
        Show no progress.
    out : path, optional
        The run folder. Points that it already holds are not fitted again.
    runs : path, optional
        Without ``out``, a folder in which to make one named after the settings. With neither, nothing is written.

    Returns
    -------
    GridResult
        Every point's figures, and the selected model.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.preprocessing import normalize
    >>> X, y = load_digits(n_class=2, return_X_y=True)
    >>> result = th.grid_search("svmlin", (normalize(X), y), l=20, W=[0.001, 0.01], U=1, R=0.5, quiet=True)
    >>> result.table["W"].tolist()
    [0.001, 0.01]
    """
    program = make_solver(solver, binary)
    given = program.checked_values(_joined(param or {}, W=W, U=U, R=R))
    options = rule_options(select, fof_max, metric)
    rbf = named_kernel(kernel, gamma)
    share = None if share is None else SHARE.checked("share", share)
    settings = Settings(valid_seed(seed), POSITIVE.checked("timeout", timeout))
    executor = make_executor(jobs, scheduler, client)
    if test is None and test_labels is not None:
        raise InputError(f"{option('test_labels')} goes with {option('test')}")

    with closing(executor):
        program_name, binary_path, binary_checksum = executor.ask(program.identify)
        dataset = load_data(
            split.data if data is None and isinstance(split, Split) else data,
            labels=labels,
            unlabeled=unlabeled,
            positive=positive,
            text=text,
            label=label,
            encoder=encoder,
            quiet=quiet,
        )
        test_set = None if test is None else load_test(test, test_labels, unlabeled, dataset)
        chosen_split = _choose_split(dataset, split, l=l, seed=seed, stratify=stratify, test=test_set)
        program.check_size(len(chosen_split.training))
        trial = Trial.of(chosen_split, test_set, rbf, seed)
        warn_unless_unit_rows(trial.problem)
        class_share = cache(partial(find_share, trial.problem, seed, share))
        defaults: list[Callable[[], Grid]] = [
            lambda: program.default_grid(share or trial.problem.labelled_share) | given,
            lambda: blend_grid(program, trial.problem, class_share()) | given,
        ]
        grid = _grid_for(out, *(defaults[::-1] if select == "blend" else defaults))

        identity = {
            "data_checksum": dataset.checksum,
            "split": checksum(chosen_split.roles.astype("S1")),
            "test_data": test_set and test_checksum(test_set, trial),
            "solver": solver,
            "binary": binary_checksum,
            "grid": _listed(grid),
            "seed": seed,
        } | ({"kernel": asdict(rbf)} if rbf else {})
        stem = folder_stem(dataset.name, solver, f"l{len(chosen_split.labelled)}")
        folder = choose_folder(out, runs, stem, identity)
        description = {
            "data": {"name": dataset.name, "generated": dataset.generated, "source": dataset.source},
            "test": test_set and test_set.source,
            "program": program_name,
            "binary": binary_path,
            "timeout": settings.timeout,
            "share": share,
        }
        with claimed(folder, "run", identity, description) if folder else nullcontext():
            if folder:
                chosen_split.save(folder / "split.txt")
            store = FolderStore(folder) if folder else MemoryStore()
            search = Search(
                trial.problem,
                program,
                points_of(grid),
                settings,
                executor=executor,
                store=store,
                observer=trial.truth,
                quiet=quiet,
                retry_failures=True,
            )
            result = GridResult(chosen_split, trial=trial, search=search, share=class_share, run_dir=folder)
            apply_first_rule(result, select, options)
    return result


def _joined(param: Mapping[str, Values], **named: Values) -> dict[str, Values]:
    """A parameter that is given both ways gets all its values, the named ones first, as on the command line."""
    joined = dict(param)
    for name, values in named.items():
        if values is not None:
            joined[name] = as_list(values) + as_list(param.get(name, []))
    return joined


def _grid_for(out: PathLike | None, usual: Callable[[], Grid], other: Callable[[], Grid]) -> Grid:
    """The rule's usual grid, unless the folder holds the other: a change of rule alone makes no different run."""
    grid = usual()
    if out is not None and Path(out, "manifest.json").exists():
        stored = read_manifest(Path(out), "run").get("identity", {}).get("grid")
        if stored != _listed(grid) and stored == _listed(alternative := other()):
            return alternative
    return grid


def _listed(grid: Grid) -> list[list[Any]]:
    """As a manifest holds it."""
    return [[name, values] for name, values in grid.items()]


def _choose_split(
    data: Dataset,
    split: Split | PathLike | None,
    *,
    l: int | None,
    seed: int,
    stratify: bool,
    test: Dataset | None,
) -> Split:
    if split is None and data.signs.all():
        draw = "stratified" if stratify else "random"
        drawn = draw_split(data, DEFAULT_L if l is None else l, seed, draw, hold_out=test is None)
        if drawn.redraws:
            notice(f"{drawn.redraws} random draws of the labelled rows lacked a class and were drawn again")
        return drawn
    if isinstance(split, Split):
        if len(split.roles) != len(data.y):
            raise InputError(f"the split has {len(split.roles):,} rows, but {data.name} has {len(data.y):,}")
        chosen = Split(data, split.roles)
    else:
        chosen = given_split(data) if split is None else read_split(split, data)
    if l is not None and l != len(chosen.labelled):
        notice(
            f"l = {l} is ignored: the {'data' if split is None else 'split'} fixes {len(chosen.labelled)} labelled rows"
        )
    if test and len(chosen.holdout):
        notice("the test file takes the place of the split's hold-out rows")
    return chosen
