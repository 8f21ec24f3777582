"""Fetches one file over an ordinary network: patient with a slow server, quick to give up without a network."""

import math
import socket
import ssl
import threading
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError
from urllib3.util import Retry

from ..core.errors import HarnessError
from ..core.notices import notice, progress

_REACH_SECONDS = 7  # a resolver waits 5 s for a dead name server before it asks the next
_SILENCE_SECONDS = 30
_RESTARTS = 3
_RETRY = Retry(
    total=4,
    connect=1,
    read=2,
    other=1,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)


class DownloadError(HarnessError):
    """A download failed. The message is the cause alone."""


def without_password(url: str) -> str:
    """The address as a message may show it."""
    scheme, slashes, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return scheme + slashes + host.rpartition("@")[2] + slash + path


def download(
    url: str, target: Path, *, title: str | None = None, authorities: str | None = None, proxy: str | None = None
) -> str:
    """Saves ``url`` as ``target``, which belongs in a scratch folder because a failure may leave part of it.

    Parameters
    ----------
    url : str
        An HTTP or HTTPS address.
    target : Path
        The file to write.
    title : str, optional
        With a title, the download is announced and has a progress bar.
    authorities, proxy : str, optional
        A file of trusted certificates, and a proxy, in place of the environment's.

    Returns
    -------
    str
        The address that answered, after redirects.

    Raises
    ------
    DownloadError
    """
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            session.get_adapter(url)  # refuses any other kind of address
            proxies = {"http": proxy, "https": proxy} if proxy else requests.utils.get_environ_proxies(url)
            _require_connection(requests.utils.select_proxy(url, proxies) or url)
            if title:
                notice(f"downloading {title} from {without_password(url).partition('#')[0]}")
            # Retry covers a request up to its headers, so a body that breaks off needs a new request.
            restarts = Retry(total=_RESTARTS, backoff_factor=_RETRY.backoff_factor)
            while True:
                with session.get(
                    url,
                    stream=True,
                    timeout=_SILENCE_SECONDS,
                    verify=authorities or True,
                    proxies=proxies if proxy else None,
                ) as response:
                    if not response.ok:
                        raise DownloadError(f"the server answered {response.status_code} {response.reason}")
                    try:
                        _save(response, target, title)
                        return response.url
                    except requests.RequestException as error:
                        if not restarts.total:
                            raise
                        notice(f"{_cause(error)}; starting the download again")
                restarts = restarts.increment()
                restarts.sleep()
    except (OSError, HTTPError, ValueError) as error:
        raise DownloadError(_cause(error).replace(url, without_password(url))) from None


def _require_connection(url: str) -> None:
    """Tells a missing network from a slow server. A name look-up obeys no timeout, so it gets a thread to hang in."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    address = (parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))
    connected: Future[None] = Future()

    def connect() -> None:
        try:
            socket.create_connection(address, _REACH_SECONDS / 2).close()  # time to try a second address
            connected.set_result(None)
        except (OSError, ValueError) as error:
            connected.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        connected.result(_REACH_SECONDS)
    except OSError as error:
        raise DownloadError(f"no connection to {parts.hostname}: {error.strerror or 'timed out'}") from None


def _save(response: requests.Response, target: Path, title: str | None) -> None:
    size, saved = response.raw.length_remaining, 0
    with progress(f"{title}, kB", size and _kilobytes(size), quiet=not title) as advance, target.open("wb") as file:
        for block in response.iter_content(1 << 16):
            file.write(block)
            advance(_kilobytes(saved + len(block)) - _kilobytes(saved))
            saved += len(block)


def _kilobytes(size: int) -> int:
    return math.ceil(size / 1000)


def _cause(error: BaseException) -> str:
    """requests and urllib3 wrap the telling error in several of their own."""
    chain = [error]
    while inner := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(inner)
    for link in chain:
        if isinstance(link, ssl.SSLCertVerificationError):
            return (
                f"the server's certificate was refused: {link.verify_message.rstrip('.')}; "
                "if your network has its own certificate authority, name its file in REQUESTS_CA_BUNDLE"
            )
        if isinstance(link, ReadTimeoutError):
            return f"the server was silent for {_SILENCE_SECONDS:g} s"
        if isinstance(link, ProtocolError):
            return "the connection broke before the file was complete"
    words = getattr(chain[-1], "strerror", None) or str(chain[-1])
    return f"the proxy failed: {words}" if isinstance(error, requests.exceptions.ProxyError) else words
