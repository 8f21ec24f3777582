"""One way in for named data sets, files and arrays."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..core.errors import InputError
from ..core.files import PathLike
from ..core.labels import find_unlabelled
from ..core.matrices import as_matrix, with_width
from ..core.notices import notice, option
from .dataset import Dataset
from .reading import Marker
from .real_sim import UnavailableError, load_real_sim
from .sparse_text import layout_of, mark_file_labels, read_pair, read_rows, rebased
from .streams import has_table_name, plain_name
from .synthetic import generate

Data: TypeAlias = Dataset | PathLike | tuple[Any, Any] | None


def load_data(data: Data = None, *, labels: PathLike | None = None, unlabeled: Marker = "auto") -> Dataset:
    """Load a named data set, a sparse file or arrays, for the experiments.

    Parameters
    ----------
    data : str, path, tuple of (X, y) or Dataset, optional
        ``"real-sim"``, which is downloaded once; ``"synthetic"``, which is generated; an SVMlight-format or SvmLin
        examples file; or a matrix and its labels. The default is real-sim or, with a notice, synthetic where real-sim
        cannot be had.
    labels : path, optional
        The labels of a SvmLin examples file.
    unlabeled : number, str or None, default="auto"
        The label that marks unlabelled rows. With None or ``"none"``, no label does.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> th.load_data(load_digits(n_class=2, return_X_y=True))
    arrays: 360 rows, 64 features
    <BLANKLINE>
    Class  Rows
    1       182
    0       178
    """
    if isinstance(data, Dataset):
        return data
    if isinstance(data, tuple):
        return _from_arrays(*data, unlabeled=unlabeled)
    if data not in (None, "real-sim", "synthetic"):
        return read_file(data or "", labels, unlabeled)
    if labels is not None:
        raise InputError(f"{option('labels')} goes with an examples file, given by {option('data')}")
    if data != "synthetic":
        try:
            return load_real_sim()
        except UnavailableError as error:
            if data is not None:
                raise
            notice(f"{error}\nRunning on 'synthetic' instead: generated data, which says nothing about real text.")
    return replace(generate(), source={"data": "synthetic"})


def read_file(path: PathLike, labels: PathLike | None, unlabeled: Marker, like: Dataset | None = None) -> Dataset:
    """With ``like``, the file gets the columns of that training set."""
    try:
        X, y = read_rows(path, "labelled") if labels is None else read_pair(path, labels)
    except InputError as error:
        if labels is None and str(error).endswith("the row has no label") and not has_table_name(path):
            advice = f"give each unlabelled row a number that is no class, and name it with {option('unlabeled')}"
            if layout_of(path) == "examples":
                advice = f"a SvmLin examples file needs its labels file too ({option('labels')})"
            raise InputError(f"{error}; {advice}") from None
        if has_table_name(path):
            raise InputError(f"{error}; this takes SVMlight-format rows, and a table goes to `harness fit`") from None
        raise
    index_base = like.index_base if like else int(X.nnz == 0 or X.indices.min() > 0)
    X, ignored = rebased(X, index_base)
    if like:
        X, beyond = with_width(X, like.X.shape[1])
        if ignored + beyond:
            notice(f"{path}: ignored {ignored + beyond:,} values whose index is not in the training data")
    name = plain_name(path)
    return Dataset(
        name.stem if name.suffix in (".svm", ".dat", ".txt") else name.name,
        X,
        mark_file_labels(y, unlabeled, str(labels or path), svmlin=labels is not None),
        index_base,
        {
            "data": str(Path(path).absolute()),
            "labels": str(Path(labels).absolute()) if labels else None,
            "unlabeled": unlabeled,
        },
    )


def _from_arrays(X: Any, y: Any, *, unlabeled: Marker) -> Dataset:
    matrix, labels = as_matrix(X), np.asarray(y, dtype=object)
    if labels.shape != matrix.shape[:1]:
        raise InputError(f"X has {matrix.shape[0]} rows, but y has the shape {labels.shape}")
    missing, _ = find_unlabelled(y if isinstance(y, np.ndarray) else labels, unlabeled)
    return Dataset("arrays", matrix, np.where(missing, None, labels))  # type: ignore[call-overload]
