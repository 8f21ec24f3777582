"""What each fit starts from: the labels that it sees, and its class prior with the hints."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import SOFTMAX
from ..runtime.executors import Runtime
from .candidates.hinted import self_training
from .folds import CrossValidation
from .hints import Column, Source, with_hints
from .pool import Pool
from .prior import ClassPrior, estimate_prior, prior_of_tags
from .recipe import Recipe

_NO_SHARE = 1e-5


def starting_points(
    pool: Pool,
    validation: CrossValidation,
    sources: Sequence[Source],
    given: Array | None,
    recipe: Recipe,
    runtime: Runtime,
) -> tuple[list[Labels], list[ClassPrior]]:
    """Those of each fit. They run in turn, because the first builds the views that the others need."""
    fits = zip(validation.visible, validation.held_out, strict=True)
    work = [partial(starting_point, pool, *fit, sources, given, recipe) for fit in fits]
    found = Runtime(quiet=runtime.quiet).results("finding topics and shares", work)
    return [labels for labels, _ in found], [prior for _, prior in found]


def starting_point(
    pool: Pool, trusted: Labels, held_out: Array, sources: Sequence[Source], given: Array | None, recipe: Recipe
) -> tuple[Labels, ClassPrior]:
    """``given`` are the class shares, if the user knows them."""
    labels, silent = trusted, silent_classes(trusted, sources)
    if labels.multi:
        prior = prior_of_tags(pool.views.plain, labels, recipe)
        prior = replace(prior, shares=np.where(silent, _NO_SHARE, prior.shares))
        return labels, with_hints(prior, sources, trusted, held_out, recipe)
    if len(labels.labelled) and (wanting := (labels.counts == 0) & ~silent).any():
        labels = _with_seeds(pool, labels, held_out, sources, wanting, recipe)
    if given is not None:
        prior = ClassPrior(given, is_given=True)
    else:
        view = pool.views.smoothed(len(labels.classes)) if recipe.has_graph else pool.views.plain
        shares = estimate_prior(view, labels, recipe).shares if len(labels.labelled) else _shares_by_hints(sources)
        shares = np.where(silent, _NO_SHARE, shares)
        prior = ClassPrior(shares / shares.sum())
    return labels, with_hints(prior, sources, trusted, held_out, recipe)


def silent_classes(labels: Labels, sources: Sequence[Source]) -> Array:
    """Those for which no label and no hint speaks. Beside a single other class, they are simply the rest."""
    voiced: Array = np.any([labels.counts > 0, *(each.voiced for each in sources)], axis=0)
    if not voiced.any():
        raise InputError("no row has a label or a hint, and no description shares a word with any row")
    return ~voiced if voiced.sum() > 1 or labels.multi else np.zeros_like(voiced)


def _shares_by_hints(sources: Sequence[Source]) -> Array:
    """Descriptions are a last resort."""
    shares: Array = np.mean([each.shares for each in sources if isinstance(each, Column)] or [sources[0].shares], 0)
    return shares


def _with_seeds(
    pool: Pool, labels: Labels, held_out: Array, sources: Sequence[Source], wanting: Array, recipe: Recipe
) -> Labels:
    """The rows that the hints give most surely to each ``wanting`` class stand in for its labels. They judge nothing.

    The labels then count as chosen: whoever gave them may have passed over such classes.
    """
    prior = with_hints(ClassPrior(_shares_by_hints(sources)), sources, labels, held_out, recipe)
    codes = labels.codes.copy()
    scores = self_training(pool.views.plain, labels, prior, None, recipe)
    assert scores is not None
    for position in np.flatnonzero(wanting):
        free = np.setdiff1d(np.flatnonzero(codes < 0), held_out)
        surest = np.argsort(-SOFTMAX.probabilities(scores)[position, free], kind="stable")[: recipe.seeds]
        codes[free[surest]] = position
    return Labels.from_codes(labels.classes, codes).with_chosen(np.ones(len(codes), bool))
