import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from support import HARNESS, TINY_FLAGS, hear_ctrl_c, script, wait_until

from tsvm_harness import SolverError
from tsvm_harness.native.runner import run_program
from tsvm_harness.native.scratch import Scratch


def sleeper():
    """A program that starts a child; both leave their process numbers in pids/."""
    Path("pids").mkdir()
    return script("sleeper", f"os.fork()\nopen(f'{Path.cwd()}/pids/{{os.getpid()}}', 'w')\ntime.sleep(200)")


def survivors():
    numbers = {int(path.name) for path in Path("pids").iterdir()}
    return [
        process
        for process in psutil.process_iter(["status"])
        if process.pid in numbers and process.info["status"] != "zombie"
    ]


def test_arguments_stay_text_and_stdin_is_closed():
    echo = script("echo", "print(sys.argv[1], repr(sys.stdin.read()), os.getcwd())")
    with Scratch() as folder:
        assert run_program(echo, ["$(id); *"], folder, 30).strip() == f"$(id); * '' {folder.resolve()}"
    assert not folder.exists()


def test_a_timeout_ends_the_programs_children_too():
    with Scratch() as folder, pytest.raises(SolverError) as caught:
        run_program(sleeper(), [], folder, 3)
    assert caught.value.kind == "timeout"
    assert len(list(Path("pids").iterdir())) == 2
    wait_until(lambda: not survivors(), 5)


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_no_solver_outlives_the_harness(small_file, sent, code):
    command = [*HARNESS, "grid", "svmlin", "--data", small_file, *TINY_FLAGS, "--binary", sleeper(), "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        wait_until(lambda: len(survivors()) == 4)
        os.kill(process.pid, sent)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == code
    wait_until(lambda: not survivors(), 5)
