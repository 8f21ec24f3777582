"""What a caller in Python sees: messages, summaries, and a process that is left as it was."""

import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, TINY_FLAGS, TINY_GRID, harness

import tsvm_harness as th


@pytest.mark.parametrize(
    ("function", "arguments", "flags", "in_python", "on_the_command_line"),
    [
        (
            th.grid_search,
            {"test_labels": "x"},
            ["grid", "svmlin", "--test-labels", "x"],
            "test_labels=",
            "--test-labels",
        ),
        (th.grid_search, {"fof_max": 0}, ["grid", "svmlin", "--fof-max", "0"], "fof_max=", "--fof-max"),
        (th.study, {"rules": "cv", "u": 5}, ["study", "--rules", "cv", "--u", "5"], "with rules=", "with --rules"),
    ],
)
def test_a_message_names_the_setting_as_the_caller_wrote_it(function, arguments, flags, in_python, on_the_command_line):
    with pytest.raises(th.InputError, match=in_python) as caught:
        function(**arguments)
    assert "--" not in str(caught.value)
    assert on_the_command_line in harness(*flags, code=2).stderr


def test_values_given_both_ways_are_joined(small):
    result = th.grid_search("svmlin", small, l=30, W=0.1, param={"W": [0.01, 0.1]}, U=1, R=0.4, quiet=True)
    assert result.table["W"].tolist() == [0.1, 0.01]


def test_a_grid_shows_what_the_command_prints(small_file):
    printed = harness("grid", "svmlin", "--data", small_file, "--l", "30", *TINY_FLAGS, "--out", "run").stdout
    opened = th.open_run("run", quiet=True)
    for shown in (repr(opened), opened._repr_html_()):
        assert "8 points" in shown
        assert "No rule is applied yet" in shown
    opened.select("entropy")
    assert f"{opened}\n" == printed.replace("--select blend", "select='blend'")
    assert f"{100 * opened.summary['selected']['acc_HO']:.1f} %</td>" in opened._repr_html_()


def test_results_without_a_folder_name_no_files(small):
    grid = th.grid_search("svmlin", small, l=30, **TINY_GRID, quiet=True)
    study = th.study(small, l=20, trials=1, rules="untuned", quiet=True)
    for result in (grid, study):
        for shown in (repr(result), result._repr_html_()):
            assert "baseline" in shown
            assert "report.html" not in shown


def test_data_shows_its_classes_as_text():
    data = th.load_data((np.eye(3), ["<b>\x1b", "<b>\x1b", None]))  # one class, which no experiment would take
    assert repr(data).split() == [
        "arrays:",
        "3",
        "rows,",
        "3",
        "features",
        "Class",
        "Rows",
        r"<b>\x1b",
        "2",
        "(unlabelled)",
        "1",
    ]
    assert "&lt;b&gt;" in data._repr_html_()


UNCHANGED = """
import csv, logging, os, signal, socket, sys, warnings
# What other libraries do as they load is their own affair.
import distributed, matplotlib.figure, numpy, pandas, scipy.stats, sklearn.ensemble, sklearn.feature_extraction.text

def state():
    loggers = [logging.root, *map(logging.getLogger, list(logging.root.manager.loggerDict))]
    return {
        "filters": list(warnings.filters),
        "levels": {logger.name: logger.level for logger in loggers if logger.level},
        "handlers": list(logging.root.handlers),
        "field limit": csv.field_size_limit(),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "errors": numpy.geterr(),
        "random": numpy.random.get_state()[1].tolist(),
        "plots": dict.copy(matplotlib.rcParams),
    }

before = state()
import tsvm_harness as th
from tsvm_harness.runtime import cluster

th.predict(th.fit(sys.argv[1], quiet=True).model, sys.argv[1], quiet=True)
th.grid_search("svmlin", sys.argv[2], l=30, W=0.01, U=1, R=0.4, select="blend", quiet=True, out="run")
th.study(sys.argv[2], l=20, trials=1, rules="untuned", quiet=True, out="study")
cluster._CONNECT_SECONDS = 0.2
with socket.socket() as deaf:
    deaf.bind(("127.0.0.1", 0))
    try:
        th.grid_search("svmlin", sys.argv[2], scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    except th.InputError as error:
        assert "cannot reach" in str(error)
print([(name, before[name], now) for name, now in state().items() if now != before[name]])
"""


def test_the_library_changes_no_global_state(small_file):
    command = [sys.executable, "-c", UNCHANGED, ROOT / "examples/tickets.csv", small_file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
