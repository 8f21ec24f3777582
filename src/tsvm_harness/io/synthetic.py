"""Generated tf-idf rows from a topic model, shaped like real-sim."""

import math

import numpy as np
import scipy.sparse as sp

from ..core.matrices import Array, Sparse, as_matrix
from ..features.transforms import UnitRows
from .dataset import REAL_SIM_FEATURES, REAL_SIM_POSITIVES, REAL_SIM_ROWS, Dataset

ROWS, FEATURES, POSITIVES = REAL_SIM_ROWS, REAL_SIM_FEATURES, REAL_SIM_POSITIVES

_TOPICS_PER_CLASS, _SHARED_TOPICS = 4, 24
_MEDIAN_WORDS = 45
# Where a document's words come from: common words, its class, its topic within the class, a topic
# that both classes share, and the other class.
_MIXTURE = np.array([0.36, 0.30, 0.14, 0.19, 0.01])
_CONCENTRATION = 8
_BLOCK_ROWS = 20_000


def _zipf_ranks(rng: np.random.Generator, count: int, features: int) -> Array:
    offset = 8  # flattens the head, as removing stop words does
    ranks = offset * (1 + features / offset) ** rng.random(count) - offset
    return np.minimum(ranks.astype(np.int64), features - 1)


def _word_counts(rng: np.random.Generator, positive: Array, vocabularies: Array) -> Sparse:
    rows, features = len(positive), vocabularies.shape[1]
    topics = np.column_stack(
        [
            np.zeros(rows, int),
            1 + positive,
            3 + positive * _TOPICS_PER_CLASS + rng.integers(_TOPICS_PER_CLASS, size=rows),
            3 + 2 * _TOPICS_PER_CLASS + rng.integers(_SHARED_TOPICS, size=rows),
            2 - positive,
        ]
    )
    lengths = np.ceil(rng.lognormal(np.log(_MEDIAN_WORDS), 0.55, rows)).astype(int)
    words_by_source = rng.multinomial(lengths, rng.dirichlet(_CONCENTRATION * _MIXTURE, rows))
    topic = np.repeat(topics.ravel(), words_by_source.ravel())
    word = vocabularies[topic, _zipf_ranks(rng, len(topic), features)]
    document = np.repeat(np.arange(rows, dtype=np.int32), lengths)
    return sp.csr_array((np.ones(len(word), np.float32), (document, word)), shape=(rows, features))


def generate(rows: int = ROWS, features: int = FEATURES, share: float = POSITIVES / ROWS, seed: int = 0) -> Dataset:
    rng = np.random.default_rng(seed)
    positive = rng.permutation(np.arange(rows) < round(share * rows)).astype(int)
    topic_count = 3 + 2 * _TOPICS_PER_CLASS + _SHARED_TOPICS
    vocabularies = np.array([rng.permutation(features).astype(np.int32) for _ in range(topic_count)])
    blocks = np.array_split(positive, math.ceil(rows / _BLOCK_ROWS))
    X = as_matrix(sp.vstack([_word_counts(rng, block, vocabularies) for block in blocks]))
    idf = np.log((1 + rows) / (1 + np.bincount(X.indices, minlength=features))).astype(np.float32) + 1
    X.data = (1 + np.log(X.data)) * idf[X.indices]
    return Dataset("synthetic", UnitRows().apply(X), 2.0 * positive - 1, generated=True)
