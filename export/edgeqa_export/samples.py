"""Inputs on which a model is examined before it is exported, and compared with its original afterwards."""

from typing import NamedTuple

import torch
from torch import Tensor

from edgeqa.model.windows import Featuriser, Window
from edgeqa_export.checkpoint import Checkpoint

_TEXT = (
    "The Eiffel Tower was built for the World's Fair of 1889 in Paris. It is 330 metres tall, and was designed "
    "by the engineers Maurice Koechlin and Émile Nouguier. It is painted every seven years. "
)
_QUESTIONS = {"When was the tower built?": 1, "how tall is it": 3, "Who designed the Eiffel Tower?": 12}
_SPIKE = 16  # a feed-forward's activations are mostly under 5; a lower limit costs time and gains little


class Sampled(NamedTuple):
    windows: list[Window]
    logits: dict[str, Tensor]  # PyTorch's, by head
    spiky: set[str]  # the dense layers whose inputs have outliers


def sample_windows(featuriser: Featuriser) -> list[Window]:
    """Short, middling and full-length, so that padding and every position are exercised."""
    return [featuriser.windows(featuriser.question(q), "", _TEXT * repeats)[0] for q, repeats in _QUESTIONS.items()]


@torch.no_grad()
def run_samples(checkpoint: Checkpoint) -> Sampled:
    windows, spiky = sample_windows(checkpoint.featuriser), set()
    names = {module: name for name, module in checkpoint.network.named_modules() if name.endswith(".down")}

    def examine(module: torch.nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].max() > _SPIKE:
            spiky.add(names[module])

    hooks = [module.register_forward_pre_hook(examine) for module in names]
    logits = checkpoint.network.eval()(windows)
    for hook in hooks:
        hook.remove()
    return Sampled(windows, logits, spiky)
