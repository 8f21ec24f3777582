"""RealSSL (Goldberg and Zhu 2009): the point whose pooled out-of-fold scores are best by a metric."""

from collections.abc import Sequence

import numpy as np

from .candidates import SUPERVISED, Candidates, Choice, Details, RuleOptions, without_folds
from .metrics import METRICS

_DIGITS = 12  # equal scores that were summed in another order are still a tie


def choose(candidates: Candidates, options: RuleOptions) -> Choice:
    folded = candidates.out_of_fold
    if folded is None:
        return without_folds()
    numbers = candidates.validated(with_supervised=options.with_supervised)
    tuning = METRICS[options.metric](folded.scores[numbers], candidates.labels).round(_DIGITS)
    tied = numbers[tuning == tuning.max()].tolist()
    details: Details = {
        "metric": options.metric,
        "tuning": float(tuning.max()),
        "folds": folded.folds,
        "tied": len(tied),
    }
    how = f"{options.metric} in {folded.folds} folds ({tuning.max():.3f})"
    if SUPERVISED in tied:
        return Choice({SUPERVISED: 1.0}, f"the supervised model, since no point has a better {how}", [], details)

    share = np.mean(candidates.labels > 0)
    distance = (candidates.table["pos_U"] - share).abs().fillna(0)
    best = max(tied, key=lambda number: (candidates.regularisation[number], -distance[number]))
    return Choice({best: 1.0}, f"the point with the best {how}", [], details)


def best_tuning(scores: Sequence[float], supervised: Sequence[bool]) -> int:
    """The position of the best of several solvers' tuning scores. A tie goes to a supervised model."""
    comparable = np.nan_to_num(np.round(scores, _DIGITS), nan=-1)
    return max(range(len(scores)), key=lambda position: (comparable[position], supervised[position]))
