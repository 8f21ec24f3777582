"""Labels as class numbers, and which labels mean "unlabelled"."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .matrices import Array

MAX_CLASSES = 1000

_WHOLE = re.compile(r"\s*([+-]?(?:0|[1-9][0-9]{0,14}))(?:\.0*)?\s*")


def find_unlabelled(y: Array, unlabeled: Any = "auto") -> tuple[Array, Any]:
    """Which rows of an array of labels are unlabelled, and the marker value, if there is one.

    As in a file, "-1" is -1, and ``unlabeled="none"`` means that there is no marker.
    """
    missing = np.array(pd.isna(y))
    if y.dtype.kind in "OUT":
        blanks = ("",) if y.dtype == object else ("", "nan")  # an array of strings has no other way to hold NaN
        missing[~missing] = [isinstance(label, str) and label.strip() in blanks for label in y[~missing]]
        y = np.fromiter(map(_as_marker, y.tolist()), object, len(y))
    if isinstance(unlabeled, str) and unlabeled in ("auto", "none"):
        unlabeled = None if unlabeled == "none" or missing.any() else _automatic_marker(y)
    if unlabeled is not None:
        missing[~missing] = y[~missing].astype(object) == _as_marker(unlabeled)
    return missing, unlabeled


def _as_marker(label: Any) -> Any:
    """The form in which a label is compared with a marker. The marker "None" stands for the class "none" too."""
    if isinstance(label, list | set | dict | np.ndarray):
        raise InputError(f"y holds {str(label)[:40]}, and a row takes one label: a string or a number")
    if not isinstance(label, str):
        return label
    return int(whole[1]) if (whole := _WHOLE.fullmatch(label)) else "None" if label == "none" else label


def _automatic_marker(y: Array) -> int | None:
    values = set(y.tolist())
    if -1 not in values or values == {-1, 1}:
        return None
    if values == {-1, 0, 1} and np.mean(y == -1) <= 0.5:
        raise InputError(
            "y holds -1, 0 and +1, and -1 is not the majority, so the marker is unclear: pass unlabeled=0 "
            "for SVMlight's convention, or unlabeled=-1 for scikit-learn's"
        )
    return -1


@dataclass(frozen=True, eq=False)
class Labels:
    """``codes`` gives each row's position in ``classes``, or -1 if the row is unlabelled."""

    classes: Array
    codes: Array

    @classmethod
    def of(cls, y: Array, missing: Array, place: str = "y", *, partial: bool = False) -> "Labels":
        """The classes are sorted. ``place`` names the labels in an error. ``partial`` allows fewer than two classes."""
        known = y[~missing]
        if known.dtype == object and not any(isinstance(label, str) for label in known):
            known = np.array(known.tolist())
        try:
            classes, positions = np.unique(known, return_inverse=True)
        except TypeError:
            raise InputError(f"{place}: the labels mix text and numbers") from None
        if len(classes) == 0 and not partial:
            raise InputError(f"{place}: no row has a label, and two classes are needed")
        if len(classes) == 1 and not partial:
            raise InputError(f"{place}: the labels hold one class only ({classes[0]}), and two are needed")
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"{place}: {len(classes):,} different labels is above the limit of {MAX_CLASSES:,} classes"
            )
        codes = np.full(len(y), -1)
        codes[~missing] = positions
        return cls(classes, codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.classes, self.codes[rows])

    @cached_property
    def labelled(self) -> Array:
        return np.flatnonzero(self.codes >= 0)

    @cached_property
    def unlabelled(self) -> Array:
        return np.flatnonzero(self.codes < 0)

    @property
    def counts(self) -> Array:
        """The labelled rows of each class."""
        return np.bincount(self.codes[self.labelled], minlength=len(self.classes))

    def members(self) -> Array:
        """Classes × labelled rows: whether the row has that class."""
        members: Array = self.codes[self.labelled] == np.arange(len(self.classes))[:, np.newaxis]
        return members

    def without(self, rows: Array) -> "Labels":
        """The same, with these rows unlabelled."""
        codes = self.codes.copy()
        codes[rows] = -1
        return Labels(self.classes, codes)

    def against_rest(self) -> list[Array]:
        """Two-class labels of +1, -1 and 0: one vector for the second of two classes, otherwise one for each class."""
        positives = [1] if len(self.classes) == 2 else range(len(self.classes))
        return [np.where(self.codes == each, 1, np.where(self.codes < 0, 0, -1)).astype(np.int8) for each in positives]
