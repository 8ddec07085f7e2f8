"""The encoder as an ONNX graph.

It is written directly in onnxruntime's fused operators. Tracing and then searching for patterns to fuse gives
the same graph when it works, and a slow one, without a word, when it does not.
"""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper

from edgeqa_export.encoder import Shape
from edgeqa_export.weights import INT4_BLOCK, MATRIX_LIMIT, TABLE_LIMIT, WeightFile, to_int4, to_int8

_FUSED = "com.microsoft"


def build_graph(
    shape: Shape, weights: dict[str, np.ndarray], file: WeightFile, precision: str, integer_arithmetic: bool
) -> ModelProto:
    """ids and types (windows, tokens) in; "span" (windows, tokens, 2) and "relevance" (windows, 1) out.

    With `integer_arithmetic`, int8 weights are multiplied as they are, one window at a time. Otherwise the
    graph computes in floating point, and takes the `lengths` of padded windows too.
    """
    graph = _Graph(shape, weights, file, precision, integer_arithmetic)
    tokens = graph.node("Shape", "ids", start=1)
    positions = graph.node("Slice", graph.weight("positions.weight"), graph.constant("first", [0]), tokens)
    states = graph.node("Add", graph.words(), graph.node("Gather", graph.weight("types.weight"), "types"))
    states = graph.node("Add", states, positions)
    norm = graph.weight("norm.weight"), graph.weight("norm.bias")
    states = graph.node("LayerNormalization", states, *norm, epsilon=shape.epsilon)
    if shape.embedding != shape.hidden:
        states = graph.dense(states, "widen")
    for number in range(shape.layers):
        layer = f"layers.{number}"
        # Without a span head, only the opening token's last state is used: the rest need not be finished.
        attended = graph.attention(states, f"{layer}.qkv")
        if number == shape.layers - 1 and not shape.span_head:
            attended, states = graph.opening(attended), graph.opening(states)
        states = graph.add_norm(graph.dense(attended, f"{layer}.mix"), states, f"{layer}.mix_norm")
        widened = graph.node("Gelu", graph.dense(states, f"{layer}.up"), domain=_FUSED)
        states = graph.add_norm(graph.dense(widened, f"{layer}.down"), states, f"{layer}.down_norm")

    outputs: dict[str, list[str | int]] = {}
    if shape.span_head:
        graph.output("span", graph.exact_dense(states, "span"))
        outputs["span"] = ["windows", "tokens", 2]
    if shape.relevance_head:
        opening = graph.node("Squeeze", graph.opening(states), graph.constant("second", [1]))
        pooled = graph.node("Tanh", graph.exact_dense(opening, "pool"))
        graph.output("relevance", graph.exact_dense(pooled, "relevance"))
        outputs["relevance"] = ["windows", 1]
    inputs = {"ids": ["windows", "tokens"], "types": ["windows", "tokens"]}
    if not integer_arithmetic:
        inputs["lengths"] = ["windows"]
    proto = helper.make_graph(
        graph.nodes,
        "edgeqa",
        [helper.make_tensor_value_info(name, TensorProto.INT32, sizes) for name, sizes in inputs.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, sizes) for name, sizes in outputs.items()],
        list(graph.tensors.values()),
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(proto, opset_imports=opsets, ir_version=9, producer_name="edgeqa")


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(
        self, shape: Shape, weights: dict[str, np.ndarray], file: WeightFile, precision: str, integer: bool
    ) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._shape, self._weights, self._file = shape, weights, file
        self._precision, self._integer = precision, integer
        self._float = np.float16 if precision == "fp16" else np.float32

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def output(self, name: str, value: str) -> None:
        self.nodes.append(helper.make_node("Cast", [value], [name], to=TensorProto.FLOAT))

    def constant(self, name: str, value: Any) -> str:
        self.tensors[name] = self._file.tensor(name, np.asarray(value))
        return name

    def weight(self, name: str) -> str:
        return self.constant(name, self._weights[name].astype(self._float))

    def opening(self, states: str) -> str:
        return self.node("Gather", states, self.constant("first", [0]), axis=1)

    def words(self) -> str:
        if self._precision in ("fp32", "fp16"):
            return self.node("Gather", self.weight("words.weight"), "ids")
        table, scale = to_int8(self._weights["words.weight"], TABLE_LIMIT)
        rows = self.node("Gather", self.constant("words.weight", table), "ids")
        scales = self.node("Gather", self.constant("words.weight.scale", scale[:, None]), "ids")
        return self.node("Mul", self.node("Cast", rows, to=TensorProto.FLOAT), scales)

    def attention(self, states: str, name: str) -> str:
        qkv = self.node("Split", self.dense(states, name), axis=-1)
        self.nodes[-1].output[:] = parts = [f"{qkv}_{part}" for part in "qkv"]
        padding = [] if self._integer else ["", "lengths"]
        return self.node("MultiHeadAttention", *parts, *padding, num_heads=self._shape.heads, domain=_FUSED)

    def add_norm(self, update: str, states: str, name: str) -> str:
        norm = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        # Not SkipLayerNormalization: its CPU kernel is six times slower than these two. CUDA fuses them itself.
        return self.node("LayerNormalization", self.node("Add", update, states), *norm, epsilon=self._shape.epsilon)

    def exact_dense(self, states: str, name: str) -> str:
        matrix = self.constant(f"{name}.matrix", self._weights[f"{name}.weight"].T.astype(self._float))
        return self.node("Add", self.node("MatMul", states, matrix), self.weight(f"{name}.bias"))

    def dense(self, states: str, name: str) -> str:
        if self._precision in ("fp32", "fp16"):
            return self.exact_dense(states, name)
        original, bias = self._weights[f"{name}.weight"], self.weight(f"{name}.bias")
        values, scales = to_int4(original) if self._precision == "int4" else to_int8(original, MATRIX_LIMIT)
        matrix = self.constant(f"{name}.matrix", values if self._precision == "int4" else values.T)
        scale = self.constant(f"{name}.matrix.scale", scales)
        if self._precision == "int4":
            sizes = {"N": original.shape[0], "K": original.shape[1], "bits": 4, "block_size": INT4_BLOCK}
            product = self.node("MatMulNBits", states, matrix, scale, accuracy_level=4, domain=_FUSED, **sizes)
        elif self._integer:
            return self.node("DynamicQuantizeMatMul", states, matrix, scale, "", bias, domain=_FUSED)
        else:  # onnxruntime folds the conversion when it loads the graph
            restored = self.node("Mul", self.node("Cast", matrix, to=TensorProto.FLOAT), scale)
            product = self.node("MatMul", states, restored)
        return self.node("Add", product, bias)
