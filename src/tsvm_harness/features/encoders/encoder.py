"""An encoder as a step of a model."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...core.checks import as_list
from ...core.errors import InputError
from ...core.files import PathLike
from ...core.matrices import Array
from ...core.notices import option, progress
from ...runtime.executors import LocalExecutor, Runtime
from ..transforms import Transform, as_texts
from .backends import Backend, PassSettings, new_backend, shared_backend
from .bundles import packed, unpacked
from .cache import VectorCache
from .files import EncoderFiles
from .finding import SHORT_NAMES, find_files, resolved_place, stored_files

EncoderNames: TypeAlias = PathLike | Sequence[PathLike] | None

MOST_CHARACTERS = 20_000  # far more than an encoder's few hundred tokens, and quick to tokenise
INNER_LAYER = 2 / 3  # of the depth: there, a text's form and tone have not yet given way to its topic
_OPENING_TOKENS = 3  # in that layer they stand for what kind of text follows, such as a question of some sort
_TEXTS_A_TASK = 128
_FEW_TEXTS = 8  # so few are encoded sooner than the cache is opened
_LEAST_INT8_COSINE = 0.99
_PROBES = (
    "When does the shop open?",
    "The council approved next year's budget on Tuesday, after a long debate about roads, schools and taxes.",
    "Das Gerät lässt sich seit dem letzten Update nicht mehr einschalten (Fehler 0x80).",
)


@dataclass(frozen=True, eq=False)
class Encoder(Transform):
    """Texts to unit vectors side by side, one for each of ``widths``; an empty text to zeros.

    ``place`` is a hub name or a folder, unless ``bundle`` holds the files, of ``sizes`` bytes each. ``changes`` holds
    the ``copies`` of the upper layers that were tuned, in a row. For the rest see ``PassSettings``. A model of format 2
    does not name its ``files``, and takes its ``pooling`` and its ``prompt`` from them.
    """

    kind = "encoder"
    takes_text = True
    place: str
    revision: str | None
    checksum: str
    width: int
    files: Sequence[str] = ()
    pooling: str | None = None
    prompt: str | None = None
    inner: float = 0
    inner_width: int = 0
    int8: bool = False
    tuned_from: int = 0
    copies: int = 0
    changes: Array | None = None
    bundle: Array | None = None
    sizes: Sequence[int] = ()
    opening: int = 0

    @classmethod
    def named(cls, name: PathLike, prompt: str | None = None) -> "Encoder":
        """Downloads the files if need be, and checks that they run."""
        return cls.of(find_files(str(name)), prompt)

    @classmethod
    def of(cls, files: EncoderFiles, prompt: str | None) -> "Encoder":
        """With an inner layer if the model gives one, and in int8 if that hardly moves the vectors of a few texts."""
        prompt = files.prompt if prompt is None else prompt
        plain = cls(files.place, files.revision, files.checksum(), 0, files.names, files.pooling, prompt)
        quick = replace(plain, inner=INNER_LAYER, opening=_OPENING_TOKENS, int8=bool(files.graph))
        rough = quick._probed(partial(shared_backend, files))
        exact = plain._probed(partial(new_backend, files))
        width = exact.shape[1]
        int8 = quick.int8 and bool((exact * rough[:, :width]).sum(axis=1).min() > _LEAST_INT8_COSINE)
        return replace(quick, width=width, inner_width=(rough.shape[1] - width) // 2, int8=int8)

    def _probed(self, load: Callable[[PassSettings], Backend]) -> Array:
        """Through the cache, so that a fit whose vectors are all there loads no weights."""
        cache = self._cache()
        if len(found := cache.find(_PROBES)) < len(_PROBES):
            cache.add(found := dict(zip(_PROBES, load(self._pass)(_PROBES), strict=True)))
        return np.array([found[text] for text in _PROBES])

    def tuned(self, layer: int, changes: Sequence[Array]) -> "Encoder":
        return replace(self, tuned_from=layer, copies=len(changes), changes=np.concatenate(changes))

    def bundled(self) -> "Encoder":
        bundle, sizes = packed(self.checked_files())
        return replace(self, bundle=bundle, sizes=sizes)

    def moved_to(self, name: PathLike) -> "Encoder | None":
        """The same encoder at another place, or None if the files there differ."""
        if (place := resolved_place(str(name))) == self.place:
            return self if stored_files(self.place, self.revision, self.files, self.checksum) else None
        there = None if Path(place).is_absolute() else find_files(str(name))
        if stored_files(str(there.folder) if there else place, None, self.files, self.checksum) is None:
            return None
        return replace(self, place=place, revision=there.revision if there else None, bundle=None, sizes=())

    @property
    def title(self) -> str:
        return next((short for short, place in SHORT_NAMES.items() if place == self.place), Path(self.place).name)

    @property
    def widths(self) -> list[int]:
        return [self.width, *[self.inner_width] * self.inner_vectors, *[self.width] * self.copies]

    @property
    def inner_vectors(self) -> int:
        return bool(self.inner_width) * (1 + bool(self.opening))

    @property
    def gives(self) -> int:
        return sum(self.widths)

    def apply(self, rows: Any) -> Array:
        if len(texts := as_texts(rows)) > _FEW_TEXTS:
            return self.encode(texts, Runtime(LocalExecutor()))
        cut, vectors = np.array(list(map(shortened, texts)), object), np.zeros((len(texts), self.gives), np.float32)
        if (filled := cut != "").any():
            vectors[filled] = self.backend(cut[filled].tolist())
        return vectors

    def encode(self, texts: Sequence[str], runtime: Runtime) -> Array:
        self.checked_files()  # changed weights are refused even where the cache holds every vector
        cut, cache = list(map(shortened, texts)), self._cache()
        distinct = list(dict.fromkeys(filter(None, cut)))
        vectors = {"": np.zeros(self.gives, np.float32), **cache.find(distinct)}
        missing = sorted((text for text in distinct if text not in vectors), key=len, reverse=True)
        batches = [missing[first : first + _TEXTS_A_TASK] for first in range(0, len(missing), _TEXTS_A_TASK)]
        title = f"encoding with {'tuned ' * bool(self.copies)}{self.title}"
        with progress(title, len(missing), quiet=runtime.quiet) as advance:

            def receive(position: int, block: Array) -> None:
                new = dict(zip(batches[position], block, strict=True))
                cache.add(new)
                vectors.update(new)
                advance(len(new))

            runtime.executor.run([partial(_vectors, self, batch) for batch in batches], receive)
        return np.array([vectors[text] for text in cut], np.float32).reshape(len(cut), self.gives)

    def _cache(self) -> VectorCache:
        return VectorCache(repr(self._pass), used=self.copies < 2)  # the copies of the folds serve once

    @cached_property
    def _pass(self) -> PassSettings:
        plain = PassSettings(self.checksum, self.pooling, self.prompt, self.inner, self.opening, self.int8)
        if self.changes is None:
            return plain
        digest, changes = hashlib.sha256(self.changes.data).hexdigest(), np.split(self.changes, self.copies)
        return replace(plain, tuned_from=self.tuned_from, digest=digest, changes=changes)

    def checked_files(self) -> EncoderFiles:
        if self.bundle is not None:
            return unpacked(self.place, self.checksum, self.files, self.bundle, self.sizes)
        advice = f"name a folder that holds the files it was trained with, by {option('encoder')}"
        if Path(self.place).is_absolute() and not Path(self.place).is_dir():
            raise InputError(f"the model's encoder is no longer at {self.place}; {advice}")
        if (files := stored_files(self.place, self.revision, self.files, self.checksum)) is None:
            raise InputError(
                f"{self.place}: the encoder's files have changed since training (their checksum differs); {advice}"
            )
        return files

    @cached_property
    def backend(self) -> Backend:
        """The files are checked when it is first used, and not at each call."""
        return shared_backend(self.checked_files(), self._pass)

    def __getstate__(self) -> dict[str, Any]:
        return self._fields()


def shortened(text: str) -> str:
    return text.strip()[:MOST_CHARACTERS].encode(errors="replace").decode()


def _vectors(encoder: Encoder, texts: list[str]) -> Array:
    return encoder.backend(texts)


def named_encoders(names: EncoderNames, prompt: str | None = None) -> list[Encoder]:
    """One for each different set of files."""
    encoders = [Encoder.named(name, prompt) for name in ([] if names is None else as_list(names))]
    return list({encoder.checksum: encoder for encoder in encoders}.values())
