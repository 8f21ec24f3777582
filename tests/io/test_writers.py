import csv
import io
import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tsvm_harness.core.errors import InputError
from tsvm_harness.io.output import workbook
from tsvm_harness.io.writers import check_output, table_writer, write_table

TABLE = pd.DataFrame({"label": ["é", "a,\n\tb", "c"], "score": [1.5e-12, -2.5, np.nan], "row": [2, 3, 4]})
READERS = {
    "csv": pd.read_csv,
    "tsv": lambda file: pd.read_csv(file, sep="\t"),
    "jsonl": lambda file: pd.read_json(file, lines=True, precise_float=True),
    "json": lambda file: pd.read_json(file, precise_float=True),
    "parquet": pd.read_parquet,
    "xlsx": lambda file: pd.read_excel(file, engine="calamine"),
}


def write_blocks(name, *columns):
    with table_writer(name) as append:
        for cells in columns:
            append(pd.DataFrame({"cell": pd.Series(cells, dtype=object)}))


@pytest.mark.parametrize(
    "suffix", [*READERS, "csv.gz", "tsv.bz2", "jsonl.xz", "json.gz", "csv.zip", "CSV.GZ", "txt", "gz"]
)
def test_the_suffix_gives_the_form(suffix):
    with table_writer(f"o.{suffix}") as append:
        for part in (TABLE[:0], TABLE[:2], TABLE[2:]):
            append(part)
    read = READERS.get(suffix.partition(".")[0], pd.read_csv)
    pd.testing.assert_frame_equal(read(f"o.{suffix}"), TABLE, check_dtype=False, atol=0)


def test_zstandard_and_tables_without_rows():
    write_table("o.csv.zst", TABLE)
    assert Path("o.csv.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    for suffix, read in READERS.items():
        write_table(f"o.{suffix}", TABLE[:0])
        assert len(read(f"o.{suffix}")) == 0


def test_lists_arrays_and_objects_are_kept():
    cells = [[1, 2], np.array([0.5, np.nan]), {"a": "=b"}, None, 2**60, datetime(2020, 1, 2), "cut \ud83d"]
    values = [[1, 2], [0.5, None], {"a": "=b"}, None, 2**60, "2020-01-02T00:00:00", "cut \ud83d"]
    texts = ["[1, 2]", "[0.5, null]", '{"a": "=b"}', None, str(2**60), "2020-01-02T00:00:00", "cut \\ud83d"]
    for suffix in READERS:
        write_blocks(f"o.{suffix}", cells)
    assert [json.loads(line)["cell"] for line in Path("o.jsonl").read_text().splitlines()] == values
    assert [row[0] or None for row in csv.reader(Path("o.csv").read_text().splitlines())][1:] == texts
    assert pq.read_table("o.parquet")["cell"].to_pylist() == texts
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert [cell.value for cell in sheet["A"]][1:] == [*texts[:5], cells[5], texts[6]]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([[None], [1], [2.5]], [None, 1.0, 2.5]),
        ([[[]], [np.array([1.5])]], [[], [1.5]]),
        ([[{}], [{"a": 1}], [{"b": "x"}]], [{"a": None, "b": None}, {"a": 1, "b": None}, {"a": None, "b": "x"}]),
        ([[1], ["=a"]], ["1", "=a"]),
        ([[2**60 + 1], [0.5]], [str(2**60 + 1), "0.5"]),
        ([[{}]], ["{}"]),
    ],
)
def test_a_parquet_column_has_one_type_across_blocks(blocks, expected, caplog):
    write_blocks("o.parquet", *blocks)
    assert pq.read_table("o.parquet")["cell"].to_pylist() == expected
    assert ("written as text" in caplog.text) == isinstance(expected[0], str)


def test_columns_of_one_name_are_all_kept():
    write_table("o.jsonl", pd.DataFrame([[1, 2, 3]], columns=["a", "a", "a.1"]))
    assert json.loads(Path("o.jsonl").read_text()) == {"a": 1, "a.2": 2, "a.1": 3}


@settings(max_examples=20, deadline=None)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=5))
def test_any_text_comes_back_from_json_lines_and_parquet(texts):
    for name in ("o.jsonl", "o.parquet"):
        write_blocks(name, texts[:2], texts[2:])
    assert [json.loads(line)["cell"] for line in Path("o.jsonl").read_text().splitlines()] == texts
    assert pq.read_table("o.parquet")["cell"].to_pylist() == texts


def test_text_stays_text_in_xlsx():
    texts = ["=1+1", "{=A1}", "007", "http://example.invalid", "<r>a & b</r>", " a\x1b[0m\r\n", "_x0041_", "#N/A"]
    write_blocks("o.xlsx", texts)
    assert {cell.data_type for cell in openpyxl.load_workbook("o.xlsx").active["A"]} == {"s"}
    assert [row[0] for row in CalamineWorkbook.from_path("o.xlsx").get_sheet_by_index(0).to_python()][1:] == texts


def test_what_a_sheet_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    write_blocks("o.xlsx", ["a"], ["a" * 32_767])
    with pytest.raises(InputError, match=r"row 3, column 'cell'.*32,767"):
        write_blocks("o.xlsx", ["a"], ["😀" * 16_384])
    with pytest.raises(InputError, match="at most 3 rows"):
        write_blocks("o.xlsx", ["a", "b"], ["c"])
    assert list(map(len, READERS["xlsx"]("o.xlsx")["cell"])) == [1, 32_767]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "csv.zip"])
def test_a_fifo_is_written_through(suffix):
    os.mkfifo(pipe := Path(f"pipe.{suffix}"))
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        write_table(pipe, TABLE)
    data = io.BytesIO(received.result())
    table = READERS[suffix](data) if suffix in READERS else pd.read_csv(data, compression="zip")
    assert pipe.is_fifo()
    assert table["row"].tolist() == [2, 3, 4]


def test_a_symlink_keeps_its_target_and_a_file_its_mode():
    Path("real.csv").touch()
    Path("real.csv").chmod(0o640)
    Path("link.csv").symlink_to("real.csv")
    write_table("link.csv", TABLE)
    assert Path("link.csv").is_symlink()
    assert (len(pd.read_csv("real.csv")), stat.S_IMODE(Path("real.csv").stat().st_mode)) == (3, 0o640)


def test_a_terminal_gets_no_escape_codes(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", screen)
    write_blocks("-", ["a\x1b[2J\u202e"])
    assert screen.getvalue() == "cell\na\\x1b[2J\\u202e\n"


def test_bad_places_are_refused_and_a_check_creates_nothing():
    Path("docs").mkdir()
    Path("in.csv").touch()
    Path("hard.csv").hardlink_to("in.csv")
    Path("loop").symlink_to("loop")
    places = {"docs": "folder", "new/": "folder", "in.csv/o": "Not a directory", "x" * 300: "too long"}
    places |= {"loop": "symbolic", "o.xls": "not written", "hard.csv": "already uses", "docs/a.txt": "documents"}
    for place, words in places.items():
        with pytest.raises(InputError, match=words):
            check_output(place, "in.csv", "docs")
    check_output("new/o.csv", "in.csv")
    assert not Path("new").exists()


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused():
    Path("locked").mkdir(0o500)
    with pytest.raises(InputError, match="Permission denied"):
        check_output("locked/new/o.csv")


def test_only_a_killed_runs_partial_file_is_cleared():
    program = "from tsvm_harness.core.files import *\nwith atomic_write('o[1].csv'): print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        write_table("o[1].csv", TABLE)
        assert len(list(Path().glob(".*.part"))) == 1
        run.kill()
    write_table("o[1].csv", TABLE)
    assert list(Path().glob(".*.part")) == []
