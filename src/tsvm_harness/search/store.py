"""Where finished batches are kept: in memory, or in a run folder."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from ..errors import InputError
from ..model.archive import read_arrays, write_arrays
from ..support.messages import notice
from .tasks import Columns


class Store(Protocol):
    """A batch names its own points, so a store stays valid however later runs cut the grid."""

    def add(self, section: str, batch: Columns) -> None: ...

    def batches(self, section: str, skip: Collection[str] = ()) -> Iterator[Columns]: ...


class MemoryStore:
    def __init__(self) -> None:
        self._sections: defaultdict[str, list[Columns]] = defaultdict(list)

    def add(self, section: str, batch: Columns) -> None:
        self._sections[section].append(batch)

    def batches(self, section: str, skip: Collection[str] = ()) -> Iterator[Columns]:
        for batch in self._sections[section]:
            yield {name: column for name, column in batch.items() if name not in skip}


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, section: str, batch: Columns) -> None:
        name = f"{batch['point'][0]:06d}-{hashlib.sha256(batch['point'].tobytes()).hexdigest()[:8]}.npz"
        write_arrays(self._folder / section / name, batch)

    def batches(self, section: str, skip: Collection[str] = ()) -> Iterator[Columns]:
        for path in sorted((self._folder / section).glob("[0-9]*.npz")):
            try:
                yield read_arrays(path, "batch", skip=skip)
            except InputError:
                notice(f"{path} is damaged, so its points count as not fitted")
                path.unlink()
