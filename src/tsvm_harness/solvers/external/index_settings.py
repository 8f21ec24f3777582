"""Where the user gets Python packages, by pip's settings and uv's variables. Neither program is needed."""

import configparser
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT

from ...core.errors import InputError


@dataclass(frozen=True)
class IndexSettings:
    """Package indexes, pip's ``find-links`` places, and the certificates and proxy for reaching them."""

    indexes: list[str]
    find_links: list[str]
    authorities: str | None
    proxy: str | None


def index_settings() -> IndexSettings:
    """Reads the settings. PyPI is among the indexes only if nothing replaces it.

    Returns
    -------
    IndexSettings
    """
    pip = _pip_options()
    main = _uv_indexes("UV_DEFAULT_INDEX", "UV_INDEX_URL") + pip.get("index-url", "").split()
    extra = _uv_indexes("UV_INDEX", "UV_EXTRA_INDEX_URL") + pip.get("extra-index-url", "").split()
    no_index = pip.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
    authorities = pip.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE")
    return IndexSettings(
        indexes=[] if no_index else list(dict.fromkeys(extra + (main or [PYPI_SIMPLE_ENDPOINT]))),
        find_links=pip.get("find-links", "").split(),
        authorities=str(Path(authorities).expanduser()) if authorities else None,
        proxy=pip.get("proxy"),
    )


def _uv_indexes(*variables: str) -> list[str]:
    """uv lets a name stand before an address, as in ``ours=https://...``."""
    words = [word for variable in variables for word in os.environ.get(variable, "").split()]
    return [word.partition("=")[2] if "=" in word.partition("/")[0] else word for word in words]


def _pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    for path in _pip_files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeDecodeError) as error:
            raise InputError(f"{path}: cannot be read as pip's configuration ({type(error).__name__})") from None
    pairs = [
        pair for section in ("global", "install", "download") if section in parser for pair in parser.items(section)
    ]
    pairs += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in pairs if value}


def _pip_files() -> list[Path]:
    """In pip's order: a later file overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    system = [Path(folder, "pip") for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)]
    system += [Path("/etc"), Path("/Library/Application Support/pip")]
    user = [Path.home() / ".pip", Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "pip")]
    user += [Path.home() / "Library/Application Support/pip"]
    folders = [*system, *([] if chosen and Path(chosen).exists() else user), Path(sys.prefix)]
    return [folder / "pip.conf" for folder in folders] + ([Path(chosen)] if chosen else [])
