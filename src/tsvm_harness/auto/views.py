"""The views on which candidates are fitted. None depends on a label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.features import Features
from ..core.matrices import Array, Sparse
from ..core.problem import Bulky, Memo
from ..features import blocks
from ..features.blocks import Block
from ..features.components import leading_components, on_sphere
from ..features.neighbours import cosine_graph, diffused, nearest_neighbours, random_walk
from ..features.term_rates import TermRates
from .recipe import (
    CATEGORIES,
    FULLEST,
    INNER,
    MAIN_TOPICS,
    MANY_CLASSES,
    NUMBERS,
    OPENINGS,
    PLAIN,
    SMOOTHED,
    TUNED,
    Recipe,
)

BIAS = 0.3  # the value of a constant column, beside rows of unit length
_MOST_DENSE = 512  # columns of a block; wider ones give way to their principal components


@dataclass(frozen=True, eq=False)
class Remainder:
    """What ``components`` leave out of sparse ``rows``. Its inner products count with the factor ``weight``."""

    rows: Sparse
    components: Array
    weight: float


class View(Bulky):
    """Dense coordinates on their principal axes, where ridge regression on all rows is one division an axis.

    Rare words matter to the labelled rows, so a view of words also keeps the remainder of its sparse rows.
    """

    def __init__(self, coordinates: Array, remainder: Remainder | None = None, terms: TermRates | None = None) -> None:
        with_bias = np.column_stack([coordinates, np.full(len(coordinates), BIAS)]).astype(np.float32)
        squares, axes = np.linalg.eigh((with_bias.T @ with_bias).astype(np.float64))
        self._squares, rotated = np.maximum(squares[::-1], 0), with_bias @ axes[:, ::-1].astype(np.float32)
        self.rows, self._remainder_weights, self._tail = Features.of(rotated), np.zeros(0), 0.0
        if remainder:
            self.rows = Features(remainder.rows, np.hstack([rotated, remainder.components], dtype=np.float32))
            widths = remainder.rows.shape[1], remainder.components.shape[1]
            self._remainder_weights = np.repeat([remainder.weight, -remainder.weight], widths)
            # The remainder's axes are not known; on average they hold about half of what the last component does.
            self._tail = remainder.weight * float(np.square(remainder.components[:, -1]).sum()) / 2
        self.terms, self.memo = terms, Memo()
        self.walk: Sparse | None = None  # the graph is costly, so it is added only for a candidate that needs it

    @property
    def coordinates(self) -> Array:
        """The leading axis first, and without the remainder."""
        return self.rows.dense[:, : len(self._squares)]

    def shrinkage(self, penalty: float, row_weight: float = 0) -> Array:
        """The diagonal D for which X·D·Xᵀ is X(penalty + row_weight·XᵀX)⁻¹Xᵀ, with X the view's rows."""
        remainder, border = self._remainder_weights / (penalty + row_weight * self._tail), self.rows.sparse.shape[1]
        parts = remainder[:border], 1 / (penalty + row_weight * self._squares), remainder[border:]
        return np.concatenate(parts, dtype=np.float32)


class Views:
    """The views of a pool's blocks. Each is made when first needed, and kept."""

    def __init__(self, parts: Sequence[Block], recipe: Recipe, seed: int) -> None:
        self._recipe, self._seed, self._memo = recipe, seed, Memo()
        self._first, self._dense = parts[0], [block for block in parts if block.is_dense]
        self._further = {block.name: block.features for block in parts[1:]}

    def named(self, name: str, classes: int, parts: Sequence[Block] = ()) -> View | None:
        """None where the rows have no such view. ``parts`` are the blocks of one fit, whose encoders may be tuned."""
        if name == PLAIN:
            return self.plain
        if name == OPENINGS:  # how a text begins says much about a question or a request, and little about its topic
            length = self._recipe.openings_view[bool(self._dense)]
            return None if self._inner else self._with(blocks.OPENINGS, length)  # an inner layer has its own
        if name == CATEGORIES:
            return self._with(blocks.CATEGORIES, self._recipe.categories_length)
        if name == MAIN_TOPICS:
            return None if self._dense else self._main_topics
        if name == NUMBERS:
            is_narrow = self._first.is_standardised and self._first.features.shape[1] <= self._recipe.narrow_table
            return self._smoothed_features if is_narrow else None
        if name == INNER:
            return self._inner_and_opening_tokens
        if name == FULLEST:
            return self._inner or self.plain
        if name == TUNED and any(block.layer(blocks.TUNED) is not None for block in parts):
            untuned = (self._inner_and_opening_tokens or self.plain).coordinates[:, :_MOST_DENSE]
            return self._with_layer(untuned, blocks.TUNED, parts, self._recipe.tuned_view)
        return self.smoothed(classes) if name == SMOOTHED else None

    @cached_property
    def plain(self) -> View:
        """The dense blocks beside the topics."""
        return self._plain()

    def _plain(self, *columns: Array) -> View:
        coordinates = np.hstack([self._coordinates, *columns])
        if self._first.is_dense:
            return View(coordinates)
        weight = self._recipe.remainder[bool(self._dense)]
        return View(coordinates, Remainder(self._first.features.sparse, self._topics, weight), self.terms)

    def beside(self, columns: Array) -> View:
        """The fullest view, with further columns."""
        return View(np.hstack([self._inner.coordinates, columns])) if self._inner else self._plain(columns)

    @cached_property
    def _inner(self) -> View | None:
        return self._with_layer(self._coordinates, blocks.INNER, self._dense, self._recipe.inner_view)

    @cached_property
    def _inner_and_opening_tokens(self) -> View | None:
        if not self._inner:
            return None
        recipe, leading = self._recipe, self._inner.coordinates[:, :_MOST_DENSE]
        return self._with_layer(
            leading, blocks.OPENING_TOKENS, self._dense, recipe.opening_tokens_view, recipe.opening_components
        )

    def smoothed(self, classes: int) -> View:
        """The plain view, averaged over the graph."""
        if classes in MANY_CLASSES and any(block.is_encoded for block in self._dense):
            return self._smoothed_vectors
        return self._smoothed_features if self._dense else self._smoothed_topics(classes)

    def by_topics(self, scores: Array) -> Array:
        """Classes × rows, at unit spread: how near a row's leading topics are to those of the rows that score high."""
        topics = on_sphere(self._topics[:, : self._recipe.description_topics])
        likeness = Features.of(scores @ topics).unit_rows() @ topics.T
        scaled: Array = likeness / (likeness.std() + 1e-9)
        return scaled

    @cached_property
    def walk(self) -> Sparse:
        """A step of a random walk among nearest neighbours."""
        return self._walk(Features.of(self._coordinates)) if self._dense else self._word_walk

    @cached_property
    def terms(self) -> TermRates | None:
        words = self._first.features.sparse
        if not words.nnz or words.data.min() < 0:
            return None
        return TermRates(words, self._recipe.bayes_smoothing, self._recipe.bayes_own_pull)

    @cached_property
    def _smoothed_features(self) -> View:
        return self._averaged(self._coordinates, self.walk)

    @cached_property
    def _smoothed_vectors(self) -> View:
        """Topics lump together the classes that share their common words, so they count for less, in the graph too."""
        rows = self._dense_beside_topics(self._recipe.topics_length_for_many)
        return self._averaged(rows, self._walk(Features.of(rows)))

    def _averaged(self, coordinates: Array, walk: Sparse) -> View:
        smooth = diffused(coordinates, walk, self._recipe.smoothing, self._recipe.smoothing_steps)
        return View(smooth if self._first.is_standardised else on_sphere(smooth))

    def _smoothed_topics(self, classes: int) -> View:
        count = max(self._recipe.smoothed_topics, self._recipe.topics_a_class * classes)
        length = self._recipe.topics_length[0]
        return self._memo.get(count, lambda: View(length * self._leading_topics(count)))

    @cached_property
    def _main_topics(self) -> View:
        """So few that they bring out a class of several topics."""
        count, length = self._recipe.main_topics, self._recipe.main_topics_length
        return View(
            length * self._leading_topics(count), Remainder(self._first.features.sparse, self._topics[:, :count], 1)
        )

    def _leading_topics(self, count: int) -> Array:
        topics, recipe = on_sphere(self._topics[:, :count]), self._recipe
        return on_sphere(diffused(topics, self._word_walk, recipe.topic_smoothing, recipe.smoothing_steps))

    def _with(self, block: str, length: float) -> View | None:
        """The plain coordinates, beside a further sparse block that takes ``length`` of a row."""

        def build() -> View:
            components = self._components(rows := self._further[block], self._recipe.smoothed_topics)
            return View(
                _side_by_side(self._coordinates, components, length), Remainder(rows.sparse, components, length**2)
            )

        return self._memo.get(block, build) if block in self._further else None

    def _with_layer(
        self, coordinates: Array, name: str, parts: Sequence[Block], length: float, count: int = 0
    ) -> View | None:
        """The coordinates, beside the encoders' further layers, which take ``length`` of a row."""
        if not (layers := [layer for block in parts if (layer := block.layer(name)) is not None]):
            return None
        components = self._components(Features.of(np.hstack(layers)), count or self._recipe.layer_components)
        return View(_side_by_side(coordinates, on_sphere(components), length), terms=self.terms)

    @cached_property
    def _coordinates(self) -> Array:
        length = self._recipe.topics_length[bool(self._dense)]
        return self._dense_beside_topics(length) if self._dense else length * on_sphere(self._topics)

    def _dense_beside_topics(self, length: float) -> Array:
        parts = [
            own if each.is_standardised else on_sphere(own)
            for each in self._dense
            if (own := each.layer(blocks.LAST)) is not None
        ]
        parts = [
            self._components(Features.of(each), _MOST_DENSE) if each.shape[1] > _MOST_DENSE else each for each in parts
        ]
        dense = np.hstack(parts) / np.float32(np.sqrt(len(parts)))
        return dense if self._first.is_dense else _side_by_side(dense, on_sphere(self._topics), length)

    @cached_property
    def _topics(self) -> Array:
        return self._components(self._first.features, self._recipe.topics)

    @cached_property
    def _word_walk(self) -> Sparse:
        return self._walk(self._first.features)

    def _walk(self, rows: Features) -> Sparse:
        nearest = nearest_neighbours(rows, min(self._recipe.neighbours, len(rows) - 1))
        return random_walk(cosine_graph(*nearest).power(2))

    def _components(self, rows: Features, count: int) -> Array:
        return leading_components(rows, count, np.random.default_rng([self._seed, 6])).astype(np.float32)


def _side_by_side(first: Array, second: Array, length: float) -> Array:
    """Unit rows stay so, and ``second`` takes ``length`` of them."""
    return np.hstack([(1 - length**2) ** 0.5 * first, length * second])
