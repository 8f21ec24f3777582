"""A real scheduler and real workers on loopback. Each has a folder and a cache of its own."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from support import HARNESS, ROOT, TINY_FLAGS, TINY_GRID, harness, harness_json, results, script, wait_until

import tsvm_harness as th
from tsvm_harness.runtime import cluster
from tsvm_harness.runtime.cluster_worker import PREFIX
from tsvm_harness.runtime.location import engine_path

DASK = [sys.executable, "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running(folder, *arguments, **variables):
    folder.mkdir()
    environment = os.environ | {"TMPDIR": str(folder), "HARNESS_CACHE": str(folder)} | variables
    with subprocess.Popen(
        [*DASK, *arguments, *ON_LOOPBACK], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def worker(client, folder, **variables):
    before = len(client.nthreads())
    with running(folder, "worker", client.scheduler.address, "--nthreads", "1", "--no-nanny", **variables) as process:
        client.wait_for_workers(before + 1, timeout=60)
        yield process
    wait_until(lambda: len(client.nthreads()) == before)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """With one worker; a test adds the second that it needs."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        stack.enter_context(running(folder / "scheduler", "scheduler", "--port", "0", "--scheduler-file", "address"))
        client = stack.enter_context(
            Client(scheduler_file=folder / "scheduler/address", timeout=60, set_as_default=False)
        )
        stack.enter_context(worker(client, folder / "worker"))
        yield client


def shipments(client):
    return [
        name
        for names in client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        for name in names
        if name.startswith(PREFIX)
    ]


def test_grid_study_and_fit_equal_a_local_run(client, small, monkeypatch):
    sent, register = [], client.register_plugin
    monkeypatch.setattr(client, "register_plugin", lambda plugin, name: sent.append(register(plugin, name=name)))
    local, remote = (th.grid_search("svmlin", small, l=30, select="blend", client=each) for each in (None, client))
    assert len(sent) == 2  # the problem and the truth, once for all fits and folds
    pd.testing.assert_frame_equal(results(local.table), results(remote.table), check_exact=True)
    np.testing.assert_array_equal(local.model.weights, remote.model.weights)
    np.testing.assert_array_equal(local.select("cv").weights, remote.select("cv").weights)

    local, remote = (th.study(small, l=20, trials=2, rules="blend", client=each).table for each in (None, client))
    pd.testing.assert_frame_equal(results(local), results(remote))
    local, remote = (th.fit(ROOT / "examples/tickets.csv", client=each).model for each in (None, client))
    np.testing.assert_array_equal(local.weights, remote.weights)
    assert shipments(client) == []


def slow_solver():
    """The engine under SvmLin's flags; while the file `hold` exists, it waits at W = 0.01."""
    body = f"""
if sys.argv[sys.argv.index("-W") + 1] == "0.01" and os.path.exists("{Path("hold").absolute()}"):
    open("{Path.cwd()}/held-%d" % os.getpid(), "w").close()
    while os.path.exists("{Path("hold").absolute()}"): time.sleep(0.02)
os.execv("{engine_path()}", sys.argv)"""
    Path("hold").touch()
    return script("slow", body)


def held():
    return [int(path.name.removeprefix("held-")) for path in Path().glob("held-*")]


def start_grid(client, small_file, binary):
    flags = ["--l", "30", "--W", "0.001,0.01", "--U", "0.1,1", "--R", "0.35,0.4", "--out", "run", "--json"]
    command = [*HARNESS, "grid", "svmlin", "--data", small_file, "--binary", binary, *flags]
    return subprocess.Popen(
        [*command, "--scheduler", client.scheduler.address], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def test_the_grid_completes_when_a_worker_is_killed(client, small_file, tmp_path):
    binary = slow_solver()
    with worker(client, tmp_path / "doomed") as doomed, start_grid(client, small_file, binary) as grid:
        try:
            wait_until(lambda: len(held()) == 2)
            assert list(Path("run/batches").iterdir()), "results come back as they finish"
            solvers = psutil.Process(doomed.pid).children(recursive=True)
            doomed.kill()
            assert psutil.wait_procs([each for each in solvers if each.pid in held()], timeout=30)[1] == []
        finally:
            Path("hold").unlink()
        assert json.loads(grid.communicate(timeout=120)[0])["n_failed"] == 0
    local = th.grid_search("svmlin", small_file, l=30, binary=binary, **TINY_GRID).table
    np.testing.assert_allclose(pd.read_csv("run/results.csv")[["objective", "acc_HO"]], local[["objective", "acc_HO"]])


def test_an_interrupted_client_leaves_no_solver_and_no_data_on_the_workers(client, small_file):
    with start_grid(client, small_file, slow_solver()) as grid:
        try:
            wait_until(held)
            solver = psutil.Process(held()[0])
            grid.terminate()
            assert grid.wait(60) == 130
            assert psutil.wait_procs([solver], timeout=30)[1] == []
        finally:
            Path("hold").unlink()
    assert shipments(client) == []


def test_a_worker_with_another_version_is_named(client, small, tmp_path):
    Path("site/tsvm_harness-0.0.1.dist-info").mkdir(parents=True)
    Path("site/tsvm_harness-0.0.1.dist-info/METADATA").write_text("Name: tsvm-harness\nVersion: 0.0.1\n")
    with (
        worker(client, tmp_path / "old", PYTHONPATH=str(tmp_path / "site")),
        pytest.raises(th.InputError, match=r"worker tcp://127.* has tsvm-harness 0\.0\.1"),
    ):
        th.grid_search("svmlin", small, client=client, **TINY_GRID)


def test_a_worker_without_the_solver_is_named_and_finished_points_stay(client, small, monkeypatch):
    script("only-here", f'os.execv("{engine_path()}", sys.argv)')
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")
    th.grid_search("svmlin", small, binary="only-here", out="run", **TINY_GRID)
    with pytest.raises(th.InputError, match=r"worker tcp://127.*no such program"):
        th.grid_search("svmlin", small, binary="only-here", out="run", client=client, **TINY_GRID)
    assert len(list(Path("run/batches").iterdir())) == 8


def test_an_unreachable_scheduler(small_file):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so that nothing else can answer there
        done = harness(
            "grid", "svmlin", "--data", small_file, "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}", code=2
        )
    assert done.stderr.startswith("error: cannot reach a Dask scheduler")
    assert done.stderr.count("\n") == 1


def test_a_scheduler_that_dies_is_one_line_and_finished_points_stay(small_file, tmp_path):
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            running(tmp_path / "scheduler", "scheduler", "--port", "0", "--scheduler-file", "address")
        )
        with Client(scheduler_file=tmp_path / "scheduler/address", timeout=60, set_as_default=False) as client:
            stack.enter_context(
                running(tmp_path / "worker", "worker", client.scheduler.address, "--nthreads", "2", "--no-nanny")
            )
            client.wait_for_workers(1, timeout=60)
            grid = stack.enter_context(start_grid(client, small_file, slow_solver()))
        stack.callback(Path("hold").unlink)
        wait_until(lambda: held() and list(Path("run/batches").glob("*.npz")))
        scheduler.kill()
        stderr = grid.communicate(timeout=60)[1].decode()
    assert (grid.returncode, "Traceback" in stderr) == (1, False)
    assert "error: lost the scheduler" in stderr


@pytest.fixture
def empty_cluster(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=0, threads_per_worker=1, **options) as empty:
        yield empty


def test_an_adaptive_cluster_is_awaited_however_slowly_it_starts(empty_cluster, small, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "_WORKERLESS_SECONDS", 0.5)
    empty_cluster.adapt(minimum=0, maximum=1, interval="100ms")
    with Client(empty_cluster, set_as_default=False) as client:
        remote = th.grid_search("svmlin", small, l=30, client=client, **TINY_GRID)
        wait_until(lambda: not client.nthreads())  # nothing of ours holds the worker
    assert "waiting for the adaptive cluster" in caplog.text
    local = th.grid_search("svmlin", small, l=30, **TINY_GRID)
    pd.testing.assert_frame_equal(results(local.table), results(remote.table))


def test_an_adaptive_cluster_starts_for_the_command(empty_cluster, small_file):
    empty_cluster.adapt(minimum=0, maximum=1, interval="100ms")
    flags = ["--data", small_file, *TINY_FLAGS, "--scheduler", empty_cluster.scheduler_address]
    summary = harness_json("grid", "svmlin", *flags)
    assert (summary["n_points"], summary["n_failed"]) == (8, 0)


def test_a_fixed_cluster_without_workers_is_named(empty_cluster, small, monkeypatch):
    monkeypatch.setattr(cluster, "_WORKERLESS_SECONDS", 0.5)
    with Client(empty_cluster, set_as_default=False) as client, pytest.raises(th.HarnessError, match="has no workers"):
        th.grid_search("svmlin", small, client=client, **TINY_GRID)
    wait_until(lambda: not empty_cluster.scheduler.tasks)
