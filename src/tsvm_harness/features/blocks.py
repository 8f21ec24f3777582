"""The kinds of features that a set of rows gives, each fitted on those rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.features import Features
from ..core.matrices import Array
from ..core.problem import Bulky
from ..core.schema import Inputs
from ..runtime.executors import Runtime
from .encoders.encoder import Encoder
from .scaling import choose_scaling
from .transforms import (
    Branch,
    Categories,
    Layers,
    Openings,
    SideBySide,
    Standardise,
    Terms,
    TermWeights,
    Transform,
    UnitRows,
    apply_steps,
)

WORDS, OPENINGS, CATEGORIES = "the words", "the opening words", "the categories"
LAST, INNER, OPENING_TOKENS, TUNED = "the last layer", "an inner layer", "its opening tokens", "the tuned layers"


@dataclass(frozen=True, eq=False)
class Block(Bulky):
    """``features`` are the rows after ``steps``, and have about unit length."""

    name: str
    steps: tuple[Transform, ...]
    features: Features

    @property
    def is_dense(self) -> bool:
        return bool(self.features.dense.shape[1])

    @property
    def is_encoded(self) -> bool:
        return bool(self.steps) and isinstance(self.steps[0], Encoder)

    def layer(self, name: str) -> Array | None:
        """The vectors of one of an encoder's layers. Any other dense block is its own last layer."""
        if not (self.steps and isinstance(encoder := self.steps[0], Encoder)):
            return self.features.dense if name == LAST and self.is_dense else None
        layers = np.hsplit(self.features.dense, np.cumsum(encoder.widths)[:-1])
        return dict(zip(_layer_names(encoder), layers, strict=True)).get(name)

    def telling_features(self, rows: Array) -> Features:
        """What tells these rows apart. Of texts, that is the whole words that are not in most of all rows."""
        own, terms = self.features[rows], self.steps[0] if self.steps else None
        if not isinstance(terms, Terms):
            return own
        counts, words = (
            np.bincount(self.features.sparse.indices, minlength=terms.gives),
            np.array(terms.word_columns, int),
        )
        return Features.of(own.sparse[:, words[2 * counts[words] <= len(self.features)]])

    @property
    def first_scale(self) -> float:
        """The factor on the first of the blocks that were joined into this one."""
        return self.steps[0].branches[0].scale if self.steps and isinstance(self.steps[0], SideBySide) else 1

    @property
    def is_standardised(self) -> bool:
        """Whether the columns are measurements: centred, and with no length that all rows share."""
        return isinstance(self.steps[-1], Standardise) if self.steps else False


def fitted_blocks(
    inputs: Inputs,
    *,
    gram_words: int,
    lengths: Mapping[str, float],
    standardise: bool,
    encoders: Sequence[Encoder],
    runtime: Runtime,
) -> list[Block]:
    """The words come first. Numbers are standardised on request, and otherwise scaled as their values suggest."""
    blocks = []
    if inputs.texts is not None:
        terms, counts = Terms.fitted(inputs.texts, gram_words)
        scaling = TermWeights.fitted(counts), UnitRows()
        blocks.append(Block(WORDS, (terms, *scaling), apply_steps(scaling, counts)))
        openings, counts = Openings.fitted(inputs.texts)
        if counts.nnz:
            blocks.append(Block(OPENINGS, (openings, UnitRows()), apply_steps([UnitRows()], counts)))
        blocks += [encoded_block(each, each.encode(inputs.texts, runtime), lengths) for each in encoders]
    if inputs.numbers is not None:
        steps = (Standardise.fitted(inputs.numbers),) if standardise else choose_scaling(inputs.numbers)
        name = "the features" if inputs.texts is None else "the numbers"
        features = apply_steps(steps, inputs.numbers)
        blocks.append(Block(name, steps, features if blocks else Features.stored_by_density(features)))
    if inputs.categories is not None:
        categories = Categories.fitted(inputs.categories)
        blocks.append(Block(CATEGORIES, (categories,), apply_steps([categories], inputs)))
    return blocks


def encoded_block(encoder: Encoder, vectors: Array, lengths: Mapping[str, float]) -> Block:
    """``lengths`` gives those of further layers, beside the last."""
    names = _layer_names(encoder)
    # A few columns of an inner layer hold most of its variance.
    is_inner = np.repeat([name in (INNER, OPENING_TOKENS) for name in names], encoder.widths)
    scales = np.where(is_inner, vectors.std(axis=0) + 1e-6, 1).astype(np.float32)
    sizes = np.array([lengths.get(name, 1) for name in names])
    layers = Layers(vectors.mean(axis=0), scales, encoder.widths, (sizes / np.linalg.norm(sizes)).tolist())
    return Block(encoder.title, (encoder, layers), apply_steps([layers], vectors))


def _layer_names(encoder: Encoder) -> list[str]:
    return [LAST, *[INNER, OPENING_TOKENS][: encoder.inner_vectors], *[TUNED] * encoder.copies]


def joined(blocks: Sequence[Block], lengths: Mapping[str, float]) -> Block:
    """Side by side at unit length, of which the dense blocks together take as much as the words.

    ``lengths`` gives those of other sparse blocks, beside the words.
    """
    if len(blocks) == 1 and blocks[0].name != CATEGORIES:
        return blocks[0]
    dense = sum(block.is_dense for block in blocks)
    sizes = np.array([dense**-0.5 if each.is_dense else lengths.get(each.name, 1) for each in blocks])
    pairs = list(zip(blocks, (sizes / np.linalg.norm(sizes)).tolist(), strict=True))
    step = SideBySide(tuple(Branch(block.steps, scale) for block, scale in pairs))
    return Block("all features", (step,), Features.side_by_side([block.features * scale for block, scale in pairs]))
