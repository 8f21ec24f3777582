"""Where an encoder's files are, and which of them we use. No code and no pickle is ever among them."""

import hashlib
import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from ...core.errors import InputError
from ...core.imports import slow_import
from ...core.notices import notice, option

MINILM = "Xenova/all-MiniLM-L6-v2"
SHORT_NAMES = {"minilm": MINILM, "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
ONNX_WEIGHTS = "onnx/model.onnx"

_PATIENCE_SECONDS = 5
_SETTINGS_SUFFIXES = (".json", ".txt", ".model")  # configurations, vocabularies and SentencePiece models
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml", "eval")
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}


@dataclass(frozen=True)
class EncoderFiles:
    """``names`` are the files in use, relative to ``folder``. ``place`` is a hub name or an absolute path."""

    place: str
    revision: str | None
    folder: Path
    names: tuple[str, ...]

    @property
    def is_onnx(self) -> bool:
        return ONNX_WEIGHTS in self.names

    def settings(self, name: str) -> Any:
        """The content of a JSON file, or an empty dict if there is none."""
        try:
            return json.loads((self.folder / name).read_bytes()) if name in self.names else {}
        except ValueError as error:
            raise InputError(f"{self.folder / name}: not JSON ({error})") from None

    def checksum(self) -> str:
        stamps = ((self.folder / name).stat() for name in self.names)
        return _checksum(self, tuple((stamp.st_size, stamp.st_mtime_ns, stamp.st_ctime_ns) for stamp in stamps))


@cache
def _checksum(files: EncoderFiles, _stamps: object) -> str:
    digest = hashlib.sha256()
    for name in files.names:
        with (files.folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def require(module: str, extra: str, purpose: str) -> Any:
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs {module}: install tsvm-harness with its extra: pip install '.[{extra}]'")
    return slow_import(module)


def find_files(name: str, revision: str | None = None) -> EncoderFiles:
    """From a folder, else from the hub's local cache, else from the hub."""
    if name not in SHORT_NAMES and Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        return _chosen(str(folder), None, folder, _listing(folder))
    repository = SHORT_NAMES.get(name, name if "/" in name else f"sentence-transformers/{name}")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
        raise InputError(
            f"{name}: no such folder; {option('encoder')} takes minilm, multilingual, a hub name or a folder"
        )
    return _from_hub(repository, revision)


@cache
def _from_hub(repository: str, revision: str | None) -> EncoderFiles:
    hub = require("huggingface_hub", "embed", "an encoder")
    with suppress(OSError, InputError):  # a download that was cut short is taken up below
        folder = Path(hub.hf_hub_download(repository, "config.json", revision=revision, local_files_only=True)).parent
        return _chosen(repository, folder.name, folder, _listing(folder))
    try:
        facts = hub.HfApi().model_info(repository, revision=revision, timeout=_PATIENCE_SECONDS)
        offered = [file.rfilename for file in facts.siblings]

        def download(names: Collection[str]) -> Path:
            paths = [hub.hf_hub_download(repository, name, revision=revision, etag_timeout=30) for name in names]
            return Path(paths[0]).parents[len(PurePosixPath(next(iter(names))).parts) - 1]

        notice(f"downloading the encoder {repository} from huggingface.co")
        files = _chosen(repository, facts.sha, download(_settings_among(offered)), offered)
        if not files.is_onnx:
            require("sentence_transformers", "embed-torch", f"{repository}, which has no ONNX weights that we run,")
        download(files.names)  # the weights come last, so a cache that has them has everything
        return files
    except InputError:
        raise
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"the encoder {repository} is no folder here, and cannot be had from huggingface.co ({cause}). "
            f"Copy its files to a folder on this machine, and pass {option('encoder', 'FOLDER')}"
        ) from None


def _listing(folder: Path) -> list[str]:
    files = [*folder.glob("*"), *folder.glob("*/*")]
    return [path.relative_to(folder).as_posix() for path in files if path.is_file()]


def _settings_among(names: Collection[str]) -> list[str]:
    return sorted(
        name
        for name in names
        if name.endswith(_SETTINGS_SUFFIXES) and not name.startswith(".") and name.split("/")[0] not in _OTHER_RUNTIMES
    )


def _chosen(place: str, revision: str | None, folder: Path, offered: Collection[str]) -> EncoderFiles:
    """ONNX weights where they give the whole model, and otherwise safetensors."""
    files = EncoderFiles(place, revision, folder, tuple(_settings_among(offered)))
    modules = [str(module.get("type")) for module in files.settings("modules.json") if isinstance(module, dict)]
    if foreign := [kind for kind in modules if not kind.startswith("sentence_transformers.")]:
        raise InputError(f"{place}: the model needs its own code ({foreign[0]}), which is never run")
    plain = {kind.rpartition(".")[2] for kind in modules} <= _PLAIN_MODULES
    prompted = files.settings("config_sentence_transformers.json").get("default_prompt_name")
    weights = sorted(name for name in offered if name.endswith(".safetensors"))
    if {ONNX_WEIGHTS, "tokenizer.json"} <= set(offered) and plain and not prompted:
        weights = sorted(name for name in offered if name.startswith(ONNX_WEIGHTS))  # with any external data
    else:
        pickled = {str(PurePosixPath(name).parent) for name in offered if name.endswith("pytorch_model.bin")}
        if pickled - {str(PurePosixPath(name).parent) for name in weights}:
            raise InputError(f"{place}: the weights are pickled, and are never loaded; a copy in safetensors is needed")
        if not weights:
            raise InputError(f"{place}: not a sentence encoder; it has neither {ONNX_WEIGHTS} nor safetensors weights")
    return EncoderFiles(place, revision, folder, (*files.names, *weights))
