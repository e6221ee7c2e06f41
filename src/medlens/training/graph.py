"""A trained tagger as an ONNX graph in int8, with fixed scales.

ONNX Runtime's fast LSTM quantises its input and state by the range that it finds in the batch, so
a text's scores would depend on its neighbours. Two extra inputs and two extra cells that always
stand at the ends of the range make that scale a constant.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from medlens.highlighting.vocabulary import RANGE, ZERO
from medlens.training.tagger import HIDDEN_CEILING, Tagger

Array = NDArray[Any]

_PINS = len(RANGE)
_STATE_SCALE = 1 / 127
_GATES = [0, 3, 1, 2]  # PyTorch's order is input, forget, cell, output; ONNX's is i, o, f, c
_SATURATED = 30.0


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, whose inputs are other nodes' names or constants, and return its name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def graph_of(tagger: Tagger, word_scale: float) -> bytes:
    graph, shape = _Graph(), tagger.shape
    # `scales` is what one step of each byte is worth; a pinned byte is worth nothing.
    words = states = graph.add("Transpose", "vectors", perm=[1, 0, 2])
    word_scales = scales = _pinned(word_scale, shape.dimensions)
    for *directions, cells in zip(tagger.forwards, tagger.backwards, shape.cells, strict=True):
        states = _lstm(graph, states, scales, directions, cells)
        scales = np.tile(_pinned(_STATE_SCALE, cells), 2)
    zero = ZERO
    if tagger.hidden is not None:
        both = graph.add("Concat", states, words, axis=2)
        hidden = _linear(graph, both, np.concatenate([scales, word_scales]), ZERO, tagger.hidden)
        # Quantising to unsigned bytes is itself the ReLU6.
        states = graph.add("QuantizeLinear", hidden, HIDDEN_CEILING / 255, np.uint8(0))
        scales, zero = np.full(shape.hidden, HIDDEN_CEILING / 255), 0
    _linear(graph, states, scales, zero, tagger.output)
    graph.nodes[-1].output[0] = "logits"

    value = helper.make_tensor_value_info
    inputs = [
        value("vectors", TensorProto.UINT8, ["texts", "steps", len(word_scales)]),
        value("lengths", TensorProto.INT32, ["texts"]),
    ]
    logits = value("logits", TensorProto.FLOAT, ["steps", "texts", shape.outputs])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "tagger", inputs, [logits], graph.constants),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
    )
    return bytes(model.SerializeToString())


def _pinned(scale: float, size: int) -> Array:
    return np.concatenate([np.full(size, scale), np.zeros(_PINS)])


def _quantised(weights: Array, scales: Array) -> tuple[Array, Array]:
    """Weights [input, output] for inputs that are bytes, and the scale of each output."""
    spread = np.zeros((len(scales), len(weights)))
    spread[scales != 0] = weights.T * scales[scales != 0, None]
    # Seven bits, since processors without VNNI overflow on eight.
    steps = np.maximum(np.abs(spread).max(axis=0), 1e-12) / 63
    return np.rint(spread / steps).astype(np.int8), steps


def _linear(graph: _Graph, inputs: str, scales: Array, zero: int, layer: nn.Linear) -> str:
    weights, steps = _quantised(layer.weight.numpy(force=True), scales)
    bias = layer.bias.numpy(force=True)
    operands = (inputs, weights, 1.0, steps, np.uint8(zero), "", bias)
    return graph.add("MatMulIntegerToFloat", *operands, domain="com.microsoft")


def _lstm(graph: _Graph, inputs: str, scales: Array, directions: list[Any], cells: int) -> str:
    def gates(tensor: Any) -> Array:
        array = tensor.numpy(force=True).reshape(4, cells, -1)[_GATES]
        return np.pad(array, [(0, 0), (0, _PINS), (0, 0)]).reshape(4 * (cells + _PINS), -1)

    parts = []
    for lstm in directions:
        weights, steps = _quantised(gates(lstm.weight_ih_l0), scales)
        recurrent, recurrent_steps = _quantised(gates(lstm.weight_hh_l0), _pinned(1, cells))
        bias = gates(lstm.bias_ih_l0 + lstm.bias_hh_l0).reshape(4, -1)
        bias[:, cells:] = _SATURATED  # every gate of the two pinned cells is open,
        bias[3, cells] = -_SATURATED  # and one fills downward as the other fills upward
        bias = bias.ravel() - ZERO * weights.sum(axis=0) * steps
        parts.append((weights, recurrent, np.pad(bias, (0, len(bias))), steps, recurrent_steps))
    weights, recurrent, bias, steps, recurrent_steps = map(np.stack, zip(*parts, strict=True))
    zeros = np.zeros(steps.shape, np.int8)

    states = graph.add(
        "DynamicQuantizeLSTM",
        *(graph.add("Cast", inputs, to=TensorProto.FLOAT), weights, recurrent, bias, "lengths"),
        *("", "", "", steps, zeros, recurrent_steps, zeros),
        domain="com.microsoft",
        direction="bidirectional",
        hidden_size=cells + _PINS,
    )
    # The pinned cells are stretched to bytes 0 and 255, which pins the next layer's input too.
    states = graph.add("Mul", states, np.concatenate([np.ones(cells), np.full(_PINS, 2.0)]))
    states = graph.add("QuantizeLinear", states, _STATE_SCALE, np.uint8(ZERO))
    states = graph.add("Transpose", states, perm=[0, 2, 1, 3])
    return graph.add("Reshape", states, np.array([0, 0, -1], np.int64))
