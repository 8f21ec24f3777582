"""A matrix with its labels and its origin."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array, Sparse, checksum
from ..core.problem import Bulky

REAL_SIM_ROWS, REAL_SIM_FEATURES, REAL_SIM_POSITIVES = 72_309, 20_958, 22_238


@dataclass(frozen=True, eq=False)
class Dataset(Bulky):
    """``y`` holds the labels as they were given, and NaN or None for unlabelled rows.

    ``source`` holds the arguments with which ``load_data`` finds the data again.
    """

    name: str
    X: Sparse = field(repr=False)
    y: Array = field(repr=False)
    index_base: int = 1
    source: dict[str, Any] | None = None
    generated: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} (generated data)" if self.generated else self.name

    @property
    def is_real_sim(self) -> bool:
        """By its shape and class counts, so that a copy under any name counts, and a stranger under its name not."""
        return self.X.shape == (REAL_SIM_ROWS, REAL_SIM_FEATURES) and (
            not self.generated and int(np.sum(self.codes == 1)) == REAL_SIM_POSITIVES
        )

    @cached_property
    def labels(self) -> Labels:
        labels = Labels.of(self.y, pd.isna(self.y), self.name)
        classes = labels.classes
        whole = classes.dtype.kind == "f" and np.all((classes % 1 == 0) & (np.abs(classes) < 2**53))
        return Labels(classes.astype(np.int64), labels.codes) if whole else labels

    @property
    def classes(self) -> Array:
        return self.labels.classes

    @property
    def codes(self) -> Array:
        """Each row's position in ``classes``, or -1."""
        return self.labels.codes

    @cached_property
    def signs(self) -> Array:
        """+1 for the greater of two classes, -1 for the other, 0 for unlabelled rows."""
        if len(self.classes) > 2:
            shown = ", ".join(map(str, self.classes[:6])) + (", ..." if len(self.classes) > 6 else "")
            raise InputError(
                f"{self.name}: {len(self.classes)} classes ({shown}), and this needs two; "
                "if one of them marks unlabelled rows, name it with --unlabeled"
            )
        return self.labels.against_rest()[0]

    @cached_property
    def checksum(self) -> str:
        X = self.X
        return checksum(X.indptr.astype(np.int64), np.asarray(X.indices, np.int32), X.data, self.codes.astype(np.int64))
