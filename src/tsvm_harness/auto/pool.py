"""All the work on a set of rows that needs no labels. It is done once, so a refit with more labels is quick."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from ..core.errors import InputError
from ..core.features import Features
from ..core.matrices import Array, Sparse, as_matrix
from ..core.problem import Problem
from ..core.schema import Inputs
from ..features.components import leading_components, on_sphere
from ..features.neighbours import cosine_graph, nearest_neighbours
from ..features.scaling import choose_scaling
from ..features.transforms import Branch, SideBySide, Standardise, Terms, TermWeights, Transform, UnitRows, apply_steps

MOST_UNLABELLED = 20_000  # the neighbour search takes time with the square of the rows

# These were chosen on the twelve tasks of the suite, with seeds from 1000.
_FEW_COMPONENTS, _MANY_COMPONENTS = 20, 60
_NEIGHBOURS, _DIFFUSION_STEPS, _DIFFUSED_PART = 10, 10, 0.85
_MOST_COLUMNS = 50_000  # for LSA, the most frequent
_DENSE_COMPONENTS = 48  # stand in for wider dense rows in the engine, whose time follows the non-zeros


class Pool:
    """``features`` holds all rows after ``transforms``; the search takes ``rows``, which include those in ``keep``."""

    def __init__(self, inputs: Inputs, *, keep: Array, seed: int, standardise: bool = False) -> None:
        self.seed = seed
        self.transforms, self.features = _fitted_transforms(inputs, standardise)
        others = np.setdiff1d(np.arange(len(inputs)), keep)
        left_out = np.random.default_rng([seed, 5]).permutation(others)[MOST_UNLABELLED:]
        self.rows = np.delete(np.arange(len(inputs)), left_out)
        self.searched = self.features[self.rows]
        if not self.searched.lengths().any():
            raise InputError("every training row is empty or constant, so there is nothing to learn from")

    @property
    def centred(self) -> bool:
        return any(isinstance(step, Standardise) for step in self.transforms)

    @cached_property
    def views(self) -> dict[str, Problem]:
        """By name: the features themselves, and the same with dense columns that bring topics out."""
        mixing = sp.eye_array(len(self.rows), dtype=np.float32, format="csr") + self._walk
        with_neighbours = leading_components(self._frequent, _MANY_COMPONENTS, self._rng(1), mixing)
        matrices = {
            "the plain features": self._plain,
            "LSA components": self._joined(on_sphere(self._topics[:, :_FEW_COMPONENTS]), 0.3),
            "LSA of rows with their neighbours": self._joined(on_sphere(with_neighbours), 0.5),
            "LSA smoothed over the neighbour graph": self._joined(self._diffused, 0.4),
        }
        return {name: Problem(X, np.zeros(len(self.rows), np.int8)) for name, X in matrices.items()}

    @cached_property
    def share_view(self) -> Sparse:
        """The view on which class shares are estimated."""
        return self._joined(np.hstack([on_sphere(self._topics[:, :_FEW_COMPONENTS]), self._diffused]) / np.sqrt(2), 0.5)

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, 2, purpose])

    @cached_property
    def _plain(self) -> Sparse:
        rows = self.searched
        if rows.dense.shape[1] > _DENSE_COMPONENTS:
            rows = Features(rows.sparse, leading_components(Features.of(rows.dense), _DENSE_COMPONENTS, self._rng(2)))
        return Problem(rows.as_sparse(), np.zeros(len(rows), np.int8)).compacted()[0].X

    @cached_property
    def _frequent(self) -> Features:
        return self.searched if self.searched.dense.shape[1] else Features.of(self._plain[:, :_MOST_COLUMNS])

    @cached_property
    def _topics(self) -> Array:
        return leading_components(self._frequent, _MANY_COMPONENTS, self._rng(0))

    @cached_property
    def _walk(self) -> Sparse:
        """A step of the random walk on the neighbour graph."""
        graph = cosine_graph(*nearest_neighbours(self.searched, min(_NEIGHBOURS, len(self.rows) - 1)))
        graph = graph + graph.T
        return sp.diags_array(1 / np.maximum(graph.sum(axis=1), 1e-9)) @ graph

    @cached_property
    def _diffused(self) -> Array:
        diffused = start = on_sphere(self._topics)
        for _ in range(_DIFFUSION_STEPS):
            diffused = (1 - _DIFFUSED_PART) * start + _DIFFUSED_PART * (self._walk @ diffused)
        return on_sphere(diffused)

    def _joined(self, dense: Array, part: float) -> Sparse:
        """``dense`` takes ``part`` of each row's squared length."""
        leading = sp.csr_array(np.sqrt(part) * dense, dtype=np.float32)
        return as_matrix(sp.hstack([leading, np.float32(np.sqrt(1 - part)) * self._plain]))


def _fitted_transforms(inputs: Inputs, standardise: bool) -> tuple[tuple[Transform, ...], Features]:
    chains = []
    if inputs.texts is not None:
        terms, counts = Terms.fitted(inputs.texts)
        scaling = TermWeights.fitted(counts), UnitRows()
        chains.append(((terms, *scaling), apply_steps(scaling, counts)))
    if inputs.numbers is not None:
        steps = (Standardise.fitted(inputs.numbers),) if standardise else choose_scaling(inputs.numbers)
        chains.append((steps, apply_steps(steps, inputs.numbers)))
    if len(chains) == 1:
        return chains[0][0], Features.stored_by_density(chains[0][1])
    scale = float(np.sqrt(1 / len(chains)))
    joined = SideBySide(tuple(Branch(steps, scale) for steps, _ in chains))
    return (joined,), Features.side_by_side([features * scale for _, features in chains])
