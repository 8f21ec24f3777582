"""``harness solvers``. The real packages are built by .ci/run; these tests use a package of their own."""

import hashlib
import tarfile
from pathlib import Path

import pytest
from support import harness, harness_json

from tsvm_harness import HarnessError, InputError, build_solver, list_solvers
from tsvm_harness.native import build, vendor
from tsvm_harness.solvers import catalogue


@pytest.fixture(autouse=True)
def no_checkout_builds(monkeypatch):
    only_cache = lambda name: [Path.cwd() / "cache/solvers" / name]  # noqa: E731
    monkeypatch.setattr(vendor, "homes", only_cache)
    monkeypatch.setattr(build, "homes", only_cache)


def package(monkeypatch, source):
    Path("lib").mkdir(exist_ok=True)
    Path("lib/main.c").write_text(source)
    with tarfile.open("source.tar.gz", "w:gz") as archive:
        archive.add("lib")
    recipe = {
        "sha256": hashlib.sha256(Path("source.tar.gz").read_bytes()).hexdigest(),
        "folder": "lib",
        "programs": {"svm_learn": ["main.c"]},
    }
    facts = vendor.manifest("svmlight")
    monkeypatch.setattr(build, "manifest", lambda _: facts | {"build": recipe})
    return "source.tar.gz"


def test_the_list_names_program_version_and_licence():
    rows = {row["solver"]: row for row in harness_json("solvers")["solvers"]}
    assert (rows["universvm"]["program"], rows["universvm"]["licence"]) == ("tsvm-harness engine", "MIT")
    assert (rows["svmlight"]["version"], rows["svmlight"]["licence"]) == ("6.02", "non-commercial use only")


def test_a_missing_program_says_how_to_get_it(small):
    assert (
        next(row for row in list_solvers() if row["solver"] == "svmlight")["command"]
        == "harness solvers build svmlight"
    )
    with pytest.raises(InputError, match="harness solvers build svmlight"):
        catalogue.SOLVERS["svmlight"]().program()


def test_a_wrong_checksum_stops_the_build():
    Path("wrong.tar.gz").write_bytes(b"something else")
    stderr = harness("solvers", "build", "svmlight", "--archive", "wrong.tar.gz", code=2).stderr
    assert stderr.index("non-commercial") < stderr.index("checksum mismatch")
    assert not Path("cache/solvers").exists()


def test_a_missing_compiler_stops_the_build(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(HarnessError, match="no compiler: no-such-compiler"):
        build_solver("liblinear")


@pytest.mark.parametrize(
    ("source", "words"), [("not C", "compiling main.c failed"), ("int main() { return 0; }", "smoke test")]
)
def test_a_failed_build_leaves_the_old_one(monkeypatch, source, words):
    home = build.build("svmlight", package(monkeypatch, "int main() { return 7; }"), lambda _: None)
    before = (home / "svm_learn").read_bytes()
    with pytest.raises(HarnessError, match=words):
        build_solver("svmlight", archive=package(monkeypatch, source))
    assert (home / "svm_learn").read_bytes() == before
    assert {path.name for path in home.parent.iterdir()} <= {"svmlight", ".lock"}
