"""A checkpoint from whatever a user names: a run, a model folder, or a Hugging Face model."""

from pathlib import Path

import torch

from edgeqa.errors import ModelError
from edgeqa.model.manifest import MANIFEST_FILE, SHIPPED_MODEL, ModelManifest
from edgeqa.model.pieces import Pieces
from edgeqa_export.checkpoint import CHECKPOINT_FILE, Checkpoint, load_run
from edgeqa_export.encoder import Encoder, Shape
from edgeqa_export.weights import read_weights


def load_checkpoint(name: str, role: str) -> Checkpoint:
    """`role` says which network of a model folder is meant: "reader" or "ranker"."""
    folder = SHIPPED_MODEL if name == "shipped" else Path(name)
    if (folder / CHECKPOINT_FILE).is_file():
        return load_run(folder)[0]
    if (folder / MANIFEST_FILE).is_file():
        return _from_model(folder, role)
    from edgeqa_export.hub import from_pretrained  # transformers takes seconds to import

    return from_pretrained(name)


def _from_model(folder: Path, role: str) -> Checkpoint:
    manifest = ModelManifest.load(folder)
    manifest.check_files(folder)
    network = manifest.reader if role == "reader" else manifest.ranker
    if network is None:
        raise ModelError(f"{folder} has no {role}")
    if manifest.featuriser != Pieces.KIND:
        raise ModelError(f"{folder} is an exported BiLSTM, which cannot be turned back: name its run instead")
    encoder = Encoder(Shape(**network.shape))
    weights = read_weights(folder / network.cpu_graph)
    encoder.load_state_dict({name: torch.from_numpy(weights[name]) for name in encoder.state_dict()})
    lineage = [*network.lineage, {"restored_from": network.precision}]
    return Checkpoint(encoder, manifest.open_featuriser(folder), lineage)
