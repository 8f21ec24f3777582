"""Which rows to label next."""

import warnings

import numpy as np

from ..core.imports import slow_import
from ..core.labels import Labels
from ..core.matrices import Array
from ..features.components import on_sphere
from ..solvers.many_class import softmax
from .all_classes import guide_for
from .candidates import candidates_of
from .pool import Pool

ONE_IN = 5  # rows is drawn at random, so that the accuracy can be estimated

_AXES = 100  # clusters are found on this many principal axes
_LEAST_COVER, _COVER_A_CLASS = 40, 4  # labels, before a model's doubts are worth following
_DOUBTFUL_PART = 1 / 6


def random_places(done: int, count: int) -> Array:
    """Which of the next ``count`` rows are drawn at random, after ``done`` earlier ones: the third of every five."""
    places: Array = (done + np.arange(count)) % ONE_IN == ONE_IN // 2
    return places


def rough_probabilities(pool: Pool, labels: Labels) -> Array:
    """Rows × classes, from a few quick candidates and no folds. ``labels`` are those of the pool's rows."""
    views = pool.views.main_pair(len(labels.classes))
    guide = guide_for(views[-1], labels, None, chosen=True)
    scores = [each for view in views for each in candidates_of(view, guide, quick=True).values()]
    return softmax(np.mean(scores, axis=0, dtype=np.float32)).T


def covers_enough(labels: Labels) -> bool:
    return len(labels.classes) > 1 and len(labels.labelled) >= max(_LEAST_COVER, _COVER_A_CLASS * len(labels.classes))


def covering(pool: Pool, labels: Labels, free: Array, count: int) -> Array:
    """Of the ``free`` rows, those at the centres of the largest clusters that hold no label yet."""
    return _centres(pool, labels, np.union1d(free, labels.labelled), count)


def doubtful(pool: Pool, labels: Labels, free: Array, count: int, probabilities: Array) -> Array:
    """Of the ``free`` rows with the smallest lead, those at the centres of their clusters."""
    leads = np.ptp(np.sort(probabilities[free], axis=1)[:, -2:], axis=1)
    unsure = free[np.argsort(leads, kind="stable")[: max(int(_DOUBTFUL_PART * len(free)), 2 * count)]]
    return _centres(pool, labels, unsure, count)


def most_like(pool: Pool, labels: Labels, free: Array, count: int, wanted: int) -> Array:
    """The ``free`` rows nearest the labelled ones of a class, and far from those of any other."""
    rows = np.hstack([on_sphere(view.coordinates) for view in pool.views.main_pair(len(labels.classes))])
    centres = labels.members() @ rows[labels.labelled]
    cosines = rows[free] @ (centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)).T
    rival = np.delete(cosines, wanted, axis=1).max(axis=1, initial=0)
    nearest: Array = free[np.argsort(rival / 2 - cosines[:, wanted], kind="stable")[:count]]
    return nearest


def _centres(pool: Pool, labels: Labels, rows: Array, count: int) -> Array:
    known = labels.codes[rows] >= 0
    if count == 0 or count >= np.sum(~known):
        return rows[~known][:count]
    coordinates = pool.views.main_pair(len(labels.classes))[-1].coordinates[rows, -_AXES:]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        means = slow_import("sklearn.cluster").KMeans(
            count + int(known.sum()), n_init=1, max_iter=30, random_state=pool.seed
        )
        clusters = means.fit_predict(coordinates)
    distances = np.linalg.norm(coordinates - means.cluster_centers_[clusters], axis=1)
    by_distance = np.lexsort((distances, clusters))
    rank = np.empty(len(rows), int)  # within its cluster, from the centre outwards
    rank[by_distance] = np.arange(len(rows)) - np.searchsorted(clusters[by_distance], clusters[by_distance])
    sizes, taken = np.bincount(clusters), np.bincount(clusters, known)
    best = np.lexsort((-sizes[clusters], rank + taken[clusters], known))
    return rows[best[:count]]
