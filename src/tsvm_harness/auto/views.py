"""The views on which all classes are fitted at once. None depends on a label.

The proportions here were chosen on ten raw-text tasks, with other draws than the benchmark's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.features import Features
from ..core.matrices import Array, Sparse
from ..core.problem import Bulky
from ..features.blocks import OPENINGS, Block
from ..features.components import leading_components, on_sphere
from ..features.neighbours import cosine_graph, diffused, nearest_neighbours, random_walk
from .term_rates import TermRates

_COMPONENTS, _FEW_COMPONENTS, _MOST_DENSE = 200, 60, 512
_CLASSES_FOR_FEW = 30  # up to here, fewer components smooth better
_NEIGHBOURS, _DIFFUSION_STEPS, _DIFFUSED_PART = 10, 6, 0.7
_BIAS = 0.3  # the value of the constant column


@dataclass(frozen=True, eq=False)
class Remainder:
    """What ``components`` leave out of sparse ``rows``. Its inner products count with the factor ``weight``."""

    rows: Sparse
    components: Array
    weight: float


class View(Bulky):
    """Dense coordinates on their principal axes, where ridge regression on all rows is one division an axis.

    Rare words matter to the labelled rows, so a view of words also keeps the remainder of its sparse rows. Labels
    spread over ``walk``; a view without one is itself smoothed over a graph. ``prior`` is its weight in a blend before
    any label speaks. Naive Bayes on ``terms`` goes on from the view's best candidate.
    """

    def __init__(
        self,
        name: str,
        coordinates: Array,
        remainder: Remainder | None,
        walk: Sparse | None,
        prior: float = 1,
        terms: TermRates | None = None,
    ) -> None:
        self.name, self.walk, self.prior, self.terms = name, walk, prior, terms
        with_bias = np.column_stack([coordinates, np.full(len(coordinates), _BIAS)]).astype(np.float32)
        squares, axes = np.linalg.eigh((with_bias.T @ with_bias).astype(np.float64))
        self._squares, rotated = np.maximum(squares, 0), with_bias @ axes.astype(np.float32)
        self.rows, self._remainder_weights = Features.of(rotated), (np.zeros(0), np.zeros(0))
        self._tail = 0.0
        if remainder:
            self.rows = Features(remainder.rows, np.hstack([rotated, remainder.components], dtype=np.float32))
            self._remainder_weights = (
                np.full(remainder.rows.shape[1], remainder.weight),
                np.full(remainder.components.shape[1], -remainder.weight),
            )
            # The remainder's axes are not known; on average they hold about half of what the last component does.
            self._tail = remainder.weight * float(np.square(remainder.components[:, -1]).sum()) / 2

    @property
    def coordinates(self) -> Array:
        """With the constant column, and without the remainder."""
        return self.rows.dense[:, : len(self._squares)]

    def shrinkage(self, penalty: float, row_weight: float) -> Array:
        """The diagonal D for which X·D·Xᵀ is X(penalty + row_weight·XᵀX)⁻¹Xᵀ, with X the view's rows."""
        sparse, components = (part / (penalty + row_weight * self._tail) for part in self._remainder_weights)
        return np.concatenate([sparse, 1 / (penalty + row_weight * self._squares), components], dtype=np.float32)


class Views:
    """The views of a pool's blocks: its words, its dense blocks, and all together."""

    def __init__(self, blocks: Sequence[Block], seed: int) -> None:
        self._first, self._seed = blocks[0], seed
        self._openings = next((block.features for block in blocks if block.name == OPENINGS), None)
        self._dense = [block for block in blocks if block.is_dense]

    def for_classes(self, count: int) -> list[View]:
        """All views. The last is the smoothed one of everything."""
        views = [] if self._first.is_dense else [self._smoothed_words(count)]
        if not self._dense:  # beside a dense block, the plain words added nothing
            views.insert(0, self._words)
        if self._openings is not None:
            views.insert(0, self._with_openings)
        return [*views, *self._each_dense, self._joint, self._smoothed_joint] if self._dense else views

    def main_pair(self, count: int) -> list[View]:
        """Everything together, plain and smoothed."""
        return [self._joint, self._smoothed_joint] if self._dense else [self._words, self._smoothed_words(count)]

    @cached_property
    def first_neighbours(self) -> Sparse:
        return _neighbours(self._first.features)

    def _components(self, rows: Features, count: int, purpose: int) -> Array:
        return leading_components(rows, count, np.random.default_rng([self._seed, 6, purpose])).astype(np.float32)

    @cached_property
    def topics(self) -> Array:
        """The LSA coordinates of the first block's sparse rows."""
        if self._first.is_dense:
            return np.zeros((len(self._first.features), 0), np.float32)
        return self._components(self._first.features, _COMPONENTS, 0)

    @cached_property
    def terms(self) -> TermRates | None:
        return TermRates.of(self._first.features.sparse)

    def _word_remainder(self, weight: float, components: int = _COMPONENTS) -> Remainder:
        return Remainder(self._first.features.sparse, self.topics[:, :components], weight)

    @cached_property
    def _word_walk(self) -> Sparse:
        return random_walk(self.first_neighbours.power(2))

    @cached_property
    def _words(self) -> View:
        return View(
            self._first.name, 0.7 * on_sphere(self.topics), self._word_remainder(0.7), self._word_walk, 1, self.terms
        )

    def _smoothed_words(self, classes: int) -> View:
        return self._few_smoothed_words if classes <= _CLASSES_FOR_FEW else self._many_smoothed_words

    @cached_property
    def _few_smoothed_words(self) -> View:
        return self._smoothed_topics(_FEW_COMPONENTS)

    @cached_property
    def _many_smoothed_words(self) -> View:
        return self._smoothed_topics(_COMPONENTS)

    def _smoothed_topics(self, count: int) -> View:
        coordinates = 0.75 * on_sphere(_smoothed(on_sphere(self.topics[:, :count]), self._word_walk))
        return View(
            self._first.name,
            coordinates,
            self._word_remainder(0.5, _FEW_COMPONENTS),
            None,
            0.5 if self._dense else 2,
            self.terms,
        )

    @cached_property
    def _with_openings(self) -> View:
        """How a text begins says much about a question or a request, and little about its topic."""
        assert self._openings is not None
        if self._dense:
            components = self._components(self._openings, _FEW_COMPONENTS, 1)
            coordinates = np.hstack([0.93 * self._joint_coordinates, 0.35 * components])
            return View(OPENINGS, coordinates, Remainder(self._openings.sparse, components, 0.12), self._joint.walk)
        rows = Features.side_by_side([self._openings, self._first.features]).unit_rows()
        components = self._components(rows, _COMPONENTS // 2, 1)
        return View(OPENINGS, components, Remainder(rows.sparse, components, 1), self._word_walk, 0.5)

    @cached_property
    def _dense_coordinates(self) -> list[Array]:
        parts = []
        for number, block in enumerate(self._dense):
            rows = block.features.dense
            rows = rows if block.is_standardised else on_sphere(rows)
            parts.append(
                self._components(Features.of(rows), _MOST_DENSE, 2 + number) if rows.shape[1] > _MOST_DENSE else rows
            )
        return parts

    @cached_property
    def _joint_coordinates(self) -> Array:
        dense = np.hstack(self._dense_coordinates) / np.float32(np.sqrt(len(self._dense)))
        return dense if self._first.is_dense else np.hstack([0.8 * dense, 0.6 * on_sphere(self.topics)])

    @cached_property
    def _each_dense(self) -> list[View]:
        pairs = [] if self._first.is_dense else zip(self._dense, self._dense_coordinates, strict=True)
        return [View(block.name, coordinates, None, self._joint.walk, 0.5) for block, coordinates in pairs]

    @cached_property
    def _joint(self) -> View:
        walk = random_walk(_neighbours(Features.of(self._joint_coordinates)).power(2))
        if self._first.is_dense:
            return View(self._first.name, self._joint_coordinates, None, walk)
        name = " and ".join(block.name for block in self._dense) + f" with {self._first.name}"
        return View(name, self._joint_coordinates, self._word_remainder(0.3), walk, 1.5, self.terms)

    @cached_property
    def _smoothed_joint(self) -> View:
        smoothed = _smoothed(self._joint_coordinates, self._joint.walk)
        return View(self._joint.name, smoothed if self._first.is_standardised else on_sphere(smoothed), None, None)


def _neighbours(rows: Features) -> Sparse:
    return cosine_graph(*nearest_neighbours(rows, min(_NEIGHBOURS, len(rows) - 1)))


def _smoothed(coordinates: Array, walk: Sparse) -> Array:
    return diffused(coordinates, walk, _DIFFUSED_PART, _DIFFUSION_STEPS)
