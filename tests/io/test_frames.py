"""A DataFrame is read as the same table in a file is, and keeps its types."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness import InputError
from tsvm_harness.core.schema import Column, Schema
from tsvm_harness.io import blocks
from tsvm_harness.io.blocks import Expected, frame_inputs, open_stream
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.training import read_training

TEXTS = ["red apple", "green pear", "blue plum"]
TEXT_MODEL = Schema(text=(Column("text", 0),), label=Column("label", 1), width=2)
NUMERIC_MODEL = Schema(numbers=(Column("a", 0), Column("b", 1)), label=Column("label", 2), width=3, decimal=",")


def stream(source, schema):
    return open_stream(source, Reading(), Expected(schema, 2, 1, np.array([0, 1])))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([False, True, None], [False, True]),
        (pd.array([False, True, None], "boolean"), [False, True]),
        ([1.0, 2.0, np.nan], [1, 2]),
        ([0.5, 2.0, np.nan], [0.5, 2.0]),
        (pd.array([3, 7, None], "Int64"), [3, 7]),
        (pd.Categorical([3, 7, None]), [3, 7]),
        (pd.Categorical(["a", "b", None]), ["a", "b"]),
        (["1", "2", None], ["1", "2"]),
        ([3, 7, -1], [3, 7]),
    ],
)
def test_labels_keep_their_type(labels, classes):
    found = read_training(pd.DataFrame({"text": TEXTS, "label": labels}), Reading()).labels
    assert (repr(found.classes.tolist()), found.codes.tolist()) == (repr(classes), [0, 1, -1])


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=5), st.sampled_from([float, object, "Float64"]))
def test_numbers_are_exact_and_raise_no_question_of_marks(values, dtype):
    frame = pd.DataFrame({"b": 3, "a": pd.Series([1.234, None, *values], dtype=dtype)})
    np.testing.assert_array_equal(
        frame_inputs(frame, NUMERIC_MODEL).numbers, [[a, 3] for a in [1.234, np.nan, *values]]
    )


def test_columns_of_text_beside_columns_of_numbers():
    frame = pd.DataFrame({"n": [1, 2, 3], "a": [1.234, 2, 5], "b": ["1,5", "", "2"], "label": [0, 1, None]})
    data = read_training(frame, Reading())
    np.testing.assert_array_equal(data.inputs.numbers, [[1.234, 1.5], [2, np.nan], [5, 2]])
    assert data.roles["Not used"] == "column 1 'n'"


@pytest.mark.parametrize(
    "columns",
    [
        {"text": [], "label": []},
        {"text": TEXTS, "label": ["a", "a", None]},
        {"text": [".", "!", None], "label": ["a", "b", "a"]},
        {"text": TEXTS, "label": [-1, 0, 1]},
        {"text": TEXTS, "one": list("aba"), "two": list("xxy")},
        {"x": [1.5, "about 2", 3.5], "label": list("aba")},
        {"x": [1.5, np.inf, 3.5], "label": list("aba")},
        {"x": [1.5, 2.5, np.inf], "z": [0.5, -1e20, 0.5], "label": list("aba")},
    ],
)
def test_the_errors_are_those_of_the_file(columns):
    frame, messages = pd.DataFrame(columns), []
    frame.to_csv("file.csv", index=False)
    for source in (frame, "file.csv"):
        with pytest.raises(InputError) as error:
            read_training(source, Reading())
        messages.append(str(error.value))
    assert messages[0] == messages[1].replace("file.csv", "the DataFrame")


def test_blocks_keep_the_types_and_every_row(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 2)
    frame = pd.DataFrame({"text": ["a", None, "c"], "label": pd.Categorical([1, None, 0]), "n": [0.5, None, 2]})
    parts = list(stream(frame, TEXT_MODEL).blocks)
    pd.testing.assert_frame_equal(pd.concat([part.cells for part in parts], ignore_index=True), frame)
    assert [(part.row_numbers.tolist(), part.inputs.texts, part.labels.tolist()) for part in parts] == [
        ([2, 3], ["a", ""], ["1", ""]),
        ([4], ["c"], ["0"]),
    ]


@pytest.mark.parametrize("source", [None, ["a text"], np.eye(2), {"text": ["a"]}, pd.Series(["a"])])
def test_what_is_no_path_and_no_dataframe_is_refused(source):
    for read in (lambda: read_training(source, Reading()), lambda: stream(source, TEXT_MODEL)):
        with pytest.raises(InputError, match=f"path or a DataFrame is needed, not {type(source).__name__}"):
            read()


@pytest.mark.parametrize("name", ["id", "customer", 0])
def test_a_lone_column_is_the_text_unless_it_holds_numbers(name):
    assert frame_inputs(pd.DataFrame({name: TEXTS}), TEXT_MODEL).texts == TEXTS
    ids = pd.DataFrame({name: [17, 4, 99]})
    ids.to_csv("ids.csv", index=False)
    for source in (ids, "ids.csv"):
        with pytest.raises(InputError, match=r"columns \('text'\) were not found"):
            stream(source, TEXT_MODEL)


def test_columns_match_by_position_only_where_one_side_has_no_names():
    rows, unnamed = [[1, 5], [2, 7], [3, 6]], Schema(numbers=(Column(None, 0), Column(None, 1)), width=3)
    assert frame_inputs(pd.DataFrame(rows), NUMERIC_MODEL).numbers.tolist() == rows
    assert frame_inputs(pd.DataFrame(rows, columns=["p", "q"]), unnamed).numbers.tolist() == rows
    numbered = Schema(numbers=(Column("0", 0), Column("1", 1)), width=3)
    assert frame_inputs(pd.DataFrame(rows)[[1, 0]], numbered).numbers.tolist() == rows
    with pytest.raises(InputError, match="'a', 'b'"):
        frame_inputs(pd.DataFrame(rows, columns=["p", "q"]), NUMERIC_MODEL)


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame(columns=["text", "a", "b"])])
def test_an_empty_dataframe_gives_no_rows(frame):
    assert list(stream(frame, TEXT_MODEL).blocks) == frame_inputs(frame, TEXT_MODEL).texts == []
    assert frame_inputs(frame, NUMERIC_MODEL).numbers.shape == (0, 2)
