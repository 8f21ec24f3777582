"""A column of labels as classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.labels import Labels, find_unlabelled
from ...core.notices import notice, option
from .numbers import MISSING
from .table import texts_of

_PLACEHOLDERS = MISSING - {""} | {"-", "--", "[]", "unknown", "unlabelled", "unlabeled", "tbd", "todo"}
_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,14}))(?:[.,]0+)?")


def label_key(cell: str) -> str:
    """Equal for labels that differ only in case, in spaces, or as 1 does from 1.0."""
    key = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    return str(int(whole[1])) if (whole := _WHOLE.fullmatch(key)) else key


def read_labels(column: pd.Series, unlabeled: Any, place: str, *, typed: bool = False) -> tuple[Labels, str | None]:
    """The labels, and the key of the label that marked unlabelled rows.

    Labels that all spell whole numbers become integers. In a ``typed`` table, text, numbers and booleans stay so.
    """
    cells = texts_of(column)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in Counter(cells).items():
        spellings[label_key(cell)][cell] = count
    marker = _marker(spellings, unlabeled, place)
    keys = [key for key in spellings if key not in ("", marker)]
    whole = all(_WHOLE.fullmatch(key) for key in keys)
    originals = dict(zip(cells, column.tolist(), strict=True))
    values = {key: originals[next(iter(spellings[key]))] for key in keys}
    whole &= not (typed and all(isinstance(value, str) for value in values.values()))
    native = all(isinstance(value, int | float | np.number | np.bool_) for value in values.values())
    labels: dict[str, Any] = {}
    for key in keys:
        trimmed: Counter[str] = Counter()
        for cell, count in spellings[key].items():
            trimmed[unicodedata.normalize("NFC", cell.strip())] += count
        commonest = max(trimmed, key=lambda spelling: (trimmed[spelling], spelling))
        label = int(key) if whole else values[key] if native else commonest
        labels |= dict.fromkeys(spellings[key], label)
        if len(spellings[key]) > 1:
            notice(f"{place}: took {', '.join(map(repr, spellings[key]))} for one class, {label!r}")
    lookalikes = defaultdict(list)
    for key in [] if whole else keys:
        lookalikes[key.strip(".,;:!'\" ")].append(key)
    for group in (group for group in lookalikes.values() if len(group) > 1):
        notice(f"{place}: kept {' and '.join(map(repr, group))} as different classes; correct them if they are one")
    y = np.array([labels.get(cell) for cell in cells], object)
    return Labels.of(y, np.array([cell not in labels for cell in cells]), place), marker


def _marker(spellings: dict[str, Counter[str]], unlabeled: Any, place: str) -> str | None:
    if unlabeled != "auto":
        return None if unlabeled in (None, "none") else label_key(str(unlabeled))
    no_marker = option("unlabeled", None)
    counts = {key: counter.total() for key, counter in spellings.items()}
    for key in sorted(_PLACEHOLDERS.intersection(counts)):
        spelt = next(iter(spellings[key])).strip()
        marking = option("unlabeled", "None" if spelt == "none" else spelt)  # "none" itself means no marker
        if "" not in counts and counts[key] == max(counts.values()):
            raise InputError(
                f"{place}: {spelt!r}, in {counts[key]:,} rows, may be a class or may mean unlabelled; "
                f"pass {marking}, or {no_marker} to keep it as a class"
            )
        notice(f"{place}: took {spelt!r} for a class; if it means unlabelled, pass {marking}")
    if "" in counts or not all(_WHOLE.fullmatch(key) for key in counts):
        return None
    try:
        marker = find_unlabelled(np.repeat([int(key) for key in counts], list(counts.values())))[1]
    except InputError:
        choices = f"{option('unlabeled', 0)}, {option('unlabeled', -1)} or {no_marker}"
        raise InputError(f"{place}: the labels are -1, 0 and 1; pass {choices}") from None
    if marker is not None:
        notice(f"{place}: took {marker} for unlabelled; if it is a class, pass {no_marker}")
    return None if marker is None else str(marker)
