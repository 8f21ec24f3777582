"""What a pool and its labels say of the rows that may be labelled next."""

from collections.abc import Sequence

import numpy as np

from ..auto.hints import Column, Source
from ..auto.pool import Pool
from ..auto.recipe import Recipe
from ..auto.search import search
from ..auto.start import starting_point
from ..core.features import Features
from ..core.labels import Labels
from ..core.matrices import Array
from ..features.components import on_sphere
from ..model.head import head_for
from ..model.scores import winning_leads
from ..runtime.executors import Runtime
from .choosing import Offer, disputed


def rough_probabilities(pool: Pool, labels: Labels, sources: Sequence[Source], recipe: Recipe) -> Array:
    """Rows × classes, from the recipe's candidates and no folds. ``labels`` are those of the pool's rows."""
    labels, prior = starting_point(pool, labels, np.zeros(0, int), sources, None, recipe)
    scores = [own for (own,) in search([pool], sources, [labels], [prior], recipe, Runtime()).values()]
    mean = np.array(scores, np.float32).mean(axis=0)
    return prior.head.probabilities(prior.balanced(2 * mean) if labels.multi else mean).T


def leads_of(probabilities: Array, labels: Labels) -> Array:
    """How sure each row's least sure decision is."""
    return np.abs(2 * probabilities - 1).min(axis=1) if labels.multi else winning_leads(probabilities)


def offer_of(
    pool: Pool, labels: Labels, sources: Sequence[Source], free: Array, probabilities: Array | None, sought: int | None
) -> Offer:
    """``free`` are the pool's rows that may be chosen, and ``sought`` is the position of a class to find."""
    least, least_a_class = pool.recipe.covering_labels
    head = head_for(labels)
    hints = [each.hints[free] for each in sources if isinstance(each, Column)]
    follows_doubts = len(labels.labelled) >= max(least, least_a_class * len(labels.classes))
    terms_alone, views = not pool.everything.is_dense, [pool.views.smoothed(len(labels.classes))]
    views += [pool.views.plain] if terms_alone or sought is not None else []
    rows = Features.of(np.hstack([on_sphere(view.coordinates) for view in views])).unit_rows()
    return Offer(
        rows[free],
        pool.fingerprints[pool.rows[free]],
        rows[labels.labelled],
        lead=leads_of(probabilities[free], labels) if probabilities is not None and follows_doubts else None,
        relevance=None if sought is None else _relevance(rows.dense, labels, probabilities, sought)[free],
        disputed=None
        if probabilities is None
        else disputed(head.decisions(head.log_odds(probabilities[free].T, 1e-9)).T, hints),
        terms=np.diff(pool.blocks[0].features.sparse.indptr)[free] if terms_alone else None,
    )


def _relevance(rows: Array, labels: Labels, probabilities: Array | None, sought: int) -> Array:
    """High for rows near the labelled ones of a class, and far from those of any other; without any, by the hints."""
    if probabilities is not None and not labels.counts[sought]:
        return probabilities[:, sought]
    cosines = rows @ Features.of(labels.present.T @ rows[labels.labelled]).unit_rows().dense.T
    likeness: Array = cosines[:, sought] - np.delete(cosines, sought, axis=1).max(axis=1, initial=0) / 2
    return likeness
