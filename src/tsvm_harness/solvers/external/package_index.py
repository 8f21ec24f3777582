"""Fetches one named file of a package from the user's package indexes. Nothing in it is unpacked or run."""

import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pypi_simple import RepositoryPage, UnsupportedRepoVersionError

from ...core.errors import HarnessError
from ...runtime.download import DownloadError, download, without_password
from .index_settings import IndexSettings, index_settings


def fetch_archive(package: str, target: Path, check: Callable[[Path], None]) -> None:
    """Saves the package's file that has ``target``'s name, from the first place whose copy passes ``check``.

    Parameters
    ----------
    package : str
        The normalised name of the package on the index.
    target : Path
        The file to write, in a scratch folder.
    check : callable
        Raises HarnessError for a wrong file.

    Raises
    ------
    DownloadError
        With the cause for each place that was tried.
    """
    settings, causes = index_settings(), []
    for place in settings.find_links + [f"{index.rstrip('/')}/{package}/" for index in settings.indexes]:
        try:
            _fetch(_address(place, target, settings), target, settings, title=target.name)
            check(target)
            return
        except (HarnessError, OSError, ValueError, UnsupportedRepoVersionError) as error:
            causes.append(f"{without_password(place)}: {getattr(error, 'strerror', None) or error}")
    raise DownloadError("; ".join(causes) or "pip's no-index is set, and there are no find-links")


def _local_path(address: str) -> Path | None:
    parts = urlsplit(address)
    if parts.scheme == "file":
        return Path(unquote(parts.path))
    return None if parts.scheme else Path(address).expanduser().absolute()


def _fetch(address: str, target: Path, settings: IndexSettings, title: str | None = None) -> str:
    if path := _local_path(address):
        shutil.copyfile(path, target)
        return path.as_uri()
    return download(address, target, title=title, authorities=settings.authorities, proxy=settings.proxy)


def _address(place: str, target: Path, settings: IndexSettings) -> str:
    """``place`` is the file, a page of links, or a folder that holds either."""
    if (folder := _local_path(place)) and folder.is_dir():
        if not (folder / "index.html").exists() or (folder / target.name).exists():
            return (folder / target.name).as_uri()
        place = (folder / "index.html").as_uri()
    if Path(unquote(urlsplit(place).path)).name == target.name:
        return place
    page = target.with_name("links.html")
    base = _fetch(place, page, settings)
    for entry in RepositoryPage.from_html(page.read_text("utf-8", "replace"), base).links:
        link, index = urlsplit(entry.url), urlsplit(place)
        if Path(unquote(link.path)).name == target.name:
            # The index's user and password go to its own files, and to no other host.
            own = (link.scheme, link.hostname, link.port) == (index.scheme, index.hostname, index.port)
            return (link._replace(netloc=index.netloc) if own else link).geturl()
    raise DownloadError("the file is not listed")
