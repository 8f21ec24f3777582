"""The blog's data set: downloaded once, checked, and cached."""

import os
from pathlib import Path

import numpy as np

from ..core.errors import HarnessError, InputError
from ..core.files import atomic_write, cache_folder
from ..runtime.scratch import Scratch
from .dataset import Dataset
from .sparse_text import read_rows, rebased
from .synthetic import FEATURES, POSITIVES, ROWS

URL = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/real-sim.bz2"


class UnavailableError(InputError):
    """real-sim is not in the cache and cannot be downloaded."""


def load_real_sim() -> Dataset:
    cached = cache_folder() / "real-sim.bz2"
    if cached.exists():
        try:
            return _read_checked(cached)
        except InputError as error:
            raise InputError(f"{error}; remove the file, and it will be downloaded again") from None
    from ..runtime.download import download, without_password  # requests is slow to import

    url = os.environ.get("HARNESS_REAL_SIM_URL", URL)
    advice = f"To use it, download {without_password(url)} and save it as {cached}"
    if os.environ.get("HARNESS_OFFLINE", "0") not in ("", "0"):
        raise UnavailableError(f"real-sim is not cached, and HARNESS_OFFLINE is set. {advice}")
    with Scratch() as folder:
        fetched = folder / cached.name
        try:
            download(url, fetched, title="real-sim")
            data = _read_checked(fetched)
        except (OSError, HarnessError) as error:
            cause = str(error).replace(f"{folder}/", "")
            raise UnavailableError(f"real-sim is not cached, and the download failed ({cause}). {advice}") from None
        with atomic_write(cached) as file:
            file.write(fetched.read_bytes())
    return data


def _read_checked(path: Path) -> Dataset:
    X, y = read_rows(path, "labelled")
    X = rebased(X, 1)[0]
    found = (*X.shape, int(np.sum(y == 1)), int(np.sum(y == -1)))
    expected = (ROWS, FEATURES, POSITIVES, ROWS - POSITIVES)
    if found != expected:
        raise InputError(f"{path} is not real-sim: rows, features, positives and negatives are {found}, not {expected}")
    return Dataset("real-sim", X, y, source={"data": "real-sim"})
