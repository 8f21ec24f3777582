"""Real processes are killed, interrupted and starved of disk; the same command then finishes the run."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import HARNESS, harness, hear_ctrl_c, results, wait_until

import tsvm_harness as th


@pytest.fixture(scope="module")
def unbroken(small_file):
    return th.grid_search("svmlin", small_file, l=30, quiet=True)


@pytest.fixture
def command(small_file, tmp_path, monkeypatch):
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return ["grid", "svmlin", "--data", str(small_file), "--l", "30", "--jobs", "2", "--quiet", "--out", "run"]


def batches():
    return {path: path.stat().st_mtime_ns for path in Path("run/batches").glob("*.npz")}


@contextmanager
def started(command, until):
    with subprocess.Popen(
        [*HARNESS, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        try:
            wait_until(until)
            yield process
        finally:
            process.kill()


def solvers_in(folder):
    return [
        each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(str(folder.absolute()))
    ]


def assert_resumes(command, unbroken):
    wait_until(lambda: not solvers_in(Path("scratch")))
    finished = batches()
    harness(*command)
    assert finished.items() <= batches().items()
    assert len(batches()) == 15
    table = pd.read_csv("run/results.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(results(table), results(unbroken.table).reset_index(drop=True), check_dtype=False)
    assert (th.load_model("run/model-entropy.tsvm").weights == unbroken.model.weights).all()
    assert list(Path("scratch").iterdir()) == list(Path("run").rglob("*.part")) == []


def test_sigkill_at_one_moment_after_another(command, unbroken):
    moments = [Path("run").exists, lambda: len(batches()) >= 3, Path("run/results.csv").exists]
    for moment in moments:
        with started(command, moment) as process:
            process.kill()
    assert_resumes(command, unbroken)


def test_ctrl_c(command, unbroken):
    with started(command, batches) as process:
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), "Traceback" in process.stderr.read()) == (130, False)
    assert list(Path("scratch").iterdir()) == []
    assert_resumes(command, unbroken)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits of another process can be set on Linux only")
def test_a_full_disk_stops_the_run_and_fails_no_point(command, unbroken):
    """A limit on the size of files makes writes fail as a full disk does, and needs no privileges."""
    with started(command, batches) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        assert process.wait(60) == 1
        assert process.stderr.read().count("\n") == 1
    assert 0 < len(batches()) < 15
    assert_resumes(command, unbroken)


def test_a_second_run_on_a_folder_in_use_is_refused(command):
    with started(command, batches) as process:
        os.kill(process.pid, signal.SIGSTOP)
        assert "in use by another run" in harness(*command, code=2).stderr
        os.kill(process.pid, signal.SIGCONT)
        assert process.wait(120) == 0
