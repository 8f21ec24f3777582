import bz2
import socket
import ssl
import threading
from pathlib import Path

import pytest
import trustme
from servers import answer, hang_up, serving

from tsvm_harness import InputError, baseline, load_data
from tsvm_harness.runtime import download


@pytest.fixture(scope="module")
def lookalike():
    """Generated rows with real-sim's shape and class counts."""
    return bz2.compress(b"+1 1:1 20958:1\n" * 22238 + b"-1 2:1\n" * 50071)


@pytest.fixture
def server(monkeypatch):
    """A loopback server in the place of real-sim's."""
    with serving() as server:
        monkeypatch.setenv("HARNESS_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HARNESS_REAL_SIM_URL", f"{server.url}/data")
        monkeypatch.setattr(download, "_RETRY", download._RETRY.new(backoff_factor=0))
        yield server


def assert_download_fails(cause):
    with pytest.raises(InputError, match=rf"download failed \(.*{cause}.*save it as .*cache/real-sim\.bz2"):
        load_data("real-sim")
    assert not list(Path("cache").glob("*"))


def test_real_sim_is_downloaded_once_with_progress(server, lookalike, capsys):
    server.answers["/data"] = [answer(lookalike)]
    assert load_data().X.shape == (72309, 20958)
    assert "real-sim, kB" in capsys.readouterr().err
    assert load_data("real-sim").name == "real-sim"
    assert len(server.requests) == 1


def test_baselines_on_real_sim_stand_beside_the_blogs(server, lookalike):
    server.answers["/data"] = [answer(lookalike)]
    assert baseline("real-sim", l=[90, 2892], trials=1)["blog_HO"].tolist() == [0.85, 0.94, 0.97]


def test_a_slow_first_byte_and_a_pause_are_waited_out(server, lookalike):
    server.answers["/data"] = [answer(lookalike, wait=5, pause=5)]
    assert load_data().name == "real-sim"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        answer(status=503),
        answer(status=429, headers={"Retry-After": 1}),
        hang_up,
        answer(b"x" * 5000, cut=True),
        answer(b"x" * 5000, pause=3),
        answer(wait=3),
    ],
    ids=["503", "429", "hang-up", "cut", "stall", "silence"],
)
def test_a_passing_fault_is_retried(server, lookalike, monkeypatch, fault):
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 1)
    server.answers["/data"] = [fault, answer(lookalike)]
    assert load_data().name == "real-sim"
    assert Path("cache/real-sim.bz2").read_bytes() == lookalike


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        (answer(bz2.compress(b"+1 1:1\n-1 2:1\n")), "is not real-sim", 1),
        (answer(b"<html>moved</html>"), "real-sim.bz2", 1),
        (answer(status=404), "404 Not Found", 1),
        (answer(status=503), "503 Service Unavailable", 5),
        (answer(b"x" * 5000, cut=True), "connection broke", 4),
        (hang_up, "connection broke", 3),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_no_file(server, fault, cause, requests):
    server.answers["/data"] = [fault]
    assert_download_fails(cause)
    assert len(server.requests) == requests


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 0.1)
    server.answers["/data"] = [answer(wait=3)]
    assert_download_fails("silent for 0.1 s")


def test_a_certificate_is_refused_until_its_authority_is_trusted(server, lookalike, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tls) as secure:
        secure.answers["/data"] = [answer(lookalike)]
        monkeypatch.setenv("HARNESS_REAL_SIM_URL", f"{secure.url}/data")
        assert_download_fails("certificate was refused.*REQUESTS_CA_BUNDLE")
        assert not secure.requests
        authority.cert_pem.write_to_path("authority.pem")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", "authority.pem")
        assert load_data().name == "real-sim"


def test_a_refused_connection_is_named(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HARNESS_REAL_SIM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/data")
        assert_download_fails("no connection to 127.0.0.1")


def test_a_name_look_up_that_hangs_is_left(server, monkeypatch):
    ended = threading.Event()
    monkeypatch.setattr(download, "_REACH_SECONDS", 0.1)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: ended.wait(60) and [])
    assert_download_fails("no connection to 127.0.0.1: timed out")
    ended.set()


def test_behind_a_proxy_only_the_proxy_is_reached(server, lookalike, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/data"
        server.answers[url] = [answer(lookalike)]
        monkeypatch.setenv("HARNESS_REAL_SIM_URL", url)
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("no_proxy", "nothing")
        assert load_data().name == "real-sim"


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
