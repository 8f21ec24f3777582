"""The engine's parser under the address and undefined-behaviour sanitizers."""

import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

_PIECES = [
    *(b"0", b"1", b"-1", b"+1", b"7", b":", b" ", b"\t", b"\n", b"\r", b"\r\n", b"#", b".", b"e", b"-", b"qid:", b"\0"),
    *(b"nan", b"inf", b"1e999", b"1e-999", b"0x10", b"67108865", b"2147483648", b"9" * 400, b"\xef\xbb\xbf", b"\xff"),
]
noise = st.lists(st.sampled_from(_PIECES) | st.binary(max_size=3), max_size=12).map(b"".join)


@st.composite
def damaged(draw, sound):
    start = draw(st.integers(0, len(sound)))
    return sound[:start] + draw(noise) + sound[start + draw(st.integers(0, 4)) :]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitized")
    sources = "".join(f'#include "{path}"\n' for path in sorted(ROOT.glob("src/engine/*/*.cpp")))
    (folder / "all.cpp").write_text(sources)
    flags = ["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]
    subprocess.run(
        [
            os.environ.get("CXX", "c++"),
            *flags,
            "-I",
            ROOT / "src/engine",
            '-DTSVM_VERSION="fuzz"',
            "all.cpp",
            "-o",
            "engine",
        ],
        cwd=folder,
        check=True,
    )
    return folder / "engine"


def run(engine, *arguments):
    environment = os.environ | {"HARNESS_ISA": "portable", "ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run([engine, *arguments], capture_output=True, env=environment, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"") or (done.returncode, done.stderr[:7]) == (2, b"error: "), (
        done.stderr
    )


def test_the_parser_accepts_or_refuses_and_never_misbehaves(engine):
    @settings(max_examples=300)
    @given(
        noise | damaged(b"+1 qid:3 2:0.5 1:-1e-3 # note\r\n-1\n0 9:1"),
        st.sampled_from(["labelled", "examples", "numbers"]),
    )
    def parse(content, layout):
        Path("text").write_bytes(content)
        run(engine, "--parse", layout, "text", "name", "1")

    @settings(max_examples=100)
    @given(st.sampled_from("xyw"), st.data())
    def train_and_predict(victim, data):
        for name, sound in {
            "x": b"1:1 3:.5\n2:1\n1:.9\n\n2:.8 3:1\n",
            "y": b"1\n-1\n0\n0\n0\n",
            "w": b"1\n-1\n0\n.5\n",
        }.items():
            Path(name).write_bytes(data.draw(damaged(sound)) if name == victim else sound)
        run(engine, *(["-f", "w"] if victim == "w" else ["-A", "2", "-W", "0.01"]), "x", "y")

    parse()
    train_and_predict()
