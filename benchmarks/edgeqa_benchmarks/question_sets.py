"""The five sets that open-domain figures are measured on, and where they lie in the data folder."""

from pathlib import Path

from edgeqa_export.datasets import Example, load_examples

FIVE_SETS = {
    "SQuAD": "squad-v1.1-dev.json.xz",
    "CuratedTREC": "curatedtrec-test.jsonl.xz",
    "WebQuestions": "webquestions-test.jsonl.xz",
    "WikiMovies": "wikimovies-test.jsonl.xz",
    "NQ-open": "nq-open-dev.jsonl.xz",
}
TRAINING_SETS = {
    "SQuAD": "squad-v1.1-train.json.xz",
    "CuratedTREC": "curatedtrec-train.jsonl.xz",
    "WebQuestions": "webquestions-train.jsonl.xz",
    "WikiMovies": "wikimovies-dev.jsonl.xz",
}
DEMO_SET = Path(__file__).parent / "questions" / "demo.csv"  # model-labelled, and only ever scored


def five_sets(data: Path, limit: int) -> dict[str, list[Example]]:
    return {name: load_examples(data / "qa" / file, limit) for name, file in FIVE_SETS.items()}


def timing_questions(data: Path) -> list[str]:
    """Enough from each set for a steady median."""
    return [example.question for examples in five_sets(data, 40).values() for example in examples]


def corpus_files(data: Path) -> list[Path]:
    return sorted((data / "wikipedia").glob("*.jsonl*"))
