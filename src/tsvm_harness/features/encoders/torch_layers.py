"""The upper layers of an ONNX graph, run by PyTorch so that they have gradients.

The tuned weights then fit the graph that predicts, and an encoder needs no second copy of its weights.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from ...core.errors import InputError
from ...core.matrices import Array
from ...core.notices import option
from .graph import Graph
from .libraries import require

Thinning: TypeAlias = Callable[[Mapping[str, Any], Array], dict[str, Any]]

# Older exports spell these functions out, and their parts would take a third of a step. Each has so many operands.
_SPELT_OUT = {
    "spelt-out Gelu": (["Div", "Erf", "Add", "Mul", "Mul"], 4),
    "spelt-out LayerNormalization": (["ReduceMean", "Sub", "Pow", "ReduceMean", "Add", "Sqrt", "Div", "Mul", "Add"], 5),
}


class UpperLayers:
    """All that does not depend on their weights, such as the lower layers and the masks, is left to ONNX Runtime."""

    def __init__(self, graph: Graph, layer: int, device: str) -> None:
        self.torch, self._device = require("torch", "embed-torch", option("tune", True)), device
        abilities: dict[str, Any] = getattr(self.torch.cpu, "get_capabilities", dict)() if device == "cpu" else {}
        self._precision = self.torch.bfloat16 if abilities.get("avx512_bf16") else self.torch.float32  # 4 times as fast
        nodes, operations = graph.fed_by(graph.layer_inputs[layer]), _operations(self.torch)
        if unknown := {node.op_type for node in nodes} - set(operations):
            raise InputError(f"the encoder cannot be tuned: its upper layers use the ONNX operator {min(unknown)}")
        self._steps = [
            (operations[kind], inputs, attributes, output) for kind, inputs, attributes, output in _fused(nodes, graph)
        ]
        self._output, self._weights = graph.output, graph.tunable(layer)
        self._feed_forward = graph.feed_forward_matrices()
        taken = {name for node in nodes for name in node.input if name} - {node.output[0] for node in nodes}
        fixed = (taken & set(graph.weights)) - set(self._weights)
        self._fixed = {name: self.tensor(graph.array(name)) for name in fixed}
        self._taken = sorted(taken - set(graph.weights) - set(graph.inputs))
        self._session = graph.session(self._taken, int8=False)

    def tensor(self, values: Array) -> Any:
        return self.torch.tensor(values, device=self._device)

    def frozen(self, inputs: dict[str, Array]) -> dict[str, Any]:
        values = inputs | dict(zip(self._taken, self._session.run(None, inputs), strict=True))
        return {name: self.tensor(each) for name, each in values.items()}

    def thinning(self, one_text: dict[str, Array]) -> Thinning:
        """A function from a batch's frozen values, and a mask of its texts, to the values for those texts alone.

        The values for one text and for two show which axes run over the texts, and which numbers count them.
        """
        one, two = (self.frozen({name: each.repeat(times, 0) for name, each in one_text.items()}) for times in (1, 2))
        axes = {name: np.flatnonzero(np.not_equal(one[name].shape, two[name].shape)).tolist() for name in one}
        counts = {name: one[name] != two[name] for name in one if not axes[name] and not one[name].is_floating_point()}

        def thinned(frozen: Mapping[str, Any], kept: Array) -> dict[str, Any]:
            values = dict(frozen)
            for name, each in frozen.items():
                for axis in axes[name]:
                    places = np.flatnonzero(kept.repeat(each.shape[axis] // len(kept)))
                    values[name] = values[name].index_select(axis, self.tensor(places))
                if name in counts and counts[name].any():
                    values[name] = self.torch.where(counts[name], each * int(kept.sum()) // len(kept), each)
            return values

        return thinned

    def trainable(self) -> dict[str, Any]:
        """The feed-forward matrices get no gradient: it would take a fifth of the time, and gain nothing."""
        return {
            name: self.tensor(values).requires_grad_(name not in self._feed_forward)
            for name, values in self._weights.items()
        }

    def __call__(self, weights: Mapping[str, Any], batches: Sequence[Mapping[str, Any]]) -> list[Any]:
        """The output for each batch's frozen values. All their tokens pass a matrix at once, which is much quicker."""
        values = [{**self._fixed, **weights, **frozen} for frozen in batches]
        for operation, inputs, attributes, output in self._steps:
            if operation is operator.matmul and inputs[1] in weights:
                parts = [own[inputs[0]] for own in values]
                rows = [part.flatten(end_dim=-2) for part in parts]
                together = self.torch.cat(rows).to(self._precision) @ weights[inputs[1]].to(self._precision)
                products = together.float().split(list(map(len, rows)))
                results = [each.unflatten(0, part.shape[:-1]) for each, part in zip(products, parts, strict=True)]
            else:
                results = [operation(*(own[name] for name in inputs), **attributes) for own in values]
            for own, result in zip(values, results, strict=True):
                own[output] = result
        return [own[self._output] for own in values]

    def changes(self, weights: Mapping[str, Any]) -> Array:
        """In a row, and in half precision, which is ample for such small differences."""
        parts = [weights[name].detach().cpu().numpy() - values for name, values in self._weights.items()]
        return np.concatenate([part.ravel() for part in parts], dtype=np.float16)

    @contextmanager
    def one_thread(self) -> Iterator[None]:
        """The folds divide the work, and sums then come out the same for any number of jobs."""
        before = self.torch.get_num_threads()
        self.torch.set_num_threads(1)
        try:
            yield
        finally:
            self.torch.set_num_threads(before)


def _fused(nodes: list[Any], graph: Graph) -> Iterator[tuple[str, list[str], dict[str, Any], str]]:
    """Each operation's kind, inputs, attributes and output."""
    while nodes:
        node, count = nodes[0], 1
        step = node.op_type, list(filter(None, node.input)), graph.attributes(node), node.output[0]
        for kind, (parts, operands) in _SPELT_OUT.items():
            run, later = nodes[: len(parts)], nodes[len(parts) :]
            inner = {each.output[0] for each in run[:-1]}
            inputs = list(dict.fromkeys(name for each in run for name in each.input if name not in inner))
            is_alike = [each.op_type for each in run] == parts and len(inputs) == operands
            if is_alike and all(inner.isdisjoint(each.input) for each in later):
                step, count = (kind, inputs, {}, run[-1].output[0]), len(run)
        yield step
        nodes = nodes[count:]


def _operations(torch: Any) -> dict[str, Callable[..., Any]]:
    """Each takes a node's inputs in order, and its attributes by name."""
    functional = torch.nn.functional

    def reduced(reduce: Callable[..., Any]) -> Callable[..., Any]:
        return lambda x, given=None, axes=None, keepdims=1, **_: reduce(x, axes or given.tolist(), bool(keepdims))

    return {
        "Add": operator.add,
        "Sub": operator.sub,
        "Mul": operator.mul,
        "Div": operator.truediv,
        "Neg": operator.neg,
        "MatMul": operator.matmul,
        "Pow": lambda x, power: x ** power.item(),
        "Sqrt": torch.sqrt,
        "Erf": torch.erf,
        "Tanh": torch.tanh,
        "Relu": torch.relu,
        "Sigmoid": torch.sigmoid,
        "IsNaN": torch.isnan,
        "Where": torch.where,
        "Max": torch.maximum,
        "Identity": lambda x: x,
        "Cast": lambda x, **_: x,  # between kinds of floating point
        "Gelu": lambda x, approximate=b"none": functional.gelu(x, approximate=approximate.decode()),
        "Softmax": lambda x, axis=-1: x.softmax(axis),
        "Transpose": lambda x, perm: x.permute(perm),
        "Concat": lambda *parts, axis: torch.cat(parts, axis),
        "Reshape": lambda x, shape, **_: x.reshape([size or x.shape[k] for k, size in enumerate(shape.tolist())]),
        "ReduceMean": reduced(torch.mean),
        "ReduceSum": reduced(torch.sum),
        "LayerNormalization": lambda x, scale, bias=None, epsilon=1e-5, **_: functional.layer_norm(
            x, scale.shape, scale, bias, epsilon
        ),
        "spelt-out Gelu": lambda x, *_: functional.gelu(x),
        "spelt-out LayerNormalization": lambda x, _, epsilon, scale, bias: functional.layer_norm(
            x, scale.shape, scale, bias, epsilon.item()
        ),
    }
