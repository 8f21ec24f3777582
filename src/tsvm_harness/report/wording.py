"""The figures of a result as text, alike for the terminal and for HTML."""

import math
from typing import Any

import pandas as pd

from ..core.display import Rows as Rows
from ..core.display import Section, lines
from ..core.display import aligned as aligned
from ..core.display import printable as printable
from ..core.notices import option
from ..selection.candidates import PRINTED_OBJECTIVE_LIMIT
from .summaries import GridSummary, NamesData

_ACCURACIES = ("acc_", "pos_", "blog_")


def percent(fraction: float | None) -> str:
    return "–" if fraction is None or math.isnan(fraction) else f"{100 * fraction:.1f} %"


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


def data_title(summary: NamesData) -> str:
    return f"{summary['data']} (generated data, not real text)" if summary["generated"] else summary["data"]


def point_text(point: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in point.items())


def limit_rows(summary: GridSummary) -> Rows:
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


def grid_facts(summary: GridSummary) -> Rows:
    sizes = f"{summary['l']:,} labelled, {summary['u']:,} unlabelled, {summary['n_HO']:,} hold-out rows"
    selected = summary["selected"]
    point = point_text({name: selected[name] for name in summary["parameters"] if name in selected})
    facts: Rows = [
        ("Data", f"{data_title(summary)}: {sizes}"),
        ("Solver", f"{summary['solver']}, run by {summary['program']}"),
        ("Grid", f"{summary['n_points']:,} points, {summary['n_failed']:,} failed"),
        *([("Kernel", f"rbf, gamma = {summary['gamma']:.3g}")] if summary["gamma"] else []),
        ("Positive", f"class {summary['classes'][1]}: {summary['share']['statement']}"),
        ("Rule", f"{summary['rule']}: {summary['statement']}"),
    ]
    if steps := summary["selection"].get("steps"):
        facts.append(("Steps", " → ".join(f"{step['step']}: {step['left']:,}" for step in steps)))
    if groups := summary["selection"].get("classes"):
        sizes = ", ".join(str(len(members)) for members in groups)
        facts.append(("Groups", f"{len(groups)} of nearly equal entropy, with {sizes} points"))
    return [*facts, ("Selected", point)] if point else facts


def grid_accuracies(summary: GridSummary) -> Rows:
    """Empty where no truth is known."""
    figures = {
        "baseline (supervised SVM)": summary["baseline_HO"],
        f"selected ({summary['rule']})": summary["selected"]["acc_HO"],
        "best in hindsight": summary["best_HO"],
        "ceiling (all labels)": summary["ceiling_HO"],
    }
    return [(name, percent(value)) for name, value in figures.items() if value is not None]


def grid_sections(summary: GridSummary) -> list[Section | str]:
    accuracies, folder, rule = grid_accuracies(summary), summary["run_dir"], summary["rule"]
    sections: list[Section | str] = [
        Section(grid_facts(summary), left=2, header=False),
        Section([("Hold-out accuracy", ""), *accuracies] if accuracies else []),
        Section(limit_rows(summary), left=2),
        lines(summary["notes"]),
    ]
    if folder:
        files: Rows = [("Report", f"{folder}/report.html"), ("Model", f"{folder}/model-{rule}.tsvm")]
        sections.append(Section(files, left=2, header=False))
    if rule.startswith("entropy") and not summary["gamma"]:  # the study was of linear models
        blend = option("select", "blend")
        sections.append(f"The entropy rules are the blog's. {blend} chose better models in our study of the rules.")
    return sections


def report_line(folder: str | None) -> Section:
    return lines([f"Report  {folder}/report.html"] if folder else [])
