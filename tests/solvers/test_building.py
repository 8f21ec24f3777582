"""``harness solvers``. The real packages are built by .ci/run; these tests use a package of their own."""

import hashlib
import os
import sys
import tarfile
from pathlib import Path

import pytest
from servers import answer, serving
from support import harness, harness_json

from tsvm_harness import HarnessError, InputError, build_solver, list_solvers
from tsvm_harness.solvers import catalogue
from tsvm_harness.solvers.external import build, index_settings, vendor


@pytest.fixture(autouse=True)
def no_checkout_builds(monkeypatch):
    only_cache = lambda name: [Path.cwd() / "cache/solvers" / name]  # noqa: E731
    monkeypatch.setattr(vendor, "homes", only_cache)
    monkeypatch.setattr(build, "homes", only_cache)
    monkeypatch.setattr(catalogue, "homes", only_cache)


@pytest.fixture
def index(monkeypatch):
    """A loopback index with a package of ours, in an environment with no pip and no settings of this machine."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path.cwd() / "config"))
    Path("config/pip").mkdir(parents=True)
    files = index_settings._pip_files
    monkeypatch.setattr(index_settings, "_pip_files", lambda: [f for f in files() if f.is_relative_to(Path.cwd())])
    archive = Path(package(monkeypatch, "int main() { return 0; }")).read_bytes()
    with serving() as server:
        monkeypatch.setattr(index_settings, "PYPI_SIMPLE_ENDPOINT", f"{server.url}/default/")
        links = f'<a href="../../newer.tar.gz">newer</a><a href="{server.url}/source.tar.gz#sha256=0">pinned</a>'
        server.answers = {"/simple/svmlight/": [answer(links.encode())], "/source.tar.gz": [answer(archive)]}
        yield server


def downloaded_build():
    return (build.build("svmlight", None, lambda _: None) / "svm_learn").is_file()


def package(monkeypatch, source):
    Path("lib").mkdir(exist_ok=True)
    Path("lib/main.c").write_text(source)
    with tarfile.open("source.tar.gz", "w:gz") as archive:
        archive.add("lib")
    recipe = {
        "package": "svmlight",
        "archive": "source.tar.gz",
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
    assert f"svmlight-0.4.tar.gz (SHA-256 {vendor.manifest('svmlight')['build']['sha256']})" in stderr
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


@pytest.mark.parametrize(
    "setting",
    ["PIP_INDEX_URL={}", "UV_INDEX_URL={}/", "UV_DEFAULT_INDEX=ours={}", "UV_INDEX={}", "PIP_EXTRA_INDEX_URL={}"],
)
def test_only_the_pinned_archive_comes_from_the_chosen_index(index, monkeypatch, setting):
    monkeypatch.setenv(*setting.format(f"{index.url}/simple").split("=", 1))
    assert downloaded_build()
    assert [path for path, _ in index.requests] == ["/simple/svmlight/", "/source.tar.gz"]


def test_pips_files_count_and_its_variables_override_them(index, monkeypatch):
    Path("config/pip/pip.conf").write_text(f"[global]\nindex_url = {index.url}/simple\n")
    assert downloaded_build()
    monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/other")
    assert index_settings.index_settings().indexes == [f"{index.url}/other"]


def test_the_default_index_serves_where_none_is_chosen(index):
    index.answers["/default/svmlight/"] = index.answers["/simple/svmlight/"]
    assert downloaded_build()


def test_local_folders_need_no_network(index, monkeypatch):
    Path("simple/svmlight").mkdir(parents=True)
    Path("simple/svmlight/index.html").write_text('<a href="../../source.tar.gz">source.tar.gz</a>')
    monkeypatch.setenv("PIP_INDEX_URL", (Path.cwd() / "simple").as_uri())
    assert downloaded_build()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(HarnessError, match="no-index"):
        downloaded_build()
    monkeypatch.setenv("PIP_FIND_LINKS", "absent .")
    assert downloaded_build()
    assert not index.requests


@pytest.mark.parametrize(
    ("path", "fault", "cause"),
    [
        ("/simple/svmlight/", answer(status=401), "401 Unauthorized"),
        ("/simple/svmlight/", answer(b"<html></html>"), "not listed"),
        ("/source.tar.gz", answer(b"something else"), "checksum mismatch"),
    ],
)
def test_a_failed_download_names_archive_and_checksum_but_no_password(index, monkeypatch, caplog, path, fault, cause):
    monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple".replace("//", "//me:secret@"))
    index.answers[path] = [fault]
    checksum = build.manifest("svmlight")["build"]["sha256"]
    with pytest.raises(HarnessError, match=rf"{cause}.*source\.tar\.gz \(SHA-256 {checksum}\).*archive=") as caught:
        downloaded_build()
    assert "secret" not in str(caught.value) + caplog.text
    assert all("Authorization" in headers for _, headers in index.requests)
    assert not Path("cache/solvers").exists()


def test_a_build_without_predict_is_pointed_out(caplog):
    Path("cache/solvers/liblinear").mkdir(parents=True)
    Path("cache/solvers/liblinear/train").touch()
    assert catalogue.program_folders()["liblinear"] == Path.cwd() / "cache/solvers/liblinear"
    assert "harness solvers build liblinear" in caplog.text
