"""Changes to the published recogniser, made in memory as it loads, that save time on a CPU."""

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

RUNTIME_OPERATORS = "com.microsoft"
# A mixer block is two 1x1 convolutions, each with its bias, around a GELU that is spelled out.
MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
NARROW = 192  # Channels. The first blocks have no more: they gain little time and lose the most accuracy.
LARGEST_WEIGHT = 63  # Seven bits: with eight, AVX2's pairwise sums of products overflow.


def free_height(graph: GraphProto) -> None:
    """Lets the recogniser take lines of any height. As published it takes 48 pixels only."""
    del graph.value_info[:]
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    at, pool = next((at, node) for at, node in enumerate(graph.node) if node.op_type == "AveragePool")
    rows = helper.make_node("ReduceMean", pool.input, ["rows"], axes=[2])
    pool.CopyFrom(helper.make_node("AveragePool", ["rows"], pool.output, kernel_shape=[1, 2], strides=[1, 2]))
    graph.node.insert(at, rows)


def cut_head(graph: GraphProto) -> list[NDArray[np.float32]]:
    """Ends the recogniser at its features, and returns the weights and biases of the layer that was cut."""
    at = max(at for at, node in enumerate(graph.node) if node.op_type == "MatMul")
    constants = _constants(graph, list(graph.node[at:]))
    graph.output[0].CopyFrom(helper.make_tensor_value_info(graph.node[at].input[0], TensorProto.FLOAT, None))
    del graph.node[at:]
    return constants


def quantise_mixers(model: ModelProto) -> None:
    """Does the mixer blocks, which are most of the work, in 8-bit integers."""
    graph = model.graph
    model.opset_import.append(helper.make_opsetid(RUNTIME_OPERATORS, 1))
    steps = [(at, node) for at, node in enumerate(graph.node) if node.op_type != "Identity"]
    kinds = [node.op_type for _, node in steps]
    for first in reversed(
        [first for first in range(len(steps)) if kinds[first : first + len(MIXER)] == MIXER]
    ):
        block = [node for _, node in steps[first : first + len(MIXER)]]
        if len(_constants(graph, block[:1])[0]) <= NARROW:
            continue
        name = block[0].output[0]
        nodes = [
            helper.make_node("Transpose", block[0].input[:1], [f"{name}.0"], perm=[0, 2, 3, 1]),
            _integer_product(graph, block[:2], f"{name}.0", f"{name}.1"),
            helper.make_node("Gelu", [f"{name}.1"], [f"{name}.2"], domain=RUNTIME_OPERATORS),
            _integer_product(graph, block[-2:], f"{name}.2", f"{name}.3"),
            helper.make_node("Transpose", [f"{name}.3"], block[-1].output, perm=[0, 3, 1, 2]),
        ]
        at = steps[first][0]
        del graph.node[at : steps[first + len(MIXER) - 1][0] + 1]
        for node in reversed(nodes):
            graph.node.insert(at, node)


def _integer_product(graph: GraphProto, layer: list[NodeProto], source: str, target: str) -> NodeProto:
    kernel, bias = _constants(graph, layer)
    weights = kernel[:, :, 0, 0].T
    scale = np.maximum(np.abs(weights).max(axis=0), 1e-12) / LARGEST_WEIGHT
    parts = {
        f"{target}.weights": np.rint(weights / scale).astype(np.int8),
        f"{target}.scale": scale,
        f"{target}.zero": np.zeros(len(scale), np.int8),
        f"{target}.bias": bias.ravel(),
    }
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in parts.items())
    return helper.make_node("DynamicQuantizeMatMul", [source, *parts], [target], domain=RUNTIME_OPERATORS)


def _constants(graph: GraphProto, nodes: list[NodeProto]) -> list[NDArray[np.float32]]:
    known = {tensor.name: tensor for tensor in graph.initializer}
    return [numpy_helper.to_array(known[name]) for node in nodes for name in node.input if name in known]
