"""DrQA's reader as an ONNX graph. It is written by hand, since exporters drop an LSTM's lengths."""

import numpy as np
from onnx import ModelProto, TensorProto

from edgeqa_export.bilstm import BiLstmShape
from edgeqa_export.builder import FUSED, Builder
from edgeqa_export.encoder import MASKED
from edgeqa_export.weights import MATRIX_LIMIT, to_int8

PRECISIONS = ("fp32", "int8")
_GATES = [0, 3, 1, 2]  # PyTorch's input, forget, cell and output, in ONNX's order


def bilstm_graph(shape: BiLstmShape, graph: Builder) -> ModelProto:
    """ids, features and question with their lengths in; "span" (windows, 1 + tokens, 2) out."""
    passage, question = (_embedded(graph, shape, ids) for ids in ("ids", "question"))
    padding = _padding(graph)
    inputs = [passage] * shape.vectors
    if shape.alignment:
        left, right = (graph.node("Relu", graph.dense(side, "align")) for side in (passage, question))
        inputs.append(_attended(graph, graph.node("MatMul", left, _flipped(graph, right)), padding, question))
    joined = graph.node("Concat", *inputs, *["features"] * bool(shape.features), axis=-1)
    passage = _stack(graph, shape, "passage", joined, "lengths")
    question = _stack(graph, shape, "question", question, "question_lengths")
    pooled = _attended(graph, _flipped(graph, graph.exact_dense(question, "pool")), padding, question)
    sides = graph.node("Reshape", graph.dense(pooled, "bilinear"), graph.constant("sides", [0, 2, -1]))
    logits = graph.node("MatMul", passage, _flipped(graph, sides))
    graph.output("span", graph.node("Pad", logits, graph.constant("first_row", [0, 1, 0, 0, 0, 0])))
    integers = {"ids": ["windows", "tokens"], "question": ["windows", "asked"]}
    return graph.model(
        integers | {"lengths": ["windows"], "question_lengths": ["windows"]},
        {"span": ["windows", "rows", 2]},
        {"features": ["windows", "tokens", shape.features]} if shape.features else {},
    )


def _embedded(graph: Builder, shape: BiLstmShape, ids: str) -> str:
    rows = graph.node("Min", ids, graph.constant("untuned", np.int32(shape.tuned)))
    return graph.node("Add", graph.words(ids), graph.node("Gather", graph.weight("tuned.weight"), rows))


def _padding(graph: Builder) -> str:
    """(windows, 1, question tokens): what to add to scores, so that a softmax passes over the padding."""
    count = graph.node("Squeeze", graph.node("Shape", "question", start=1))
    positions = graph.node("Range", graph.constant("zero", 0), count, graph.constant("one", 1))
    lengths = graph.node("Unsqueeze", "question_lengths", graph.constant("inner", [1, 2]))
    inside = graph.node("Less", positions, graph.node("Cast", lengths, to=TensorProto.INT64))
    return graph.node(
        "Where", inside, graph.constant("kept", np.float32(0)), graph.constant("masked", np.float32(MASKED))
    )


def _flipped(graph: Builder, matrices: str) -> str:
    return graph.node("Transpose", matrices, perm=[0, 2, 1])


def _attended(graph: Builder, scores: str, padding: str, values: str) -> str:
    return graph.node("MatMul", graph.node("Softmax", graph.node("Add", scores, padding)), values)


def _stack(graph: Builder, shape: BiLstmShape, name: str, states: str, lengths: str) -> str:
    states, outputs = graph.node("Transpose", states, perm=[1, 0, 2]), []
    for layer in range(shape.layers):
        both = graph.node("Transpose", _lstm(graph, shape, name, layer, states, lengths), perm=[0, 2, 1, 3])
        outputs.append(states := graph.node("Reshape", both, graph.constant("joined", [0, 0, -1])))
    return graph.node("Transpose", graph.node("Concat", *outputs, axis=-1), perm=[1, 0, 2])


def _lstm(graph: Builder, shape: BiLstmShape, stack: str, layer: int, states: str, lengths: str) -> str:
    """(tokens, windows, inputs) into (tokens, 2, windows, hidden)."""

    def gated(part: str) -> np.ndarray:
        """(2, 4 * hidden, ...): both directions."""
        both = np.stack([graph.weights[f"{stack}.{way}.{layer}.{part}_l0"] for way in ("forwards", "backwards")])
        return both.reshape(2, 4, shape.hidden, -1)[:, _GATES].reshape(both.shape)

    name, attributes = f"{stack}.{layer}", {"direction": "bidirectional", "hidden_size": shape.hidden}
    bias = graph.constant(f"{name}.bias", np.concatenate([gated("bias_ih"), gated("bias_hh")], 1))
    matrices: list[str] = []
    scaling: list[str] = []
    for part in ("weight_ih", "weight_hh"):
        exact = gated(part)
        if graph.precision == "fp32":
            matrices.append(graph.constant(f"{name}.{part}", exact))
            continue
        values, scales = to_int8(exact.reshape(-1, exact.shape[-1]), MATRIX_LIMIT)
        matrix = graph.constant(f"{name}.{part}", values.reshape(exact.shape).transpose(0, 2, 1))
        scale = graph.constant(f"{name}.{part}.scales", scales.reshape(2, -1))
        if graph.integer:
            scaling += scale, graph.constant("zero_points", np.zeros((2, 4 * shape.hidden), np.int8))
        else:
            by_column = graph.node("Unsqueeze", scale, graph.constant("second", [1]))
            matrix = _flipped(graph, graph.restored(matrix, by_column))
        matrices.append(matrix)
    if graph.integer:
        given = (states, *matrices, bias, lengths, "", "", "", *scaling)
        return graph.node("DynamicQuantizeLSTM", *given, domain=FUSED, **attributes)
    return graph.node("LSTM", states, *matrices, bias, lengths, **attributes)
