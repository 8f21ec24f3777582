"""The model file: a zip of plain arrays under a JSON header."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.files import PathLike, harness_version, parse_versioned, to_json
from ..core.matrices import Array
from ..core.schema import Column, Schema
from ..features.transforms import TRANSFORMS
from .archive import read_arrays, write_arrays

FORMAT_VERSION = 1


def schema_from_layout(layout: Mapping[str, Any] | None) -> Schema | None:
    """``layout`` is how format 1, and pickles of that time, hold a schema."""
    if layout is None:
        return None
    names = layout["names"] or [None] * len(layout["positions"])
    columns = tuple(Column(name, int(position)) for name, position in zip(names, layout["positions"], strict=True))
    return Schema(
        text=columns if layout["kind"] == "text" else (),
        numbers=() if layout["kind"] == "text" else columns,
        label=None if layout["label_position"] is None else Column(layout["label_name"], layout["label_position"]),
        width=int(layout["width"]),
        marker=layout["marker"],
        decimal=layout.get("decimal"),
    )


def _layout(schema: Schema) -> dict[str, Any]:
    columns = schema.text or schema.numbers
    return {
        "kind": "text" if schema.text else "numeric",
        "names": None if columns[0].name is None else [column.name for column in columns],
        "positions": [column.position for column in columns],
        "width": schema.width,
        "label_name": schema.label and schema.label.name,
        "label_position": schema.label and schema.label.position,
        "marker": schema.marker,
        "decimal": schema.decimal,
    }


def write_model(path: PathLike, model: Any) -> None:
    arrays = {"weights": model.weights, "intercepts": model.intercepts}
    for number, transform in enumerate(model.transforms):
        arrays |= {f"transform{number}.{name}": array for name, array in transform.arrays().items()}
    header = {
        "format": "tsvm-harness model",
        "version": FORMAT_VERSION,
        "written_by": harness_version(),
        "classes": model.classes,
        "transforms": [{"kind": step.kind, **step.settings()} for step in model.transforms],
        "calibration": None if model.calibration is None else {"kind": "logistic", "slope": model.calibration},
        "index_base": model.index_base,
        "layout": model.schema and _layout(model.schema),
        "origin": model.origin,
    }
    write_arrays(path, {"header": np.frombuffer(to_json(header).encode(), np.uint8), **arrays}, compress=True)


def read_model(path: PathLike) -> dict[str, Any]:
    """The checked arguments of ``Model``."""
    arrays = read_arrays(path, "model")
    header = parse_versioned(arrays.get("header", np.zeros(0)).tobytes(), "model", FORMAT_VERSION, path)
    try:
        kinds = {step["kind"] for step in header["transforms"]} - set(TRANSFORMS)
        kinds |= {header["calibration"]["kind"]} - {"logistic"} if header["calibration"] else set()
        if not kinds:
            return _parts(header, arrays)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError):
        raise InputError(f"{path}: the model is damaged; its parts do not fit together") from None
    raise InputError(f"{path}: this release has no step {kinds.pop()!r}; upgrade tsvm-harness")


def _parts(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    transforms = []
    for number, settings in enumerate(header["transforms"]):
        prefix = f"transform{number}."
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        transforms.append(TRANSFORMS[settings.pop("kind")](**settings, **own))
    classes, weights, intercepts = np.array(header["classes"]), arrays["weights"], arrays["intercepts"]
    rows = 1 if len(classes) == 2 else len(classes)
    if weights.ndim != 2 or (len(weights),) != intercepts.shape or len(weights) != rows:
        raise ValueError("shapes differ")
    if not (np.isfinite(weights).all() and np.isfinite(intercepts).all()):
        raise ValueError("not finite")
    if not all(step.fits(weights.shape[1]) for step in transforms) or classes.ndim != 1:
        raise ValueError("widths differ")
    return {
        "weights": weights,
        "intercepts": intercepts,
        "classes": classes,
        "transforms": tuple(transforms),
        "calibration": float(header["calibration"]["slope"]) if header["calibration"] else None,
        "index_base": int(header["index_base"]),
        "origin": dict(header["origin"]),
        "schema": schema_from_layout(header["layout"]),
    }
