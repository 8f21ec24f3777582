"""Checks of the arguments that many functions share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

from .errors import InputError

MAX_SEED = 2**32 - 1


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < lowest or (highest is not None and int(value) > highest):
        bounds = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise InputError(f"{name} must be a whole number, {bounds}, not {value!r}")
    return int(value)


def valid_seed(seed: Any) -> int:
    return whole_number("seed", seed, 0, MAX_SEED)


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
    return value


def as_list(values: Any) -> list[Any]:
    """One value or several, without repeats."""
    several = hasattr(values, "__iter__") and not isinstance(values, str | bytes)
    return list(dict.fromkeys(values)) if several else [values]


def name_key(name: object) -> str:
    """Equal for names of columns that differ only in case or spaces."""
    return " ".join(str(name).split()).casefold()
