"""What docs/api.md says of scikit-learn's tools is true."""

import re
import shutil

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.multiclass import OneVsRestClassifier
from support import ROOT

from tsvm_harness import SvmLin

SEARCH, WRAPPERS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)


def run(code):
    names = {}
    exec(code, names)
    return names


def test_the_search_scores_every_setting():
    shutil.copytree(ROOT / "examples", "examples")
    assert (run(SEARCH)["search"].cv_results_["mean_test_score"] > 0.5).all()


@pytest.mark.parametrize(
    "wrap", [CalibratedClassifierCV, OneVsRestClassifier, lambda estimator: VotingClassifier([("only", estimator)])]
)
def test_a_wrapper_learns_the_marker_as_a_class(wrap, small):
    y = np.where(np.arange(200) < 40, small.y[:200] > 0, -1)
    assert -1 in wrap(SvmLin()).fit(small.X[:200], y).classes_


def test_frozen_estimators_can_be_wrapped():
    names = run(WRAPPERS)
    for wrapper in (names["calibrated"], names["vote"]):
        assert wrapper.classes_.tolist() == [0, 1, 2]
        assert wrapper.score(names["X"][60:], names["digits"][60:]) > 0.85
