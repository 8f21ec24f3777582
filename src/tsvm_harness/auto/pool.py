"""All the work on a set of rows that needs no labels. It is done once, so a refit with more labels is quick."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.errors import InputError
from ..core.matrices import Array
from ..core.schema import Inputs
from ..features.blocks import OPENINGS, Block, fitted_blocks, joined
from ..features.encoders.encoder import Encoder
from ..runtime.executors import Runtime
from .engine_views import EngineViews
from .logistic_student import Classroom
from .views import Views

MOST_UNLABELLED = 20_000  # the neighbour search takes time with the square of the rows


class Pool:
    """``rows`` are those of ``inputs`` that the search uses: all in ``keep``, and a random sample of the others.

    Views, graphs and factorisations are made when first needed, and kept.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        keep: Array,
        seed: int,
        standardise: bool = False,
        encoders: Sequence[Encoder] = (),
        runtime: Runtime | None = None,
    ) -> None:
        self.seed = seed
        others = np.setdiff1d(np.arange(len(inputs)), keep)
        left_out = np.random.default_rng([seed, 5]).permutation(others)[MOST_UNLABELLED:]
        self.rows = np.delete(np.arange(len(inputs)), left_out)
        self.blocks = fitted_blocks(
            inputs[self.rows], standardise=standardise, encoders=encoders, runtime=runtime or Runtime()
        )
        if not any(block.features.lengths().any() for block in self.blocks):
            raise InputError("every training row is empty or constant, so there is nothing to learn from")

    @property
    def first(self) -> Block:
        """The words, or else the numbers."""
        return self.blocks[0]

    @property
    def is_plain(self) -> bool:
        """Whether the first block is all that the user gave."""
        return all(block.name == OPENINGS for block in self.blocks[1:])

    @cached_property
    def everything(self) -> Block:
        return joined(self.blocks)

    @cached_property
    def views(self) -> Views:
        return Views(self.blocks, self.seed)

    @cached_property
    def classroom(self) -> Classroom:
        return Classroom(self.everything.features, self.views.topics, self.first.features.sparse.shape[1])

    @cached_property
    def engine_views(self) -> EngineViews:
        return EngineViews(self.first.features, self.views.first_neighbours, self.seed)
