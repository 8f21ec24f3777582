"""``fit``: a partly labelled file to the best model that we can make."""

import os
import sys
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..auto.decision import METRICS
from ..auto.fitting import select_model
from ..auto.pool import Pool
from ..auto.selection import Selection
from ..core.checks import one_of, valid_seed
from ..core.display import Section, Summarised
from ..core.errors import InputError
from ..core.files import PathLike, is_standard_output
from ..core.notices import notice, option
from ..features.encoders.encoder import EncoderNames, named_encoders
from ..io.reading import ColumnChoice, ColumnName, Marker, Reading, Source
from ..io.training import Training, read_training
from ..io.writers import check_output
from ..model.explaining import strongest_features
from ..model.model import Model, encoders_of
from ..report.fit_report import class_table, fit_sections, write_fit_report
from ..runtime.engine import engine_name
from ..runtime.executors import Runtime, make_executor
from ..selection.class_share import Shares, given_shares
from .findings import estimates, rows_to_look_at, warnings_about


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(Summarised):
    """The result of :func:`fit`.

    Attributes
    ----------
    model : Model
        The model to save and apply.
    summary : dict
        What ``harness fit --json`` prints.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> sorted(th.fit("examples/tickets.csv", quiet=True).summary["accuracy"])
    ['high', 'low', 'value']
    """

    model: Model
    summary: dict[str, Any]

    @property
    def per_class(self) -> pd.DataFrame:
        """Each class's out-of-fold precision and recall, and its share of all rows, with 90 % intervals.

        Returns
        -------
        pandas.DataFrame
            Indexed by class. A figure is NaN where the labels are too few.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> th.fit("examples/tickets.csv", quiet=True).per_class["labelled"].tolist()
        [6, 6, 6]
        """
        return class_table(self.summary)

    @property
    def doubtful(self) -> pd.DataFrame:
        """The labelled rows that the other rows contradict, the most doubtful first.

        Returns
        -------
        pandas.DataFrame
            ``index`` counts the data rows from 0, and ``row`` is the number that a spreadsheet shows.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> list(th.fit("examples/tickets.csv", quiet=True).doubtful)
        ['index', 'row', 'label', 'predicted', 'probability', 'text']
        """
        rows = self.summary["doubtful"]
        path = ["path"] if rows and "path" in rows[0] else []
        return pd.DataFrame(rows, columns=["index", "row", "label", "predicted", "probability", "text", *path])

    def _sections(self) -> list[Section | str]:
        return fit_sections(self.summary)


def fit(
    file: Source,
    *,
    labels: PathLike | None = None,
    text: ColumnChoice = None,
    numeric: ColumnChoice = None,
    label: ColumnName | None = None,
    unlabeled: Marker = "auto",
    share: Shares = None,
    encoder: EncoderNames = None,
    metric: str = "accuracy",
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    quiet: bool = False,
    out: PathLike | None = None,
    report: PathLike | None = None,
) -> FitResult:
    """Make the best model that we can from a partly labelled table or sparse file.

    Parameters
    ----------
    file : path or DataFrame
        The rows: a file, a folder of text files, or ``"-"`` for standard input. An empty label means unlabelled.
    labels : path, optional
        The labels of a SvmLin examples file.
    text : str, int or list of them, optional
        The text column: a name, or a position counted from 1. Several are joined. Found from the table by default.
    numeric : str, int or list of them, optional
        Columns of numbers or of vectors, alone or beside ``text``. The default in a table without text.
    label : str or int, optional
        The label column. Found from the table by default.
    unlabeled : str, number or None, default="auto"
        A label that means unlabelled, such as ``"NA"``; None if there is no such label.
    share : float or dict, optional
        Each class's known share of the unlabelled rows; for two classes, that of the one that sorts last.
    encoder : str, path or list of them, optional
        Pretrained sentence encoders to use beside the words: ``"minilm"``, ``"multilingual"``, the name of a
        sentence-transformers model on huggingface.co, or a folder. Without one, nothing is downloaded.
    metric : {"accuracy", "balanced", "f1"}, default="accuracy"
        What the decision is tuned for. ``"balanced"`` (the mean recall) and ``"f1"`` (macro F1) favour rare classes.
    encoding : str, optional
        The file's encoding. Found from the file by default.
    sheet : str, optional
        The sheet of a workbook.
    header : bool, optional
        Whether the table has a row of names. Found from the table by default.
    decimal : {".", ","}, optional
        The decimal mark, where the numbers do not show it.
    separator : str, optional
        What separates the cells, or ``"none"`` to read whole lines. Found from the file by default.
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
        Save the model here.
    report : path, optional
        Write the results here as an HTML page.

    Returns
    -------
    FitResult
        The model, and a summary with its estimated accuracy.

    Examples
    --------
    >>> import pandas as pd, tsvm_harness as th
    >>> result = th.fit(pd.read_csv("examples/tickets.csv"), text="text", label="label", quiet=True)
    >>> result.model.predict(["My parcel is late"]).tolist()
    ['delivery']
    """
    _check_outputs(out, report, file, labels)
    one_of("metric", metric, METRICS)
    seed, executor = valid_seed(seed), make_executor(jobs, scheduler, client)
    reading = Reading(
        text=text,
        numeric=numeric,
        label=label,
        labels=labels,
        unlabeled=unlabeled,
        encoding=encoding,
        sheet=sheet,
        header=header,
        decimal=decimal,
        separator=separator,
    )
    with closing(executor):
        program = executor.ask(engine_name)
        data = read_training(file, reading)
        given_shares(share, data.labels.classes)  # a slip in it should not wait for the encoding
        runtime = Runtime(executor, quiet)
        pool = pool_of(data, encoder, seed, runtime)
        selection = select_model(pool, data.labels, share=share, metric=metric, runtime=runtime)
    result = fit_result(data, pool, selection, {"program": program, "seed": seed, "metric": metric})
    result.summary.update(model=out and str(out), report=report and str(report))
    if out is not None:
        result.model.save(out)
    if report is not None:
        write_fit_report(report, result.summary)
    return result


def fit_result(data: Training, pool: Pool, selection: Selection, settings: Mapping[str, str | int]) -> FitResult:
    """The model with its schema and origin, and the summary. Texts of rows stay out of the model."""
    labels, rows = data.labels, rows_to_look_at(data, pool, selection)
    origin = {
        "data": data.name,
        "rows": len(labels),
        "labelled": len(labels.labelled),
        "unlabelled": len(labels.unlabelled),
        "copies": len(labels) - len(pool.rows) - pool.left_out,
        "classes": dict(zip(map(str, labels.classes), labels.counts.tolist(), strict=True)),
        "columns": data.roles,
        "encoders": [each.place for each in encoders_of(selection.model)],
        **settings,
        "supervised": selection.supervised,
        "statement": selection.statement,
        "basis": "That holds for new rows as far as the labelled ones are a random sample.",
        **estimates(data, selection),
        "notes": warnings_about(data, selection, rows, str(settings["metric"])),
    }
    model = replace(selection.model, index_base=data.index_base, schema=data.schema, origin=origin)
    return FitResult(model, origin | rows | {"strongest": strongest_features(model), "model": None, "report": None})


def pool_of(data: Training, encoder: EncoderNames, seed: int, runtime: Runtime) -> Pool:
    """Everything about the rows that needs no labels."""
    if encoder and data.inputs.texts is None:
        raise InputError(f"{data.name}: {option('encoder')} needs a column of text, and none was taken")
    if not encoder and data.inputs.numbers is None and not runtime.quiet:
        notice(f"a pretrained encoder often gains several points: try {option('encoder', 'minilm')}")
    return Pool(
        data.inputs,
        keep=data.labels.labelled,
        seed=seed,
        standardise=data.schema is not None,
        encoders=named_encoders(encoder),
        runtime=runtime,
    )


def _check_outputs(out: PathLike | None, report: PathLike | None, *inputs: object) -> None:
    for output in (out, report):
        check_output(output, *inputs, table=False)
    if is_standard_output(out) and sys.stdout.isatty():
        raise InputError(f"{out}: a model is not text, and would garble the terminal; name a file, or redirect it")
    if out is not None and report is not None:
        places = {"-" if is_standard_output(each) else os.path.realpath(each) for each in (out, report)}
        if len(places) == 1 and places != {os.devnull}:
            raise InputError(f"{report}: this command already uses that file; choose another name for the report")
