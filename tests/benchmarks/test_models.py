import json

import pytest

from edgeqa_benchmarks.models.comparison import best_within, compare, pareto_front
from edgeqa_benchmarks.models.report import Report
from edgeqa_benchmarks.models.rounds import Outcome
from edgeqa_benchmarks.models.variants import Form, Variant
from edgeqa_export.datasets import Example
from making import write_files

QUESTIONS = ["How long is it?", "Who built it?", "<script>alert(1)</script> when?", "Where?"]


@pytest.fixture
def compared(tmp_path):
    def results(gold):
        runs = {
            "fp32": (40, [("1.5 m", True), ("Oren", True), ("1871", True), ("Leeds", False)]),
            "int8": (10, [("15 m", True), ("Oren", True), ("1871", False), ("Leeds", False)]),
            "int4": (20, [("oak", True), ("Ida", True), ("1871", True), ("York", False)]),
        }
        outcomes = {}
        for precision, (spent, answers) in runs.items():
            folder = write_files(tmp_path / precision, {"weights": "x" * (1000 * spent)})
            variant = Variant(Form("<m>$", precision, folder, "m"), "cpu", 1, "balanced")
            outcomes[variant] = Outcome(answers, "", [float(spent)], 2, 0.1, [0.3], 100.0)
        return compare(outcomes, list(map(Example, QUESTIONS, gold)))[0]

    return results


def test_changes_are_strict_and_count_flips_to_not_found(compared):
    fp32, int8, int4 = compared([["1.5 m"], ["Oren"], ["1871"], ["Leeds"]])
    assert (fp32.accuracy["F1"], fp32.changes) == ((100, 100, 100), [])
    assert [change["question"] for change in int8.changes] == QUESTIONS[::2]
    assert (int8.accuracy["changed %"], int8.accuracy["to not found"]) == (50, 1)
    assert (int4.reference, int4.accuracy["EM less fp32's"][0]) == (fp32.name, -75)


def test_withheld_guesses_are_not_scored_where_a_question_has_no_answer(compared):
    fp32, _, int4 = compared([["1.5 m"], ["Oren"], ["1871"], []])
    assert (fp32.accuracy["EM"][0], int4.accuracy["changed %"]) == (100, 50)


def test_without_gold_answers_the_score_is_agreement_and_budgets_choose_by_it(compared):
    fp32, int8, _ = results = compared([[]] * 4)
    assert [result.score for result in results] == [100, 50, 25]
    assert pareto_front(results) == [int8, fp32]
    budgets = [(50, None), (30, None), (None, 0.025), (5, None)]
    assert [best_within(results, *budget) for budget in budgets] == [fp32, int8, int8, None]


def test_the_page_stands_alone_and_keeps_text_as_text(compared, tmp_path):
    Report("4 questions", compared([[]] * 4), {"no <GPU>": ["m, cuda"]}, 30, None).write(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("<svg", "&lt;script&gt;alert(1)", "within 30 ms: &lt;m&gt;$ int8", "&lt;GPU"))
    assert not any(part in page for part in ("<script", "<m>", "src=", "<link"))


def test_the_demo_library_is_asked_by_default_and_restored_weights_say_so(cli, tmp_path):
    options = ["--precision", "int8", "--limit", 4, "--max-mb", 50]
    printed = cli("bench", "models", "--quick", "-o", tmp_path, *options).stdout
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert [result["name"] for result in report["results"]] == ["shipped fp32 from int8", "shipped int8"]
    assert all(result["score"] > 50 and min(result["cost"].values()) > 0 for result in report["results"])
    assert "within 50 MB: shipped int8" in printed
    assert "cannot use CUDA" in printed
    assert {path.name for path in tmp_path.iterdir()} == {"report.html", "report.json", "plot.svg"}


def test_a_hugging_face_model_in_pytorch_agrees_with_its_fp32(cli, pretrained, tmp_path):
    rows = "".join(f'{question};"The mill, by the river, opened in 1871."\n' for question in ("When?", "Where?"))
    data = write_files(tmp_path, {"q.csv": f"Question;Context\n{rows}"}) / "q.csv"
    options = ["--quick", "--precision", "pytorch", "--device", "cpu", "--json"]
    report = json.loads(cli("bench", "models", pretrained("bert"), "--data", data, "-o", tmp_path, *options).stdout)
    assert {result["precision"]: result["score"] for result in report["results"]} == {"pytorch": 100, "fp32": 100}


def test_questions_without_contexts_need_an_index_and_an_index_needs_questions(cli, demo_index, tmp_path):
    data = write_files(tmp_path, {"q.csv": "question\nWho?\n"}) / "q.csv"
    assert "give --index" in cli("bench", "models", "--data", data, "-o", tmp_path, status=1).stderr
    assert "needs --data" in cli("bench", "models", "--index", demo_index, "-o", tmp_path, status=1).stderr
