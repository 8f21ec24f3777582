"""The blog's filters, then the mean across R of each R's least-entropy class of models."""

from .candidates import Candidates, Choice, Details, RuleOptions
from .entropy import apply_filters, by_share, equivalence_classes


def choose(candidates: Candidates, options: RuleOptions) -> Choice:
    survivors, steps, notes = apply_filters(candidates, options)
    classes = [equivalence_classes(members)[0].index.tolist() for members in by_share(survivors)]
    factors = {number: 1 / (len(members) * len(classes)) for members in classes for number in members}
    details: Details = {
        "steps": [*steps, {"step": "least-entropy class of each R", "left": len(factors)}],
        "survivors": survivors.index.tolist(),
        "weights": factors,
    }
    return Choice(
        factors, f"the mean of {len(factors)} least-entropy models at {len(classes)} values of R", notes, details
    )
