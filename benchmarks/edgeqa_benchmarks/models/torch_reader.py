"""Our pipeline with PyTorch in the place of ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import torch

from edgeqa.model.graph import Logits, split_logits
from edgeqa.model.loaded import Model, Runnable
from edgeqa.model.windows import Window
from edgeqa.model.workers import Workers
from edgeqa.reader import Reader
from edgeqa_export.loading import is_ours, load_checkpoint, torch_device


class _Network:
    batched = True

    def __init__(self, module: torch.nn.Module, workers: Workers) -> None:
        self._module, self._workers = module.eval(), workers

    def run(self, windows: list[Window]) -> list[Logits]:
        """A lone question has all the threads; questions side by side have one each."""
        torch.set_num_threads(1 if self._workers.inside else self._workers.count)
        with torch.inference_mode():
            outputs = self._module(windows)
        return split_logits({head: logits.cpu().numpy() for head, logits in outputs.items()}, windows)


def open_torch_reader(source: str, folder: Path, device: str, threads: int) -> Reader:
    """A Hugging Face model runs in transformers' own code. `folder` is an export of it, for all but the weights."""
    where = torch_device(device)

    def module(role: str) -> torch.nn.Module:
        if is_ours(source):
            return load_checkpoint(source, role).network
        from edgeqa_export.hub import load_original

        return load_original(source)

    class TorchModel(Model):
        def _open(self, folder: Path) -> Sequence[Runnable]:
            roles = ["reader", "ranker"] if self.manifest.ranker else ["reader"]
            return [_Network(module(role).to(where), self._workers) for role in roles]

    class TorchReader(Reader):
        _MODEL = TorchModel

    return TorchReader(folder, "cpu", threads)
