"""Running one ONNX graph over windows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeqa.model.onnx_runtime import open_session
from edgeqa.model.windows import Window, stacked
from edgeqa.model.workers import Workers

_BATCH = 32


class Logits(NamedTuple):
    span: np.ndarray  # (tokens, 2): start and end; empty without a span head
    relevance: float  # 0 without a relevance head


class Graph:
    """On the CPU each window runs alone and unpadded, since int8 would make a result depend on its batch."""

    def __init__(self, path: Path, cuda: bool, workers: Workers, batched: bool | None = None) -> None:
        self._session = open_session(path, cuda)
        self._workers = workers
        self.batched = cuda if batched is None else batched
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._inputs = [given.name for given in self._session.get_inputs()]

    def run(self, windows: list[Window]) -> list[Logits]:
        if self.batched:
            batches = [windows[first : first + _BATCH] for first in range(0, len(windows), _BATCH)]
            return [logits for batch in batches for logits in self._run_batch(batch)]
        return self._workers.map(lambda window: self._run_batch([window])[0], windows)

    def _run_batch(self, windows: list[Window]) -> list[Logits]:
        arrays = stacked(windows)
        found = self._session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        return split_logits(dict(zip(self._outputs, found, strict=True)), windows)


def split_logits(outputs: dict[str, np.ndarray], windows: list[Window]) -> list[Logits]:
    return [
        Logits(
            outputs["span"][row, : window.text_end] if "span" in outputs else np.empty((0, 2)),
            outputs["relevance"][row].item() if "relevance" in outputs else 0.0,
        )
        for row, window in enumerate(windows)
    ]
