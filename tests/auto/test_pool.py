"""How a pool weighs its blocks. The encoder is generated."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from tiny_encoders import tiny_encoder

from tsvm_harness.auto.pool import Pool
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.encoders.encoder import Encoder

TEXTS = pd.read_csv(ROOT / "examples/tickets.csv")["text"].head(60)


def pool_of(characters, encoders):
    texts = [((text + " ") * characters)[:characters] for text in TEXTS]
    return Pool.of(Inputs(texts), seed=0, encoders=encoders)


@pytest.mark.parametrize(("characters", "weight"), [(30, 0.75), (100, 1), (300, 1.39), (3000, 1.7)])
def test_the_words_of_longer_texts_weigh_more_beside_an_encoder(characters, weight):
    pool = pool_of(characters, [Encoder.named(tiny_encoder("tiny"))])
    words, _, vectors = (branch.scale for branch in pool.everything.steps[0].branches)
    assert words / vectors == pytest.approx(weight, abs=0.005)
    # So do their topics in the views, whose rows keep their length.
    last, topics = (
        np.linalg.norm(each, axis=1) for each in np.hsplit(pool.views._coordinates, [pool.encoders[0].width])
    )
    np.testing.assert_allclose(topics / last, 0.75 * weight, atol=0.005)
    np.testing.assert_allclose(np.hypot(topics, last), 1, atol=1e-4)


def test_without_an_encoder_the_length_of_the_texts_moves_no_weight():
    short, long = ([branch.scale for branch in pool_of(size, []).everything.steps[0].branches] for size in (30, 3000))
    assert short == long
