"""One table reads the same in every form, and what is no table is refused with its kind."""

import gzip
import io
import json
import pickle
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

import tsvm_harness as th
from tsvm_harness import InputError
from tsvm_harness.io import streams
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.source import is_sparse_text, open_source, read_table
from tsvm_harness.io.tables import folder
from tsvm_harness.io.training import read_training


def to_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("rows")
    for row, cells in enumerate([list(frame), *frame.to_numpy()]):
        for column, cell in enumerate(cells):
            if pd.notna(cell):
                sheet.write(row, column, cell)
    book.save(path)


def to_zstandard(frame, path):
    with xopen(path, "wb", threads=0) as file:
        file.write(frame.to_csv(index=False).encode())


def to_fasttext(frame, path):
    lines = (text if pd.isna(label) else f"__label__{label} {text}" for text, label in frame.to_numpy())
    path.write_text("\n".join(lines), "utf-8")


def to_folder(frame, path):
    for number, (text, label) in enumerate(frame.to_numpy()):
        place = path if pd.isna(label) else path / label
        place.mkdir(parents=True, exist_ok=True)
        (place / f"z{number:03}.txt").write_text(text + "\n", "utf-8")


def to_json(orient):
    return lambda frame, path: frame.to_json(path, orient=orient)


WRITERS = {
    **dict.fromkeys(["t.csv", "t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.csv.zip"], lambda f, p: f.to_csv(p, index=False)),
    "t.csv.zst": to_zstandard,
    "t.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    **{f"{orient}.json": to_json(orient) for orient in ("records", "columns", "index", "split", "table", "values")},
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"), indent=1)),
    "t.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=3),
    "t.parquet.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.to_parquet())),
    **dict.fromkeys(["t.xlsx", "t.ods"], lambda frame, path: frame.to_excel(path, index=False)),
    "t.xls": to_xls,
    "fasttext.txt": to_fasttext,
    "folder": to_folder,
}


def table_of(texts):
    """The labels are in the order in which a folder lists its files."""
    third = len(texts) // 3
    return pd.DataFrame(
        {"text": texts, "label": ["ham"] * third + ["spam"] * third + [None] * (len(texts) - 2 * third)}
    )


def whole(path, **reading):
    return next(read_table(open_source(path), Reading(**reading)).blocks(None))


def saved(content, name="file"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return buffer.getvalue()


words = st.text(st.sampled_from(list("abéж,;\"'{[<&:1")), min_size=1, max_size=5)
sentences = st.lists(words, max_size=4).map(lambda more: " ".join(["some of these four", *more]))


@settings(max_examples=8)
@given(st.lists(sentences, min_size=6, max_size=13))
def test_one_table_gives_the_same_training_in_every_form(texts):
    frame = table_of(texts)
    with tempfile.TemporaryDirectory() as place:
        for name, write in WRITERS.items():
            write(frame, Path(place, name))
            data = read_training(Path(place, name), Reading())
            assert list(data.inputs.texts) == texts, name
            assert data.labels.classes.tolist() == ["ham", "spam"], name
            assert data.labels.codes.tolist() == pd.factorize(frame["label"])[0].tolist(), name


def test_every_form_gives_the_same_model_and_predictions():
    rng, topics = np.random.default_rng(0), (["lunch", "home", "soon", "mum"], ["prize", "cash", "win", "free"])
    frame = table_of([" ".join(rng.choice([*topics[k], "the", "now"], 6)) for k in [0] * 6 + [1] * 6 + [0, 1] * 3])
    th.fit(frame, out="frame.tsvm", quiet=True)
    expected = th.predict("frame.tsvm", frame, quiet=True).table[["label", "probability"]].to_numpy().tolist()
    assert {label for label, _ in expected} == {"ham", "spam"}
    for name, write in WRITERS.items():
        write(frame, Path(name))
        refit = name in ("t.csv", "t.parquet", "folder")  # the other forms give the same Training
        if refit:
            th.fit(name, out="own.tsvm", quiet=True)
        found = th.predict("own.tsvm" if refit else "frame.tsvm", name, quiet=True)
        assert found.table[["label", "probability"]].to_numpy().tolist() == expected, name


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zip", "t.parquet", "t.xlsx", "split.json", "values.json"])
def test_standard_input(name, monkeypatch):
    frame = table_of([f"this is text number {k}" for k in range(6)])
    WRITERS[name](frame, Path(name))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(name).read_bytes())))
    assert whole("-").iloc[:, 0].tolist() == frame["text"].tolist()


@pytest.mark.parametrize("name", ["t.jsonl", "records.json", "t.parquet"])
def test_dotted_names_reach_into_objects_and_lists_of_them(name):
    answers = [[{"value": "x"}], [], [{"value": "x"}, {"value": "y"}], [{"value": "y"}, {"value": "y"}]]
    frame = pd.DataFrame({"data": [{"text": "a"}] * 4, "answers": answers, "vector": [[1.0, 2.5]] * 4})
    WRITERS[name](frame, Path(name))
    assert whole(name).to_dict("list") == frame.to_dict("list") | {
        "data.text": ["a"] * 4,
        "answers.value": ["x", "", ["x", "y"], "y"],
    }


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('{"text": "a", "label": ["x"]}', [["a", ["x"]]]),
        ('{\n"text": "a"\n}\n{\n"text": "b"\n}', [["a"], ["b"]]),
        ('{"version": 2, "rows": [{"text": "a"}, {"text": "b"}]}', [["a"], ["b"]]),
        ('{"d1": {"text": "a"}, "d2": {"text": "b"}}', [["d1", "a"], ["d2", "b"]]),
        ('{"0": "a", "1": "b"}', [["a"], ["b"]]),
        ('["a", "b"]', [["a"], ["b"]]),
        (
            "__label__a __label__b one\ntwo, too\nthree __label__a\n",
            [[["a", "b"], "one"], ["", "two, too"], ["a", "three"]],
        ),
    ],
)
def test_other_layouts(content, rows):
    assert whole(saved(content)).to_numpy().tolist() == rows


def test_json_lines_of_one_line_is_one_row():
    record = {"id": 1, "data": {"text": "a"}, "annotations": [{"by": 1}, {"by": 2}]}
    assert whole(saved(json.dumps(record), "one.jsonl"))["data.text"].tolist() == ["a"]


def test_parquet_comes_in_blocks():
    pd.DataFrame({"x": range(5)}).to_parquet("t.parquet")
    blocks = read_table(open_source("t.parquet"), Reading()).blocks(2)
    assert [block["x"].to_dict() for block in blocks] == [{1: 0, 2: 1}, {3: 2, 4: 3}, {5: 4}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html><table><tr><td>text", "HTML or XML"),
        ("<!DOCTYPE html>".encode("utf-16"), "HTML or XML"),
        (tarred(), "a tar archive"),
        (pickle.dumps(["a"]), "pickle"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(40)), "image/png"),
        (b"SQLite format 3\0" + bytes(range(40)), "SQLite"),
        (b"PAR1\x15\x04 torn", "damaged Parquet"),
        (zipped(**{"word/document.xml": ""}), "a Word document"),
        (zipped(**{"a.csv": "", "b.csv": ""}), "2 files .'a.csv', 'b.csv'"),
        (zipped(inner=zipped(a="text")), "inside another"),
        ('{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several tables"),
        ('{"text": ["a", "b"], "label": ["x"]}', "differ in length"),
        ('{"a": {"b": 1}, "c": {"b": 2}}', "rows or columns"),
        ('{"0": {"text": "a"}, "0": {"text": "b"}}', "'0' twice"),
        ('[{"text": "a"}, 3]', "all be objects"),
        ("[" * 101 + "]" * 101, "limit of 100 levels"),
        ('{"a": 1}\n{"a": ' + "[" * 100_000, "line 2: nested deeper"),
    ],
    ids=range(17),
)
def test_what_is_no_table_is_refused_with_its_kind(content, cause):
    with pytest.raises(InputError, match=cause):
        whole(saved(content))


def test_what_packs_too_well_is_refused_before_its_rows_are_read(monkeypatch):
    monkeypatch.setattr(streams, "ANY_RATIO_BYTES", 1 << 20)
    rows = "text\n" + "é\n" * (1 << 20)
    pq.write_table(pa.table({"text": ["word " * 2000] * 500}), "texts")
    pq.write_table(pa.table({"text": [[{"a": "word " * 2000}]] * 500}), "nested")
    pq.write_table(pa.table({"x": np.zeros(1 << 20)}), "zeros")
    for name in saved(gzip.compress(rows.encode()), "gz"), saved(zipped(a=rows), "zip"), "texts", "nested", "zeros":
        with pytest.raises(InputError, match="250 times its size"):
            read_table(open_source(name), Reading())


def test_an_ods_that_repeats_a_cell_without_end_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="9000" office:value-type="float"/>'
    content = f'<table:table-row table:number-rows-repeated="9000">{cell}</table:table-row>'
    with pytest.raises(InputError, match="row 9,000 and column 9,000"):
        whole(saved(zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **{"content.xml": content})))


def test_a_folder_tells_what_it_skips(caplog, monkeypatch):
    for name, content in {"b/1": "naïve résumé".encode("cp1252"), "a.txt": "", ".x": "x", "b/2.pdf": "%PDF-1"}.items():
        saved(content, f"mail/{name}")
    saved((french := "Le colis est arrivé très tard, et il était déjà ouvert").encode("cp1252"), "mail/c/1")
    assert whole("mail").to_numpy().tolist() == [["a.txt", "", ""], ["b/1", "naïve résumé", "b"], ["c/1", french, "c"]]
    for told in "hidden files and folders skipped: 1", "not plain text skipped: 1, such as 'b/2.pdf'", "Windows-1252":
        assert told in caplog.text
    monkeypatch.setattr(folder, "MAX_FILES", 3)
    with pytest.raises(InputError, match="limit of 3 files"):
        whole("mail")


@pytest.mark.parametrize(
    "lines",
    [
        [f"It broke on day {k}, then {k} more did, and I would like an answer" for k in range(4)],
        ["come at", "10:30", "or later"],
        ['"open quote', "middle", 'he is 6"'],
    ],
)
def test_one_text_a_line(lines):
    assert not is_sparse_text(open_source(saved("\n".join(lines))))
    assert whole("file").iloc[:, 0].tolist() == lines


def test_the_separator_settles_doubt():
    assert whole(saved("a,1\nb,2\n"), separator="none").to_numpy().tolist() == [["a,1"], ["b,2"]]
    assert whole(saved("a,b~1\nc,d~2\n"), separator="~").to_numpy().tolist() == [["a,b", "1"], ["c,d", "2"]]
    with pytest.raises(InputError, match="one character"):
        whole("file", separator="::")


def test_a_word_above_one_column_of_texts_is_a_csvs_header(caplog):
    content = "Summary\nthe lid is broken\nit came too late\n"
    assert (len(whole(saved(content, "a.csv"))), len(whole(saved(content, "a.txt")))) == (2, 3)
    assert "took 'Summary' for the header" in caplog.text


@pytest.mark.parametrize("text", ["Hello,\nit broke", "Well, it broke\nagain", "It cost 1,200\nor more"])
def test_a_cell_of_several_lines_gets_no_notice(text, caplog):
    assert whole(saved(f'text,label\n"{text}",a\n'))["text"].tolist() == [text]
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *(("Привет, как твои дела сегодня вечером", code) for code in ("cp866", "iso8859-5", "koi8-r")),
        ("Przesyłka zginęła, proszę o pomoc", "cp1250"),
        ("it’s “fine” – Größe", "cp1252"),
    ],
)
def test_code_pages(text, code):
    assert whole(saved(f"text;label\n{text};a\n".encode(code)))["text"].tolist() == [text]


def test_a_workbooks_escapes_are_decoded_and_its_errors_are_empty():
    book = openpyxl.Workbook()
    for row in ["text", "label"], ["one_x000D_\ntwo", "#N/A"], ["_x005F_x000D_", "a"]:
        book.active.append(row)
    book.save("book.xlsx")
    assert whole("book.xlsx").to_numpy().tolist() == [["one\r\ntwo", ""], ["_x000D_", "a"]]
