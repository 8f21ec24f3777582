"""Texts to vectors: by ONNX Runtime where the model has such weights, else by sentence-transformers."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ...core.cancellation import raise_if_cancelled
from ...core.errors import InputError
from ...core.matrices import Array
from .files import ONNX_WEIGHTS, EncoderFiles, require

Backend: TypeAlias = Callable[[Sequence[str]], Array]

_TOKENS_AT_ONCE = 1024  # larger batches leave the cache, and are slower
_UNSTATED_TOKENS = 256  # all-MiniLM-L6-v2's limit, which its ONNX copy does not state
_POOLINGS = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens"}
_one_at_a_time = threading.Lock()


def load_backend(files: EncoderFiles, checksum: str) -> Backend:
    """Loaded once in a process. Several threads may call it at once."""
    with _one_at_a_time:
        return _loaded(files, checksum)


@cache
def _loaded(files: EncoderFiles, _checksum: str) -> Backend:
    try:
        backend: Backend = _Onnx(files) if files.is_onnx else _sentence_transformer(files)
        backend(["a first call settles the tokenizer's options, before threads share it"])
    except (InputError, MemoryError):
        raise
    except Exception as error:  # neither library has an error type of its own
        raise InputError(f"{files.place}: the encoder cannot be loaded ({error})") from None
    return backend


class _Onnx:
    def __init__(self, files: EncoderFiles) -> None:
        runtime, tokenizers = (require(name, "embed", "an encoder") for name in ("onnxruntime", "tokenizers"))
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # the executor's threads divide the texts
        self._session = runtime.InferenceSession(str(files.folder / ONNX_WEIGHTS), options, ["CPUExecutionProvider"])
        stated = files.settings("sentence_bert_config.json")
        self._lower_case, self._pooling = bool(stated.get("do_lower_case")), _pooling(files)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(stated.get("max_seq_length") or _unstated_limit(files))

    def __call__(self, texts: Sequence[str]) -> Array:
        """Texts of equal length go together, so nothing is padded and no vector depends on its neighbours."""
        tokens = [self._tokenizer.encode((text.lower() if self._lower_case else text).strip()).ids for text in texts]
        by_length, vectors = defaultdict(list), dict[int, Array]()
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        for length, positions in by_length.items():
            size = max(1, _TOKENS_AT_ONCE // length)
            for batch in (positions[first : first + size] for first in range(0, len(positions), size)):
                raise_if_cancelled()
                vectors.update(zip(batch, self._pooled(np.array([tokens[k] for k in batch], np.int64)), strict=True))
        return np.array([vectors[position] for position in range(len(texts))])

    def _pooled(self, ids: Array) -> Any:
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {each.name: known[each.name] for each in self._session.get_inputs()})[0]
        return states[:, 0] if self._pooling == "cls" else getattr(states, self._pooling)(axis=1)


def _unstated_limit(files: EncoderFiles) -> int:
    if not files.settings("modules.json"):
        return _UNSTATED_TOKENS
    positions = files.settings("config.json").get("max_position_embeddings", _UNSTATED_TOKENS)
    return int(min(files.settings("tokenizer_config.json").get("model_max_length", positions), positions))


def _pooling(files: EncoderFiles) -> str:
    paths = [module["path"] for module in files.settings("modules.json") if module["type"].endswith("Pooling")]
    stated = files.settings(f"{paths[0]}/config.json") if paths else {"pooling_mode": "mean"}
    modes = [key.removeprefix("pooling_mode_") for key, on in stated.items() if key.startswith("pooling_mode_") and on]
    found = [name for name, mode in _POOLINGS.items() if modes == [mode] or stated.get("pooling_mode") == name]
    if not found:
        raise InputError(f"{files.place}: only mean, cls and max pooling run through ONNX; remove its onnx folder")
    return found[0]


def _sentence_transformer(files: EncoderFiles) -> Backend:
    library = require("sentence_transformers", "embed-torch", f"{files.place}, which has no ONNX weights that we run,")
    model = library.SentenceTransformer(
        str(files.folder),
        device="cpu",
        local_files_only=True,
        trust_remote_code=False,
        model_kwargs={"use_safetensors": True},
    )
    return lambda texts: np.asarray(model.encode(list(texts), batch_size=16, show_progress_bar=False), np.float32)
