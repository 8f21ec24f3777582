"""Which of an encoder's files we use, and what they say. No code and no pickle is ever among them."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from ...core.errors import InputError
from ...core.files import cache_folder, write_text
from .libraries import require

Fetch: TypeAlias = Callable[[Sequence[str]], object]  # sees to it that these files are in the folder

ONNX_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_SETTINGS_SUFFIXES = (".json", ".txt", ".model")  # configurations, vocabularies and SentencePiece models
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml", "eval")
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)")  # their cards ask for a prompt; their files don't


@dataclass(frozen=True)
class EncoderFiles:
    """``names`` are the files in use, relative to ``folder``. ``place`` is a hub name or an absolute path."""

    place: str
    revision: str | None
    folder: Path
    names: tuple[str, ...]

    @property
    def graph(self) -> str | None:
        """The ONNX file, if we run one."""
        return next((name for name in self.names if name.endswith(".onnx")), None)

    def settings(self, name: str) -> Any:
        """The content of a JSON file, or an empty dict if there is none."""
        try:
            return json.loads((self.folder / name).read_bytes()) if name in self.names else {}
        except ValueError as error:
            raise InputError(f"{self.folder / name}: not JSON ({error})") from None

    @property
    def modules(self) -> dict[str, str]:
        """The path of each of sentence-transformers' modules, by its type."""
        listed = [each for each in self.settings("modules.json") if isinstance(each, dict)]
        return {str(each.get("type")): str(each.get("path", "")) for each in listed}

    def in_module(self, kind: str, name: str, usual: str = "") -> str:
        path = next((path for module, path in self.modules.items() if module.endswith(kind)), usual)
        return str(PurePosixPath(path, name))

    def of_transformer(self, name: str) -> Any:
        return self.settings(self.in_module("Transformer", name))

    @property
    def pooling(self) -> str | None:
        """How tokens' vectors become a text's; None for a way that only sentence-transformers knows."""
        stated = self.settings(self.in_module("Pooling", "config.json", "1_Pooling")) or {"pooling_mode": "mean"}
        modes = [
            key.removeprefix("pooling_mode_") for key, on in stated.items() if key.startswith("pooling_mode_") and on
        ]
        mode = stated.get("pooling_mode") or (_POOLINGS.get(modes[0]) if len(modes) == 1 else None)
        return mode if mode in list(_POOLINGS.values()) and stated.get("include_prompt", True) else None

    @property
    def has_plain_steps(self) -> bool:
        """Whether a transformer and a pooling that we know are all there is to it."""
        return {kind.rpartition(".")[2] for kind in self.modules} <= _PLAIN_MODULES and self.pooling is not None

    @property
    def prompt(self) -> str:
        """What the model wants in front of a text that is to be classified."""
        stated = self.settings("config_sentence_transformers.json")
        prompts = {name.casefold(): text for name, text in (stated.get("prompts") or {}).items()}
        names = str(stated.get("default_prompt_name")).casefold(), "classification", "query"
        is_e5 = any(
            _E5.search(str(each).lower())
            for each in (Path(self.place).name, self.of_transformer("config.json").get("_name_or_path"))
        )
        return str(next(filter(None, map(prompts.get, names)), "query: " if is_e5 else ""))

    def checksum(self) -> str:
        return _checksum(self, tuple(_stamp(self.folder / name) for name in self.names))


def _stamp(path: Path) -> tuple[int, int, int]:
    """It changes whenever the file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _checksum(files: EncoderFiles, _stamps: object) -> str:
    digest = hashlib.sha256()
    for name in files.names:
        with (files.folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def listing(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def settings_among(names: Collection[str]) -> list[str]:
    return sorted(
        name
        for name in names
        if name.endswith(_SETTINGS_SUFFIXES) and not name.startswith(".") and name.split("/")[0] not in _OTHER_RUNTIMES
    )


def chosen(place: str, revision: str | None, folder: Path, offered: Collection[str], fetch: Fetch) -> EncoderFiles:
    """Of the ``offered`` files: ONNX weights where they give the whole model, and otherwise safetensors."""
    files = EncoderFiles(place, revision, folder, tuple(settings_among(offered)))
    fetch(files.names)
    if foreign := [kind for kind in files.modules if not kind.startswith("sentence_transformers.")]:
        raise InputError(f"{place}: the model needs its own code ({foreign[0]}), which is never run")
    graph = next(
        (
            path
            for name in ("onnx/model.onnx", "model.onnx")
            if (path := files.in_module("Transformer", name)) in offered
        ),
        None,
    )
    if graph is None or files.in_module("Transformer", "tokenizer.json") not in offered:
        obstacle = "it has no onnx/model.onnx with a tokenizer.json"
    elif not files.has_plain_steps:
        obstacle = "its ONNX weights leave out its last steps"
    else:
        fetch([graph])
        further, inputs = _remembered_needs(folder / graph, graph)
        if not (unknown := set(inputs) - set(ONNX_INPUTS)):
            if missing := [name for name in further if name not in offered]:
                raise InputError(f"{place}: {graph} has its weights in {missing[0]}, which is missing")
            fetch(further)
            return replace(files, names=(*files.names, graph, *further))
        obstacle = f"its ONNX weights need the input {min(unknown)}"

    weights = sorted(name for name in offered if name.endswith(".safetensors"))
    pickled = {str(PurePosixPath(name).parent) for name in offered if name.endswith("pytorch_model.bin")}
    if pickled - {str(PurePosixPath(name).parent) for name in weights}:
        raise InputError(f"{place}: the weights are pickled, and are never loaded; a copy in safetensors is needed")
    if not weights:
        raise InputError(f"{place}: not a sentence encoder that we can run: {obstacle}, and it has no safetensors")
    require("sentence_transformers", "embed-torch", f"{place} runs on PyTorch, because {obstacle}. That", load=False)
    fetch(weights)
    return replace(files, names=(*files.names, *weights))


def _remembered_needs(path: Path, name: str) -> tuple[list[str], list[str]]:
    """Loading onnx and the graph can take a second, which a fit whose vectors are in the cache has no other use for."""
    key = hashlib.sha256(ascii((str(path), name, _stamp(path))).encode()).hexdigest()
    note = cache_folder() / "encoders" / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):
        further, inputs = json.loads(note.read_bytes())
        return further, inputs
    needs = _graph_needs(path, name)
    with suppress(OSError, InputError):
        write_text(note, json.dumps(needs))
    return needs


def _graph_needs(path: Path, name: str) -> tuple[list[str], list[str]]:
    """The further files that hold its weights, and its inputs."""
    onnx = require("onnx", "embed", "an encoder")
    try:
        graph = onnx.load(path, load_external_data=False).graph
    except require("google.protobuf.message", "embed", "an encoder").DecodeError:
        raise InputError(f"{path}: the encoder cannot be loaded; this is no ONNX file, or a damaged one") from None
    tensors = [*graph.initializer, *(each.t for node in graph.node for each in node.attribute)]
    places = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
    inputs = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    return sorted(str(PurePosixPath(name).parent / place) for place in places), sorted(inputs)


def as_format_2_chose(offered: Collection[str]) -> list[tuple[str, ...]]:
    """A model of format 2 does not name its files. These are the sets that it can have been trained with."""
    graph, tensors = (
        sorted(filter(test, offered))
        for test in (re.compile(r"onnx/model\.onnx").match, re.compile(r"\.safetensors$").search)
    )
    everywhere = settings_among(offered)
    shallow = [name for name in everywhere if name.count("/") < 2]
    usual = [
        name
        for name in shallow
        if "/" in name or (re.search("config|modules|token|vocab|merges|piece", name) and not name.startswith("data_"))
    ]
    return list(
        dict.fromkeys(
            (*settings, *weights)
            for weights in (graph, tensors)
            if weights
            for settings in (shallow, everywhere, usual)
        )
    )
