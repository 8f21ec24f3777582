"""All the work on a set of rows that needs no labels. It is done once, so a refit with more labels is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.problem import Memo
from ..core.schema import Inputs
from ..features.blocks import (
    CATEGORIES,
    INNER,
    OPENING_TOKENS,
    OPENINGS,
    TUNED,
    Block,
    encoded_block,
    fitted_blocks,
    joined,
)
from ..features.copies import composed_fingerprints, fingerprints, lots
from ..features.encoders.encoder import Encoder
from ..features.encoders.tuning import TuningSettings, tuned_weights
from ..model.head import SOFTMAX
from ..runtime.executors import Runtime
from .recipe import DEFAULT, Recipe
from .views import Views

MOST_SAMPLED = 20_000  # the neighbour search takes time with the square of the rows


@dataclass(frozen=True, eq=False)
class Pool:
    """``rows`` are the distinct ones of ``inputs`` that a fit uses, in an order that follows from their content.

    Features, views and graphs are made when first needed, and kept.
    """

    inputs: Inputs
    fingerprints: Array  # of all inputs
    rows: Array
    seed: int = 0
    standardise: bool = False
    encoders: Sequence[Encoder] = ()
    recipe: Recipe = DEFAULT
    runtime: Runtime = field(default_factory=Runtime)
    left_out_strangers: bool = False  # whether the unlabelled rows were unlike the labelled ones

    @classmethod
    def of(cls, inputs: Inputs, *, seed: int, **options: Any) -> "Pool":
        """Of a large input, a sample that depends on no label."""
        marks = fingerprints(inputs)
        return cls(inputs, marks, _distinct_rows(inputs, marks, seed)[:MOST_SAMPLED], seed, **options)

    def with_labelled(self, labels: Labels) -> "Pool":
        """Itself, unless the sample lacks a row that has a label."""
        if np.all(self.positions[labels.labelled] >= 0):
            return self
        rows = _distinct_rows(self.inputs, self.fingerprints, self.seed)
        labelled = np.isin(self.fingerprints[rows], self.fingerprints[labels.labelled])
        return replace(self, rows=rows[labelled | (np.arange(len(rows)) < MOST_SAMPLED)])

    def whole(self) -> "Pool":
        """Itself, unless it is a sample."""
        if len(self.rows) == self.distinct:
            return self
        return replace(self, rows=_distinct_rows(self.inputs, self.fingerprints, self.seed))

    @cached_property
    def positions(self) -> Array:
        """Each input row's place among ``rows``, or -1."""
        order = np.argsort(own := self.fingerprints[self.rows])
        places = order[np.minimum(np.searchsorted(own[order], self.fingerprints), len(own) - 1)]
        return np.where(own[places] == self.fingerprints, places, -1)

    @cached_property
    def distinct(self) -> int:
        """The number of different rows in the input."""
        return len(np.unique(self.fingerprints))

    def distinct_labels(self, labels: Labels) -> Labels:
        """From the input's labels to those of ``rows``. Copies vote, and a tie goes to the class with fewer labels."""
        labelled, groups = np.unique(self.positions[labels.labelled], return_inverse=True)
        votes, answers = np.zeros((2, len(labelled), len(labels.classes)), np.int32)
        np.add.at(votes, groups, labels.present)
        np.add.at(answers, groups, labels.known)
        ranks = votes - labels.counts / (len(labels) + 1)
        present = SOFTMAX.decisions(ranks.T).T if votes.size else votes > 0
        if labels.multi:
            present = (2 * votes >= answers) & (votes > 0)
        chosen = np.bincount(groups, labels.chosen, len(labelled)) > 0
        return Labels(labels.classes, len(self.rows), labelled, present, answers > 0, chosen, labels.multi)

    def places(self, all_labels: Labels, labels: Labels) -> Array:
        """For each of ``rows``, its place in the input: of a labelled row, that of the first copy with its label."""
        places, labelled = self.rows.copy(), all_labels.labelled[::-1]
        agreeing = labelled[(all_labels.present[::-1] == labels[self.positions[labelled]].present).all(axis=1)]
        places[self.positions[agreeing]] = agreeing
        return places

    def unlabelled_copies(self, all_labels: Labels) -> Array:
        """For each of ``rows``, the unlabelled input rows that it stands for beyond itself."""
        labelled = np.bincount(self.positions[all_labels.labelled], minlength=len(self.rows))
        further: Array = np.bincount(self.positions[self.positions >= 0]) - np.maximum(labelled, 1)
        return further

    @cached_property
    def blocks(self) -> list[Block]:
        """The first is the words, or else the numbers."""
        inputs, recipe = self.inputs[self.rows], self.recipe
        are_short = np.median(list(map(len, inputs.texts or [""]))) <= recipe.short_text
        blocks = fitted_blocks(
            inputs,
            gram_words=recipe.gram_words if are_short and (recipe.grams_beside_encoder or not self.encoders) else 0,
            lengths=self._lengths,
            standardise=self.standardise,
            encoders=self.encoders,
            runtime=self.runtime,
        )
        if len(self.rows) == 1 or not any(block.features.lengths().any() for block in blocks):
            raise InputError("all training rows are the same, or empty, so there is nothing to learn from")
        return blocks

    @cached_property
    def everything(self) -> Block:
        """The features of the model."""
        return joined(self.blocks, self._lengths)

    @cached_property
    def memo(self) -> Memo:
        return Memo()

    @cached_property
    def views(self) -> Views:
        return Views(self.blocks, self.recipe, self.seed)

    @property
    def _lengths(self) -> dict[str, float]:
        recipe = self.recipe
        return {
            OPENINGS: recipe.openings_length,
            CATEGORIES: recipe.categories_length,
            INNER: recipe.inner_length,
            OPENING_TOKENS: recipe.opening_tokens_length,
            TUNED: recipe.tuned_length,
        }

    def tuned(self, rows: Array, visible: Sequence[Labels], settings: TuningSettings, device: str) -> list["Pool"]:
        """For each fit, the pool with its encoders tuned on its labels of the ``rows``. The views are shared."""
        texts, parts = self.inputs[self.rows].texts or [], [[block] * len(visible) for block in self.blocks]
        examples = [texts[row] for row in rows], [labels[rows] for labels in visible]
        for place, block in enumerate(self.blocks):
            if isinstance(encoder := block.steps[0], Encoder):
                layer, changes = tuned_weights(encoder, *examples, settings, self.seed, device, self.runtime)
                together = encoder.tuned(layer, changes).encode(texts, self.runtime)  # the lower layers run once
                shared, *own = np.hsplit(together, encoder.gives + encoder.width * np.arange(len(visible)))
                parts[place] = [
                    encoded_block(encoder.tuned(layer, [weights]), np.hstack([shared, vectors]), self._lengths)
                    for weights, vectors in zip(changes, own, strict=True)
                ]
        pools = [replace(self) for _ in visible]
        for pool, blocks in zip(pools, zip(*parts, strict=True), strict=True):
            vars(pool).update(blocks=list(blocks), views=self.views)
        return pools


def _distinct_rows(inputs: Inputs, marks: Array, seed: int) -> Array:
    """In a random order. Copies may differ in case, so their spelling, and not their place, says which one stays."""
    order = np.array(sorted(range(len(marks)), key=inputs.texts.__getitem__) if inputs.texts else range(len(marks)))
    firsts = order[np.unique(marks[order], return_index=True)[1]]
    shuffled: Array = firsts[np.argsort(lots(composed_fingerprints(inputs, marks)[firsts], seed), kind="stable")]
    return shuffled
