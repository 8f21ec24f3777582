"""Fine-tunes an encoder's upper layers, so that texts of one class get like vectors. The loss is SetFit's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...core.cancellation import raise_if_cancelled
from ...core.errors import InputError
from ...core.labels import Labels
from ...core.matrices import Array
from ...core.notices import option
from ...runtime.executors import LocalExecutor, Runtime
from .backends import Tokens
from .encoder import Encoder, shortened
from .graph import Graph
from .libraries import require
from .torch_layers import Thinning, UpperLayers

_TOKENS_A_BATCH = 256
_LEAST_FILLED = 0.65  # of a batch's longest text; the rest is padding
_WARM_UP_STEPS = 2


@dataclass(frozen=True)
class TuningSettings:
    """``frozen`` is the part of the layers that stays as it is, and ``rate`` AdamW's greatest learning rate.

    Each tuning but the first is a fold's, and takes ``fold_part`` of a step's rows.
    """

    frozen: float
    steps: int
    rate: float
    tokens_a_text: int
    tokens_a_step: int
    rows_a_step: int
    fold_part: float


@dataclass(frozen=True, eq=False)
class _Batch:
    """``frozen`` has all that the upper layers take for the ``rows``."""

    rows: Array
    mask: Any
    frozen: dict[str, Any]


def check_device(device: str) -> None:
    torch = require("torch", "embed-torch", option("tune", True))
    try:
        torch.ones(1, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:  # PyTorch raises each of them
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{option('device', device)}: PyTorch cannot use that device here ({cause})") from None


def tuned_weights(
    encoder: Encoder,
    texts: Sequence[str],
    visible: Sequence[Labels],
    settings: TuningSettings,
    seed: int,
    device: str,
    runtime: Runtime,
) -> tuple[int, list[Array]]:
    """The first tuned layer, and the changes to the weights under each of the texts' ``visible`` labels.

    The first of these are all labels. They get the mean of all tunings, which is steadier (Wortsman et al. 2022).
    """
    graph = Graph(files := encoder.checked_files())
    if not graph.layer_inputs:
        raise InputError(f"{encoder.place}: its ONNX graph shows no layers of attention, so it cannot be tuned")
    layer = int(settings.frozen * len(graph.layer_inputs))
    layers, tokens = UpperLayers(graph, layer, device), Tokens(files, graph, encoder.prompt, settings.tokens_a_text)
    ids, batches = [tokens.of(shortened(text)) for text in texts], []
    for group in _grouped(np.array(list(map(len, ids)))):
        lengths = np.array([len(ids[k]) for k in group])
        mask = layers.tensor(np.arange(lengths.max()) < lengths[:, np.newaxis])
        batches.append(_Batch(group, mask, layers.frozen(tokens.batch([ids[k] for k in group]))))
    thinned = layers.thinning(tokens.batch(ids[:1]))
    lighter = replace(
        settings,
        rows_a_step=round(settings.fold_part * settings.rows_a_step),
        tokens_a_step=round(settings.fold_part * settings.tokens_a_step),
    )
    work = [
        partial(_changes, layers, batches, thinned, labels, encoder.pooling, lighter if fit else settings, seed + fit)
        for fit, labels in enumerate(visible)
    ]
    here = Runtime(LocalExecutor(getattr(runtime.executor, "jobs", None)), runtime.quiet)
    with layers.one_thread():
        changes = here.results(f"tuning {encoder.title}", work)
    return layer, [np.asarray(np.mean(changes, axis=0, dtype=np.float32), np.float16), *changes[1:]]


def _grouped(lengths: Array) -> list[Array]:
    """Batches of texts of like length."""
    batches = list[list[int]]()
    for row in np.argsort(-lengths, kind="stable").tolist():
        longest = lengths[batches[-1][0] if batches else row]
        if not batches or (len(batches[-1]) + 1) * longest > _TOKENS_A_BATCH or lengths[row] < _LEAST_FILLED * longest:
            batches.append([])
        batches[-1].append(row)
    return list(map(np.array, batches))


def _changes(
    layers: UpperLayers,
    batches: list[_Batch],
    thinned: Thinning,
    labels: Labels,
    pooling: str | None,
    settings: TuningSettings,
    seed: int,
) -> Array:
    torch, rng, weights = layers.torch, np.random.default_rng(seed), layers.trainable()
    optimiser = torch.optim.AdamW(weights.values(), fused=True)
    for step in range(settings.steps):
        raise_if_cancelled()
        rising, falling = (step + 1) / _WARM_UP_STEPS, (settings.steps - step) / (settings.steps - _WARM_UP_STEPS)
        optimiser.param_groups[0]["lr"] = settings.rate * min(rising, falling, 1)
        drawn = [batches[k] for k in rng.permutation(len(batches))]
        rows, tokens = np.cumsum([(len(each.rows), each.mask.numel()) for each in drawn], axis=0).T
        drawn = drawn[: 1 + np.sum((rows < settings.rows_a_step) & (tokens < settings.tokens_a_step))]
        drawn = [
            _Batch(each.rows[kept], each.mask[layers.tensor(kept)], thinned(each.frozen, kept))
            for each in drawn
            if (kept := np.isin(each.rows, labels.labelled)).any()
        ]
        if not drawn:
            continue
        states = zip(layers(weights, [each.frozen for each in drawn]), drawn, strict=True)
        vectors = torch.vstack([_pooled(own, each.mask, pooling) for own, each in states])
        vectors = torch.nn.functional.normalize(vectors)
        targets, costs = map(layers.tensor, _pairs(labels[np.concatenate([each.rows for each in drawn])].present))
        optimiser.zero_grad()
        (costs * (vectors @ vectors.T - targets).square()).sum().backward()
        optimiser.step()
    return layers.changes(weights)


def _pairs(present: Array) -> tuple[Array, Array]:
    """The cosine that each pair of rows should have, and its weight: like and unlike pairs count the same in all."""
    unit = present / np.maximum(np.linalg.norm(present, axis=1, keepdims=True), 1)
    targets, others = unit @ unit.T, ~np.eye(len(present), dtype=bool)
    like, unlike = (targets > 0) & others, (targets == 0) & others
    return targets.astype(np.float32), (like / max(like.sum(), 1) + unlike / max(unlike.sum(), 1)).astype(np.float32)


def _pooled(states: Any, mask: Any, pooling: str | None) -> Any:
    """Up to a factor."""
    if states.ndim == 2:
        return states
    if pooling in ("cls", "lasttoken"):
        return states[range(len(states)), (mask.sum(dim=1) - 1) * (pooling != "cls")]
    if pooling == "max":
        return states.masked_fill(~mask[..., None], -1e9).amax(dim=1)
    return (states * mask[..., None]).sum(dim=1)
