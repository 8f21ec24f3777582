"""Types the commands of docs/appendix-commands.md into a shell, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, original, require_solver, write_svm

from tsvm_harness.io.synthetic import generate

PAGE = (ROOT / "docs/appendix-commands.md").read_text()
COMMANDS = {
    section.partition("\n")[0]: "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    for section in PAGE.split("\n## ")[1:]
}
# For each section: the hold-out accuracies that it prints, and a file that it writes.
EXPECTED = {
    "LIBLINEAR": (1, "liblinear.outHO.90"),
    "SvmLin": (2, "svmlin.testHO.examples.90.outputs"),
    "SVMlight": (1, "svmlight.outHO.90"),
    "UniverSVM": (1, "universvm.outHO.90"),
    "UniverSVM's method on the engine": (0, "runs/universvm/report.html"),
}


def shell(commands, folder):
    folders = [Path(sys.executable).parent, "bin", os.environ["PATH"]]
    environment = os.environ | {"DATA": "generated.svm", "PATH": os.pathsep.join(map(str, folders))}
    done = subprocess.run(["sh", "-ec", commands], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("appendix"), generate(rows=600, features=1500, share=0.31, seed=1)
    write_svm(folder / "generated.svm", data.X, data.signs)
    shell(COMMANDS["Input files"], folder)
    return folder


def test_no_section_goes_untried():
    assert set(COMMANDS) == {"Programs and data", "Input files", *EXPECTED}


@pytest.mark.parametrize("section", EXPECTED)
def test_the_commands_run(inputs, section):
    if section == "UniverSVM":
        program = original("ORIGINAL_UNIVERSVM")
        (inputs / "bin").mkdir()
        (inputs / "bin/universvm").symlink_to(program)
    elif section in ("LIBLINEAR", "SVMlight"):
        require_solver(section.lower())
    set_path = COMMANDS["Input files"].splitlines()[0]
    printed = shell(f"{set_path}\n{COMMANDS[section]}", inputs)
    count, written = EXPECTED[section]
    accuracies = re.findall(r"^ *Accuracy(?: on test set:| ?=) ([\d.]+)", printed, re.MULTILINE)
    assert len(accuracies) == count, printed
    assert all(float(accuracy) > 60 for accuracy in accuracies)
    assert ("Cross Validation Accuracy" in printed) == (section == "LIBLINEAR")
    assert (inputs / written).stat().st_size > 0
