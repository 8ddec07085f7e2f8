"""Checkpoints into a model folder, checked against PyTorch before it takes its place."""

import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx

from edgeqa.errors import InputError, ModelError
from edgeqa.model.graph import Graph
from edgeqa.model.manifest import CARD_FILE, MANIFEST_FILE, ModelManifest, Network, checksum
from edgeqa.model.pieces import Pieces
from edgeqa_export import bilstm_graph
from edgeqa_export.bilstm import BiLstm
from edgeqa_export.builder import Builder
from edgeqa_export.card import model_card
from edgeqa_export.checkpoint import Checkpoint
from edgeqa_export.encoder_graph import encoder_graph
from edgeqa_export.loading import load_checkpoint
from edgeqa_export.samples import Sampled, run_samples
from edgeqa_export.weights import WeightFile

# The root-mean-square error of the logits that each precision may have, as a share of their own size.
_TOLERANCES = {"fp32": 0.001, "fp16": 0.02, "int8": 0.25, "int4": 0.5}
_MULTILINGUAL_VOCABULARY = 100_000


def export(
    name: str, folder: Path, precision: str = "int8", ranker: str | None = None, languages: list[str] | None = None
) -> dict[str, float]:
    """Returns each graph's error against PyTorch. `folder` must be new, empty or an earlier export."""
    _check_replaceable(folder)
    return Exporter(name, ranker, languages).write(folder, precision)


class Exporter:
    """A reader, and perhaps a ranker, loaded once for any number of precisions."""

    def __init__(self, name: str, ranker: str | None = None, languages: list[str] | None = None) -> None:
        reader = load_checkpoint(name, "reader")
        if not reader.network.shape.span_head:
            raise ModelError(f"{name} has no span head, so it cannot mark answers: it is not an extractive QA model")
        self._checkpoints = {"reader": reader}
        if ranker:
            self._checkpoints = _matched({"reader": reader, "ranker": load_checkpoint(ranker, "ranker")}, name, ranker)
        self._sampled = {role: run_samples(checkpoint) for role, checkpoint in self._checkpoints.items()}
        wide = isinstance(reader.featuriser, Pieces) and reader.network.shape.vocabulary > _MULTILINGUAL_VOCABULARY
        self._languages = languages or ["multilingual" if wide else "english"]

    def write(self, folder: Path, precision: str) -> dict[str, float]:
        """Replaces `folder`, once the new model has been checked."""
        reader = self._checkpoints["reader"]
        if isinstance(reader.network, BiLstm) and precision not in bilstm_graph.PRECISIONS:
            raise ModelError(f"onnxruntime has no {precision} LSTM: choose from {', '.join(bilstm_graph.PRECISIONS)}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
            (draft := Path(scratch, "model")).mkdir()
            networks: dict[str, Network] = {}
            errors: dict[str, float] = {}
            for role, checkpoint in self._checkpoints.items():
                networks[role] = _write(role, checkpoint, self._sampled[role].spiky, draft, precision)
                errors |= _errors(self._sampled[role], networks[role], draft)
            (draft / reader.featuriser.FILE).write_bytes(reader.featuriser.vocabulary().encode())
            manifest = ModelManifest(
                featuriser=reader.featuriser.KIND,
                layout=asdict(reader.featuriser.layout),
                languages=self._languages,
                reads_headings=any("recipe" in step for step in reader.lineage),
                reader=networks["reader"],
                ranker=networks.get("ranker"),
                calibration=None,
                checksums={path.name: checksum(path) for path in sorted(draft.iterdir())},
            )
            manifest.save(draft)
            (draft / CARD_FILE).write_text(model_card(manifest, errors), encoding="utf-8")
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        return errors


def _matched(checkpoints: dict[str, Checkpoint], reader: str, ranker: str) -> dict[str, Checkpoint]:
    """A reader and a ranker that take the same windows."""
    if not checkpoints["ranker"].network.shape.relevance_head:
        raise ModelError(f"{ranker} has no relevance head, so it cannot rank")
    first, second = (checkpoint.featuriser for checkpoint in checkpoints.values())
    if not (isinstance(first, Pieces) and isinstance(second, Pieces)) or (
        first.tokenizer.get_vocab() != second.tokenizer.get_vocab()
    ):
        raise ModelError(f"the ranker {ranker} and the reader {reader} have different vocabularies")
    marks = first.layout.marks_matches or second.layout.marks_matches
    return {
        role: one.fitted(one.network.shape.span_head, one.network.shape.relevance_head, marks)
        for role, one in checkpoints.items()
    }


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    ours = {MANIFEST_FILE, CARD_FILE}
    if (folder / MANIFEST_FILE).is_file():
        ours |= set(ModelManifest.load(folder).checksums)
    elif folder.is_dir():
        ours = set()
    if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
        raise InputError(f"{folder} holds something other than an exported model: choose another -o")


def _write(role: str, checkpoint: Checkpoint, spiky: set[str], folder: Path, precision: str) -> Network:
    network = checkpoint.network
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    file = WeightFile(folder / f"{role}.weights")
    graphs = {f"{role}.onnx": precision == "int8"} | ({f"{role}-float.onnx": False} if precision == "int8" else {})
    for name, integer in graphs.items():
        builder = Builder(weights, file, precision, integer, spiky)
        if isinstance(network, BiLstm):
            onnx.save(bilstm_graph.bilstm_graph(network.shape, builder), folder / name)
        else:
            onnx.save(encoder_graph(network.shape, builder), folder / name)
    names = list(graphs)
    return Network(names[0], names[-1], f"{role}.weights", precision, asdict(network.shape), checkpoint.lineage)


def _errors(sampled: Sampled, network: Network, folder: Path) -> dict[str, float]:
    """Runs the floating-point graph as CUDA would, in a padded batch, but on the CPU."""
    windows, reference, errors = sampled.windows, sampled.logits, {}
    for name, batches in {network.cpu_graph: [[w] for w in windows], network.cuda_graph: [windows]}.items():
        graph, found, expected = Graph(folder / name, cuda=False), [], []
        for row, logits in enumerate(logits for batch in batches for logits in graph.run(batch)):
            if "span" in reference:
                found.append(logits.span.ravel())
                expected.append(reference["span"][row, : len(logits.span)].ravel().numpy())
            if "relevance" in reference:
                found.append(np.array([logits.relevance]))
                expected.append(reference["relevance"][row, None].numpy())
        wanted = np.concatenate(expected)
        size = max(1.0, float(np.sqrt(np.mean(wanted**2))))
        errors[name] = float(np.sqrt(np.mean((np.concatenate(found) - wanted) ** 2))) / size
        if not errors[name] <= _TOLERANCES[network.precision]:
            raise ModelError(
                f"at {network.precision}, {name} is {errors[name]:.1%} off PyTorch's logits, and the limit is "
                f"{_TOLERANCES[network.precision]:.1%}: nothing was written. Try a higher --precision"
            )
    return errors
