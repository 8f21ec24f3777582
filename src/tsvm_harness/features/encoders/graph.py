"""Changes to an encoder's ONNX graph: inner layers as outputs, tuned copies of the upper ones, and int8 weights."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ...core.matrices import Array
from .files import EncoderFiles
from .libraries import require

_ATTENTION = ("Softmax", "Attention", "MultiHeadAttention")
_SHAPES = ("Shape", "Size")  # their results do not depend on their input's values
_LEAST_QUANTISED = 128  # rows and columns of a matrix; a smaller one gains nothing
_WEIGHT_LEVELS = 63  # with all 8 bits, processors that lack VNNI would overflow


class Graph:
    """The nodes come in an order in which each follows its inputs."""

    def __init__(self, files: EncoderFiles) -> None:
        self._onnx, name = require("onnx", "embed", "an encoder"), PurePosixPath(str(files.graph))
        self._model = self._onnx.load(files.folder / name, load_external_data=False)
        # Read here, because both libraries refuse the links by which the hub's cache holds such files.
        further = files.names[files.names.index(str(name)) + 1 :]
        self._stored = {
            str(PurePosixPath(each).relative_to(name.parent)): (files.folder / each).read_bytes() for each in further
        }
        graph = self._model.graph
        self.nodes, self.weights = list(graph.node), {each.name: each for each in graph.initializer}
        self.inputs = {
            each.name: np.int32 if each.type.tensor_type.elem_type == 6 else np.int64
            for each in graph.input
            if each.name not in self.weights
        }
        self.output: str = next(
            (each for each in graph.output if len(each.type.tensor_type.shape.dim) != 2), graph.output[0]
        ).name

    def array(self, name: str) -> Array:
        tensor = self._onnx.TensorProto()
        tensor.CopyFrom(self.weights[name])
        if place := {entry.key: entry.value for entry in tensor.external_data}:
            content, start = self._stored[place["location"]], int(place.get("offset", 0))
            tensor.raw_data, tensor.data_location = content[start : start + int(place.get("length", len(content)))], 0
        values: Array = self._onnx.numpy_helper.to_array(tensor)
        return values

    def attributes(self, node: Any) -> dict[str, Any]:
        return {each.name: self._onnx.helper.get_attribute_value(each) for each in node.attribute}

    def _add_weight(self, name: str, values: Array) -> str:
        self.weights[name] = self._onnx.numpy_helper.from_array(values, name)
        return name

    def fed_by(self, name: str) -> list[Any]:
        """The nodes on the way to the output whose values depend on those of this tensor."""
        reached, found = {name}, []
        for node in self._needed([self.output]):
            if node.op_type not in _SHAPES and reached.intersection(node.input):
                found.append(node)
                reached.update(node.output)
        return found

    def _needed(self, outputs: Iterable[str]) -> list[Any]:
        wanted, found = set(outputs), []
        for node in reversed(self.nodes):
            if wanted.intersection(node.output) or any(each.HasField("g") for each in node.attribute):
                found.append(node)
                wanted.update(node.input)
        return found[::-1]

    @cached_property
    def layer_inputs(self) -> list[str]:
        """For each layer of attention, the last tensor before it through which all that depends on the tokens passes.

        It goes by the structure alone, so the exporter's names do not matter. Empty where that shows no layers.
        """
        # From the tokens' embedding on: some models also find their mask from the tokens, and it goes to every layer.
        lookups = (
            node for node in self.fed_by("input_ids") if node.op_type == "Gather" and node.input[0] in self.weights
        )
        if (embedding := max(lookups, key=lambda node: self.weights[node.input[0]].dims[0], default=None)) is None:
            return []
        nodes, live, found = self.fed_by(narrow := embedding.output[0]), {embedding.output[0]}, list[str]()
        last_use = {name: number for number, node in enumerate(nodes) for name in node.input}
        for number, node in enumerate(nodes):
            if node.op_type in _ATTENTION:
                found.append(narrow)
            live = {name for name in (*live, *node.output) if last_use.get(name, -1) > number}
            narrow = min(live) if len(live) == 1 else narrow
        return found if len(set(found)) == len(found) else []

    def tunable(self, layer: int) -> dict[str, Array]:
        """The weights from this layer on."""
        used = dict.fromkeys(name for node in self.fed_by(self.layer_inputs[layer]) for name in node.input)
        arrays = {name: self.array(name) for name in used if name in self.weights}
        return {name: values for name, values in arrays.items() if values.dtype == np.float32 and values.size > 1}

    def feed_forward_matrices(self) -> set[str]:
        """In each layer, those that come after the matrix that takes the result of its attention."""
        found, attended, projected = set[str](), set[str](), set[str]()
        for node in self.fed_by(self.layer_inputs[0]):
            inputs = set(node.input) - set(self.layer_inputs)
            matrices = inputs & self.weights.keys() if node.op_type == "MatMul" else set()
            if inputs & projected:
                found |= matrices
            if inputs & projected or (matrices and inputs & attended):
                projected.update(node.output)
            elif inputs & attended or node.op_type in _ATTENTION:
                attended.update(node.output)
        return found

    def add_tuned_copy(self, layer: int, changes: Array, suffix: str) -> str:
        """A second run from this layer on, with ``changes`` added to its weights in a row. Returns its output."""
        nodes, weights = self.fed_by(self.layer_inputs[layer]), self.tunable(layer)
        renamed = {name for node in nodes for name in node.output if name}
        parts = np.split(changes, np.cumsum([values.size for values in weights.values()])[:-1])
        for (name, values), part in zip(weights.items(), parts, strict=True):
            self._add_weight(name + suffix, values + part.reshape(values.shape))
        for node in nodes:
            copy = type(node)()
            copy.CopyFrom(node)
            copy.name = ""
            copy.input[:] = [name + suffix * (name in renamed or name in weights) for name in node.input]
            copy.output[:] = [name + suffix * (name in renamed) for name in node.output]
            self.nodes.append(copy)
        return self.output + suffix

    def _in_int8(self, nodes: list[Any]) -> list[Any]:
        """Each token is scaled by its own greatest value, so no text's vector depends on the others in its batch."""
        make, result, scaled = self._onnx.helper.make_node, [], set()
        step, zero = (
            self._add_weight("int8/step", np.array(1 / 127, np.float32)),
            self._add_weight("int8/zero", np.array(128, np.uint8)),
        )
        opset = next(each.version for each in self._model.opset_import if each.domain in ("", "ai.onnx"))
        axes: dict[str, Any] = {"axes": [-1]} if opset < 18 else {}
        last_axis = [] if axes else [self._add_weight("int8/axis", np.array([-1]))]
        for node in nodes:
            weight = self.weights.get(node.input[1]) if node.op_type == "MatMul" else None
            if (
                weight is None
                or weight.data_type != 1
                or len(weight.dims) != 2
                or min(weight.dims) < _LEAST_QUANTISED
                or opset < 10
            ):
                result.append(node)
                continue
            (x, name), values = node.input, self.array(weight.name)
            if x not in scaled:
                scaled.add(x)
                result += [
                    make("Abs", [x], [f"{x}/size"]),
                    make("ReduceMax", [f"{x}/size", *last_axis], [f"{x}/most"], **axes),
                    make("Div", [x, f"{x}/most"], [f"{x}/unit"]),
                    make("QuantizeLinear", [f"{x}/unit", step, zero], [f"{x}/int8"]),
                ]
            scales = np.maximum(np.abs(values).max(axis=0), 1e-12) / np.float32(_WEIGHT_LEVELS)
            inputs = (
                f"{x}/int8",
                self._add_weight(f"{name}/int8", np.rint(values / scales).astype(np.int8)),
                step,
                self._add_weight(f"{name}/scales", scales),
                zero,
            )
            result += [
                make("MatMulIntegerToFloat", inputs, [f"{node.output[0]}/unit"], domain="com.microsoft"),
                make("Mul", [f"{node.output[0]}/unit", f"{x}/most"], node.output),
            ]
        return result

    def session(self, outputs: Collection[str], *, int8: bool) -> Any:
        """It runs on one thread: the executor's threads divide the texts."""
        runtime, helper = require("onnxruntime", "embed", "an encoder"), self._onnx.helper
        nodes = self._in_int8(self._needed(outputs)) if int8 else self._needed(outputs)
        used, has_branches = (
            {name for node in nodes for name in node.input},
            any(each.HasField("g") for node in nodes for each in node.attribute),
        )
        graph = helper.make_graph(
            nodes,
            "encoder",
            [each for each in self._model.graph.input if each.name in self.inputs],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            [each for name, each in self.weights.items() if name in used or has_branches],
        )
        opsets = {each.domain: each for each in (helper.make_opsetid("com.microsoft", 1), *self._model.opset_import)}
        model = helper.make_model(
            graph,
            opset_imports=opsets.values(),
            ir_version=max(self._model.ir_version, 4),
            functions=self._model.functions,
        )
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        stored = self._stored
        options.add_external_initializers_from_files_in_memory(
            list(stored), list(stored.values()), list(map(len, stored.values()))
        )
        return runtime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
