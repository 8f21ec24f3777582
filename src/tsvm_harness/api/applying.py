"""A model applied to a source of rows, block by block."""

from dataclasses import dataclass

import numpy as np

from ..core.features import Features
from ..core.files import PathLike
from ..core.matrices import Array
from ..features.encoders.encoder import EncoderNames
from ..io.blocks import Expected, Stream, open_stream
from ..io.reading import Reading, Source
from ..model.model import Model, input_width, load_model, probabilities_for, with_encoders_at
from ..model.scores import winning_classes


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For each row: its class's position, its score, and its probability, which is NaN without a calibration.

    With two classes the score is positive for the second; with more it is the winner's. ``by_class`` has
    every class's probability.
    """

    winners: Array
    scores: Array
    probabilities: Array
    by_class: Array


def verdicts(model: Model, features: Features) -> Verdicts:
    scores = model.scores_of(features)
    winners, by_class = winning_classes(scores), np.full((len(scores), len(model.classes)), np.nan)
    if model.calibration is not None:
        by_class = probabilities_for(model, features, scores)
    return Verdicts(
        winners, scores if scores.ndim == 1 else scores.max(axis=1), by_class[np.arange(len(scores)), winners], by_class
    )


def as_model(model: Model | PathLike, encoder: EncoderNames = None) -> Model:
    return with_encoders_at(model if isinstance(model, Model) else load_model(model), encoder)


def stream_for(model: Model, source: Source, reading: Reading) -> Stream:
    return open_stream(source, reading, Expected(model.schema, input_width(model), model.index_base, model.classes))
