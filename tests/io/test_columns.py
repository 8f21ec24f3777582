from dataclasses import replace

import pandas as pd
import pytest

from tsvm_harness import InputError
from tsvm_harness.io import blocks, training
from tsvm_harness.io.reading import Reading
from tsvm_harness.io.tables.table import table_of_frame
from tsvm_harness.io.training import read_training

RISING = [500 + k * k for k in range(12)]
MIXED = [k * 5 % 12 + 70 for k in range(12)]
SIZES = [k % 5 + 0.5 for k in range(12)]


def beside_sizes(name, cells, as_file):
    frame = pd.DataFrame({name: cells, "size": SIZES, "label": list("ab") * 6})
    frame.to_csv("rows.csv", index=False)
    return read_training("rows.csv" if as_file else frame, Reading()).inputs.numbers


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *[(name, MIXED) for name in ("CustomerId", "userID", "meta.id", "ID_client", "Order No.", "invoice_number")],
        ("customerid", RISING),
        ("when", [f"{day:02}.03.2021" for day in range(1, 13)]),
        ("when", [f"2021.3.{day} 10:30" for day in range(1, 13)]),
        ("when", pd.date_range("2021-03-01", periods=12)),
        ("order_date", [20210301 + 2 * day for day in range(12)]),
    ],
)
def test_ids_and_dates_are_left_out_with_a_notice(name, cells, as_file, caplog):
    assert beside_sizes(name, cells, as_file).tolist() == [[size] for size in SIZES]
    assert f"left out column 1 {name!r}, as ids or dates" in caplog.text


@pytest.mark.parametrize(
    ("name", "cells"), [("paid", MIXED), ("age", RISING), ("days_to_date", MIXED), ("floor_number", [1, 2, 2] * 4)]
)
def test_measurements_stay(name, cells):
    assert beside_sizes(name, cells, as_file=True)[:, 0].tolist() == cells


def test_a_nested_text_is_found_beside_its_object():
    texts = ["the kettle leaks at the lid", "please send a new filter", "thanks"]
    objects = [{"text": text} for text in texts]
    frame = pd.DataFrame({"data": objects, "data.text": texts, "notes": [[], [], []], "answer": [["a"], ["b"], []]})
    for source in (frame, frame.rename(columns={"data.text": "data.body"})):
        data = read_training(source, Reading())
        assert (data.inputs.texts, data.labels.codes.tolist()) == (texts, [0, 1, -1])


def test_the_identity_is_carried_and_is_no_feature(monkeypatch):
    frame = pd.DataFrame(
        {"path": ["a/my notes of the day.txt", "b/2.txt"], "text": ["one", "two"], "label": ["a", "b"]}
    )
    for module in (training, blocks):
        monkeypatch.setattr(module, "read_table", lambda *_: replace(table_of_frame(frame), identity="path"))
    data = read_training(frame, Reading())
    assert (data.identities.tolist(), data.inputs.texts) == (frame["path"].tolist(), ["one", "two"])
    assert (
        blocks.open_stream(frame, Reading(), blocks.Expected(data.schema, 1, 1, data.labels.classes)).identity == "path"
    )
    with pytest.raises(InputError, match="never a feature"):
        read_training(frame, Reading(text="path"))
