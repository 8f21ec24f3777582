"""The cheap supervised folds behind the estimate of the class share."""

from ..core.problem import Problem
from ..selection.class_share import ClassShare, estimate_share, given_share, labelled_share
from ..selection.folds import make_folds
from ..solvers.contract import SHARE
from ..solvers.supervised import linear_svc

_REPEATS = 3
_MOST_UNLABELLED = 20_000


def find_share(problem: Problem, seed: int, given: float | None = None, classes: int = 2) -> ClassShare:
    labels = problem.y[problem.labelled]
    if given is not None:
        return given_share(SHARE.checked("share", given), labels)
    labelled = problem.subset(problem.labelled)
    folds = [fold for repeat in range(_REPEATS) for fold in make_folds(labelled, "transductive", seed + repeat)]
    if not folds or len(problem.unlabelled) < 2:
        return labelled_share(labels)
    unlabelled = problem.X[problem.unlabelled[:: -(-len(problem.unlabelled) // _MOST_UNLABELLED)]]
    models = (linear_svc(fold.training(labelled), 2, intercept=True) for fold in folds)
    scored = [
        (fold.held_out, model.scores(labelled.X[fold.held_out]), model.scores(unlabelled))
        for fold, model in zip(folds, models, strict=True)
    ]
    return estimate_share(labels, scored, classes)
