"""The views on which the engine fits two classes: the features, and the same with columns that bring topics out."""

import numpy as np
import scipy.sparse as sp

from ..core.features import Features
from ..core.matrices import Array, Sparse, as_matrix
from ..core.problem import Problem
from ..features.components import leading_components, on_sphere
from ..features.neighbours import diffused, random_walk

# These were chosen on the twelve tasks of the suite, with seeds from 1000.
_FEW_COMPONENTS, _MANY_COMPONENTS = 20, 60
_DIFFUSION_STEPS, _DIFFUSED_PART = 10, 0.85
_MOST_COLUMNS = 50_000  # for LSA; a compacted problem has the frequent ones first


class EngineViews:
    """``by_name`` holds problems without labels, and ``for_shares`` the rows on which the class share is estimated."""

    def __init__(self, features: Features, neighbours: Sparse, seed: int) -> None:
        no_labels, rng = np.zeros(len(features), np.int8), np.random.default_rng([seed, 2])
        self._plain = Problem(features.as_sparse(), no_labels).compacted()[0].X
        frequent, walk = Features.of(self._plain[:, :_MOST_COLUMNS]), random_walk(neighbours)
        topics = leading_components(frequent, _MANY_COMPONENTS, rng)
        few = on_sphere(topics[:, :_FEW_COMPONENTS])
        smoothed = on_sphere(diffused(on_sphere(topics), walk, _DIFFUSED_PART, _DIFFUSION_STEPS))
        mixing = sp.eye_array(len(features), dtype=np.float32, format="csr") + walk
        with_neighbours = on_sphere(leading_components(frequent, _MANY_COMPONENTS, rng, mixing))
        matrices = {
            "the plain features": self._plain,
            "LSA components": self._joined(few, 0.3),
            "LSA of rows with their neighbours": self._joined(with_neighbours, 0.5),
            "LSA smoothed over the neighbour graph": self._joined(smoothed, 0.4),
        }
        self.by_name = {name: Problem(X, no_labels) for name, X in matrices.items()}
        self.for_shares = self._joined(np.hstack([few, smoothed]) / np.sqrt(2), 0.5)

    def _joined(self, dense: Array, part: float) -> Sparse:
        """``dense`` takes ``part`` of each row's squared length."""
        leading = sp.csr_array(np.sqrt(part) * dense, dtype=np.float32)
        return as_matrix(sp.hstack([leading, np.float32(np.sqrt(1 - part)) * self._plain]))
