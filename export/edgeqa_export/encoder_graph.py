"""The encoder as an ONNX graph.

It is written directly in onnxruntime's fused operators. Tracing and then searching for patterns to fuse gives
the same graph when it works, and a slow one, without a word, when it does not.
"""

from onnx import ModelProto

from edgeqa_export.builder import FUSED, Builder
from edgeqa_export.encoder import Shape


def encoder_graph(shape: Shape, graph: Builder) -> ModelProto:
    """ids and types (windows, tokens) in; "span" (windows, tokens, 2) and "relevance" (windows, 1) out.

    In integer arithmetic it takes one window at a time. Otherwise it takes the `lengths` of padded windows too.
    """

    def norm(states: str, name: str) -> str:
        # After an Add, this is six times faster on a CPU than SkipLayerNormalization. CUDA fuses the two itself.
        scaling = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        return graph.node("LayerNormalization", states, *scaling, epsilon=shape.epsilon)

    def opening(states: str) -> str:
        return graph.node("Gather", states, graph.constant("first", [0]), axis=1)

    tokens = graph.node("Shape", "ids", start=1)
    positions = graph.node("Slice", graph.weight("positions.weight"), graph.constant("first", [0]), tokens)
    states = graph.node("Add", graph.words("ids"), graph.node("Gather", graph.weight("types.weight"), "types"))
    states = norm(graph.node("Add", states, positions), "norm")
    if shape.embedding != shape.hidden:
        states = graph.dense(states, "widen")
    padding = [] if graph.integer else ["", "lengths"]
    for number in range(shape.layers):
        layer = f"layers.{number}"
        query, key, value = graph.split(graph.dense(states, f"{layer}.qkv"), 3)
        # Without a span head, only the opening token's last state is used: the rest need not be finished.
        if number == shape.layers - 1 and not shape.span_head:
            query, states = opening(query), opening(states)
        attended = graph.node("MultiHeadAttention", query, key, value, *padding, num_heads=shape.heads, domain=FUSED)
        states = norm(graph.node("Add", graph.dense(attended, f"{layer}.mix"), states), f"{layer}.mix_norm")
        widened = graph.node("Gelu", graph.dense(states, f"{layer}.up"), domain=FUSED)
        states = norm(graph.node("Add", graph.dense(widened, f"{layer}.down"), states), f"{layer}.down_norm")

    outputs: dict[str, list[str | int]] = {}
    if shape.span_head:
        graph.output("span", graph.exact_dense(states, "span"))
        outputs["span"] = ["windows", "tokens", 2]
    if shape.relevance_head:
        first = graph.node("Squeeze", opening(states), graph.constant("second", [1]))
        graph.output("relevance", graph.exact_dense(graph.node("Tanh", graph.exact_dense(first, "pool")), "relevance"))
        outputs["relevance"] = ["windows", 1]
    inputs = {"ids": ["windows", "tokens"], "types": ["windows", "tokens"]}
    return graph.model(inputs if graph.integer else inputs | {"lengths": ["windows"]}, outputs)
