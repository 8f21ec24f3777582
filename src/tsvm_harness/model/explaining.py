"""A model's weights in the user's own terms: words, columns or indices."""

from dataclasses import dataclass

import numpy as np

from ..core.matrices import Array
from ..features.transforms import SideBySide, Terms, TermWeights, UsedColumns
from ..features.words import NUMBER_MARK, STEM_MARK
from .model import Model

_STRONGEST = 12
_RARITY_SCALE = 4  # in units of idf: a rare word's weight says less


@dataclass(frozen=True, eq=False)
class _Words:
    """The first steps of a model of text. Its terms are the first of the model's features."""

    terms: Terms
    weighting: TermWeights


def _words_of(model: Model) -> _Words | None:
    steps = model.transforms
    steps = steps[0].branches[0].steps if steps and isinstance(steps[0], SideBySide) else steps
    if len(steps) > 1 and isinstance(steps[0], Terms) and isinstance(steps[1], TermWeights):
        return _Words(steps[0], steps[1])
    return None


def _class_weights(model: Model) -> Array:
    return np.vstack([-model.weights, model.weights]) if len(model.classes) == 2 else model.weights


def _feature_names(model: Model) -> list[str] | Array:
    """For a model without words."""
    if model.schema:
        return [
            column.title if column.length is None else f"{column.title}[{k}]"
            for column in model.schema.numbers
            for k in range(column.length or 1)
        ]
    narrowing = model.transforms[0] if model.transforms else None
    columns = narrowing.columns if isinstance(narrowing, UsedColumns) else np.arange(model.weights.shape[1])
    return columns + model.index_base


def strongest_features(model: Model) -> dict[str, list[str]]:
    """For each class, the words, columns or indices that speak most for it."""
    weights, names = _class_weights(model), list[str]()
    if words := _words_of(model):
        # A word brings its stem along, so it is credited with both.
        terms = words.terms
        own = [k for k, term in enumerate(terms.terms) if not term.endswith((STEM_MARK, NUMBER_MARK))]
        names = [terms.terms[k] for k in own]
        parts = terms.counted(
            [[term for term in terms.split(name) if not term.endswith(NUMBER_MARK)] for name in names]
        )
        weights = (parts @ weights[:, : terms.gives].T).T * np.exp(-words.weighting.idf[own] / _RARITY_SCALE)
    shown = names if words else _feature_names(model)
    return {
        str(name): [str(shown[k]) for k in np.argsort(-row, kind="stable")[:_STRONGEST] if row[k] > 0]
        for name, row in zip(model.classes, weights, strict=True)
    }
