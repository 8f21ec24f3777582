"""The blog's rule: a small objective, then the best accuracy on L, then the least entropy on U."""

import numpy as np
import pandas as pd

from ..core.matrices import Array
from .candidates import Candidates, Choice, Details, RuleOptions, Step

CLASS_GAP = 0.02  # of the range of the entropies
_SMALL = 5e-4  # its fourth power is lost in rounding the entropy


def label_entropy(f: Array) -> float:
    """S = −Σ [p ln p + (1 − p) ln(1 − p)] with p = σ(f)/Σσ(f), for the scores on U."""
    p = 1 / (1 + np.exp(-np.clip(f, -300, 300)))
    p /= p.sum()
    if len(p) and p.max() < _SMALL:  # as among thousands of rows: a power series saves half of the logarithms
        squares = p * p
        return 1 - float(p @ np.log(p) + p @ p / 2 + squares @ p / 6 + squares @ squares / 12)
    p = np.minimum(p, 1 - 1e-16)
    return -float(p @ np.log(p) + (1 - p) @ np.log1p(-p))


def equivalence_classes(table: pd.DataFrame) -> list[pd.DataFrame]:
    """By rising entropy; a new class starts at each gap above 2 % of the range."""
    ranked = table.sort_values("entropy", kind="stable")
    entropy = ranked["entropy"].to_numpy()
    starts = np.diff(entropy, prepend=entropy[0]) > CLASS_GAP * np.ptp(entropy)
    return [members for _, members in ranked.groupby(np.cumsum(starts))]


def by_share(table: pd.DataFrame) -> list[pd.DataFrame]:
    return [members for _, members in table.groupby("R")] if "R" in table else [table]


def _most_accurate(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["acc_L"] == table["acc_L"].max()]


def _least_entropy(table: pd.DataFrame) -> int:
    return int(table.index[np.argmin(table["entropy"].to_numpy())])


def apply_filters(candidates: Candidates, options: RuleOptions) -> tuple[pd.DataFrame, list[Step], list[str]]:
    """The survivors of the first two steps, the count that each step leaves, and notes."""
    table, notes = candidates.table, []
    steps: list[Step] = [{"step": "fitted", "left": len(table)}]
    fof_max = options.objective_limit(table)
    if fof_max is not None:
        small = table[table["objective"] <= fof_max]
        if not candidates.objective_is_svmlins:
            notes.append("The objective filter was skipped: this solver's objective is on another scale.")
        elif small.empty:
            notes.append(f"The objective filter was skipped: no point has an objective of {fof_max:g} or less.")
        else:
            table = small
        skipped = " (skipped)" if notes else ""
        steps.append({"step": f"objective ≤ {fof_max:g}{skipped}", "left": len(table)})
    table = _most_accurate(table)
    steps.append({"step": "best accuracy on the labelled rows", "left": len(table)})
    return table, steps, notes


def choose(candidates: Candidates, options: RuleOptions) -> Choice:
    survivors, steps, notes = apply_filters(candidates, options)
    classes = equivalence_classes(survivors)
    details: Details = {
        "steps": [
            *steps,
            {"step": "least-entropy group", "left": len(classes[0])},
            {"step": "least entropy", "left": 1},
        ],
        "survivors": survivors.index.tolist(),
        "classes": [members.index.tolist() for members in classes],
        "pick_for_each_R": [_least_entropy(members) for members in by_share(survivors)],
        "pick_without_objective_filter": _least_entropy(_most_accurate(candidates.table)),
    }
    return Choice(
        {_least_entropy(survivors): 1.0},
        "the point of least entropy among those left by the filters",
        notes,
        details,
    )
