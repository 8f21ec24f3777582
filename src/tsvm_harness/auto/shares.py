"""The share of each class among the unlabelled rows, given or estimated."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..core.errors import InputError
from ..core.matrices import Array
from ..selection.class_share import ClassShare
from ..solvers.contract import SHARE

Shares: TypeAlias = float | Sequence[float] | Mapping[Any, float] | None


def given_shares(share: Shares, classes: Array) -> list[float | None]:
    """One for each sub-problem: for two classes that of the second, otherwise one for each class."""
    names, two = [str(name) for name in classes.tolist()], len(classes) == 2
    if share is None:
        return [None] * (1 if two else len(names))
    if isinstance(share, Mapping):
        by_name = {str(name).casefold(): value for name, value in share.items()}
    else:
        values = np.ravel(np.array(share, object)).tolist()
        by_name = (
            dict(zip(map(str.casefold, names[-len(values) :]), values, strict=True))
            if len(values) <= len(names)
            else {}
        )
    known = {
        position: SHARE.checked("share", by_name[name.casefold()])
        for position, name in enumerate(names)
        if name.casefold() in by_name
    }
    missing = len(names) - len(known)
    total = sum(known.values())
    if len(known) < len(by_name):
        raise InputError(f"share names a class that is not among {', '.join(names)}")
    if missing > 1 or (total >= 1 if missing else abs(total - 1) > 0.02):
        raise InputError(
            f"share needs a value for all of the classes {', '.join(names)}, or all but one, adding up to 1"
        )
    shares: list[float | None] = [known.get(position, 1 - total) for position in range(len(names))]
    return shares[1:] if two else shares


def row_weights(shares: list[ClassShare], codes: Array) -> Array:
    """For each labelled row, the weight that makes L stand for U."""
    if len(shares) == 1:
        return shares[0].class_weights(2 * codes - 1)
    if not any(share.differs for share in shares):
        return np.ones(len(codes))
    weights: Array = np.array([share.value / share.labelled for share in shares])[codes]
    return weights / float(weights.mean())
