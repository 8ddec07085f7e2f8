"""DrQA's Document Reader in PyTorch."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgeqa.model.windows import Window, stacked
from edgeqa_export.encoder import MASKED

_DROPOUT = 0.3


@dataclass(frozen=True)
class BiLstmShape:
    vocabulary: int
    embedding: int
    tuned: int  # the first so many words' vectors are trained
    features: int  # columns, from the featuriser
    vectors: bool  # whether a paragraph's own word vectors are among its inputs
    alignment: bool
    hidden: int = 128
    layers: int = 3
    span_head: bool = True
    relevance_head: bool = False


class Stack(nn.Module):
    """Bidirectional layers, whose outputs are concatenated.

    The backward direction is a forward LSTM over each row reversed within its length. So padding has no effect,
    and there is no need to pack rows, which PyTorch's fast CPU kernel cannot take.
    """

    def __init__(self, inputs: int, shape: BiLstmShape) -> None:
        super().__init__()
        sizes = [inputs] + [2 * shape.hidden] * (shape.layers - 1)
        self.forwards, self.backwards = (nn.ModuleList(nn.LSTM(n, shape.hidden) for n in sizes) for _ in range(2))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """(tokens, windows, inputs) into (tokens, windows, 2 * layers * hidden)."""
        tokens, windows = (torch.arange(size, device=states.device) for size in states.shape[:2])
        mirror = ((lengths - 1 - tokens[:, None]) % len(tokens) * len(windows) + windows).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        outputs = []
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            states = torch.cat([forward(states)[0], mirrored(backward(mirrored(states))[0])], -1)
            outputs.append(states := _dropout(states, self.training))
        return torch.cat(outputs, -1)


class BiLstm(nn.Module):
    def __init__(self, shape: BiLstmShape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding.from_pretrained(torch.zeros(shape.vocabulary, shape.embedding))
        corrections = torch.zeros(shape.tuned + 1, shape.embedding)  # the last stays zero, for every other word
        self.tuned = nn.Embedding.from_pretrained(corrections, freeze=False, padding_idx=shape.tuned)
        if shape.alignment:
            self.align = nn.Linear(shape.embedding, shape.embedding)
        self.passage = Stack((shape.vectors + shape.alignment) * shape.embedding + shape.features, shape)
        self.question = Stack(shape.embedding, shape)
        width = 2 * shape.layers * shape.hidden
        self.pool = nn.Linear(width, 1)
        self.bilinear = nn.Linear(width, 2 * width)  # for start and for end

    def forward(self, windows: list[Window]) -> dict[str, Tensor]:
        """Logits, as in the ONNX graph: "span" (windows, 1 + longest, 2), whose first row is zero."""
        device = self.words.weight.device
        given = {name: torch.from_numpy(array).to(device) for name, array in stacked(windows).items()}
        passage, question = self._embedded(given["ids"]), self._embedded(given["question"])
        asked = torch.arange(question.shape[1], device=device) < given["question_lengths"][:, None]
        padding = ~asked[:, None] * MASKED  # (windows, 1, question tokens)
        inputs = [passage] * self.shape.vectors
        if self.shape.alignment:
            likeness = self.align(passage).relu() @ self.align(question).relu().mT
            inputs.append((likeness.float() + padding).softmax(-1).to(question.dtype) @ question)
        joined = torch.cat([*inputs, given["features"].to(passage.dtype)], -1)
        passage = self.passage(joined.transpose(0, 1).contiguous(), given["lengths"]).transpose(0, 1)
        question = self.question(question.transpose(0, 1).contiguous(), given["question_lengths"]).transpose(0, 1)
        pooled = (self.pool(question).mT.float() + padding).softmax(-1).to(question.dtype) @ question
        logits = passage @ self.bilinear(pooled).view(len(windows), 2, -1).mT
        return {"span": functional.pad(logits.float(), (0, 0, 1, 0))}

    def _embedded(self, ids: Tensor) -> Tensor:
        vectors = self.words(ids) + self.tuned(ids.clamp(max=self.shape.tuned))
        if torch.is_autocast_enabled(ids.device.type):
            vectors = vectors.to(torch.get_autocast_dtype(ids.device.type))
        return _dropout(vectors, self.training)


def _dropout(values: Tensor, training: bool) -> Tensor:
    """Eight units are decided by each random number: drawing one for each is a fifth of a step on a CPU."""
    if not training:
        return values
    drawn = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device).random_(-(2**63), None)
    kept = drawn.view(torch.uint8)[: values.numel()].view(values.shape) >= round(256 * _DROPOUT)
    return values * (kept.to(values.dtype) / (1 - _DROPOUT))
