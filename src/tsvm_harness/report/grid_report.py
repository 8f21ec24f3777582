"""The report.html of a run folder."""

from pathlib import Path

import pandas as pd

from ..selection.candidates import SUPERVISED, Choice
from .grid_plots import GridPlots
from .html import write_page
from .summaries import GridSummary
from .wording import Rows, data_title, grid_accuracies, grid_facts, limit_rows, table_rows

_SHOWN_ROWS = 20


def write_grid_report(path: Path, summary: GridSummary, table: pd.DataFrame, choice: Choice) -> None:
    write_page(
        path,
        "grid.html",
        title=f"{summary['solver']} on {data_title(summary)}",
        facts=grid_facts(summary),
        accuracies=grid_accuracies(summary),
        notes=summary["notes"],
        limits=limit_rows(summary),
        figures=_figures(summary, table, choice),
        tables=_tables(summary, table, choice),
    )


def _figures(summary: GridSummary, table: pd.DataFrame, choice: Choice) -> dict[str, str]:
    accuracy = next(name for name in ("acc_HO", "acc_U", "acc_L") if name in table)
    plots = GridPlots(
        table,
        data_title(summary),
        accuracy,
        survivors=choice.details.get("survivors", []),
        selected=choice.point,
        levels={
            "baseline": {"acc_HO": summary["baseline_HO"], "acc_U": summary["baseline_U"]}.get(accuracy),
            "ceiling": summary["ceiling_HO"],
            "selected": summary["selected"].get(accuracy) if choice.point is None else None,
        },
        true_share=summary["true_share_HO"],
    )
    figures = {"Accuracy against entropy, all points": plots.against_entropy()}
    if classes := choice.details.get("classes"):
        figures["The points left by the filters, by entropy class"] = plots.entropy_classes(classes)
    figures["Accuracy against the predicted positive share"] = plots.against_share()
    figures["Accuracy against the margin"] = plots.against_margin()
    if len(summary["parameters"]) > 1:
        rows, columns, *others = summary["parameters"]
        caption = f"Accuracy in %, by {rows} × {columns}" + (f", mean over {', '.join(others)}" if others else "")
        figures[caption] = plots.by_parameters(rows, columns)
    return figures


def _tables(summary: GridSummary, table: pd.DataFrame, choice: Choice) -> dict[str, Rows]:
    measures = [
        name for name in ("objective", "acc_L", "entropy", "margin", "pos_U", "acc_U", "acc_HO") if name in table
    ]
    shown, details = table[summary["parameters"] + measures], choice.details
    picks = {
        "selected": choice.point,
        **{f"limit {pick['fof_max'] or 'none'}": pick["point"] for pick in summary["limits"][1:]},
        "best in hindsight": int(table["acc_HO"].idxmax()) if "acc_HO" in table else None,
    }
    points = {name: point for name, point in picks.items() if point is not None}
    tables = {"Picks": shown.loc[list(points.values())].set_axis(pd.Index(points, name="pick")).reset_index()}
    if choice.point is None and not table["objective"].isna().all():
        weights = pd.Series(details.get("weights", choice.factors), name="weight").drop(SUPERVISED, errors="ignore")
        tables["The heaviest points in the average"] = shown.join(weights, how="inner").nlargest(_SHOWN_ROWS, "weight")
    if "classes" in details:
        tables["Equivalence classes by entropy"] = _class_table(table, details["classes"])
    if "pick_for_each_R" in details and "R" in table:
        tables["The pick for each R"] = shown.loc[details["pick_for_each_R"]]
    failed = table.loc[table["status"] != "ok", [*summary["parameters"], "status", "cause"]]
    tables[f"Failed points ({len(failed)}; results.csv has them all)"] = failed.head(_SHOWN_ROWS)
    return {caption: table_rows(rows) for caption, rows in tables.items() if not rows.empty}


def _class_table(table: pd.DataFrame, classes: list[list[int]]) -> pd.DataFrame:
    rows = []
    for number, members in enumerate(classes, 1):
        points = table.loc[members]
        row = {"class": number, "points": len(members), "entropy": points["entropy"].min()}
        row["entropy range"] = points["entropy"].max() - points["entropy"].min()
        if "acc_HO" in table:
            row |= {"acc_HO, lowest": points["acc_HO"].min(), "acc_HO, highest": points["acc_HO"].max()}
        rows.append(row)
    return pd.DataFrame(rows)
