"""Memory and limits in reading, on generated files: python reading.py [PART...]"""

import gzip
import lzma
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from measuring import HARNESS, SHARED, measure, run_parts, verdict

import tsvm_harness as th
from tsvm_harness.io.tables.folder import MAX_FILES

# Caps the data segment, since an address-space cap would count libraries and reserved stacks too.
_CAPPED_FIT = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
from tsvm_harness import InputError, fit
started = time.process_time()
try:
    fit(sys.argv[1], quiet=True)
except InputError as error:
    print(time.process_time() - started, error)
"""


def _texts(rows):
    words = np.random.default_rng(0).integers(1000, size=(rows, 4))
    return pd.DataFrame({"text": [f"w{a} w{b} w{c} w{d}" for a, b, c, d in words.tolist()]})


def streaming(folder, names=("rows.csv", "rows.jsonl", "rows.parquet")):
    """Texts of four generated words."""
    table = _texts(1_000_000)
    th.fit(table[:100].assign(label=["a", "b"] * 50), out=folder / "model", quiet=True)
    writers = {
        "rows.csv": lambda rows, path: rows.to_csv(path, index=False),
        "rows.jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
        "rows.parquet": lambda rows, path: rows.to_parquet(path),
    }
    for name in names:
        peaks = []
        for rows in (100_000, 1_000_000):
            writers[name](table[:rows], folder / name)
            command = [*HARNESS, "predict", "model", name, "--out", "out.csv", "--keep", "--quiet"]
            cost = measure(command, folder, memory=True)
            print(f"{name}, {rows:,} rows: {cost.cpu:.0f} CPU s, {1000 * cost.peak_gb:.0f} MB")
            peaks.append(cost.peak_gb)
        verdict(f"{name}: memory, a million rows / 100,000", peaks[1] / peaks[0], at_most=1.1)


def high_index(folder):
    cost = measure([*HARNESS, "fit", SHARED / "cases/high-index.svm", "--out", "model", "--quiet"], folder, memory=True)
    verdict("high-index.svm, MB", 1000 * cost.peak_gb, at_most=300)


def _write_past_the_limits(folder):
    rows = "é b,c\n".encode() * (1 << 21)
    (folder / "rows.csv.gz").write_bytes(gzip.compress(rows) * 1300)  # 18 GiB
    (folder / "rows.csv.xz").write_bytes(lzma.compress(rows, preset=1) * 1300)
    (folder / "line.csv").write_bytes(b"a" * (65 << 20))
    (folder / "deep.json").write_text("[" * 1_000_000)
    (folder / "keys.jsonl").write_text("".join(f'{{"k{k}": 1}}\n' for k in range(100_001)))
    with (folder / "large.json").open("wb") as file:
        file.writelines([b"[\n", *[b'{"text": "some words"},\n' * (1 << 20)] * 43])
    (folder / "classes.csv").write_text("text,label\n" + "".join(f"some words,c{k}\n" for k in range(1001)) * 3)
    (folder / "index.svm").write_text(f"1 1:1\n-1 {2**26 + 1}:1\n")
    for name, part in {"rows.zip": "rows.csv", "large.xlsx": "xl/workbook.xml"}.items():
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(part, "w") as entry:
            entry.writelines([rows] * 40)
    with zipfile.ZipFile(folder / "far.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="XFD1048576"><v>1</v></c>')
    with zipfile.ZipFile(folder / "repeats.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        cell = '<table:table-cell table:number-columns-repeated="16384" office:value-type="float"/>'
        archive.writestr(
            "content.xml", f'<table:table-row table:number-rows-repeated="999999">{cell}</table:table-row>'
        )
    one_text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["word " * 200_000])  # 100 GB
    pq.write_table(pa.table({"text": one_text}), folder / "texts.parquet", store_schema=False)
    with pq.ParquetWriter(folder / "rows.parquet", pa.schema({"x": pa.int8()})) as writer:
        for _ in range(80):
            writer.write_table(pa.table({"x": np.zeros(1 << 20, np.int8)}))
    (folder / "files").mkdir()
    for number in range(MAX_FILES + 1):  # links are quicker to make than files
        path = f"{folder}/files/{number}"
        if number % 1000:
            os.link(f"{folder}/files/{number - number % 1000}", path)
        else:
            (folder / path).touch()


def limits(folder):
    """Each file is past a limit. The time is that of the call to fit, under a cap of 1 GB."""
    _write_past_the_limits(folder)
    for path in sorted(folder.iterdir()):
        done = subprocess.run(
            [sys.executable, "-c", _CAPPED_FIT, path.name], cwd=folder, capture_output=True, text=True
        )
        seconds, _, message = done.stdout.strip().partition(" ")
        print(message or done.stderr[-300:])
        verdict(f"{path.name}: CPU s to the refusal", float(seconds) if "limit" in message else np.inf, at_most=10)


if __name__ == "__main__":
    run_parts(streaming, high_index, limits)
