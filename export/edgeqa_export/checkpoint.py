"""A PyTorch model with all that it needs to be trained further or exported, and its run folder."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from edgeqa.errors import ModelError
from edgeqa.model.manifest import FEATURISERS
from edgeqa.model.pieces import MATCHED, Pieces
from edgeqa.model.windows import Featuriser
from edgeqa_export.bilstm import BiLstm, BiLstmShape
from edgeqa_export.encoder import Encoder, Shape

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    network: Encoder | BiLstm
    featuriser: Featuriser
    lineage: list[dict[str, Any]]  # the open checkpoint first, then each run of training

    def fitted(self, span: bool, relevance: bool, marks: bool) -> "Checkpoint":
        """An encoder with these heads and marks. New heads are random; new marks change nothing until trained."""
        assert isinstance(self.network, Encoder)
        assert isinstance(self.featuriser, Pieces)
        types = self.network.types.weight.detach().repeat(2, 1)[: 2 + MATCHED * marks]
        network = Encoder(replace(self.network.shape, span_head=span, relevance_head=relevance, types=len(types)))
        network.load_state_dict(self.network.state_dict() | {"types.weight": types}, strict=False)
        featuriser = Pieces(self.featuriser.tokenizer, replace(self.featuriser.layout, marks_matches=marks))
        return Checkpoint(network, featuriser, self.lineage)


def save_run(folder: Path, checkpoint: Checkpoint, optimiser: dict[str, Tensor]) -> None:
    """One file, switched in whole, so that a kill leaves the last checkpoint usable."""
    tensors = {f"model/{name}": value for name, value in checkpoint.network.state_dict().items()}
    tensors |= {f"optimiser/{name}": value for name, value in optimiser.items()}
    metadata = {
        "featuriser": checkpoint.featuriser.KIND,
        "shape": json.dumps(asdict(checkpoint.network.shape)),
        "layout": json.dumps(asdict(checkpoint.featuriser.layout)),
        "lineage": json.dumps(checkpoint.lineage),
        "tokenizer": checkpoint.featuriser.vocabulary(),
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
        kind, shape = FEATURISERS[metadata.get("featuriser", Pieces.KIND)], json.loads(metadata["shape"])
        network = Encoder(Shape(**shape)) if kind is Pieces else BiLstm(BiLstmShape(**shape))
        network.load_state_dict(parts["model"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{folder / CHECKPOINT_FILE} is damaged or not an edgeqa run: {error}") from error
    featuriser = kind.parse(metadata["tokenizer"], json.loads(metadata["layout"]))
    return Checkpoint(network, featuriser, json.loads(metadata["lineage"])), parts["optimiser"]
