"""Fits the recipe's candidates, in every fold."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..runtime.executors import Runtime
from .candidates.bayes import naive_bayes
from .candidates.engine import engine_tsvms
from .candidates.hinted import described, self_training
from .candidates.logistic import logistic
from .candidates.tsvm import tsvm
from .hints import Descriptions, Source
from .pool import Pool
from .prior import ClassPrior
from .recipe import (
    BAYES,
    DESCRIBED,
    ENGINE,
    FULLEST,
    LOGISTIC,
    SELF_TRAINING,
    TSVM,
    Candidate,
    Recipe,
)
from .views import View

Method: TypeAlias = Callable[[View, Labels, ClassPrior, Array | None, Recipe], Array | None]

_METHODS: dict[str, Method] = {
    TSVM: tsvm,
    ENGINE: engine_tsvms,
    LOGISTIC: logistic,
    BAYES: naive_bayes,
    DESCRIBED: described,
    SELF_TRAINING: self_training,
}


def search(
    pools: Sequence[Pool],
    sources: Sequence[Source],
    visible: Sequence[Labels],
    priors: Sequence[ClassPrior],
    recipe: Recipe,
    runtime: Runtime,
) -> dict[Candidate, list[Array]]:
    """For each candidate that suits the rows, its scores in each fit."""
    classes, work = len(visible[0].classes), []
    further = {FULLEST: next((each.view for each in sources if isinstance(each, Descriptions)), None)}
    for name in dict.fromkeys(each.view for each in recipe.candidates):
        own = [each for each in recipe.candidates if each.view == name and classes in each.classes]
        for pool, labels, prior in zip(pools, visible, priors, strict=True):
            if own and (view := further.get(name) or pool.views.named(name, classes, pool.blocks)):
                if sources and any(each.method == SELF_TRAINING for each in own):
                    view.walk = pool.views.walk
                work.append(partial(_on_one_view, view, own, labels, prior, recipe))
    found = runtime.results("searching", work)
    scores = {each: [fit[each] for fit in found if each in fit] for each in recipe.candidates}
    return {each: fits for each, fits in scores.items() if len(fits) == len(visible)}


def _on_one_view(
    view: View, candidates: list[Candidate], labels: Labels, prior: ClassPrior, recipe: Recipe
) -> dict[Candidate, Array]:
    """In half precision, because these are the largest arrays of a fit."""
    found, start = {}, None
    for candidate in candidates:
        if (scores := _METHODS[candidate.method](view, labels, prior, start, recipe)) is not None:
            found[candidate], start = prior.head.centred(scores).astype(np.float16), scores
    return found
