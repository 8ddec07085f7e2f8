import json
from collections import Counter

import numpy as np
import onnx
import pytest
import torch
import transformers

import edgeqa
import edgeqa_index
from edgeqa.model.graph import Graph
from edgeqa.model.manifest import CARD_FILE, SHIPPED_MODEL
from edgeqa.model.onnx_runtime import open_session
from edgeqa.presets import PRESETS
from edgeqa_export import builder, exporting
from edgeqa_export.hub import FAMILIES
from edgeqa_export.loading import load_checkpoint
from edgeqa_export.samples import run_samples, sample_windows
from edgeqa_export.weights import WeightFile

QUESTION, TEXT = "when did the mill open?", "the mill by the river opened in 1871 and closed after the war"


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_span_that_pytorch_gives(pretrained, tmp_path, family):
    source = pretrained(family)
    exporting.export(str(source), tmp_path / "model", "fp32")
    inputs = transformers.AutoTokenizer.from_pretrained(source)(QUESTION, TEXT, return_tensors="pt")
    with torch.no_grad():
        output = transformers.AutoModelForQuestionAnswering.from_pretrained(source)(**inputs)
    inside = [i for i, part in enumerate(inputs.sequence_ids()) if part == 1]
    pairs = [(first, last) for first in inside for last in inside if first <= last]
    first, last = max(pairs, key=lambda pair: output.start_logits[0, pair[0]] + output.end_logits[0, pair[1]])
    with edgeqa.Reader(tmp_path / "model") as reader:
        assert not reader.calibrated
        best = reader.gather(QUESTION, [edgeqa.Hit(passage=TEXT, score=1)], PRESETS["fast"])[0]
    assert (best.start, best.end) == (inputs.token_to_chars(first).start, inputs.token_to_chars(last).end)


@pytest.mark.parametrize(("precision", "error"), [("fp32", 0), ("fp16", 0.001), ("int8", 0.01), ("int4", 0.08)])
def test_each_precision_runs_and_gives_its_weights_back(cli, pretrained, demo_index, tmp_path, precision, error):
    source = pretrained("bert", spread=0.1)
    cli("export", source, "-o", tmp_path / "model", "--precision", precision)
    result = cli("ask", demo_index, "Who discovered penicillin?", "--model", tmp_path / "model", "--min-confidence", 0)
    assert "confidence" in result.stdout
    assert "not calibrated" in result.stderr
    assert str(source.parent) not in (tmp_path / "model" / CARD_FILE).read_text()
    original, restored = (
        load_checkpoint(str(name), "reader").network.state_dict() for name in (source, tmp_path / "model")
    )
    assert max(float((original[name] - restored[name]).abs().max()) for name in original) <= error


def test_in_int8_one_token_with_a_spike_does_not_round_the_others_away(tmp_path):
    rng = np.random.default_rng(0)
    weights = {"down.weight": rng.normal(size=(8, 64)).astype("f"), "down.bias": np.ones(8, "f")}
    states = rng.random((1, 5, 64), "f")
    states[0, 0, 0] = 500
    errors = []
    for spiky in ({"down"}, set()):
        graph = builder.Builder(weights, WeightFile(tmp_path / "weights"), "int8", True, spiky)
        graph.output("out", graph.dense("states", "down"))
        onnx.save(graph.model({}, {"out": [1, 5, 8]}, {"states": [1, 5, 64]}), tmp_path / "graph.onnx")
        [found] = open_session(tmp_path / "graph.onnx", cuda=False).run(None, {"states": states})
        errors.append(np.abs(found - states @ weights["down.weight"].T - 1)[0, 1:].mean())
    assert errors[0] < 0.1 < 1 < errors[1]
    assert run_samples(load_checkpoint("shipped", "reader")).spiky == {"layers.0.down"}


def test_an_export_that_differs_from_pytorch_writes_nothing(pretrained, tmp_path, monkeypatch):
    to_int8 = builder.to_int8
    monkeypatch.setattr(builder, "to_int8", lambda matrix, limit: to_int8(matrix[::-1], limit))
    with pytest.raises(edgeqa.ModelError, match="off PyTorch's logits"):
        exporting.export(str(pretrained("bert")), tmp_path / "model")
    assert not any(tmp_path.iterdir())


def test_export_refuses_a_model_without_a_span_head_and_a_folder_of_other_things(cli, pretrained, tmp_path):
    bare = pretrained("bert", transformers.AutoModel)
    assert "not an extractive QA model" in cli("export", bare, "-o", tmp_path / "model", status=1).stderr
    (tmp_path / "thesis.txt").write_text("Years of work.")
    assert "choose another -o" in cli("export", "shipped", "-o", tmp_path, status=1).stderr
    assert "is not a run" in cli("export", tmp_path, "-o", tmp_path / "model", status=1).stderr


def test_the_shipped_model_is_small_fused_and_quantized():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.iterdir()) <= 30_000_000
    operators = Counter(node.op_type for node in onnx.load(SHIPPED_MODEL / "reader.onnx").graph.node)
    assert (operators["MultiHeadAttention"], operators["Gelu"], operators["DynamicQuantizeMatMul"]) == (6, 6, 24)


def test_padding_in_the_graph_for_cuda_changes_no_result():
    windows = sample_windows(load_checkpoint("shipped", "reader").featuriser)
    graph = Graph(SHIPPED_MODEL / "reader-float.onnx", cuda=False)
    for window, other in zip(windows, graph.run(windows), strict=True):
        [one] = graph.run([window])
        assert np.allclose(one.span, other.span, atol=1e-3)


def test_calibration_is_stored_in_the_model_and_fits_its_data(cli, squad_file, index, tmp_path):
    model, articles = tmp_path / "model", json.loads(squad_file.read_text())["data"]
    edgeqa_index.build(
        [edgeqa.Document(a["title"], a["title"], a["paragraphs"][0]["context"]) for a in articles], index
    )
    cli("export", "shipped", "--ranker", "shipped", "-o", model)
    assert "at least 30" in cli("calibrate", model, "--data", squad_file, "--limit", 5, status=1).stderr
    cli("calibrate", model, "--data", squad_file, "--index", index)
    with edgeqa.open(index, model=model) as library:
        assert library.reader.calibrated
        assert library.ask("When did the Quenx mill open?") == []
    scores = json.loads(cli("eval", squad_file, "--index", index, "--model", model, "--json").output)
    assert scores["exact_match"] > 90
    assert scores["calibration_error"] < 0.2
