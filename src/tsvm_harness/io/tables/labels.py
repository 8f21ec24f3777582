"""A column of typed labels as classes."""

import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.labels import Labels, find_unlabelled
from ...core.notices import notice
from .numbers import MISSING

_PLACEHOLDERS = MISSING - {""} | {"-", "--", "[]", "unknown", "unlabelled", "unlabeled", "tbd", "todo"}
_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,14}))(?:[.,]0+)?")


def label_key(cell: str) -> str:
    """Equal for labels that differ only in case, in spaces, or as 1 does from 1.0."""
    key = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    return str(int(whole[1])) if (whole := _WHOLE.fullmatch(key)) else key


def read_labels(cells: Sequence[str], unlabeled: Any, place: str) -> tuple[Labels, str | None]:
    """The labels, and the key of the label that marked unlabelled rows."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in Counter(cells).items():
        spellings[label_key(cell)][cell] = count
    marker = _marker(spellings, unlabeled, place)
    keys = [key for key in spellings if key not in ("", marker)]
    whole = all(_WHOLE.fullmatch(key) for key in keys)
    labels: dict[str, Any] = {}
    for key in keys:
        trimmed: Counter[str] = Counter()
        for cell, count in spellings[key].items():
            trimmed[unicodedata.normalize("NFC", cell.strip())] += count
        label = int(key) if whole else max(trimmed, key=lambda spelling: (trimmed[spelling], spelling))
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
    counts = {key: counter.total() for key, counter in spellings.items()}
    for key in sorted(_PLACEHOLDERS.intersection(counts)):
        typed = next(iter(spellings[key])).strip()
        flag = f"--unlabeled={shlex.quote('None' if typed == 'none' else typed)}"
        if "" not in counts and counts[key] == max(counts.values()):
            raise InputError(
                f"{place}: {typed!r}, in {counts[key]:,} rows, may be a class or may mean unlabelled; "
                f"pass {flag}, or --unlabeled none to keep it as a class"
            )
        notice(f"{place}: took {typed!r} for a class; if it means unlabelled, pass {flag}")
    if "" in counts or not all(_WHOLE.fullmatch(key) for key in counts):
        return None
    try:
        marker = find_unlabelled(np.repeat([int(key) for key in counts], list(counts.values())))[1]
    except InputError:
        raise InputError(
            f"{place}: the labels are -1, 0 and 1; pass --unlabeled 0, --unlabeled -1 or --unlabeled none"
        ) from None
    if marker is not None:
        notice(f"{place}: took {marker} for unlabelled; if it is a class, pass --unlabeled none")
    return None if marker is None else str(marker)
