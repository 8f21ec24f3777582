"""What a fit chose and what limits it, in words."""

from collections import Counter

import numpy as np

from ..core.labels import Labels
from ..core.matrices import Array
from ..selection.folds import FOLDS
from .blend import Teacher
from .folds import CrossValidation
from .pool import Pool

_NAMED, _FEW_TAGS = 5, 5
_UNLIKE = "The unlabelled rows are unlike the labelled ones, and were left out."


def of_student(teacher: Teacher, validation: CrossValidation, pool: Pool) -> str:
    if pool.left_out_strangers:
        reason = _UNLIKE
    elif not len(validation.labels.unlabelled):
        reason = "No row is unlabelled."
    elif not len(validation.labels.labelled):
        return "A linear model taught by the hints alone, through the rows that resemble one another."
    elif validation.folds:
        reason = f"Cross-validation in {len(validation.folds)} folds gave no sign that the unlabelled rows hurt."
    else:
        reason = "The labels are too few to test whether the unlabelled rows help."
    weights = Counter[str]()
    for candidate, part in teacher.parts.items():
        weights[candidate.method] += part  # type: ignore[assignment]
    listing = ", ".join(f"{weight:.0%} {name}" for name, weight in weights.most_common() if weight >= 0.005)
    blend = f"a blend of {len(teacher.parts)} candidates ({listing})" if len(teacher.parts) > 1 else "one candidate"
    return f"A linear model taught by {blend}. {reason}"


def of_baseline(no_gap: bool, pool: Pool) -> str:
    if no_gap:
        return (
            "The supervised SVM, because the class boundary cuts across the clusters in the data, where unlabelled "
            "rows cannot guide it, and using them gave no clear gain on held-out labels."
        )
    statement = "The supervised SVM, because no blend predicted held-out labels clearly better."
    return f"{statement} {_UNLIKE}" if pool.left_out_strangers else statement


def of_tuning(is_kept: bool) -> str:
    if is_kept:
        return "Held-out labels did not speak against tuning the encoder, so the model has its tuned layers too."
    return "Held-out labels speak against tuning the encoder, so the model does without."


def of_predictions(decisions: Array) -> list[str]:
    return [] if np.any(decisions != decisions[:, :1]) else ["The model predicts one class for every row."]


def of_classes(labels: Labels, silent: Array) -> list[str]:
    notes = {
        "No label, hint or matching description speaks for {}, so it is never predicted.": silent,
        "No row is labelled {}, so only hints teach it, and no estimate covers it.": (labels.counts == 0)
        & ~silent
        & labels.counts.any(),
    }
    return [note.format(_listing(labels.classes[own])) for note, own in notes.items() if own.any()]


def _listing(names: Array) -> str:
    return ", ".join(map(str, names[:_NAMED])) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def limits(pool: Pool, validation: CrossValidation, metric: str, tunes: bool, has_hints: bool) -> list[str]:
    labels, folds, notes = validation.labels, len(validation.folds), []
    if pool.left_out_strangers:
        notes.append(f"{_UNLIKE} The estimate does not hold for such rows; to classify them, label some at random.")
    elif (sampled := len(labels.unlabelled)) < (unlabelled := pool.distinct - len(labels.labelled)):
        notes.append(f"The search used a random {sampled:,} of the {unlabelled:,} unlabelled rows.")
    lonely = (validation.independent_counts == 1) & (not (labels.multi or (has_hints and folds)))
    if labels.multi and len(few := labels.classes[(labels.counts > 0) & (labels.counts < _FEW_TAGS)]):
        notes.append(
            f"Too few labels, under {_FEW_TAGS} rows each, to learn or test these classes well: {_listing(few)}."
        )
    if labels.multi and not (folds or has_hints):
        notes.append(f"With under {2 * FOLDS} different labelled rows there is no estimate and no probability.")
    causes = {
        "Only one labelled row of {}": labels.counts == 1,
        "The labelled rows of {} are near copies of one another": labels.counts > 1,
    }
    for cause, own in causes.items():
        if len(names := labels.classes[lonely & own]):
            whose = "class" if len(names) == 1 else "each of the classes"
            effect = "the estimate counts such a row as a miss, unless it was chosen"
            if not folds:
                effect = "there is no accuracy estimate" + " and no probability" * (not has_hints)
            notes.append(f"{cause.format(f'{whose} {_listing(names)}')}, so {effect}.")
    if has_hints and not folds:
        notes.append(
            "There is no estimate of the accuracy, and the probabilities are not calibrated: hints cannot test "
            "themselves. For both, label about 50 rows at random, or those that suggest or the labelling page offers."
        )
    if 0 < folds < FOLDS:
        notes.append(f"No class has more than {folds} labelled rows, so {folds} folds were used.")
    if tunes and not folds:
        notes.append("The encoder was not tuned: that needs two labelled rows in each of two classes.")
    if metric != "accuracy" and not folds:
        notes.append(f"Without probabilities the decision cannot be tuned for the metric {metric}.")
    return notes
