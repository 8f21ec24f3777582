"""From a study's trials to its means, counts and significance."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.imports import slow_import
from .study_trials import CEILING

SIGNIFICANCE = 0.05
_EQUAL = 1e-9  # scores closer than this differ only by rounding
_ONE_POINT = 0.01


def with_gains(trials: pd.DataFrame, setting: list[str], reference: str) -> pd.DataFrame:
    """Adds each row's gain in test score over the reference method, and the ceiling's, in the same trial."""
    keys = ["data", *setting, "trial"]

    def test_of(method: str) -> Any:
        scores = trials.loc[trials["method"] == method, [*keys, "test"]]
        return trials[keys].merge(scores, how="left")["test"].to_numpy(float)

    covered = ((trials["low"] <= trials["test"]) & (trials["test"] <= trials["high"])).astype(float)
    return trials.assign(
        gain=trials["test"] - test_of(reference),
        room=test_of(CEILING) - test_of(reference),
        width=trials["high"] - trials["low"],
        covered=covered.where(trials["low"].notna()),
    )


def _p_value(gains: pd.Series) -> float:
    """A two-sided paired t-test."""
    if gains.count() < 2 or gains.abs().max() < _EQUAL:
        return np.nan
    return 0.0 if gains.std() < _EQUAL else float(slow_import("scipy.stats").ttest_1samp(gains.dropna(), 0).pvalue)


def _summarised(trials: pd.DataFrame) -> dict[str, Any]:
    gains, room = trials["gain"], trials["room"].mean()
    return {
        "trials": len(trials),
        **trials[["tuning", "transductive", "test", "gain"]].mean(),
        "worse": int((gains < -_EQUAL).sum()),
        "equal": int((gains.abs() <= _EQUAL).sum()),
        "better": int((gains > _EQUAL).sum()),
        "p": _p_value(gains),
        "gap_closed": gains.mean() / room if room else np.nan,
        "over_a_point_below": int((gains < -_ONE_POINT - _EQUAL).sum()),
        "coverage": trials["covered"].mean(),
        "width": trials["width"].mean(),
        "seconds": trials["seconds"].mean(),
    }


def _grouped(trials: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = trials.groupby(keys, sort=False)
    return pd.DataFrame([dict(zip(keys, values, strict=True)) | _summarised(rows) for values, rows in groups])


def means_by_data(trials: pd.DataFrame, setting: list[str]) -> pd.DataFrame:
    return _grouped(trials, ["data", *setting, "method"])


def overall_means(trials: pd.DataFrame, means: pd.DataFrame, setting: list[str]) -> pd.DataFrame:
    """Over all data sets, with the number of them on which the mean is lower, or significantly different."""
    keys, significant = [*setting, "method"], means["p"] < SIGNIFICANCE
    verdicts = means[keys].assign(
        sets_below=means["gain"] < -_EQUAL,
        significantly_worse=significant & (means["gain"] < 0),
        significantly_better=significant & (means["gain"] > 0),
    )
    return _grouped(trials, keys).merge(verdicts.groupby(keys, as_index=False).sum())
