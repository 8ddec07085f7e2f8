"""Writing an ONNX graph node by node, with its weights at a chosen precision."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper

from edgeqa_export.weights import INT4_BLOCK, MATRIX_LIMIT, TABLE_LIMIT, WeightFile, to_int4, to_int8

FUSED = "com.microsoft"  # the domain of onnxruntime's own operators

Sizes = Mapping[str, Sequence[str | int]]


class Builder:
    """Each method adds nodes, and returns the name of their result.

    With `integer`, int8 weights are multiplied as they are. Otherwise the graph computes in floating point.
    `spiky` names the dense layers whose inputs have outliers.
    """

    def __init__(
        self, weights: dict[str, np.ndarray], file: WeightFile, precision: str, integer: bool, spiky: Collection[str]
    ) -> None:
        self.weights, self.precision, self.integer, self._spiky = weights, precision, integer, spiky
        self._nodes: list[NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}
        self._file = file
        self._float = np.float16 if precision == "fp16" else np.float32

    def model(self, integers: Sizes, outputs: Sizes, floats: Sizes | None = None) -> ModelProto:
        """The whole graph, given its int32 inputs, its outputs and its float32 inputs."""

        def described(values: Sizes, kind: int) -> list[Any]:
            return [helper.make_tensor_value_info(name, kind, sizes) for name, sizes in values.items()]

        inputs = described(integers, TensorProto.INT32) + described(floats or {}, TensorProto.FLOAT)
        tensors = list(self._tensors.values())
        graph = helper.make_graph(self._nodes, "edgeqa", inputs, described(outputs, TensorProto.FLOAT), tensors)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="edgeqa")

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def split(self, value: str, count: int) -> list[str]:
        parts = [f"{value}_{part}" for part in range(count)]
        self._nodes.append(helper.make_node("Split", [value], parts, axis=-1))
        return parts

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Cast", [value], [name], to=TensorProto.FLOAT))

    def constant(self, name: str, value: Any) -> str:
        self._tensors[name] = self._file.tensor(name, np.asarray(value))
        return name

    def weight(self, name: str) -> str:
        return self.constant(name, self.weights[name].astype(self._float))

    def restored(self, values: str, scales: str) -> str:
        """int8 into float32. Where both are constants, onnxruntime does it when it loads the graph."""
        return self.node("Mul", self.node("Cast", values, to=TensorProto.FLOAT), scales)

    def words(self, ids: str) -> str:
        if self.precision in ("fp32", "fp16"):
            return self.node("Gather", self.weight("words.weight"), ids)
        table, scale = to_int8(self.weights["words.weight"], TABLE_LIMIT)
        rows = self.node("Gather", self.constant("words.weight", table), ids)
        return self.restored(rows, self.node("Gather", self.constant("words.weight.scale", scale[:, None]), ids))

    def exact_dense(self, states: str, name: str) -> str:
        matrix = self.constant(f"{name}.matrix", self.weights[f"{name}.weight"].T.astype(self._float))
        return self.node("Add", self.node("MatMul", states, matrix), self.weight(f"{name}.bias"))

    def dense(self, states: str, name: str) -> str:
        if self.precision in ("fp32", "fp16"):
            return self.exact_dense(states, name)
        original, bias = self.weights[f"{name}.weight"], self.weight(f"{name}.bias")
        values, scales = to_int4(original) if self.precision == "int4" else to_int8(original, MATRIX_LIMIT)
        matrix = self.constant(f"{name}.matrix", values if self.precision == "int4" else values.T)
        scale = self.constant(f"{name}.matrix.scale", scales)
        if self.precision == "int4":
            sizes = {"N": original.shape[0], "K": original.shape[1], "bits": 4, "block_size": INT4_BLOCK}
            product = self.node("MatMulNBits", states, matrix, scale, accuracy_level=4, domain=FUSED, **sizes)
        elif self.integer and name in self._spiky:
            # onnxruntime rounds a whole input at one scale. With each token's peak taken out, each has its own.
            peaks = self.node("Max", self.node("ReduceMax", states, axes=[-1]), self.constant("one", np.float32(1)))
            level = self.node("Mul", states, self.node("Reciprocal", peaks))
            product = self.node("Mul", self.node("DynamicQuantizeMatMul", level, matrix, scale, domain=FUSED), peaks)
        elif self.integer:
            return self.node("DynamicQuantizeMatMul", states, matrix, scale, "", bias, domain=FUSED)
        else:
            product = self.node("MatMul", states, self.restored(matrix, scale))
        return self.node("Add", product, bias)
