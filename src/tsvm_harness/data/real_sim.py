"""The blog's data set: downloaded once, checked, and cached."""

import os
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..native.scratch import Scratch
from ..support.files import atomic_write, cache_folder
from ..support.messages import notice
from .dataset import Dataset
from .sparse_text import read_rows, rebased
from .synthetic import FEATURES, POSITIVES, ROWS

URL = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/real-sim.bz2"
_PATIENCE_SECONDS = 4


class UnavailableError(InputError):
    """real-sim is not in the cache and cannot be downloaded."""


def load_real_sim() -> Dataset:
    cached = cache_folder() / "real-sim.bz2"
    if cached.exists():
        try:
            return _read_checked(cached)
        except InputError as error:
            raise InputError(f"{error}; remove the file, and it will be downloaded again") from None
    url = os.environ.get("HARNESS_REAL_SIM_URL", URL)
    advice = f"To use it, download {url} and save it as {cached}"
    if os.environ.get("HARNESS_OFFLINE", "0") not in ("", "0"):
        raise UnavailableError(f"real-sim is not cached, and HARNESS_OFFLINE is set. {advice}")
    with Scratch() as folder:
        try:
            download = _download(url, folder)
            data = _read_checked(download)
        except (OSError, InputError) as error:
            cause = str(error).replace(f"{folder}/", "") if isinstance(error, InputError) else type(error).__name__
            raise UnavailableError(f"real-sim is not cached, and the download failed ({cause}). {advice}") from None
        with atomic_write(cached) as file:
            file.write(download.read_bytes())
    return data


def _download(url: str, folder: Path) -> Path:
    import pooch
    import requests

    answered = threading.Event()

    def probe() -> None:
        with suppress(OSError), requests.get(url, stream=True, timeout=_PATIENCE_SECONDS) as response:
            response.raise_for_status()
            answered.set()

    # A name look-up can hang beyond any socket timeout, so it runs in a thread that we can leave.
    prober = threading.Thread(target=probe, daemon=True)
    prober.start()
    prober.join(_PATIENCE_SECONDS)
    if not answered.is_set():
        raise InputError("the server did not offer the file")
    notice(f"downloading real-sim from {url}")
    pooch.HTTPDownloader(timeout=_PATIENCE_SECONDS, chunk_size=1 << 16)(url, str(folder / "real-sim.bz2"), None)
    return folder / "real-sim.bz2"


def _read_checked(path: Path) -> Dataset:
    X, y = read_rows(path, "labelled")
    X = rebased(X, 1)[0]
    found = (*X.shape, int(np.sum(y == 1)), int(np.sum(y == -1)))
    expected = (ROWS, FEATURES, POSITIVES, ROWS - POSITIVES)
    if found != expected:
        raise InputError(f"{path} is not real-sim: rows, features, positives and negatives are {found}, not {expected}")
    return Dataset("real-sim", X, y, source={"data": "real-sim"})
