"""Hugging Face checkpoints as our encoder.

BERT, RoBERTa, XLM-R, ELECTRA and DistilBERT are one architecture under different parameter names.
"""

import re
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor

from edgeqa.errors import ModelError
from edgeqa.model.pieces import Layout, Pieces
from edgeqa.model.windows import Window, stacked
from edgeqa_export.checkpoint import Checkpoint
from edgeqa_export.encoder import Encoder, Shape
from edgeqa_export.samples import sample_windows

FAMILIES = ("bert", "roberta", "xlm-roberta", "electra", "distilbert")
_TOLERANCE = 0.01
_NAMES = {
    r"embeddings\.word_embeddings": "words",
    r"embeddings\.position_embeddings": "positions",
    r"embeddings\.token_type_embeddings": "types",
    r"embeddings\.LayerNorm": "norm",
    r"embeddings_project": "widen",
    r"\w+\.layer\.(\d+)\.attention\.(?:self\.query|q_lin)": r"layers.\1.q",
    r"\w+\.layer\.(\d+)\.attention\.(?:self\.key|k_lin)": r"layers.\1.k",
    r"\w+\.layer\.(\d+)\.attention\.(?:self\.value|v_lin)": r"layers.\1.v",
    r"\w+\.layer\.(\d+)\.attention\.(?:output\.dense|out_lin)": r"layers.\1.mix",
    r"\w+\.layer\.(\d+)\.(?:attention\.output\.LayerNorm|sa_layer_norm)": r"layers.\1.mix_norm",
    r"\w+\.layer\.(\d+)\.(?:intermediate\.dense|ffn\.lin1)": r"layers.\1.up",
    r"\w+\.layer\.(\d+)\.(?:output\.dense|ffn\.lin2)": r"layers.\1.down",
    r"\w+\.layer\.(\d+)\.(?:output\.LayerNorm|output_layer_norm)": r"layers.\1.down_norm",
    r"qa_outputs": "span",
    r"pooler\.dense": "pool",
    r"classifier": "relevance",
}


class Original(torch.nn.Module):
    """A transformers model behind our networks' interface."""

    def __init__(self, model: Any, uses_types: bool) -> None:
        super().__init__()
        self.model, self.uses_types = model, uses_types

    def forward(self, windows: list[Window]) -> dict[str, Tensor]:
        given = {name: torch.from_numpy(array).to(self.model.device).long() for name, array in stacked(windows).items()}
        inside = torch.arange(given["ids"].shape[1], device=self.model.device) < given["lengths"][:, None]
        types = {"token_type_ids": given["types"]} if self.uses_types else {}
        output = self.model(input_ids=given["ids"], attention_mask=inside, **types)
        if "start_logits" in output:
            return {"span": torch.stack([output.start_logits, output.end_logits], -1)}
        return {"relevance": output.logits[:, 0]} if "logits" in output else {}


def load_original(name: str) -> Original:
    model = _load(name)
    inputs = transformers.AutoTokenizer.from_pretrained(name).model_input_names
    return Original(model, getattr(model.config, "type_vocab_size", 1) > 1 and "token_type_ids" in inputs)


def _load(name: str) -> Any:
    """The transformers model of a hub name or folder, with the head that it was saved with."""
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if config.model_type not in FAMILIES:
            raise ModelError(f"{name} is a {config.model_type} model; edgeqa takes {', '.join(FAMILIES)}")
        activation = getattr(config, "hidden_act", None) or config.activation
        if activation != "gelu" or getattr(config, "position_embedding_type", "absolute") != "absolute":
            raise ModelError(f"{name} does not use GELU with absolute positions, as edgeqa's graphs do")
        architecture = (config.architectures or [""])[0]
        loader: Any = transformers.AutoModel
        if architecture.endswith("ForQuestionAnswering"):
            loader = transformers.AutoModelForQuestionAnswering
        elif architecture == "BertForSequenceClassification" and config.num_labels == 1:
            loader = transformers.AutoModelForSequenceClassification
        return loader.from_pretrained(name, dtype=torch.float32).eval()
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name} is not a run, a model folder or a Hugging Face model that can be loaded: "
            + str(error).splitlines()[0]
        ) from error


def from_pretrained(name: str) -> Checkpoint:
    original = load_original(name)
    config = original.model.config
    weights = _renamed(original.model)
    for layer in range(config.num_hidden_layers):
        for kind in ("weight", "bias"):
            parts = [weights.pop(f"layers.{layer}.{part}.{kind}") for part in "qkv"]
            weights[f"layers.{layer}.qkv.{kind}"] = torch.cat(parts)
    if "roberta" in config.model_type:  # their positions count from just after the padding id
        weights["positions.weight"] = weights["positions.weight"][config.pad_token_id + 1 :]
    vocabulary, embedding = weights["words.weight"].shape
    pretrained = transformers.AutoTokenizer.from_pretrained(name)
    types = weights.get("types.weight", torch.zeros(1, embedding))
    weights["types.weight"] = types[[0, int(original.uses_types)]]
    shape = Shape(
        vocabulary=vocabulary,
        positions=len(weights["positions.weight"]),
        embedding=embedding,
        hidden=config.hidden_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        feed_forward=len(weights["layers.0.up.weight"]),
        epsilon=getattr(config, "layer_norm_eps", 1e-12),
        span_head="span.weight" in weights,
        relevance_head="relevance.weight" in weights,
    )
    encoder = Encoder(shape)
    encoder.load_state_dict({key: weights[key] for key in encoder.state_dict()})
    tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
    origin = Path(name).resolve().name if Path(name).exists() else name
    checkpoint = Checkpoint(encoder, Pieces(tokenizer, _layout(tokenizer, shape)), [{"checkpoint": origin}])
    _check_conversion(name, checkpoint, original)
    return checkpoint


@torch.no_grad()
def _check_conversion(name: str, checkpoint: Checkpoint, original: Original) -> None:
    """Our encoder must give the logits that the original gives."""
    windows = sample_windows(checkpoint.featuriser)[:1]
    expected = original(windows)
    for head, logits in checkpoint.network(windows).items():
        if (gap := float((logits - expected[head]).abs().max())) > _TOLERANCE:
            raise ModelError(f"{name} differs from its family in some way: converted, its logits are {gap:.3f} off")


def _renamed(model: Any) -> dict[str, Tensor]:
    weights = {}
    for key, value in model.state_dict().items():
        module, _, kind = key.removeprefix(f"{model.base_model_prefix}.").rpartition(".")
        for pattern, ours in _NAMES.items():
            if match := re.fullmatch(pattern, module):
                weights[f"{match.expand(ours)}.{kind}"] = value
    return weights


def _layout(tokenizer: Tokenizer, shape: Shape) -> Layout:
    """Reads the special tokens off a sample pair."""
    tokenizer.no_padding()
    pair = tokenizer.encode("a", "b")
    question, text = ([i for i, part in enumerate(pair.sequence_ids) if part == side] for side in (0, 1))
    return Layout(
        opening=pair.ids[: question[0]],
        separator=pair.ids[question[-1] + 1 : text[0]],
        closing=pair.ids[text[-1] + 1 :],
        max_tokens=min(Layout.max_tokens, shape.positions),
    )
