"""Texts to vectors: by ONNX Runtime where the model has such weights, else by sentence-transformers."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ...core.cancellation import raise_if_cancelled
from ...core.errors import InputError
from ...core.matrices import Array
from .files import EncoderFiles
from .graph import Graph
from .libraries import require

Backend: TypeAlias = Callable[[Sequence[str]], Array]

_TOKENS_AT_ONCE = 384  # larger batches leave the cache, and are slower
_UNSTATED_TOKENS = 256  # all-MiniLM-L6-v2's limit, which its ONNX copy does not state
_COUNTING_FROM_TWO = ("roberta", "xlm-roberta", "camembert", "mpnet")  # their first positions stand for padding
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class PassSettings:
    """What decides a text's vectors. They come side by side, each at unit length: last layer, inner one, tuned ones.

    ``inner`` is the part of the layers that lies below the inner one, or 0 for none. That layer gives a second vector
    from the ``opening`` tokens after the first, which is a marker. ``changes`` has a row for each tuned copy of the
    layers from ``tuned_from`` on, and ``digest`` stands for it.
    """

    checksum: str
    pooling: str | None
    prompt: str | None
    inner: float = 0
    opening: int = 0
    int8: bool = False
    tuned_from: int = 0
    digest: str = ""
    changes: Sequence[Array] = field(default_factory=list, compare=False, repr=False)

    def inner_layer(self, depth: int) -> int:
        """The number of layers below it, or 0 where there is none."""
        return min(round(self.inner * depth), max(depth - 1, 0))

    @property
    def inner_tokens(self) -> list[slice]:
        """Those of each vector of the inner layer."""
        return [slice(None), *[slice(1, 1 + self.opening)] * bool(self.opening)]


def shared_backend(files: EncoderFiles, settings: PassSettings) -> Backend:
    """Loaded once in a process. Several threads may call it at once."""
    with _one_at_a_time:
        return _kept_backend(files, settings)


def new_backend(files: EncoderFiles, settings: PassSettings) -> Backend:
    try:
        backend: Backend = _Onnx(files, settings) if files.graph else _sentence_transformer(files, settings)
        backend(["a first call settles the tokenizer's options, before threads share it"])
    except (InputError, MemoryError):
        raise
    except Exception as error:  # neither library has an error type of its own
        raise InputError(f"{files.place}: the encoder cannot be loaded ({error})") from None
    return backend


_kept_backend = lru_cache(4)(new_backend)


class Tokens:
    """Texts to the inputs of an ONNX graph."""

    def __init__(self, files: EncoderFiles, graph: Graph, prompt: str | None, limit: int | None = None) -> None:
        stated, path = (
            files.of_transformer("sentence_bert_config.json"),
            files.in_module("Transformer", "tokenizer.json"),
        )
        self._lower_case, self._prompt, self._inputs = bool(stated.get("do_lower_case")), prompt or "", graph.inputs
        self._first_position = 2 * (files.of_transformer("config.json").get("model_type") in _COUNTING_FROM_TWO)
        self._tokenizer = require("tokenizers", "embed", "an encoder").Tokenizer.from_file(str(files.folder / path))
        self._tokenizer.no_padding()
        longest = stated.get("max_seq_length") or _unstated_limit(files)
        self._tokenizer.enable_truncation(min(longest, limit or longest))

    def of(self, text: str) -> list[int]:
        prompted = self._prompt + text
        return list(self._tokenizer.encode((prompted.lower() if self._lower_case else prompted).strip()).ids)

    def batch(self, texts: Sequence[list[int]]) -> dict[str, Array]:
        lengths = np.array(list(map(len, texts)))
        mask = np.arange(lengths.max()) < lengths[:, np.newaxis]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(texts)
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        known["position_ids"] = 0 * ids + np.arange(lengths.max()) + self._first_position
        return {name: known[name].astype(kind) for name, kind in self._inputs.items()}


class _Onnx:
    def __init__(self, files: EncoderFiles, settings: PassSettings) -> None:
        graph = Graph(files)
        # Format 2 stored no pooling, and took the mean wherever modules.json was missing.
        pooling = settings.pooling or (files.modules and files.pooling) or "mean"
        self._tokens, self._parts = Tokens(files, graph, settings.prompt), [(graph.output, pooling, slice(None))]
        if settings.inner and (layer := settings.inner_layer(len(graph.layer_inputs))):
            self._parts += [(graph.layer_inputs[layer], "mean", tokens) for tokens in settings.inner_tokens]
        for number, changes in enumerate(settings.changes):
            output = graph.add_tuned_copy(settings.tuned_from, changes, f"/tuned{number}")
            self._parts.append((output, pooling, slice(None)))
        self._outputs = list(dict.fromkeys(name for name, _, _ in self._parts))
        self._session = graph.session(self._outputs, int8=settings.int8)

    def __call__(self, texts: Sequence[str]) -> Array:
        """Texts of equal length go together, so nothing is padded and no vector depends on its neighbours."""
        tokens, by_length, vectors = list(map(self._tokens.of, texts)), defaultdict(list), dict[int, Array]()
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        for length, positions in by_length.items():
            size = max(1, _TOKENS_AT_ONCE // length)
            for batch in (positions[first : first + size] for first in range(0, len(positions), size)):
                raise_if_cancelled()
                found = self._session.run(None, self._tokens.batch([tokens[k] for k in batch]))
                states = dict(zip(self._outputs, found, strict=True))
                pooled = [_unit(_pooled(states[name][:, own], pooling)) for name, pooling, own in self._parts]
                vectors.update(zip(batch, np.hstack(pooled), strict=True))
        return np.array([vectors[position] for position in range(len(texts))])


def _pooled(states: Array, pooling: str) -> Any:
    """Up to a factor."""
    if states.ndim == 2:  # the export pools them itself
        return states
    if pooling in ("mean", "max"):
        return states.sum(axis=1) if pooling == "mean" else states.max(axis=1)
    return states[:, 0 if pooling == "cls" else -1]


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12), np.float32)


def _unstated_limit(files: EncoderFiles) -> int:
    if not files.settings("modules.json"):
        return _UNSTATED_TOKENS
    positions = files.of_transformer("config.json").get("max_position_embeddings", _UNSTATED_TOKENS)
    return int(min(files.of_transformer("tokenizer_config.json").get("model_max_length", positions), positions))


def load_sentence_transformer(files: EncoderFiles, **arguments: Any) -> Any:
    library = require("sentence_transformers", "embed-torch", f"{files.place}, which has no ONNX weights that we run,")
    return library.SentenceTransformer(
        str(files.folder),
        device="cpu",
        local_files_only=True,
        trust_remote_code=False,
        model_kwargs={"use_safetensors": True, **arguments},
    )


def _sentence_transformer(files: EncoderFiles, settings: PassSettings) -> Backend:
    model, torch = load_sentence_transformer(files), require("torch", "embed-torch", "an encoder")
    if settings.inner and (transformer := getattr(model[0], "auto_model", None)):
        transformer.config.output_hidden_states = True

    def add_inner_layer(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
        parts, states = [features["sentence_embedding"]], features.get("all_layer_embeddings") or ()
        if layer := settings.inner_layer(len(states) - 1):
            texts = [own[mask.bool()] for own, mask in zip(states[layer], features["attention_mask"], strict=True)]
            parts += [torch.stack([own[tokens].sum(dim=0) for own in texts]) for tokens in settings.inner_tokens]
        features["sentence_embedding"] = torch.hstack([torch.nn.functional.normalize(part.float()) for part in parts])

    model[-1].register_forward_hook(add_inner_layer)
    return lambda texts: np.asarray(
        model.encode(list(texts), prompt=settings.prompt, batch_size=16, show_progress_bar=False), np.float32
    )
