"""Changes to the published recogniser, made in memory as it loads."""

import functools
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto

RUNTIME_OPERATORS = "com.microsoft"
# A mixer block is two 1x1 convolutions, each with its bias, around a GELU that is spelled out.
MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
LARGEST_WEIGHT = 63  # Seven bits: with eight, AVX2's pairwise sums of products overflow.
DATA_TYPES = {"float32": 1, "int8": 3}  # As ONNX numbers them.


def package_file(package: str, name: str) -> Path:
    """Found without importing the package, which takes rapidocr and onnx most of a second each."""
    found = importlib.util.find_spec(package)
    assert found and found.origin
    return Path(found.origin).parent / name


@functools.cache
def _messages() -> Any:
    """ONNX's file format, as protobuf classes."""
    spec = importlib.util.spec_from_file_location("onnx_ml_pb2", package_file("onnx", "onnx_ml_pb2.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Graph:
    """New nodes go at the end: ONNX Runtime sorts them itself."""

    def __init__(self, file: Path) -> None:
        self.model: ModelProto = _messages().ModelProto.FromString(file.read_bytes())
        self._graph = self.model.graph

    def free_height(self) -> None:
        """Lets the recogniser take lines of any height. As published it takes 48 pixels only."""
        del self._graph.value_info[:]
        self._graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
        pool = next(node for node in self._graph.node if node.op_type == "AveragePool")
        self._add("ReduceMean", pool.input, "rows", axes=[2])
        self._add("AveragePool", ["rows"], pool.output[0], kernel_shape=[1, 2], strides=[1, 2])
        self._graph.node.remove(pool)

    def cut_head(self) -> list[NDArray[np.float32]]:
        """Ends the recogniser at its features. Returns the weights and biases of the layer that was cut."""
        nodes, output = self._graph.node, self._graph.output[0]
        at = max(at for at, node in enumerate(nodes) if node.op_type == "MatMul")
        constants = self._take_constants(nodes[at:])
        output.name = nodes[at].input[0]
        output.type.tensor_type.ClearField("shape")
        del nodes[at:]
        return constants

    def pool_rows_early(self) -> None:
        """The rows are averaged after the last mixer block. Doing so before it halves that block's work."""
        nodes = self._graph.node
        source = nodes[self._mixers()[-1][0]].input[0]
        for node in nodes:
            node.input[:] = ["row" if name == source else name for name in node.input]
        self._add("ReduceMean", [source], "row", axes=[2])

    def quantise_mixers(self, spared: int) -> None:
        """Does the mixer blocks but the first `spared` in 8-bit integers, as only a CPU can."""
        self.model.opset_import.add(domain=RUNTIME_OPERATORS, version=1)
        for places in reversed(self._mixers()[spared:]):
            block = [self._graph.node[at] for at in places]
            name = block[0].output[0]
            self._add("Transpose", block[0].input[:1], f"{name}.0", perm=[0, 2, 3, 1])
            self._add_integer_product(block[:2], f"{name}.0", f"{name}.1")
            self._add("FastGelu", [f"{name}.1"], f"{name}.2", RUNTIME_OPERATORS)
            self._add_integer_product(block[-2:], f"{name}.2", f"{name}.3")
            self._add("Transpose", [f"{name}.3"], block[-1].output[0], perm=[0, 3, 1, 2])
            del self._graph.node[places[0] : places[-1] + 1]

    def _mixers(self) -> list[list[int]]:
        """The places of each block's nodes."""
        places = [at for at, node in enumerate(self._graph.node) if node.op_type != "Identity"]
        kinds = [self._graph.node[at].op_type for at in places]
        spans = (slice(first, first + len(MIXER)) for first in range(len(places)))
        return [places[span] for span in spans if kinds[span] == MIXER]

    def _add_integer_product(self, layer: Sequence["NodeProto"], source: str, target: str) -> None:
        kernel, bias = self._take_constants(layer)
        weights = kernel[:, :, 0, 0].T
        scale = np.maximum(np.abs(weights).max(axis=0), 1e-12) / LARGEST_WEIGHT
        parts = {
            f"{target}.weights": np.rint(weights / scale).astype(np.int8),
            f"{target}.scale": scale,
            f"{target}.zero": np.zeros(len(scale), np.int8),
            f"{target}.bias": bias.ravel(),
        }
        for name, value in parts.items():
            self._graph.initializer.add(
                name=name, dims=value.shape, data_type=DATA_TYPES[value.dtype.name], raw_data=value.tobytes()
            )
        self._add("DynamicQuantizeMatMul", [source, *parts], target, RUNTIME_OPERATORS)

    def _add(
        self, kind: str, inputs: Sequence[str], output: str, domain: str = "", **ints: list[int]
    ) -> None:
        attributes = [{"name": name, "type": "INTS", "ints": value} for name, value in ints.items()]
        self._graph.node.add(op_type=kind, input=inputs, output=[output], domain=domain, attribute=attributes)

    def _take_constants(self, nodes: Sequence["NodeProto"]) -> list[NDArray[np.float32]]:
        """Removes them from the graph."""
        tensors, constants = self._graph.initializer, []
        names = [tensor.name for tensor in tensors]
        for name in [name for node in nodes for name in node.input if name in names]:
            tensor = tensors.pop(names.index(name))
            names.remove(name)
            constants.append(np.frombuffer(tensor.raw_data, np.float32).reshape(tensor.dims))
        return constants
