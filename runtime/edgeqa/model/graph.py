"""Running one ONNX graph over windows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeqa.model.onnx_runtime import open_session
from edgeqa.model.windows import Window, stacked

_BATCH = 32


class Logits(NamedTuple):
    span: np.ndarray  # (tokens, 2): start and end; empty without a span head
    relevance: float  # 0 without a relevance head


class Graph:
    def __init__(self, path: Path, cuda: bool) -> None:
        self._session = open_session(path, cuda)
        self.batched = cuda
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._inputs = [given.name for given in self._session.get_inputs()]

    def run(self, windows: list[Window]) -> list[Logits]:
        """In padded batches. The int8 graph for the CPU has no mask, and must be given one window."""
        return [
            logits for at in range(0, len(windows), _BATCH) for logits in self._run_batch(windows[at : at + _BATCH])
        ]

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
