"""The blog's protocol: a hold-out half, a few labelled rows, and the rest unlabelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.checks import as_list, one_of, valid_seed, whole_number
from ..core.display import Section, Summarised
from ..core.errors import InputError
from ..core.files import PathLike, write_text
from ..core.matrices import Array
from ..core.notices import notice
from ..io.dataset import Dataset
from ..io.load import Data, load_data
from ..io.reading import Marker
from ..io.sparse_text import write_labels, write_rows
from ..io.streams import line_blocks

DEFAULT_L = 90
FORMATS = ("svmlin", "svmlight", "universvm")


@dataclass(frozen=True, eq=False, repr=False)
class Split(Summarised):
    """The role of each row in an experiment, as :func:`make_split` draws it.

    Attributes
    ----------
    data : Dataset
        The rows that are split.
    roles : ndarray of shape (n_rows,)
        A letter for each row: L labelled, U unlabelled, H hold-out.
    redraws : int
        The number of random draws of L that lacked a class and were made again.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> split = th.make_split(load_digits(n_class=2, return_X_y=True), l=20)
    >>> len(split.labelled), len(split.unlabelled), len(split.holdout)
    (20, 160, 180)
    >>> len(split.training), int((split.visible_labels == 0).sum())
    (180, 160)
    """

    data: Dataset
    roles: Array
    redraws: int = 0

    def _sections(self) -> list[Section | str]:
        l, u, held_out = len(self.labelled), len(self.unlabelled), len(self.holdout)
        return [f"{self.data.title}: {l:,} labelled, {u:,} unlabelled, {held_out:,} hold-out rows"]

    @property
    def labelled(self) -> Array:
        """The positions of the rows that keep their labels."""
        return np.flatnonzero(self.roles == "L")

    @property
    def unlabelled(self) -> Array:
        """The positions of the training rows whose labels are hidden or unknown."""
        return np.flatnonzero(self.roles == "U")

    @property
    def holdout(self) -> Array:
        """The positions of the rows that are kept out of training."""
        return np.flatnonzero(self.roles == "H")

    @property
    def training(self) -> Array:
        """The positions of the labelled and the unlabelled rows together."""
        return np.flatnonzero(self.roles != "H")

    @property
    def visible_labels(self) -> Array:
        """For the training rows: +1, -1, and 0 where the label is hidden or unknown."""
        return np.where(self.roles == "L", self.data.signs, 0)[self.training].astype(np.int8)

    def save(self, path: PathLike) -> None:
        """Write a letter for each row, to a file that ``grid_search(split=...)`` reads.

        Parameters
        ----------
        path : str or path
            The file appears whole or not at all.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> from sklearn.datasets import load_digits
        >>> split = th.make_split(load_digits(n_class=2, return_X_y=True), l=20)
        >>> split.save("split.txt")
        """
        write_text(path, "\n".join(self.roles) + "\n")

    def write_inputs(self, out: PathLike, *, format: str = "svmlin") -> list[Path]:
        """Write the input files of an original program, named as in the blog's commands, and the split itself.

        Parameters
        ----------
        out : path
            The folder to write to.
        format : {"svmlin", "svmlight", "universvm"}, default="svmlin"
            The program to write for.

        Returns
        -------
        list of pathlib.Path
            The files written.

        Examples
        --------
        >>> import tsvm_harness as th
        >>> from sklearn.datasets import load_digits
        >>> split = th.make_split(load_digits(n_class=2, return_X_y=True), l=20)
        >>> split.write_inputs("inputs", format="svmlight")[0].name
        'svmlight.train.20'
        """
        one_of("format", format, FORMATS)
        l, X, truth = len(self.labelled), self.data.X, self.data.signs
        parts = {
            "train": (self.training, self.visible_labels),
            "testL": (self.labelled, truth[self.labelled]),
            "testU": (self.unlabelled, truth[self.unlabelled]),
            "testHO": (self.holdout, truth[self.holdout]),
        }
        written = []
        for part, (rows, labels) in parts.items():
            if format == "svmlin":
                written += [Path(out, f"svmlin.{part}.{kind}.{l}") for kind in ("examples", "labels")]
                write_rows(written[-2], X[rows])
                write_labels(written[-1], labels)
            else:
                written.append(Path(out, f"{format}.{part}.{l}"))
                write_rows(
                    written[-1],
                    X[rows],
                    np.where(labels == 0, -3, labels) if format == "universvm" else labels,
                )
        written.append(Path(out, f"split.{l}"))
        self.save(written[-1])
        return written


def make_split(
    data: Data = None,
    *,
    labels: PathLike | None = None,
    unlabeled: Marker = "auto",
    l: int = DEFAULT_L,
    stratify: bool = True,
    seed: int = 0,
    format: str = "svmlin",
    out: PathLike | None = None,
) -> Split:
    """Hold out half of the rows, and hide all but a few labels of the other half.

    Parameters
    ----------
    data : str, path, tuple of (X, y) or Dataset, optional
        Fully labelled rows of two classes, as for :func:`load_data`. The default is real-sim.
    labels : path, optional
        The labels of a SvmLin examples file.
    unlabeled : number, "auto" or None, default="auto"
        The label that marks unlabelled rows.
    l : int, default=90
        The number of labels to keep.
    stratify : bool, default=True
        Draw the labelled rows with the data's class share. If False, draw them at random.
    seed : int, default=0
        :func:`grid_search` draws the same split from the same seed.
    format : {"svmlin", "svmlight", "universvm"}, default="svmlin"
        The program to write for.
    out : path, optional
        A folder for that program's input files. Without it nothing is written.

    Returns
    -------
    Split

    Examples
    --------
    >>> import tsvm_harness as th
    >>> from sklearn.datasets import load_digits
    >>> split = th.make_split(load_digits(n_class=2, return_X_y=True), l=20)
    >>> split
    arrays: 20 labelled, 160 unlabelled, 180 hold-out rows
    """
    one_of("format", format, FORMATS)
    split = draw_split(
        load_data(data, labels=labels, unlabeled=unlabeled), l, seed, "stratified" if stratify else "random"
    )
    if out is not None:
        split.write_inputs(out, format=format)
    return split


def draw_split(data: Dataset, l: int, seed: int, draw: str = "stratified", *, hold_out: bool = True) -> Split:
    """``draw`` is ``stratified``, ``random`` or ``balanced``, with equal numbers of each class."""
    truth = require_truth(data)
    rng = np.random.default_rng(valid_seed(seed))
    rows = np.arange(len(truth))
    if hold_out:
        rows = draw_with_share(data, rows, len(rows) // 2, float(np.mean(truth > 0)), rng)
    if whole_number("l", l, 2) >= len(rows):
        raise InputError(f"l = {l} is too large for {data.name}: L and U have {len(rows):,} rows between them")
    labelled, redraws = draw_labelled(data, rows, l, draw, rng)
    roles = np.full(len(truth), "H")
    roles[rows], roles[labelled] = "U", "L"
    return Split(data, roles, redraws)


def draw_labelled(data: Dataset, rows: Array, l: int, draw: str, rng: np.random.Generator) -> tuple[Array, int]:
    if draw == "random":
        return draw_both_classes(rows, data.signs, l, rng)
    share = 0.5 if draw == "balanced" else float(np.mean(data.signs[rows] > 0))
    return draw_with_share(data, rows, l, share, rng), 0


def label_counts(l: int | Sequence[int]) -> list[int]:
    return [whole_number("l", size, 2) for size in as_list(l)]


def usable_label_counts(data: Dataset, wanted: list[int]) -> list[int]:
    """Those that leave unlabelled rows in the training half. The others get a notice."""
    half = len(require_truth(data)) // 2
    sizes = [size for size in wanted if size < half]
    too_large = f"too large for {data.name}, whose training half has {half:,} rows"
    if not sizes:
        raise InputError(f"l = {', '.join(map(str, wanted))}: {too_large}")
    if left_out := [str(size) for size in wanted if size not in sizes]:
        notice(f"left out l = {', '.join(left_out)}: {too_large}")
    return sizes


def require_truth(data: Dataset) -> Array:
    if unknown := int(np.sum(data.signs == 0)):
        raise InputError(f"{data.name}: {unknown:,} rows have no label, and hiding labels needs them all")
    return data.signs


def draw_both_classes(rows: Array, truth: Array, size: int, rng: np.random.Generator) -> tuple[Array, int]:
    """A random draw that holds both classes, and the number of draws before it that did not."""
    if len(np.unique(truth[rows])) < 2:
        raise InputError("the rows to draw from hold one class only")
    redraws = 0
    while len(np.unique(truth[drawn := rng.choice(rows, size, replace=False)])) < 2:
        redraws += 1
    return drawn, redraws


def draw_with_share(data: Dataset, rows: Array, size: int, share: float, rng: np.random.Generator) -> Array:
    positives = max(1, min(round(share * size), size - 1))
    drawn = []
    for sign, count in ((1, positives), (-1, size - positives)):
        members = rows[data.signs[rows] == sign]
        if count > len(members):
            raise InputError(f"{data.name}: the draw needs {count} rows of a class that has only {len(members)}")
        drawn.append(rng.choice(members, count, replace=False))
    return np.sort(np.concatenate(drawn))


def given_split(data: Dataset) -> Split:
    """Partly labelled data splits itself."""
    return Split(data, np.where(data.signs == 0, "U", "L"))


def read_split(path: PathLike, data: Dataset) -> Split:
    text = b"".join(block for block, _ in line_blocks(path)).decode("utf-8-sig", "replace")
    letters = [line.strip() for line in text.rstrip().splitlines()]
    for number, letter in enumerate(letters, 1):
        if letter not in ("L", "U", "H"):
            raise InputError(f"{path}, line {number}: expected L, U or H, found {letter[:20]!r}")
    if len(letters) != len(data.y):
        raise InputError(f"{path} has {len(letters):,} lines, but {data.name} has {len(data.y):,} rows")
    roles = np.array(letters)
    if (unknown := np.flatnonzero((roles != "U") & (data.signs == 0))).size:
        raise InputError(f"{path}, line {unknown[0] + 1}: the row is marked {roles[unknown[0]]} but has no label")
    if len(np.unique(data.signs[roles == "L"])) < 2:
        raise InputError(f"{path}: the rows marked L hold one class only or none, and two are needed")
    return Split(data, roles)
