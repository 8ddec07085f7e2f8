"""A model folder, ready to rank and read: a question and passages in, scored character spans out."""

import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from edgeqa.errors import InputError, ModelError
from edgeqa.headings import heading
from edgeqa.model.graph import Graph, Logits
from edgeqa.model.manifest import ModelManifest
from edgeqa.model.onnx_runtime import wants_cuda
from edgeqa.model.spans import Span, window_spans
from edgeqa.model.windows import Window
from edgeqa.model.workers import Result, Workers
from edgeqa.results import Passage


class Reading(NamedTuple):
    span: Span
    relevance: float  # of the window that the span lies in


class Runnable(Protocol):
    batched: bool  # whether it wants all the windows of a question at once

    def run(self, windows: list[Window]) -> list[Logits]: ...


class Model:
    def __init__(self, folder: Path, device: str, workers: Workers) -> None:
        self.manifest = ModelManifest.load(folder)
        self.manifest.check_files(folder)
        self._featuriser = self.manifest.open_featuriser(folder)
        self._workers = workers
        self.device = "cuda" if wants_cuda(device) else "cpu"
        try:
            networks = self._open(folder)
        except ModelError:
            if device != "auto" or self.device == "cpu":
                raise
            self.device = "cpu"
            networks = self._open(folder)
        self._reader, *self._rankers = networks

    def _open(self, folder: Path) -> Sequence[Runnable]:
        """The reader, and the ranker if there is one."""
        cuda = self.device == "cuda"
        return [
            Graph(folder / (network.cuda_graph if cuda else network.cpu_graph), cuda)
            for network in (self.manifest.reader, self.manifest.ranker)
            if network
        ]

    def question(self, question: str) -> Any:
        """The question's tokens, or an error if this model cannot read it."""
        if self.manifest.languages == ["english"] and not question.isascii():
            scripts = [unicodedata.name(letter, "").split(" ")[0] for letter in question if letter.isalpha()]
            if 2 * scripts.count("LATIN") < len(scripts):
                raise InputError(
                    "this reader reads English only, and cannot read this question: use search, or export "
                    "a model for your language with `edgeqa export`"
                )
        return self._featuriser.question(question)

    def rank(self, question: Any, passages: Sequence[Passage]) -> list[float]:
        """A relevance logit for each passage; zeros if the model has no ranker."""
        if not self._rankers:
            return [0.0] * len(passages)

        def rank(passages: Sequence[Passage]) -> list[float]:
            windows = [self._featuriser.opening(question, self._heading(p), p.passage) for p in passages]
            return [logits.relevance for logits in self._run(self._rankers[0], windows)]

        return self._spread(rank, passages)

    def read(self, question: Any, passages: Sequence[Passage], count: int) -> list[list[Reading]]:
        """For each passage, the best `count` spans of each of its windows, best first."""
        longest = self._featuriser.LONGEST_ANSWER

        def read(passages: Sequence[Passage]) -> list[list[Reading]]:
            windows = [
                (owner, window)
                for owner, passage in enumerate(passages)
                for window in self._featuriser.windows(question, self._heading(passage), passage.passage)
            ]
            readings: list[list[Reading]] = [[] for _ in passages]
            for (owner, window), logits in zip(windows, self._run(self._reader, [w for _, w in windows]), strict=True):
                spans = window_spans(logits.span, window, passages[owner].passage, count, longest)
                readings[owner] += [Reading(span, logits.relevance) for span in spans]
            return [sorted(found, key=lambda reading: -reading.span.logit) for found in readings]

        return self._spread(read, passages)

    def _run(self, network: Runnable, windows: list[Window]) -> list[Logits]:
        """On the CPU each window runs alone and unpadded, since int8 would make a result depend on its batch."""
        if network.batched:
            return network.run(windows)
        return self._workers.map(lambda window: network.run([window])[0], windows)

    def _spread(self, work: Callable[[Sequence[Passage]], list[Result]], passages: Sequence[Passage]) -> list[Result]:
        """Passage by passage, one thread tokenises or decodes while the others are in a graph."""
        if len(passages) == 1 or self._reader.batched:
            return work(passages)
        return self._workers.map(lambda passage: work([passage])[0], passages)

    def _heading(self, passage: Passage) -> str:
        return heading(passage) if self.manifest.reads_headings else ""
