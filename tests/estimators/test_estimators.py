import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator
from support import partly, require_solver, script

import tsvm_harness as th
from tsvm_harness.estimators.named import ESTIMATORS

pytestmark = pytest.mark.filterwarnings("ignore::tsvm_harness.errors.HarnessWarning")


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    require_solver(request.param)
    return ESTIMATORS[request.param]()


def topics(count, rows=150):
    """Generated texts, and the topic of each."""
    rng = np.random.default_rng(0)
    names = np.resize(["art", "law", "war"][:count], rows).tolist()
    return [
        " ".join(f"{name if k < 5 else 'any'}{word}" for k, word in enumerate(rng.integers(15, size=10)))
        for name in names
    ], names


def test_scikit_learns_checks(estimator):
    if isinstance(estimator, ESTIMATORS["svmlight"]):
        estimator.set_params(C=0.1)  # at the default, the program takes minutes on the checks' random labels
    outcomes = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(outcomes) > 40
    assert {outcome["check_name"]: outcome["exception"] for outcome in outcomes if outcome["status"] == "failed"} == {}


def test_the_defaults_beat_a_supervised_svm_on_the_unlabelled_rows_and_strings_come_back(estimator, small):
    truth = np.where(small.y > 0, "spam", "ham")
    estimator.fit(small.X[:400], partly(truth[:400], 60, None))
    assert estimator.classes_.tolist() == ["ham", "spam"]
    supervised = LinearSVC(C=10, fit_intercept=False).fit(small.X[:60], truth[:60])
    gain = np.mean(estimator.transduction_[60:] == truth[60:400]) - supervised.score(small.X[60:400], truth[60:400])
    assert abs(gain) <= 0.01 if isinstance(estimator, th.LibLinear) else gain > 0.02
    if not isinstance(estimator, th.ManifoldSVM | th.S4VM):  # whose gain here does not carry over to new rows
        assert estimator.score(small.X[400:], truth[400:]) >= supervised.score(small.X[400:], truth[400:]) - 0.01
    assert (estimator.coef_.shape, estimator.intercept_.shape) == ((1, 1500), (1,))
    assert estimator.transduction_[:60].tolist() == truth[:60].tolist()
    assert estimator.objective_ > 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(estimator)).predict(small.X), estimator.predict(small.X))
    assert clone(estimator).get_params() == estimator.get_params()


def test_three_classes_with_unlabelled_rows(estimator):
    texts, names = topics(3)
    estimator.fit(TfidfVectorizer().fit_transform(texts), pd.Series(partly(names, 12, np.nan)))
    assert estimator.classes_.tolist() == ["art", "law", "war"]
    assert np.mean(estimator.transduction_ == names) > 0.85
    assert len(estimator.objective_) == 3


@pytest.mark.parametrize(
    "form",
    [
        sp.coo_array,
        sp.csc_matrix,
        sp.lil_array,
        sp.dok_array,
        lambda X: X.toarray(),
        lambda X: pd.DataFrame(X.toarray()),
    ],
)
def test_every_form_of_matrix_gives_one_result(small, form):
    X, y = small.X[:100], partly(small.y[:100], 20, np.nan)
    np.testing.assert_array_equal(th.SvmLin().fit(form(X), y).coef_, th.SvmLin().fit(X, y).coef_)


@pytest.mark.parametrize(
    ("y", "options", "classes", "marker"),
    [
        ([0, 1, -1, -1, -1], {}, [0, 1], -1),
        ([-1, 1, 1, -1, 1], {}, [-1, 1], None),
        ([-1, 1, 0, None, 1], {}, [-1, 0, 1], None),
        ([-1, 1, np.nan, np.nan, 1], {}, [-1, 1], None),
        (["a", "b", "", "", "a"], {}, ["a", "b"], None),
        (["a", "b", -1, -1, "a"], {}, ["a", "b"], -1),
        (pd.Series(["a", "b", pd.NA, "b", "a"], dtype="string"), {}, ["a", "b"], None),
        (pd.Series([3, 4, pd.NA, 3, 4], dtype="Int64"), {}, [3, 4], None),
        (pd.Categorical(["a", "b", None, "b", "a"]), {}, ["a", "b"], None),
        ([True, False, None, None, True], {}, [False, True], None),
        ([-1, 1, 0, 0, 0], {"unlabeled": 0}, [-1, 1], 0),
        ([-1, 1, 0, 0, 0], {"unlabeled": -1}, [0, 1], -1),
    ],
)
def test_the_marker_rule(y, options, classes, marker):
    fitted = th.SvmLin(**options).fit(np.eye(5), y)
    assert (fitted.classes_.tolist(), fitted.unlabeled_) == (classes, marker)


def test_svmlights_convention_is_never_guessed():
    with pytest.raises(th.InputError, match=r"unlabeled=0.*unlabeled=-1"):
        th.SvmLin().fit(np.eye(5), [-1, 1, 0, 0, 0])


def test_a_pipeline_under_grid_search_scores_only_labelled_rows():
    texts, names = topics(2)
    y = np.array(partly(names, 20, None))
    for train, test in th.LabelledKFold().split(texts, y):
        assert (len(test), test.max() < 20, sorted([*train, *test])) == (4, True, list(range(150)))
    search = GridSearchCV(
        make_pipeline(TfidfVectorizer(), th.SvmLin()), {"svmlin__W": [1e-3, 1e-2]}, cv=th.LabelledKFold()
    )
    assert search.fit(texts, y).best_score_ >= 0.9
    assert search.score(texts, y) == 1


def test_a_failing_program_raises_the_typed_error():
    with pytest.raises(th.SolverError, match="wrote no"):
        th.SvmLin(binary=script("mute", "")).fit(np.eye(2), [0, 1])


def test_a_model_that_predicts_one_class_is_flagged(small):
    with pytest.warns(UserWarning, match="one class"):
        th.SvmLin(W=1e4, R=0.1).fit(small.X, partly(small.y, 30, None))
