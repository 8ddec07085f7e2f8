import json
from collections import Counter

import numpy as np
import onnx
import pytest
import torch

import edgeqa
from edgeqa.model.graph import Graph
from edgeqa.model.words import WordLayout, Words
from edgeqa_export.checkpoint import load_run
from edgeqa_export.exporting import export
from edgeqa_export.plan import Plan
from edgeqa_export.recipes import DRQA_FEATURES
from edgeqa_export.samples import sample_windows
from edgeqa_export.training import train
from edgeqa_export.vectors import read_vectors
from making import python, write_files

UNTAGGED = ("lemma", "pos", "ner")


@pytest.fixture(scope="module")
def run(tmp_path_factory, squad_file, vectors):
    folder = tmp_path_factory.mktemp("drqa")
    train(Plan("drqa", [str(squad_file)], epochs=10, vectors=str(vectors), without=UNTAGGED), folder, "cpu")
    return folder


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_it_learns_and_runs_without_torch_or_spacy(cli, run, squad_file, tmp_path, precision):
    cli("export", run, "-o", tmp_path / "model", "--precision", precision)
    assert json.loads(cli("eval", squad_file, "--model", tmp_path / "model", "--json").output)["exact_match"] > 90
    code = """import sys, edgeqa
answers = edgeqa.Reader(sys.argv[1]).read("When did the Bay mill open?", sys.argv[2])
print(answers[0].text, {"torch", "spacy"} & set(sys.modules))"""
    text = "The Bay mill stands by the river. It opened in 1871. Its wheel is of oak."
    assert python(code, tmp_path / "model", text).stdout == "1871 set()\n"


def test_int8_quantizes_every_lstm_and_padding_changes_nothing(run, tmp_path):
    export(str(run), tmp_path / "model")
    operators = Counter(node.op_type for node in onnx.load(tmp_path / "model" / "reader.onnx").graph.node)
    assert (operators["DynamicQuantizeLSTM"], operators["LSTM"]) == (6, 0)
    checkpoint = load_run(run)[0]
    windows = sample_windows(checkpoint.featuriser)
    padded = Graph(tmp_path / "model" / "reader-float.onnx", cuda=False)
    together = checkpoint.network.eval()(windows)["span"]
    for window, logits, row in zip(windows, padded.run(windows), together, strict=True):
        assert np.allclose(padded.run([window])[0].span, logits.span, atol=1e-3)
        assert torch.allclose(checkpoint.network([window])["span"][0], row[: window.text_end], atol=1e-3)
    with edgeqa.Reader(tmp_path / "model") as reader:
        assert reader.read("Who?", " ", min_confidence=0) == []
    with pytest.raises(edgeqa.ModelError, match="no int4 LSTM"):
        export(str(run), tmp_path / "other", "int4")


@pytest.mark.parametrize("off", [(), *((name,) for name in DRQA_FEATURES), ("exact", "tf", "pos", "ner")])
def test_each_feature_can_be_switched_off(squad_file, vectors, tagger, tmp_path, off):
    plan = Plan("drqa", [str(squad_file)], epochs=0.5, vectors=str(vectors), without=off, tagger=str(tagger))
    train(plan, tmp_path / "run", "cpu")
    export(str(tmp_path / "run"), tmp_path / "model", "fp32")  # which compares it with PyTorch
    network = load_run(tmp_path / "run")[0].network
    widths = {"vectors": 16, "alignment": 16, "exact": 3, "lemma": 1, "tf": 1, "pos": 2, "ner": 1, "tuning": 0}
    assert network.passage.forwards[0].input_size == 39 - sum(map(widths.get, off))
    assert bool(network.tuned.weight.any()) == ("tuning" not in off)


def test_the_features_are_those_of_the_paper(tagger):
    layout = WordLayout(["exact", "lemma", "tf", "pos"], str(tagger), {"pos": ["VBD"]})
    featuriser = Words(["", "mill", "The"], layout)
    (window,) = featuriser.windows(featuriser.question("Did the mill open?"), "", "The Mill opened, mill")
    assert window.inputs["ids"] == [2, 1, 0, 0, 1]
    assert window.inputs["features"].T.tolist() == [
        [0, 0, 0, 0, 1],
        [1, 1, 0, 0, 1],
        [1, 1, 1, 0, 1],
        [2, 4, 2, 2, 4],
        [0, 0, 1, 0, 0],
    ]


def test_vector_files_are_read_as_published_or_refused_with_the_line(cli, squad_file, tmp_path):
    write_files(
        tmp_path, {"a.vec": "3 2\r\nthe 0.4 -0.4 \r\n. . . 1 2\r\n\r\nmill 0.4 0.4\r\n", "b.txt": "a 1 2\nb 1\n"}
    )
    found = read_vectors(tmp_path / "a.vec", set())
    assert {word: vector.tolist() for word, vector in found.items()} == {
        "the": pytest.approx([0.4, -0.4]),
        "mill": pytest.approx([0.4, 0.4]),
    }
    command = ["train", "--recipe", "drqa", "--data", squad_file, "-o", tmp_path / "run"]
    command += [part for name in UNTAGGED for part in ("--without", name)]
    assert "b.txt: line 2" in cli(*command, "--vectors", tmp_path / "b.txt", status=1).stderr
    assert "needs --vectors" in cli(*command, status=1).stderr
