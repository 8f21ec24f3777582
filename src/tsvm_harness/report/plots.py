"""Plots of a grid. They use no global state of matplotlib's, so they leave a notebook's own plots alone."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

AXIS_NAMES = {
    "acc_HO": "hold-out accuracy, %",
    "acc_U": "accuracy on U, %",
    "acc_L": "accuracy on L, %",
    "entropy": "entropy on U",
    "pos_HO": "predicted positive share of the hold-out rows",
    "pos_U": "predicted positive share of U",
}


def png_bytes(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def png_uri(picture: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(picture).decode()


def _axes(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4.6))
    axes = figure.add_axes((0.125, 0.12, 0.85, 0.8))  # fixed margins: a layout engine draws everything twice
    axes.set_title(title, y=1, fontsize=10, parse_math=False)
    return figure, axes


def scatter(
    table: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    marks: dict[str, list[int]],
    lines: dict[str, float | None],
) -> Figure:
    """``marks`` names the ``left by the filters`` and ``selected`` points; ``lines`` are accuracies."""
    figure, axes = _axes(title)
    styles: dict[str, dict[str, Any]] = {
        "all points": {"color": "#b3b9c2", "s": 10},
        "left by the filters": {"color": "#1f6fb4", "s": 16},
        "selected": {"color": "#d1342f", "s": 150, "marker": "*"},
    }
    for name, points in {"all points": table.index.tolist(), **marks}.items():
        if points:
            axes.scatter(table.loc[points, x], 100 * table.loc[points, y], label=name, linewidths=0, **styles[name])
    for (name, level), dashes in zip(lines.items(), ("--", ":", "-."), strict=False):
        if level is not None:
            axes.axhline(100 * level, color="#333333", linestyle=dashes, linewidth=1, label=name)
    axes.set(xlabel=AXIS_NAMES[x], ylabel=AXIS_NAMES[y])
    axes.ticklabel_format(useOffset=False)
    axes.locator_params(axis="x", nbins=6)
    axes.legend(fontsize=8)
    return figure


def heat_map(table: pd.DataFrame, rows: str, columns: str, value: str, title: str) -> Figure:
    """The mean of ``value`` over the other parameters."""
    means = 100 * table.pivot_table(value, rows, columns, dropna=False)
    cells = means.to_numpy()
    figure, axes = _axes(title)
    image = axes.imshow(cells, cmap="viridis", origin="lower", aspect="auto")
    axes.set_xticks(range(cells.shape[1]), [f"{tick:g}" for tick in means.columns], fontsize=8)
    axes.set_yticks(range(cells.shape[0]), [f"{tick:g}" for tick in means.index], fontsize=8)
    axes.set(xlabel=columns, ylabel=rows)
    if max(cells.shape) <= 13:
        for row, column in np.argwhere(np.isfinite(cells)):
            shade = "black" if cells[row, column] > (np.nanmin(cells) + np.nanmax(cells)) / 2 else "white"
            axes.text(column, row, f"{cells[row, column]:.1f}", ha="center", va="center", fontsize=8, color=shade)
    else:
        figure.colorbar(image)
    return figure
