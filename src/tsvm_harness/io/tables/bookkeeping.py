"""Columns that look like numbers but only tell rows apart: ids and dates."""

import re
from collections.abc import Sequence
from itertools import pairwise

_ROW_NAMES = ("", "index", "row", "no", "nr", "#", "unnamed: 0", "__index_level_0__")
_ID_ENDINGS = ("id", "no", "nr", "number", "key", "code", "idx")  # of an id only where no value is repeated
_DATE_WORDS = frozenset({"date", "datetime", "timestamp", "created", "updated"})
_DATE = re.compile(r"(\d\d?([./-]) ?\d\d?\2 ?(\d\d|\d{4})|\d{4}([./-]) ?\d\d?\4 ?\d\d?)\.?([ T]\d[\d:.+Z -]*)?")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")  # CustomerID and customer_id are two words
_DATE_DIGITS = 8  # of 20240301; a Unix time has more
_EVIDENT_ROWS = 10  # fewer whole numbers often all differ by chance


def holds_dates(name: str | None, values: Sequence[str]) -> bool:
    """Whether most values are dates. Plain digits, as in 20240301, count only under a name that says so."""
    named = bool(_DATE_WORDS.intersection(_words(name)))
    dates = (_DATE.fullmatch(each) or (named and each.isdecimal() and len(each) >= _DATE_DIGITS) for each in values)
    return 2 * sum(map(bool, dates)) > len(values)


def holds_ids(name: str | None, values: Sequence[str]) -> bool:
    """Whether the name is that of an id, given a sample of the values. None is no name."""
    if name is None:
        return False
    words = _words(name)
    if name.strip().casefold() in _ROW_NAMES or "id" in words[:1] + words[-1:]:
        return True
    if not (words and words[-1].endswith(_ID_ENDINGS)) or not all(map(str.isdecimal, values)):
        return False
    if words[-1] in _ID_ENDINGS:
        return len(set(values)) == len(values) >= _EVIDENT_ROWS
    # "customerid" ends as "paid" does, so it must also rise.
    return (
        words[-1].endswith("id")
        and len(values) >= _EVIDENT_ROWS
        and all((len(a), a) < (len(b), b) for a, b in pairwise(values))
    )


def counts_up(cells: Sequence[str]) -> bool:
    """Whether each cell is one more than the last."""
    return len(cells) > 2 and all(a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(cells))


def _words(name: str | None) -> list[str]:
    return [word.casefold() for word in _WORDS.findall(name or "")]
