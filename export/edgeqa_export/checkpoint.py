"""A PyTorch model with all that it needs to be trained further or exported, and its run folder."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor

from edgeqa.errors import ModelError
from edgeqa.model.windows import Layout
from edgeqa_export.encoder import Encoder, Shape

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    encoder: Encoder
    tokenizer: Tokenizer
    layout: Layout
    lineage: list[dict[str, Any]]  # the open checkpoint first, then each run of training

    def with_heads(self, span: bool, relevance: bool) -> "Checkpoint":
        """Heads that the checkpoint lacks start from random weights."""
        encoder = Encoder(replace(self.encoder.shape, span_head=span, relevance_head=relevance))
        encoder.load_state_dict(self.encoder.state_dict(), strict=False)
        return replace(self, encoder=encoder)


def save_run(folder: Path, checkpoint: Checkpoint, optimiser: dict[str, Tensor]) -> None:
    """One file, switched in whole, so that a kill leaves the last checkpoint usable."""
    tensors = {f"model/{name}": value for name, value in checkpoint.encoder.state_dict().items()}
    tensors |= {f"optimiser/{name}": value for name, value in optimiser.items()}
    metadata = {
        "shape": json.dumps(asdict(checkpoint.encoder.shape)),
        "layout": json.dumps(asdict(checkpoint.layout)),
        "lineage": json.dumps(checkpoint.lineage),
        "tokenizer": checkpoint.tokenizer.to_str(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{CHECKPOINT_FILE}.draft"
    save_file({name: value.cpu().contiguous() for name, value in tensors.items()}, draft, metadata)
    draft.replace(folder / CHECKPOINT_FILE)


def load_run(folder: Path) -> tuple[Checkpoint, dict[str, Tensor]]:
    """The checkpoint and its optimiser's state."""
    parts: dict[str, dict[str, Tensor]] = {"model": {}, "optimiser": {}}
    try:
        with safe_open(folder / CHECKPOINT_FILE, "pt") as file:
            metadata = file.metadata()
            for key in file.keys():  # noqa: SIM118 (not a dict)
                part, name = key.split("/")
                parts[part][name] = file.get_tensor(key)
        encoder = Encoder(Shape(**json.loads(metadata["shape"])))
        encoder.load_state_dict(parts["model"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{folder / CHECKPOINT_FILE} is damaged or not an edgeqa run: {error}") from error
    tokenizer = Tokenizer.from_str(metadata["tokenizer"])
    layout = Layout(**json.loads(metadata["layout"]))
    return Checkpoint(encoder, tokenizer, layout, json.loads(metadata["lineage"])), parts["optimiser"]
