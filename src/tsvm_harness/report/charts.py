"""Charts as inline SVG. Importing and running matplotlib would take a fifth of the grid command's time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ..core.matrices import Array
from .html import render

GREY, BLUE, RED, GREEN, ORANGE, INK = "#c3c8cf", "#1f6fb4", "#d1342f", "#1b8a5a", "#d9822b", "#333333"

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 62, 548, 26, 326
_LEGEND_TOP, _LEGEND_LINE, _LETTER_WIDTH = _BOTTOM + 54, 18, 6.6
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (240, 215, 30)])  # after viridis
_DASHES = ("6 5", "2 3", "10 4 2 4")


@dataclass(frozen=True, eq=False)
class Series:
    """Points of one colour. Without a name they stay out of the legend."""

    name: str
    x: Any
    y: Any
    colour: str
    size: float = 6
    joined: bool = False


@dataclass(frozen=True)
class Guide:
    """A dashed line across the chart, at ``value`` on the named axis."""

    name: str
    axis: Literal["x", "y"]
    value: float


class _Stroke(NamedTuple):
    path: str
    colour: str
    width: float
    dashes: str = "none"


class _Scale:
    """From values to pixels, with some room at both ends."""

    def __init__(self, values: Sequence[Any], start: float, end: float, *, logarithmic: bool = False) -> None:
        self._start, self._end, self._logarithmic = start, end, logarithmic
        places = self._places(np.concatenate([np.ravel(part) for part in values]))
        places = places[np.isfinite(places)] if np.isfinite(places).any() else np.zeros(1)
        room = 0.05 * float(np.ptp(places)) or 0.5
        self._low, self._high = float(places.min()) - room, float(places.max()) + room

    def _places(self, values: Any) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log10(values) if self._logarithmic else values, float)

    def pixels(self, values: Any) -> Array:
        part = (self._places(values) - self._low) / (self._high - self._low)
        return np.round(self._start + part * (self._end - self._start), 1)

    def ticks(self, values: Sequence[float] | None = None) -> list[tuple[float, str]]:
        """At ``values``, or else at about six round ones."""
        if values is None:
            rough = max((self._high - self._low) / 7, self._logarithmic and self._high - self._low > 2)
            step = next(
                size for size in 10.0 ** math.floor(math.log10(rough)) * np.array([1, 2, 5, 10]) if size >= rough
            )
            places = step * np.arange(math.ceil(self._low / step), math.floor(self._high / step) + 1)
            values = (10**places if self._logarithmic else places).tolist()
        return [(float(self.pixels(value)), f"{value:.{4 if self._logarithmic else 10}g}") for value in values]


def ramp(part: float) -> str:
    """The colour at ``part``, from 0 to 1, of the way from dark to light."""
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(part, stops, channel)):02x}" for channel in _RAMP.T)


def plot(
    series: Sequence[Series],
    guides: Sequence[Guide] = (),
    *,
    title: str,
    x_name: str,
    y_name: str,
    logarithmic_x: bool = False,
    x_ticks: Sequence[float] | None = None,
) -> str:
    """Points and lines over two axes. Points that are not finite are left out."""

    def values(axis: str) -> list[Any]:
        return [getattr(each, axis) for each in series] + [guide.value for guide in guides if guide.axis == axis]

    across, up = _Scale(values("x"), _LEFT, _RIGHT, logarithmic=logarithmic_x), _Scale(values("y"), _BOTTOM, _TOP)
    strokes, keys = [], []
    for each in series:
        pixels = np.column_stack([across.pixels(each.x), up.pixels(each.y)])
        points = [f"{x:g} {y:g}" for x, y in pixels[np.isfinite(pixels).all(axis=1)].tolist()]
        if not points:
            continue
        if each.joined:
            strokes.append(_Stroke("M" + "L".join(points), each.colour, 1.8))
        # A line of no length with round caps is a dot.
        strokes.append(_Stroke("".join(f"M{point}h0" for point in dict.fromkeys(points)), each.colour, each.size))
        keys.append((each.name, _Stroke("m9 0h0", each.colour, max(each.size, 8))))
    for number, guide in enumerate(guides):
        place = (across if guide.axis == "x" else up).pixels(guide.value)
        path = f"M{place} {_TOP}V{_BOTTOM}" if guide.axis == "x" else f"M{_LEFT} {place}H{_RIGHT}"
        strokes.append(_Stroke(path, INK, 1.2, _DASHES[number % len(_DASHES)]))
        keys.append((guide.name, strokes[-1]._replace(path="h18")))

    legend, x, y = [], float(_LEFT), _LEGEND_TOP
    for name, key in (pair for pair in keys if pair[0]):
        length = 34 + _LETTER_WIDTH * len(name)
        if x + length > _WIDTH:
            x, y = _LEFT, y + _LEGEND_LINE
        strokes.append(key._replace(path=f"M{x:g} {y}{key.path}"))
        legend.append((round(x + 22), y, name))
        x += length
    ticks = across.ticks(x_ticks), up.ticks()
    return _chart((title, x_name, y_name), ticks, height=y + 12, strokes=strokes, legend=legend, cells=[])


def heat_map(table: pd.DataFrame, *, title: str) -> str:
    """A cell for each value. The axes are named after the table's index and columns, which hold numbers."""
    values = table.to_numpy(float)
    width, height = (_RIGHT - _LEFT) / table.shape[1], (_BOTTOM - _TOP) / table.shape[0]
    parts = (values - np.nanmin(values)) / ((np.nanmax(values) - np.nanmin(values)) or 1)
    cells = [
        {
            "x": round(_LEFT + column * width, 1),
            "y": round(_BOTTOM - (row + 1) * height, 1),
            "width": round(width, 1),
            "height": round(height, 1),
            "colour": ramp(parts[row, column]),
            "ink": "black" if parts[row, column] > 0.5 else "white",
            "text": f"{values[row, column]:.1f}",
        }
        for row, column in np.argwhere(np.isfinite(values)).tolist()
    ]
    x_ticks = [(round(_LEFT + (k + 0.5) * width), f"{value:g}") for k, value in enumerate(table.columns)]
    y_ticks = [(round(_BOTTOM - (k + 0.5) * height), f"{value:g}") for k, value in enumerate(table.index)]
    ticks = x_ticks[:: math.ceil(40 / width)], y_ticks[:: math.ceil(14 / height)]
    names = title, str(table.columns.name), str(table.index.name)
    return _chart(names, ticks, height=_LEGEND_TOP, strokes=[], legend=[], cells=cells)


def _chart(names: tuple[str, str, str], ticks: tuple[Any, Any], **parts: Any) -> str:
    frame = {"width": _WIDTH, "left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM}
    title, x_name, y_name = names
    return render(
        "chart.svg", title=title, x_name=x_name, y_name=y_name, x_ticks=ticks[0], y_ticks=ticks[1], **frame, **parts
    )
