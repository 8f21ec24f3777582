import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tsvm_harness import Column, InputError
from tsvm_harness.io.blocks import Expected, frame_inputs, open_stream
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.training import read_training

TEXTS, LABELS = ["the kettle leaks", "send a filter", "thanks"], ["a", "b", None]
MATRIX = np.arange(60).reshape(3, 20) % 7 / 4 - 0.5
FORMS = {
    "list": np.ndarray.tolist,
    "array": np.array,
    "batch-of-one": lambda row: [row.tolist()],
    "json": lambda row: json.dumps(row.tolist()),
    "printed": str,
    "repr": lambda row: repr(row.astype(np.float32)),
    "numpy-scalars": lambda row: str(list(row)),
}


def with_vectors(cells, **columns):
    return pd.DataFrame({**columns, "vector": cells, "label": LABELS})


def as_csv(frame, **options):
    frame.to_csv("rows.csv", index=False, **options)
    return "rows.csv"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("others", [{}, {"text": TEXTS, "stars": [5, 1, 4]}], ids=["alone", "beside-text"])
def test_every_form_of_a_vector(form, others):
    frame = with_vectors([FORMS[form](row) for row in MATRIX], **others)
    for source in (frame, as_csv(frame)):
        data = read_training(source, Reading())
        assert data.schema.numbers == (Column("vector", len(others), 20),)
        assert "'vector' (20 numbers a row)" in data.roles["Numbers"]
        (block,) = open_stream(source, Reading(), Expected(data.schema, 20, 1, data.labels.classes)).blocks
        for inputs in (data.inputs, block.inputs, frame_inputs(frame.iloc[:, ::-1], data.schema)):
            assert (inputs.texts, inputs.numbers.tolist()) == (others.get("text"), MATRIX.tolist())


@given(arrays(float, (3, 4), elements=st.floats(-1e15, 1e15)))
def test_vectors_come_back_exactly_from_text(matrix):
    frame = with_vectors([str(row) for row in matrix.tolist()])
    np.testing.assert_array_equal(read_training(frame, Reading()).inputs.numbers, matrix)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ([1, 2, 3], "has 3 numbers, where 2 are expected"),
        ("[1. 2. ... 5. 6.]", "was cut short"),
        ("[1.5, 2.", "was cut short"),
        ("[1, two]", "is not a list of numbers"),
        ([[1, 2], [3, 4]], "is not a flat list"),
        ([1, np.inf], "beyond the limit"),
    ],
)
def test_a_bad_vector_is_an_error_with_its_row(cell, cause):
    with pytest.raises(InputError, match=f"row 2, column 'vector': .*{cause}"):
        read_training(with_vectors([cell, [1, 2], [3, 4]], text=TEXTS), Reading())


def test_vectors_that_numpy_shortened_are_not_read_as_words():
    with pytest.raises(InputError, match=r"row 2, .*was cut short"):
        read_training(as_csv(with_vectors([np.ones(1536)] * 3, text=TEXTS)), Reading())


def test_the_models_length_holds_for_new_rows():
    schema = read_training(with_vectors(MATRIX.tolist(), text=TEXTS), Reading()).schema
    with pytest.raises(InputError, match="has 5 numbers, where 20 are expected"):
        frame_inputs(with_vectors(MATRIX[:, :5].tolist(), text=TEXTS), schema)
    empty = frame_inputs(pd.DataFrame(), schema)
    assert (empty.texts, empty.numbers.shape) == ([], (0, 20))


@pytest.mark.parametrize("gap", [None, [], "", "[null, NaN]"])
def test_a_missing_vector_among_plain_numbers(gap, caplog):
    data = read_training(with_vectors([[1, 2], gap, [3, 4]], size=[0.5, 7, 9]), Reading())
    np.testing.assert_array_equal(data.inputs.numbers, [[0.5, 1, 2], [7, np.nan, np.nan], [9, 3, 4]])
    assert "missing, whole or in part: 1" in caplog.text


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"header": False}])
def test_a_run_of_numeric_columns_is_used_beside_a_text(options):
    texts = [f"{text} and a few more words" for text in TEXTS]
    frame = pd.DataFrame(MATRIX).add_prefix("e").assign(text=texts, label=LABELS)
    reading = Reading(label=22, header=options.get("header"))
    data = read_training(as_csv(frame, **options), reading)
    for inputs in (data.inputs, frame_inputs(frame, data.schema)):
        assert (inputs.texts, inputs.numbers.tolist()) == (texts, MATRIX.tolist())


def test_what_is_named_is_what_is_used():
    frame = with_vectors(MATRIX.tolist(), text=TEXTS, stars=[5, 1, 4])
    assert read_training(frame, Reading(text="text")).inputs.numbers is None
    assert read_training(frame, Reading(numeric="vector")).inputs.texts is None
    both = read_training(frame, Reading(text="text", numeric="stars")).inputs
    assert (both.texts, both.numbers.tolist()) == (TEXTS, [[5], [1], [4]])
    with pytest.raises(InputError, match="holds vectors; name it with numeric="):
        read_training(frame, Reading(text="vector"))


def test_lists_of_any_length_beside_a_text_stay_unused():
    data = read_training(with_vectors([[1, 2], [1, 2, 3], [4, 5, 6, 7]], text=TEXTS), Reading())
    assert data.roles["Not used"] == "column 2 'vector'"
