"""Where finished batches are kept: in memory, or in a run folder."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from ..core.errors import InputError
from ..core.notices import notice
from ..model.archive import read_arrays, write_arrays
from .tasks import Columns

_WEIGHTS = ("w", "b")


def _holds(batch: Columns, points: Collection[int]) -> bool:
    return any(point in points for point in batch["point"].tolist())


def _without_weights(batch: Columns) -> Columns:
    return {name: column for name, column in batch.items() if name not in _WEIGHTS}


class Store(Protocol):
    """A batch names its own points, so a store stays valid however later runs cut the grid."""

    def add(self, section: str, batch: Columns) -> None: ...

    def batches(self, section: str, weights_of: Collection[int] = ()) -> Iterator[Columns]:
        """Weights are bulky, so only a batch that holds one of the points ``weights_of`` comes with them."""


class MemoryStore:
    def __init__(self) -> None:
        self._sections: defaultdict[str, list[Columns]] = defaultdict(list)

    def add(self, section: str, batch: Columns) -> None:
        self._sections[section].append(batch)

    def batches(self, section: str, weights_of: Collection[int] = ()) -> Iterator[Columns]:
        for batch in self._sections[section]:
            yield batch if _holds(batch, weights_of) else _without_weights(batch)


class FolderStore:
    """A file is read once for its small columns, and again only for its weights."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[Path, Columns] = {}

    def add(self, section: str, batch: Columns) -> None:
        name = f"{batch['point'][0]:06d}-{hashlib.sha256(batch['point'].tobytes()).hexdigest()[:8]}.npz"
        write_arrays(self._folder / section / name, batch)
        self._known[self._folder / section / name] = _without_weights(batch)

    def batches(self, section: str, weights_of: Collection[int] = ()) -> Iterator[Columns]:
        for path in sorted((self._folder / section).glob("[0-9]*.npz")):
            try:
                if path not in self._known:
                    self._known[path] = read_arrays(path, "batch", skip=_WEIGHTS)
                batch = self._known[path]
                yield (batch | read_arrays(path, "batch", skip=batch)) if _holds(batch, weights_of) else batch
            except InputError:
                path.open("rb").close()  # a file that we may not read is not damaged
                notice(f"{path} is damaged, so its points count as not fitted")
                path.unlink()
