"""The figures of a result as text, alike for the terminal and for HTML."""

import math
import re
from typing import Any

import pandas as pd

from ..selection.candidates import PRINTED_OBJECTIVE_LIMIT

Rows = list[tuple[str, ...]]

_ACCURACIES = ("acc_", "pos_", "blog_")


def percent(share: float | None) -> str:
    return "–" if share is None or math.isnan(share) else f"{100 * share:.1f} %"


def cell(column: str, value: Any) -> str:
    if column.startswith(_ACCURACIES):
        return percent(value)
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.9g}" if column == "entropy" else f"{value:.5g}"
    return str(value)


def table_rows(table: pd.DataFrame) -> Rows:
    """The header, then the cells."""
    names = tuple(map(str, table.columns))
    return [names, *(tuple(map(cell, names, row)) for row in table.itertuples(index=False))]


def printable(text: str) -> str:
    """A user's text cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def aligned(rows: Rows, left: int = 1) -> str:
    """The first ``left`` columns align to the left, the others to the right."""
    rows = [tuple(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join((text.ljust if k < left else text.rjust)(widths[k]) for k, text in enumerate(row)).rstrip()
        for row in rows
    )


def data_title(summary: dict[str, Any]) -> str:
    return f"{summary['data']} (generated data, not real text)" if summary["generated"] else str(summary["data"])


def point_text(point: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in point.items())


def limit_rows(summary: dict[str, Any]) -> Rows:
    """The pick under each limit on the objective. Empty for a rule or a solver that has no such limit."""
    rows: Rows = []
    for pick in summary["limits"]:
        limit = "none" if pick["fof_max"] is None else f"{pick['fof_max']:g}"
        roles = ["in use"] * (not rows) + ["as the post prints it"] * (pick["fof_max"] == PRINTED_OBJECTIVE_LIMIT)
        rows.append(
            (
                f"{limit} ({', '.join(roles)})" if roles else limit,
                point_text(pick["parameters"]) if pick["parameters"] else f"the mean of {pick['models']:,} models",
                f"{pick['passing']:,}" if pick["passing"] else "0, so skipped",
                percent(pick["acc_HO"]),
            )
        )
    return [("Limit on the objective", "Pick", "Points passing", "Hold-out accuracy"), *rows] if rows else []


def grid_facts(summary: dict[str, Any]) -> Rows:
    sizes = f"{summary['l']:,} labelled, {summary['u']:,} unlabelled, {summary['n_HO']:,} hold-out rows"
    selected = summary["selected"]
    point = point_text({name: selected[name] for name in summary["parameters"] if name in selected})
    facts: Rows = [
        ("Data", f"{data_title(summary)}: {sizes}"),
        ("Solver", f"{summary['solver']}, run by {summary['program']}"),
        ("Grid", f"{summary['n_points']:,} points, {summary['n_failed']:,} failed"),
        ("Positive", summary["share"]["statement"]),
        ("Rule", f"{summary['rule']}: {summary['statement']}"),
    ]
    if steps := summary["selection"].get("steps"):
        facts.append(("Steps", " → ".join(f"{step['step']}: {step['left']:,}" for step in steps)))
    if classes := summary["selection"].get("classes"):
        facts.append(
            (
                "Classes",
                f"{len(classes)} by entropy, of {', '.join(str(len(members)) for members in classes)} points",
            )
        )
    return [*facts, ("Selected", point)] if point else facts


def grid_accuracies(summary: dict[str, Any]) -> Rows:
    """Empty where no truth is known."""
    figures = {
        "baseline (supervised SVM)": summary["baseline_HO"],
        f"selected ({summary['rule']})": summary["selected"]["acc_HO"],
        "best in hindsight": summary["best_HO"],
        "ceiling (all labels)": summary["ceiling_HO"],
    }
    return [(name, percent(value)) for name, value in figures.items() if value is not None]
