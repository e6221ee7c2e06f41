"""Writes the trained encoder as an int8 graph of ONNX Runtime's fused operators."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from encoder import ATTENTION_HEADS, COLUMNS, EPSILON, HEADS, PRETRAINED, SIZE, Encoder, vocabulary
from onnx import TensorProto, helper, numpy_helper

from medlens.glance import hints
from medlens.glance.encoding import WINDOW
from medlens.glance.network import FORMAT

FUSED = "com.microsoft"
# Weights use 7 bits: without VNNI, pairs of products are summed in int16, and 8 would overflow.
LARGEST_WEIGHT, LARGEST_BYTE = 63, 127


def quantised(values: torch.Tensor, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row as int8, with a scale of its own."""
    scales = values.abs().amax(1).clamp(min=1e-8) / largest
    return (values / scales[:, None]).round().to(torch.int8).numpy(), scales.numpy()


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray | torch.Tensor, **settings) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                array = np.ascontiguousarray(each)
                self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **settings))
        return output

    def linear(self, values: str, layer: torch.nn.Linear) -> str:
        weights, scales = quantised(layer.weight, LARGEST_WEIGHT)
        bias = layer.bias
        return self.add("DynamicQuantizeMatMul", values, weights.T, scales, "", bias, domain=FUSED)

    def norm(self, values: str, skipped: str, norm: torch.nn.LayerNorm) -> str:
        total = self.add("Add", values, skipped)
        return self.add("LayerNormalization", total, norm.weight, norm.bias, epsilon=EPSILON)


@torch.no_grad()
def export(encoder: Encoder, folder: Path) -> None:
    encoder.requires_grad_(False)
    graph = Graph()
    words, scales = quantised(encoder.words, LARGEST_BYTE)
    rows = graph.add("Cast", graph.add("Gather", words, "pieces"), to=TensorProto.FLOAT)
    hidden = graph.add("Mul", rows, graph.add("Gather", scales[:, None], "pieces"))
    hidden = graph.add("Add", hidden, graph.add("Gather", encoder.roles, "roles"))
    hidden = graph.add("Add", hidden, graph.add("MatMul", "hints", encoder.hints.weight.T))
    size = graph.add("Shape", "pieces", start=1)
    positions = graph.add("Slice", encoder.positions[1 : WINDOW + 1], np.array([0]), size)
    hidden = graph.norm(hidden, positions, encoder.norm)
    for layer in encoder.layers:
        graph.add("Split", graph.linear(hidden, layer.attend), np.array([SIZE] * 3), axis=2)
        parts = graph.nodes[-1].output
        parts.extend([f"{parts[0]}k", f"{parts[0]}v"])
        mixed = graph.add("MultiHeadAttention", *parts, num_heads=ATTENTION_HEADS, domain=FUSED)
        hidden = graph.norm(graph.linear(mixed, layer.mix), hidden, layer.first_norm)
        inner = graph.add("Gelu", graph.linear(hidden, layer.widen), domain=FUSED)
        hidden = graph.norm(graph.linear(inner, layer.narrow), hidden, layer.last_norm)
    graph.linear(hidden, encoder.heads)
    graph.nodes[-1].output[0] = "logits"

    inputs = [
        helper.make_tensor_value_info("pieces", TensorProto.INT64, [1, "size"]),
        helper.make_tensor_value_info("roles", TensorProto.INT64, [1, "size"]),
        helper.make_tensor_value_info("hints", TensorProto.FLOAT, [1, "size", hints.WIDTH]),
    ]
    shape = [1, "size", encoder.heads.out_features]
    output = helper.make_tensor_value_info("logits", TensorProto.FLOAT, shape)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "glance", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    heads = {
        name: {"start": columns.start, "stop": columns.stop, "labels": HEADS.get(name, [])}
        for name, columns in COLUMNS.items()
    }
    manifest = {"format": FORMAT, "language": "en", "pretrained": PRETRAINED, "heads": heads}
    folder.mkdir(exist_ok=True)
    (folder / "encoder.onnx").write_bytes(model.SerializeToString())
    (folder / "pieces.txt").write_bytes(" ".join(vocabulary()).encode())
    (folder / "glance.json").write_text(json.dumps(manifest, indent=2) + "\n")
