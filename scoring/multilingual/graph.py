"""Builds a BERT encoder as an ONNX graph with int8 weights, from ONNX Runtime's fused operators."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

LAYERS, HEADS, EPSILON = 12, 12, 1e-12
LARGEST_WEIGHT = 63  # seven bits: with eight, sums overflow on processors without VNNI

_FUSED = "com.microsoft"

Weights = Callable[[str], NDArray[np.float32]]  # by the names that Hugging Face's BertModel gives them


def build_graph(weights: Weights) -> ModelProto:
    """It takes the pieces' embeddings, as sentences by pieces by features, and gives the last layer's output."""
    graph = _GraphBuilder(weights)
    hidden = graph.positioned("embeddings")
    for layer in range(LAYERS):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    shape: list[str | int] = ["sentences", "pieces", len(weights("embeddings.LayerNorm.bias"))]
    inputs, outputs = ([helper.make_tensor_value_info(end, TensorProto.FLOAT, shape)] for end in ("embeddings", hidden))
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )


class _GraphBuilder:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output := f"node{len(self.nodes)}"], **attributes))
        return output

    def positioned(self, embeddings: str) -> str:
        sentence_type = self._weights("embeddings.token_type_embeddings.weight")[0]
        positions = self._constant(self._weights("embeddings.position_embeddings.weight") + sentence_type)
        length = self.node("Shape", embeddings, start=1, end=2)
        placed = self.node("Add", embeddings, self.node("Slice", positions, self._constant(np.array([0])), length))
        return self.node("LayerNormalization", placed, *self._norm("embeddings"), epsilon=EPSILON)

    def layer(self, hidden: str, name: str) -> str:
        projections = (self._linear(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self.node("MultiHeadAttention", *projections, num_heads=HEADS, domain=_FUSED)
        hidden = self._residual(attended, hidden, f"{name}.attention.output")
        widened = self.node("Gelu", self._linear(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._residual(widened, hidden, f"{name}.output")

    def _residual(self, values: str, skipped: str, name: str) -> str:
        dense = self._linear(values, f"{name}.dense")
        return self.node("SkipLayerNormalization", dense, skipped, *self._norm(name), epsilon=EPSILON, domain=_FUSED)

    def _linear(self, values: str, name: str) -> str:
        matrix, bias = self._weights(f"{name}.weight").T, self._weights(f"{name}.bias")
        scales = np.abs(matrix).max(axis=0) / LARGEST_WEIGHT
        quantised, no_zero_point = self._constant((matrix / scales).round().astype(np.int8)), ""
        inputs = values, quantised, self._constant(scales), no_zero_point, self._constant(bias)
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def _norm(self, name: str) -> list[str]:
        return [self._constant(self._weights(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, name := f"constant{len(self.constants)}"))
        return name
