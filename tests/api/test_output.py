"""Where the results of fit, predict and suggest go, and what reaches the terminal."""

import io
import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HARNESS, ROOT, harness

import tsvm_harness as th
from tsvm_harness.cli import documents
from tsvm_harness.core.display import printable
from tsvm_harness.core.notices import notice, warn

TICKETS = ROOT / "examples" / "tickets.csv"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Fitted by the command, while nobody reads its stdout or stderr."""
    path = tmp_path_factory.mktemp("model") / "tickets.tsvm"
    assert into_closed_pipes("fit", TICKETS, "--out", path).returncode == 0
    return str(path)


def into_closed_pipes(*arguments, **streams):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        return subprocess.run([*HARNESS, *arguments], timeout=300, **({"stdout": pipe, "stderr": pipe} | streams))


def test_closed_pipes_lose_no_model_and_give_no_traceback(model):
    assert len(th.load_model(model).classes) == 3
    done = into_closed_pipes("predict", model, TICKETS, "--out", "-", "--quiet", stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


def test_from_standard_input_to_standard_output(model):
    done = harness("predict", model, "-", "--out", "-", "--separator", "none", input="refund, invoice\nparcel, late\n")
    assert pd.read_csv(io.StringIO(done.stdout))["label"].tolist() == ["billing", "delivery"]
    assert "2 rows went to standard output" in done.stderr


def test_suggestions_on_standard_output_send_the_summary_to_stderr(model, capsys):
    documents.suggest([str(model), str(TICKETS)], n=3, out="-", quiet=True, json=True)
    out, err = capsys.readouterr()
    rows = [each["row"] for each in json.loads(err.splitlines()[-1])["suggestions"]]
    assert (pd.read_csv(io.StringIO(out))["row"].tolist(), len(rows)) == (rows, 3)


def test_results_on_a_folder_carry_each_files_path(model):
    Path("docs").mkdir()
    for name, text in {"a.txt": "refund my invoice", "b.txt": "the parcel is late"}.items():
        Path("docs", name).write_text(text)
    th.predict(model, "docs", out="o.parquet", quiet=True)
    for table, label in ((pd.read_parquet("o.parquet"), "label"), (th.suggest(model, "docs", quiet=True), "predicted")):
        found = {Path(path).name: name for path, name in zip(table["path"], table[label], strict=True)}
        assert found == {"a.txt": "billing", "b.txt": "delivery"}


def test_tiny_scores_keep_their_digits():
    Path("train").write_text("1 1:1\n1 1:1 3:1\n-1 2:1\n-1 2:1 3:1\n")
    model = th.fit("train", quiet=True).model
    th.predict(model, "train", out="usual.csv", quiet=True)
    th.predict(
        replace(model, weights=model.weights * 1e-9, intercepts=model.intercepts * 1e-9), "train", out="tiny.csv"
    )
    np.testing.assert_allclose(pd.read_csv("tiny.csv")["score"], pd.read_csv("usual.csv")["score"] * 1e-9, rtol=2e-5)


@pytest.mark.parametrize("argument", ["out", "report"])
def test_the_place_is_checked_before_the_data_is_read(argument):
    Path("file").touch()
    with pytest.raises(th.InputError, match="file/x: cannot be written"):
        th.fit("missing.csv", **{argument: "file/x"})


@pytest.mark.parametrize("place", ["-", "same"])
def test_the_model_and_the_report_need_two_places(place):
    with pytest.raises(th.InputError, match="already uses"):
        th.fit(TICKETS, out=place, report=place)


def test_control_characters_are_shown_as_text(caplog):
    text, shown = "a\x1b[31m\x9b\u202e\rb\nc", r"a\x1b[31m\x9b\u202e\rb c"
    notice(text)
    with pytest.warns(th.HarnessWarning) as caught:
        warn(text)
    assert caplog.messages[-1] == str(caught[0].message) == shown
    assert shown in harness("predict", text, "rows.csv", "--out", "o.csv", code=2).stderr


@given(st.text(st.characters(categories=["Cc", "Zl", "Zp", "L", "M"])))
def test_printable_text_is_one_line_without_controls(text):
    assert printable(text).isprintable()
