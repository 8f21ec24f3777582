"""The report and the learning curves of a study's folder."""

import base64
import io
import math
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ..core.files import atomic_write
from .html import write_page
from .study_wording import interval_notes, score_rows, study_facts
from .summaries import StudySummary

_PANELS_ACROSS = 4


def learning_curves(means: pd.DataFrame, overall: pd.DataFrame, title: str) -> Figure:
    """Test score against l: a panel for each data set, and one for their mean."""
    panels = dict(list(means.groupby("data", sort=False)))
    if len(panels) > 1:
        panels = {"mean of all data sets": overall, **panels}
    across = min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(max(3 * across, 6), 2.5 * down + 1.2), layout="constrained")
    for position, (name, rows) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(down, across, position)
        for method, curve in rows.groupby("method", sort=False):
            axes.plot(curve["l"], 100 * curve["test"], marker="o", label=method if position == 1 else None)
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(rows["l"].unique(), map(str, rows["l"].unique()))
        axes.set_title(name, fontsize=10, parse_math=False)
        axes.set_xlabel("labelled rows")
    figure.supylabel(f"{title}, %", fontsize=10)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def _png_bytes(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def write_study_report(folder: Path, summary: StudySummary, means: pd.DataFrame, overall: pd.DataFrame) -> None:
    parts = {("hold-out accuracy", "learning-curves"): (means, overall)}
    if summary["study"] == "realssl":
        parts = {
            (f"test {metric} with u = {u}", f"learning-curves-{metric}-u{u}"): (
                rows,
                overall[(overall["metric"] == metric) & (overall["u"] == u)],
            )
            for (metric, u), rows in means.groupby(["metric", "u"])
        }
    figures = {}
    for (title, name), tables in parts.items():
        picture = _png_bytes(learning_curves(*tables, title))
        with atomic_write(folder / f"{name}.png") as file:
            file.write(picture)
        figures[f"Learning curves: {title}"] = "data:image/png;base64," + base64.b64encode(picture).decode()
    write_page(
        folder / "report.html",
        "study.html",
        title="The RealSSL study" if summary["study"] == "realssl" else "Selection rules compared",
        facts=study_facts(summary),
        accuracies=[],
        notes=interval_notes(overall),
        figures=figures,
        tables={"All data sets": score_rows(summary, overall), "Each data set": score_rows(summary, means)},
    )
