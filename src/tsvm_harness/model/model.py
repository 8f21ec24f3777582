"""The model that users save and apply, and its file."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.checks import name_key
from ..core.errors import HarnessError, InputError
from ..core.files import PathLike, harness_version, parse_versioned, to_json
from ..core.matrices import Array, Sparse, as_matrix, with_width
from ..core.notices import notice
from ..core.problem import LinearModel
from ..features.transforms import TRANSFORMS, Transform
from .archive import read_arrays, write_arrays

FORMAT_VERSION = 1
_LAYOUT_KEYS = {"kind", "names", "positions", "width", "label_name", "label_position", "marker"}


def class_scores(X: Sparse, weights: Array, intercepts: Array) -> Array:
    """One score a row where one row of weights serves two classes, and otherwise one for each class."""
    scores: Array = X @ weights.T + intercepts
    return scores[:, 0] if len(weights) == 1 else scores


def winning_classes(scores: Array) -> Array:
    """Positions in ``classes``, from one score a row (two classes) or one for each class."""
    winners: Array = (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)
    return winners


def probabilities(scores: Array, slope: float) -> Array:
    logits = slope * (np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores)
    odds: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


@dataclass(frozen=True, eq=False)
class Model:
    """Optional transforms, then a linear classifier.

    ``weights`` is classes × features. Two classes have one row, which speaks for ``classes[1]``.
    ``calibration`` turns scores into log-odds; without it there are no probabilities.
    ``index_base`` is the first feature index of the SVMlight-format file that the model was trained on, and
    ``layout`` says which columns of a table it was trained on.
    """

    weights: Array = field(repr=False)
    intercepts: Array = field(repr=False)
    classes: Array
    transforms: tuple[Transform, ...] = field(default=(), repr=False)
    calibration: float | None = None
    index_base: int = 1
    origin: dict[str, Any] = field(default_factory=dict, repr=False)
    layout: dict[str, Any] | None = field(default=None, repr=False)

    @classmethod
    def binary(cls, linear: LinearModel, classes: Array, **rest: Any) -> "Model":
        return cls(linear.w[np.newaxis].astype(np.float32), np.array([linear.b]), classes, **rest)

    def features(self, X: Any) -> Sparse:
        """The rows as the weights see them."""
        if hasattr(X, "columns") and self.layout:
            X = _columns_of(X, self.layout)
        elif sp.issparse(X) and not (self.layout and self.layout["kind"] == "text"):
            X = self._with_own_width(X)  # before scaling, so that unknown features have no effect at all
        for transform in self.transforms:
            X = transform.apply(X)
        return self._with_own_width(X)

    def _with_own_width(self, X: Any) -> Sparse:
        matrix, ignored = with_width(as_matrix(X), self.weights.shape[1])
        if ignored:
            notice(f"ignored {ignored:,} values in columns beyond the model's {self.weights.shape[1]:,}")
        return matrix

    def scores_of(self, features: Sparse) -> Array:
        return class_scores(features, self.weights, self.intercepts)

    def decision_function(self, X: Any) -> Array:
        """X is a list of texts for a model of text, and otherwise a matrix; a DataFrame's columns are found by name."""
        return self.scores_of(self.features(X))

    def predict(self, X: Any) -> Array:
        return self.classes.take(winning_classes(self.decision_function(X)))

    def predict_proba(self, X: Any) -> Array:
        return self.probabilities_of(self.decision_function(X))

    def probabilities_of(self, scores: Array) -> Array:
        if self.calibration is None:
            raise HarnessError("this model has no calibration, and so no probabilities")
        return probabilities(scores, self.calibration)

    def save(self, path: PathLike) -> None:
        arrays = {"weights": self.weights, "intercepts": self.intercepts}
        for number, transform in enumerate(self.transforms):
            arrays |= {f"transform{number}.{name}": array for name, array in transform.arrays().items()}
        header = {
            "format": "tsvm-harness model",
            "version": FORMAT_VERSION,
            "written_by": harness_version(),
            "classes": self.classes,
            "transforms": [{"kind": step.kind, **step.settings()} for step in self.transforms],
            "calibration": None if self.calibration is None else {"kind": "logistic", "slope": self.calibration},
            "index_base": self.index_base,
            "layout": self.layout,
            "origin": self.origin,
        }
        write_arrays(path, {"header": np.frombuffer(to_json(header).encode(), np.uint8), **arrays}, compress=True)


def _columns_of(frame: Any, layout: dict[str, Any]) -> Any:
    """By name; by position only where one side has no names, or for a lone column of text."""
    by_key, names = {name_key(name): name for name in frame.columns}, layout["names"] or []
    unnamed = (not names and layout["kind"] != "text") or not any(isinstance(name, str) for name in frame.columns)
    lone_text = layout["kind"] == "text" and frame.shape[1] == 1 and frame.dtypes.iloc[0].kind not in "iuf"
    if names and all(name_key(name) in by_key for name in names):
        frame = frame[[by_key[name_key(name)] for name in names]]
    elif frame.shape[1] != len(layout["positions"]) or not (unnamed or lone_text):
        raise InputError(f"this model takes {f'the columns {names}' if names else 'its own columns alone'}")
    if layout["kind"] == "text":
        return ["\n".join(map(str, row)) for row in frame.astype(object).fillna("").itertuples(index=False)]
    return frame


def load_model(path: PathLike) -> Model:
    """Opens a model that ``harness fit``, ``harness grid`` or ``Model.save`` wrote."""
    arrays = read_arrays(path, "model")
    header = parse_versioned(arrays.get("header", np.zeros(0)).tobytes(), "model", FORMAT_VERSION, path)
    try:
        kinds = {step["kind"] for step in header["transforms"]} - set(TRANSFORMS)
        kinds |= {header["calibration"]["kind"]} - {"logistic"} if header["calibration"] else set()
        if not kinds:
            return _assemble(header, arrays)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError):
        raise InputError(f"{path}: the model is damaged; its parts do not fit together") from None
    raise InputError(f"{path}: this release has no step {kinds.pop()!r}; upgrade tsvm-harness")


def _assemble(header: dict[str, Any], arrays: dict[str, Array]) -> Model:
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
    if (layout := header["layout"]) is not None and not set(layout) >= _LAYOUT_KEYS:
        raise ValueError("layout")
    slope = float(header["calibration"]["slope"]) if header["calibration"] else None
    return Model(
        weights,
        intercepts,
        classes,
        tuple(transforms),
        slope,
        int(header["index_base"]),
        dict(header["origin"]),
        layout,
    )
