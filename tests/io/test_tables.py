"""Files as people really save them give the same result as a clean one."""

import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shared

from tsvm_harness import InputError
from tsvm_harness.core import notices
from tsvm_harness.core.schema import Column
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.source import open_source, read_table
from tsvm_harness.io.tables import encoding, workbook
from tsvm_harness.io.tables.labels import read_labels
from tsvm_harness.io.tables.numbers import NumberReader
from tsvm_harness.io.tables.table import Table
from tsvm_harness.io.training import read_training
from tsvm_harness.io.writers import inert_cell

HEADER = ["text", "label"]
ROWS = [
    ["a café, with £5 and €3 in it", ""],
    ['she said "no" to all of it', "ham"],
    ["two lines\nin one cell; really so", "spam"],
    ["NA", "ham"],
    ["None", ""],
    ["win a prize now or never", "spam"],
    ["see you at the station", "ham"],
]


def as_csv(rows, **options):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n"} | options).writerows(rows)
    return buffer.getvalue()


def as_workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([cell or None for cell in row])
    book.save(buffer)
    return buffer.getvalue()


def saved(content, name="file.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def whole_table(path, **reading):
    return next(read_table(open_source(path), Reading(**reading)).blocks(None))


def rows_of(content, name="file.csv", **reading):
    return whole_table(saved(content, name), **reading).to_numpy().tolist()


def training(content, **reading):
    return read_training(saved(content), Reading(**reading))


def number_reader(*, semicolons, learnt=None):
    return NumberReader(Table("f", ["x"], True, None, semicolons=semicolons), [0], None, learnt)


CLEAN = as_csv([HEADER, *ROWS])
FORMS = {
    "clean": CLEAN,
    "semicolons": as_csv([HEADER, *ROWS], delimiter=";"),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t"),
    "all quoted": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "crlf": as_csv([HEADER, *ROWS], lineterminator="\r\n"),
    "no final newline": CLEAN.rstrip(),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be")},
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": "Export of May, first part\n\n" + CLEAN,
    "padded titles": "Export,\nmade by,someone\n,\n" + CLEAN,
    "stated separator": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "empty rows": as_csv([HEADER, [], *ROWS[:3], ["", ""], [" "], *ROWS[3:], []]),
    "short rows": as_csv([HEADER, *(row if row[1] else row[:1] for row in ROWS)]),
    "no header": as_csv(ROWS),
    "unknown names": as_csv([["Inhalt", "Art"], *ROWS]),
    "json lines": "\n".join(json.dumps({"text": text} | ({"label": label} if label else {})) for text, label in ROWS),
    "xlsx": as_workbook([["notes"]], [["A title"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(form):
    assert rows_of(FORMS[form]) == ROWS
    assert training(FORMS[form]).labels.codes.tolist() == [-1, 0, 1, 0, -1, 1, 0]


cells = st.text(st.sampled_from(list('ab é,;\t"\n\r|=')), max_size=8)


@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=8),
    st.sampled_from(",;"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_whatever_the_csv_module_writes_comes_back(pairs, separator, code):
    rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
    assert rows_of(as_csv([["id", *HEADER], *rows], delimiter=separator, lineterminator="\r\n").encode(code)) == rows


@given(st.lists(st.text(st.sampled_from(list('ab ",')), max_size=6), min_size=1, max_size=8), st.booleans())
def test_stray_quote_marks_in_a_tsv_never_cost_a_row(texts, text_first):
    step = -1 if text_first else 1
    rows = rows_of(
        "".join("\t".join(row[::step]) + "\n" for row in [["label", "text"], *(["x", text] for text in texts)])
    )
    assert [[cell.replace('"', "") for cell in row[::step]] for row in rows] == [
        ["x", text.replace('"', "")] for text in texts
    ]


@given(st.binary(max_size=60) | st.text(st.sampled_from(list('text,label;\t"\n{}:1 ')), max_size=60))
def test_any_bytes_are_read_or_refused_in_words(content):
    try:
        assert len(training(content).labels.classes) >= 2
    except InputError as error:
        assert "file.csv" in str(error)


@given(st.text(max_size=8) | st.floats(allow_nan=False, allow_infinity=False).map(str))
def test_a_cell_is_a_number_or_no_formula(cell):
    written = inert_cell(cell)
    assert written.removeprefix("'") == cell.removeprefix("'")
    if written.lstrip().startswith(("=", "+", "-", "@")):
        assert np.isfinite(float(written.replace(",", ".")))


def test_the_sms_collection_has_all_its_rows():
    assert len(whole_table(shared("data/sms-spam.tsv"))) == 5574


def test_one_column_keeps_its_commas_and_empty_texts():
    assert rows_of('text\nwell, no\n""\nyes, yes\n') == [["well, no"], [""], ["yes, yes"]]
    assert rows_of("well, no\nfine then\nand so on\n", "lines.txt") == [["well, no"], ["fine then"], ["and so on"]]


def test_other_scripts_in_an_old_encoding():
    rows = [["Привет, как твои дела сегодня вечером", "да"], ["Мы пойдём завтра утром в магазин за хлебом", "нет"]] * 5
    assert rows_of(as_csv([HEADER, *rows]).encode("cp1251")) == rows


def test_rows_keep_their_spreadsheet_numbers_and_skips_are_told(caplog):
    assert whole_table(saved('Title\ntext,label\n"a\nb",x\n\nc,y\n')).index.tolist() == [3, 5]
    assert "above it: 1" in caplog.text
    assert "empty rows skipped: 1" in caplog.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no rows"),
        ("text,label\n", "no rows of data"),
        ("text,label\nfine,a\nwell, no,b\n", "row 3: 3 cells"),
        ('text,label,x\nfine,a,1\n"open,b\nnext,a,2\n', "line 3: a quote mark"),
        ("text,label\né é é é,a\n".encode() + b"bad \xff,b\n", "line 3: not utf-8"),
        ('{"text": "a"}\n{"text": \n', "line 2: not JSON"),
        (b"PK\x03\x04 torn", "damaged"),
        (b"\xd0\xcf\x11\xe0", "damaged or encrypted"),
        ("title,body,label\na b c d e,f g h i j,x\nk l m n,o p q r,y\n", "text=.*column 1 'title'.*column 2 'body'"),
        ("text,one,two\n" + "a b,x,p\nc d,y,q\n" * 2, "label="),
        ("text,label\na,NA\nb,NA\nc,x\nd,y\n", "unlabeled='NA'"),
        ("text,label\na,0\nb,0\nc,1\nd,-1\n", "unlabeled=0"),
        ("text,label\n.,a\n!,b\n", "no words"),
        ("x,label\n1.5,a\nabout 2,b\n3.5,\n", "row 3, column 'x': 'about 2' is not a number"),
        ('x,label\n"1,234",a\n"2,345",b\n', "decimal="),
        ("x;label\n1,5;a\n2.5;b\n", "row 3.*decimal mark"),
        ("text,label\n" + "".join(f"a,c{k}\n" for k in range(1001)), "limit of 1,000 classes"),
    ],
    ids=range(17),
)
def test_what_is_wrong_or_ambiguous_is_named(content, words):
    with pytest.raises(InputError, match=words):
        training(content)


def test_limits_on_line_length_and_unpacked_size(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_LINE_BYTES", 20)
    with pytest.raises(InputError, match="line 2: the line is longer"):
        rows_of(CLEAN)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2000))
    with pytest.raises(InputError, match="unpacks to more"):
        whole_table("bomb.xlsx")


def test_columns_by_name_or_position():
    content = "Title,Body ,Kind\na b c d e,f g h i j,x\nk l m n,o p q r,y\n"
    assert [column.position for column in training(content, text="body", label=3).schema.text] == [1]
    assert [column.position for column in training(content, text=["1", "Body"], label="kind").schema.text] == [0, 1]
    with pytest.raises(InputError, match="no columns match '0'"):
        training(content, text="0")


def test_numeric_columns_with_decimal_commas_and_without_the_row_numbers():
    data = training("nr;a;b;class\n1;1,5;1.000,25;x\n2;2,500;;y\n3;−3;1 234;\n")
    np.testing.assert_array_equal(data.inputs.numbers, [[1.5, 1000.25], [2.5, np.nan], [-3, 1234]])
    assert data.roles["Not used"] == "column 1 'nr'"


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5), st.sampled_from(".,"))
def test_numbers_come_back_under_either_decimal_mark(values, mark):
    rows = [[repr(value).replace(".", mark)] for value in [*values, 0.5]]
    assert number_reader(semicolons=False).read(pd.DataFrame(rows))[:-1, 0].tolist() == values


@pytest.mark.parametrize(
    ("labels", "classes", "codes"),
    [
        (["Spam", " spam ", "spam", "ham", " "], ["ham", "spam"], [1, 1, 1, 0, -1]),
        (["1", "1.0", "-1", "", "+1"], [-1, 1], [1, 1, 0, -1, 1]),
        (["0", "1", "-1", "-1", "-1"], [0, 1], [0, 1, -1, -1, -1]),
        (["007", "7", ""], ["007", "7"], [0, 1, -1]),
        (["None", "some", ""], ["None", "some"], [0, 1, -1]),
    ],
)
def test_labels(labels, classes, codes):
    found, _ = read_labels(pd.Series(labels), "auto", "here")
    assert (found.classes.tolist(), found.codes.tolist()) == (classes, codes)


def test_merged_spellings_get_a_notice(caplog):
    read_labels(pd.Series(["Spam", "spam ", "ham", "ham."]), "auto", "here")
    assert "'ham' and 'ham.' as different classes" in caplog.text
    assert "'Spam', 'spam ' for one class" in caplog.text


def test_a_cell_that_reads_like_a_name_makes_no_header():
    rows = [[f"this is text number {k}", "YN"[k % 2] * (k < 6)] for k in range(20)]
    assert rows_of(as_csv([["description", "is_spam"], *rows])) == rows
    rows[3][0] = "Comment"
    assert rows_of(as_csv(rows)) == rows


def test_stray_quote_marks_merge_no_short_rows():
    assert len(rows_of('text\tlabel\n"open\nmiddle\nhe is 6"\nlast\tx\n')) == 4


def test_an_ambiguous_number_is_not_read_against_the_models_decimal_mark():
    with pytest.raises(InputError, match="decimal="):
        number_reader(semicolons=True, learnt=",").read(pd.DataFrame(["3.200"], [2]))
    reader = number_reader(semicolons=True)
    assert reader.read(pd.DataFrame(["3.200"], [2])) == 3.2
    with pytest.raises(InputError, match="row 3"):
        reader.read(pd.DataFrame(["4,5"], [3]))


def test_quote_marks_that_join_rows_of_a_csv_get_a_notice(caplog):
    assert len(rows_of('label,text\nx,"open\ny,middle\nx,he is 6"\n')) == 1
    assert "lines 2 to 4 look like rows" in caplog.text


@pytest.mark.parametrize("separator", ",\t")
def test_short_rows_without_a_header(separator):
    rows = [[f"this is text number {k}", "ab"[k % 2] * (k > 13)] for k in range(20)]
    assert rows_of(as_csv([row if row[1] else row[:1] for row in rows], delimiter=separator)) == rows


def test_a_question_as_a_name_and_a_repeated_header():
    header, rows = (
        ["Please describe the problem that you are having", "Team"],
        [["it broke", "a"], ["so slow", "b"]] * 4,
    )
    assert rows_of(as_csv([header, *rows])) == rows
    assert rows_of(as_csv([HEADER, *rows, HEADER, *rows])) == rows * 2


def test_a_rare_remark_beside_numbers_is_not_the_text(caplog):
    assert training("x,comment,label\n1.5,this one was very odd,a\n2,,b\n7,,\n").schema.numbers == (Column("x", 0),)
    assert "left out column 2 'comment'" in caplog.text


def test_formulas_without_a_stored_result_get_a_notice(caplog):
    rows_of(as_workbook([HEADER, ["a", '=UPPER("x")']]))
    assert "no stored result" in caplog.text


@pytest.mark.parametrize("code", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(code):
    rows = [["plain words " * 20, "a"]] * 2000 + [["a café, with £5 in it", "b"]]
    assert rows_of(as_csv([HEADER, *rows]).encode(code)) == rows


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("the fee was £5", "cp1252"),
        ("naïve résumé", "cp1252"),
        ("Η παραγγελία μου δεν έφτασε ακόμα", "cp1253"),
        ("注文した商品が届きません", "shift_jis"),
    ],
)
def test_code_pages_are_read_and_named(text, code, caplog):
    rows = [[f"I wrote this: {text}", "a"], ["see you at the station", "b"]]
    assert rows_of(as_csv([HEADER, *rows]).encode(code)) == rows
    assert "not UTF-8, so read as" in caplog.text


def test_compression_goes_by_the_content_and_not_the_name():
    assert rows_of(CLEAN, "unpacked.csv.gz") == rows_of(FORMS["gzip"], "packed.csv.xz") == ROWS


def test_a_sheet_keeps_its_row_numbers_and_positions():
    table = whole_table(saved(as_workbook([[], ["", *HEADER], ["", "a", 1.0], ["", "b", True]])))
    assert (table.index.tolist(), table.to_numpy().tolist()) == ([3, 4], [["", "a", "1"], ["", "b", "TRUE"]])


def test_a_stray_cell_far_from_the_table_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD5000"] = "text", "x"
    book.save("far.xlsx")
    with pytest.raises(InputError, match="row 5,000 and column 16,384"):
        whole_table("far.xlsx")


@pytest.mark.parametrize(
    "content", [*map(FORMS.get, ["cp1252", "gzip", "json lines", "xlsx"]), "1 1:1\n-1 2:1\n"], ids=range(5)
)
def test_a_file_is_opened_once(content, monkeypatch):
    opened, file_io = [], io.FileIO
    monkeypatch.setattr(io, "FileIO", lambda path: opened.append(path) or file_io(path))
    read_training(saved(content, "file"), Reading())
    assert opened == ["file"]


def test_reading_changes_no_global_state():
    saved(as_csv([HEADER, ["word " * 40_000 + ",", "a"], ["café", "b"]]).encode("cp1252"), "long.csv")
    saved(FORMS["xlsx"], "book.xlsx")
    script = """
import csv, warnings, pandas, scipy.sparse, sklearn.feature_extraction.text
before = csv.field_size_limit(), list(warnings.filters)
from tsvm_harness.io.training import Reading, read_training
assert len(read_training("long.csv", Reading()).inputs.texts[0]) > csv.field_size_limit()
read_training("book.xlsx", Reading())
assert (csv.field_size_limit(), list(warnings.filters)) == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_command_line_gets_flags(monkeypatch):
    monkeypatch.setattr(notices, "_speaks_in_flags", True)
    with pytest.raises(InputError, match="--unlabeled NA, or --unlabeled none"):
        training("text,label\na,NA\nb,NA\nc,x\nd,y\n")
    with pytest.raises(InputError, match="with --label and --text"):
        training("text,one,two\n" + "a b,x,p\nc d,y,q\n" * 2)
