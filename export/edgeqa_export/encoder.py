"""The PyTorch model: a BERT-style encoder with a span head and a relevance head."""

from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgeqa.model.windows import Window

MASKED = -1e4
_PAD_TO = 16  # coarser wastes arithmetic on padding; finer makes more, smaller attention calls


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    positions: int
    embedding: int
    hidden: int
    layers: int
    heads: int
    feed_forward: int
    epsilon: float
    span_head: bool
    relevance_head: bool
    types: int = 2


@dataclass(frozen=True)
class Packed:
    """Windows end to end in order of length, so that dense layers see almost no padding."""

    ids: Tensor  # (tokens,)
    types: Tensor  # (tokens,)
    positions: Tensor  # (tokens,)
    masks: list[Tensor]  # one (windows, 1, 1, length) for each run of windows of one padded length
    grid: Tensor  # (windows, longest): where each window's tokens lie, in the caller's order


def _pack(windows: list[Window], device: torch.device) -> Packed:
    def padded(index: int) -> int:
        return -(-len(windows[index].inputs["ids"]) // _PAD_TO) * _PAD_TO

    ids: list[int] = []
    types: list[int] = []
    positions: list[int] = []
    masks = []
    starts = [0] * len(windows)
    for length, run in groupby(sorted(range(len(windows)), key=padded), key=padded):
        lengths = []
        for index in run:
            own = windows[index].inputs
            starts[index] = len(ids)
            ids += own["ids"] + [0] * (length - len(own["ids"]))
            types += own["types"] + [0] * (length - len(own["ids"]))
            positions += range(length)
            lengths.append(len(own["ids"]))
        padding = torch.arange(length) >= torch.tensor(lengths)[:, None]
        masks.append((padding * MASKED)[:, None, None].to(device))
    longest = max(len(window.inputs["ids"]) for window in windows)
    grid = (torch.tensor(starts)[:, None] + torch.arange(longest)).clamp(max=len(ids) - 1)
    id_row, type_row, position_row = torch.tensor([ids, types, positions], device=device)
    return Packed(id_row, type_row, position_row, masks, grid.to(device))


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.qkv = nn.Linear(shape.hidden, 3 * shape.hidden)
        self.mix = nn.Linear(shape.hidden, shape.hidden)
        self.mix_norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.up = nn.Linear(shape.hidden, shape.feed_forward)
        self.down = nn.Linear(shape.feed_forward, shape.hidden)
        self.down_norm = nn.LayerNorm(shape.hidden, shape.epsilon)

    def forward(self, states: Tensor, masks: list[Tensor]) -> Tensor:
        """(tokens, hidden) in and out."""
        runs = self.qkv(states).split([mask.numel() for mask in masks])
        attended = torch.cat([self._attend(run, mask) for run, mask in zip(runs, masks, strict=True)])
        states = self.mix_norm(states + self.mix(attended))
        output: Tensor = self.down_norm(states + self.down(functional.gelu(self.up(states))))
        return output

    def _attend(self, qkv: Tensor, mask: Tensor) -> Tensor:
        # Plain products: on a CPU in bf16, the fused kernel makes a whole training step 40% slower.
        windows, length = len(mask), mask.shape[-1]
        query, key, value = qkv.view(windows, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
        attended: Tensor = scores.add_(mask.to(scores.dtype)).softmax(-1) @ value
        return attended.transpose(1, 2).reshape(windows * length, -1)


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(shape.vocabulary, shape.embedding)
        self.positions = nn.Embedding(shape.positions, shape.embedding)
        self.types = nn.Embedding(shape.types, shape.embedding)
        self.norm = nn.LayerNorm(shape.embedding, shape.epsilon)
        widened = shape.embedding != shape.hidden
        self.widen = nn.Linear(shape.embedding, shape.hidden) if widened else nn.Identity()
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        if shape.span_head:
            self.span = nn.Linear(shape.hidden, 2)
        if shape.relevance_head:
            self.pool = nn.Linear(shape.hidden, shape.hidden)
            self.relevance = nn.Linear(shape.hidden, 1)

    def forward(self, windows: list[Window]) -> dict[str, Tensor]:
        """Logits, as in the ONNX graphs: "span" (windows, longest, 2) and "relevance" (windows,)."""
        batch = _pack(windows, self.words.weight.device)
        states = self.norm(self.words(batch.ids) + self.positions(batch.positions) + self.types(batch.types))
        states = self.widen(states)
        if torch.is_autocast_enabled(states.device.type):
            states = states.to(torch.get_autocast_dtype(states.device.type))
        for layer in self.layers:
            states = layer(states, batch.masks)
        outputs = {}
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            if self.shape.span_head:
                outputs["span"] = self.span(states)[batch.grid]
            if self.shape.relevance_head:
                outputs["relevance"] = self.relevance(self.pool(states[batch.grid[:, 0]]).tanh())[:, 0]
        return outputs
