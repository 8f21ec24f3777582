import os

import pytest
from hypothesis import HealthCheck, settings
from support import write_svm

from tsvm_harness.io.synthetic import generate

os.environ["HARNESS_OFFLINE"] = os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def small():
    """Generated text: 800 rows, 40 % positive."""
    return generate(rows=800, features=1500, share=0.4, seed=1)


@pytest.fixture(scope="session")
def small_file(small, tmp_path_factory):
    return write_svm(tmp_path_factory.mktemp("data") / "small.svm", small.X, small.signs)


@pytest.fixture(scope="session")
def trial(small):
    from tsvm_harness.experiments.splits import draw_split
    from tsvm_harness.experiments.truth import Trial

    return Trial.of(draw_split(small, 30, seed=0))
