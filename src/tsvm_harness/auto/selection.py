"""The chosen model with all that we can say of it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.matrices import Array
from ..model.familiarity import Familiarity, towards_chance
from ..model.model import Model
from ..model.scores import winning_classes
from ..selection.class_share import ClassShare, shares_from_probabilities
from ..selection.figures import Figures, Outcomes, Rate
from .assessment import OVERDISPERSION, HeldOut
from .collection import for_each_class, with_copies
from .decision import favour_for
from .task import Task

LEAST_RANDOM_LABELS = 8  # beside chosen ones; with fewer, the interval spans nearly everything
_TYPICAL_ROWS = 3


@dataclass(frozen=True, eq=False)
class Choice:
    """A model, why it was chosen, and the out-of-fold scores of it, of the whole procedure, and of the baseline."""

    model: Model
    supervised: bool
    statement: str
    own: HeldOut
    nested: HeldOut
    baseline: HeldOut
    shares: list[ClassShare] | None = None


@dataclass(frozen=True, eq=False)
class Tested:
    """The labelled rows that some fold held out: their places in the input, and what was predicted for them."""

    rows: Array
    outcomes: Outcomes
    own_probabilities: Array  # of each row's label, as a part of the winner's


@dataclass(frozen=True, eq=False)
class Selection:
    """Without folds there are no figures, shares or probabilities. Figures rest on the labels of random rows alone.

    ``shares`` has each class's share of the unlabelled rows. ``typical`` holds, for each class, the places in the
    input of rows that stand for it. ``probabilities`` are those of the pool's rows.
    """

    model: Model
    supervised: bool
    statement: str
    figures: Figures | None = None
    baseline_accuracy: Rate | None = None
    shares: list[ClassShare] = field(default_factory=list)
    tested: Tested | None = None
    typical: list[Array] = field(default_factory=list)
    probabilities: Array | None = None
    notes: list[str] = field(default_factory=list)  # limits of this fit, each worth a warning

    @property
    def accuracy(self) -> Rate | None:
        return self.figures.accuracy if self.figures else None


def assessed(task: Task, choice: Choice, metric: str) -> Selection:
    """Calibrates the model, moves its decision to suit ``metric``, and measures what results."""
    labels, rows = task.labels, task.block.features
    scores = choice.model.scores_of(rows)
    plain, held_out = map(choice.own.probabilities_of, (scores, choice.nested.scores))
    favour = (
        np.zeros(len(labels.classes)) if metric == "accuracy" else favour_for(metric, plain) / choice.own.usual_slope
    )
    favour = favour[1:] - favour[:1] if len(favour) == 2 else favour
    winners = winning_classes(scores + favour)
    familiarity, own = Familiarity.fitted(rows, winners, len(labels.classes), by_angle=not task.block.is_standardised)
    model = replace(
        choice.model,
        intercepts=choice.model.intercepts + favour,
        calibration=choice.own.slope,
        tempering=choice.own.tempering,
        favour=None if metric == "accuracy" else favour,
        familiarity=familiarity,
    )

    places, codes, guessed = (
        labels.labelled[task.tested],
        choice.nested.codes,
        winning_classes(choice.nested.scores + favour),
    )
    sure = towards_chance(held_out, own[places])[np.arange(len(codes)), guessed]
    outcomes = Outcomes(codes, guessed, sure, choice.nested.weights, OVERDISPERSION)
    fair = ~task.chosen[task.tested]
    figures, baseline, shares = None, None, list[ClassShare]()
    if fair.all() or fair.sum() >= LEAST_RANDOM_LABELS:
        figures = outcomes.of_rows(fair).figures(list(map(str, labels.classes)))
        baseline = choice.baseline.without(np.flatnonzero(~fair)).accuracy()
        shares = shares_from_probabilities(labels, plain.mean(axis=0), held_out[fair], codes[fair])
    if choice.shares and (fair.all() or choice.shares[0].source == "given"):
        shares = for_each_class(choice.shares)
    closeness = (rows @ familiarity.centres.T)[np.arange(len(rows)), winners] / np.maximum(rows.lengths(), 1e-6)
    ranked = np.argsort(-closeness * plain.max(axis=1), kind="stable")
    return Selection(
        model,
        choice.supervised,
        choice.statement,
        figures=figures,
        baseline_accuracy=baseline,
        shares=shares if not shares or shares[0].source == "given" else with_copies(task, shares, plain),
        tested=Tested(task.places[places], outcomes, held_out[np.arange(len(codes)), codes] / held_out.max(axis=1)),
        typical=[task.places[ranked[winners[ranked] == each][:_TYPICAL_ROWS]] for each in range(len(labels.classes))],
        probabilities=plain,
    )
