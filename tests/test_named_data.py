import bz2
import http.server
import threading
from functools import partial
from pathlib import Path

import pytest

from tsvm_harness import InputError, baseline, load_data


@pytest.fixture(scope="module")
def lookalike():
    """Generated rows with real-sim's shape and class counts."""
    return bz2.compress(b"+1 1:1 20958:1\n" * 22238 + b"-1 2:1\n" * 50071)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The path at which a loopback server looks for real-sim."""
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HARNESS_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HARNESS_REAL_SIM_URL", f"http://127.0.0.1:{server.server_port}/served.bz2")
        yield tmp_path / "served.bz2"
        server.shutdown()


def test_real_sim_is_downloaded_once(served, lookalike):
    served.write_bytes(lookalike)
    assert load_data().X.shape == (72309, 20958)
    served.unlink()
    assert load_data("real-sim").name == "real-sim"


def test_baselines_on_real_sim_stand_beside_the_blogs(served, lookalike):
    served.write_bytes(lookalike)
    assert baseline("real-sim", l=[90, 2892], trials=1)["blog_HO"].tolist() == [0.85, 0.94, 0.97]


@pytest.mark.parametrize("content", [bz2.compress(b"+1 1:1\n-1 2:1\n"), b"<html>moved</html>", None])
def test_a_wrong_or_missing_download_is_not_cached(served, content):
    if content:
        served.write_bytes(content)
    with pytest.raises(InputError, match="download failed"):
        load_data("real-sim")
    assert not Path("cache/real-sim.bz2").exists()


def test_an_explicit_real_sim_never_falls_back():
    with pytest.raises(InputError, match=r"HARNESS_OFFLINE.*cache/real-sim\.bz2"):
        load_data("real-sim")


def test_the_fallback_is_announced_and_resembles_real_sim(caplog):
    data = load_data()
    assert "cache/real-sim.bz2" in caplog.text
    assert "generated" in caplog.text
    assert (data.name, data.X.shape, (data.y > 0).sum()) == ("synthetic", (72309, 20958), 22238)
    assert data.X.nnz / 72309 == pytest.approx(51.3, rel=0.05)
    table = baseline(data, l=90, trials=3)
    assert table["acc_HO"].tolist() == pytest.approx([0.85, 0.97], abs=0.025)
    assert "blog_HO" not in table
