"""What each source of hints is worth, and how far a new row's own hints should move its probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.labels import Labels
from ..selection.figures import Rate
from .calibrate import Calibrated, Calibrator
from .hints import Column, Source
from .prior import ClassPrior

_PARTS = np.linspace(0, 1, 5)  # a model that learnt from the hints already knows some of what they say
UNTESTED_PART = 0.5


@dataclass(frozen=True)
class SourceFigures:
    """``coverage`` is the part of the rows with a hint, and ``accuracy`` is on the ``tested`` trusted ones of these.

    ``weight`` is the part of the doubt about a row's class that the source removes, as far as the fit believes it.
    """

    name: str
    coverage: float
    tested: int
    accuracy: float | None
    weight: float


def source_figures(source: Source, labels: Labels, prior: ClassPrior) -> SourceFigures:
    guesses, head = source.guesses(prior), prior.head
    labels = labels if labels.chosen.all() else labels.without(labels.labelled[labels.chosen])
    on_trusted = guesses[labels.labelled]
    right = head.agreement(on_trusted.present.T, labels.present[on_trusted.labelled].T)
    evidence = source.evidence(prior.tables[source.name]) if isinstance(source, Column) else prior.without_names
    assert evidence is not None
    doubts = [
        head.losses(each, head.probabilities(each)).mean() for each in map(prior.balanced, (evidence, 0 * evidence))
    ]
    weight = float(np.clip(1 - doubts[0] / (doubts[1] + 1e-9), 0, 1))
    return SourceFigures(source.name, len(guesses.labelled) / len(guesses), len(on_trusted.labelled), right, weight)


def tested_part(
    sources: Sequence[Source], priors: Sequence[ClassPrior], model: Calibrated, calibrator: Calibrator
) -> tuple[float, Rate | None]:
    """The part of the columns' log-odds to add to a model's, and the accuracy with it. Each fold has its own tables."""
    if not (columns := [each for each in sources if isinstance(each, Column)]):
        return 0, None
    validation, head, weights = calibrator.validation, priors[0].head, calibrator.weights
    evidence = validation.out_of_fold(
        [np.sum([each.evidence(prior.tables[each.name], blanks=False) for each in columns], axis=0) for prior in priors]
    )
    scores = head.log_odds(model.held_out_probabilities, 1e-9) + np.multiply.outer(_PARTS, evidence)
    present, fair = validation.labels.targets[:, validation.tested], ~validation.labels.chosen[validation.tested]
    picks = ((weights * head.losses(scores, head.softened(present))) @ validation.judges.T).argmin(axis=0)
    own = scores[np.repeat(picks, list(map(len, validation.held_out))), :, np.arange(len(fair))].T
    hits = (head.decisions(own + model.slope * model.favour) != 1 - present).all(axis=0)[fair]
    rate = Rate.of(hits, weights[fair], calibrator.recipe.overdispersion) if fair.any() else None
    return float(_PARTS[picks[0]]), rate
