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
    if is_ours(name):
        folder = folder_named(name)
        return load_run(folder)[0] if (folder / CHECKPOINT_FILE).is_file() else _from_model(folder, role)
    from edgeqa_export.hub import from_pretrained  # transformers takes seconds to import

    return from_pretrained(name)


def folder_named(name: str) -> Path:
    return SHIPPED_MODEL if name == "shipped" else Path(name)


def is_ours(name: str) -> bool:
    """Whether it names a run or a model folder."""
    return any((folder_named(name) / file).is_file() for file in (CHECKPOINT_FILE, MANIFEST_FILE))


def torch_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError(f"cannot use CUDA: PyTorch {torch.__version__} finds no device")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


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
