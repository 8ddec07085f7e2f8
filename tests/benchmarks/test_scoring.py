import json
import lzma

import numpy as np
import pytest

from edgeqa_benchmarks.measuring import mean_with_interval
from edgeqa_benchmarks.question_sets import FIVE_SETS, TRAINING_SETS
from edgeqa_benchmarks.scoring import calibration_error
from edgeqa_export.answers import answer_spans, exact_match, f1
from edgeqa_export.datasets import Example
from making import filler, json_lines, write_files

TEXT = "The old mill opened in 1871."


def squad(*answers):
    questions = [
        {"question": "When did the mill open?", "answers": [{"text": a, "answer_start": TEXT.index(a)}]}
        for a in answers
    ]
    return json.dumps({"data": [{"title": "Mill", "paragraphs": [{"context": TEXT, "qas": questions}]}]})


def test_exact_match_and_f1_follow_squads_rules():
    example = Example("", ["the Old Granary", "Granary Hall"])
    assert exact_match("Old granary.", example)
    assert not exact_match("Granary", example)
    assert f1("a granary in town", example) == pytest.approx(0.4)
    assert (f1("", example), f1("", Example("", [])), f1("x", Example("", []))) == (0, 1, 0)


def test_answers_are_found_as_whole_tokens_or_as_expressions():
    assert answer_spans("Romeo left ROME, Italy.", Example("", ["rome , italy", "Rom"])) == [(11, 22)]
    assert answer_spans("图书馆建于1987年", Example("", ["1987年"])) == [(5, 10)]
    pattern = Example("", [r"(Mount )?Everest"], regex=True)
    assert exact_match("mount everest", pattern)
    assert not exact_match("near Everest", pattern)


def test_calibration_error_and_intervals():
    assert calibration_error(np.array([0.95, 0.95, 0.25, 0.25]), np.array([1, 0, 1, 0])) == pytest.approx(0.35)
    mean, low, high = mean_with_interval([np.tile([0.0, 100.0], 200), np.full(10, 10.0)])
    assert (mean, low, high) == pytest.approx((30, 27.55, 32.45), abs=0.3)


def test_eval_scores_paragraphs_or_an_index(cli, demo_index, tmp_path):
    pairs = [
        {"question": "Who discovered penicillin?", "answer": [r"(Alexander )?Flem\w+"]},
        {"question": "Who is zorblat?", "answer": ["x"]},
    ]
    write_files(
        tmp_path, {"a.json": squad("1871", "in 1871"), "b.jsonl": json_lines(*pairs), "c.jsonl": '{"question": "x"}'}
    )
    scores = json.loads(cli("eval", tmp_path / "a.json", "--json").output)
    assert scores == pytest.approx({"questions": 2, "exact_match": 50, "f1": 83.333}, abs=0.01)
    scores = json.loads(cli("eval", tmp_path / "b.jsonl", "--index", demo_index, "--regex", "--json").output)
    assert (scores["exact_match"], scores["recall_at_5"]) == (50, 50)
    assert "--index" in cli("eval", tmp_path / "b.jsonl", status=1).stderr
    assert "c.jsonl: line 1" in cli("eval", tmp_path / "c.jsonl", status=1).stderr


@pytest.fixture
def bench(cli, tmp_path):
    """Runs a benchmark on a miniature of the data folder."""
    pair = json_lines({"question": "When did the mill open?", "answer": ["1871"]})
    files = {
        f"qa/{name}": squad("1871") if "squad" in name else pair
        for name in [*FIVE_SETS.values(), *TRAINING_SETS.values()]
    }
    files["qa/wikimovies-entities.txt.xz"] = "1871\nOren Vale\n"
    files["wikipedia/part.jsonl.xz"] = json_lines({"id": "Mill", "title": "Mill", "text": TEXT}, *map(vars, filler(40)))
    data = write_files(tmp_path / "data", {name: lzma.compress(text.encode()) for name, text in files.items()})
    return lambda name, *options: json.loads(
        cli("bench", name, data, "-o", tmp_path / "work", "--json", *options).stdout
    )


def test_the_index_benchmark_runs_us_beside_both_peers(bench):
    rows = bench("index", "--prune", "default")["Index"]
    assert {name: row["recall at 5"] for name, row in rows.items()} == {
        "edgeqa default": 100,
        "tantivy": 100,
        "bm25s": 100,
    }


def test_the_scale_format_and_http_benchmarks_run(bench):
    scale = bench("scale", "--times", 2, "--files", 5, "--crates", 20)
    assert scale["Builds"]["2 times the corpus"]["input MB"] > 2 * scale["Builds"]["the corpus"]["input MB"]
    assert scale["Crates"]["the right shed"] == {"asked": 30, "right": 30}
    assert {".md", ".pptx", ".csv"} <= bench("formats", "--repeats", 1)["Formats"].keys()
    load = bench("http", "--seconds", 1)["8 clients for 1 s, while the index is updated"]["ask"]
    assert (load["errors"], load["changed answers"], load["answered"] > 0) == (0, 0, True)


def test_the_papers_experiments_run(bench, vectors, tagger):
    budget = ["--epochs", 8, "--short-epochs", 1, "--regime-questions", 4]
    _, retrieval, reader, ablations, regimes, beside = bench(
        "paper", "--vectors", vectors, "--tagger", tagger, *budget
    ).values()
    assert {score for row in retrieval.values() for score in row.values()} == {100}
    assert reader["fp32"]["F1"] == reader["int8"]["F1"] == 100
    assert len(ablations) == 5
    assert [row["WikiMovies"] for row in regimes.values()] == [100] * 3  # no other span is on the list
    assert beside["edgeqa, balanced"]["mean EM"] == 100


def test_the_stages_of_a_question_add_up(bench):
    rows = bench("stages")["A balanced question"]
    shares = [row["%, 1 thread"] for row in rows.values()]
    assert sum(shares[:-2]) == pytest.approx(100)
    assert rows["all in ONNX Runtime"]["%, 1 thread"] == pytest.approx(sum(shares[:2]))
    assert rows["reader, in ONNX Runtime"]["%, 1 thread"] > 0


def test_every_feature_is_timed_through_its_interfaces(bench, pretrained):
    rows = bench("interfaces", "--files", 3, "--export", pretrained("bert"))["Milliseconds"]
    assert {"build", "compact", "bundle", "ask", "index the .pptx", "export to int8"} <= rows.keys()
    assert sum(spent > 0 for spent in rows["search"].values()) == 6
