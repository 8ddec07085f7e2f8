"""Exact match, F1, recall and calibration of a reader or a library on a file of questions."""

from collections.abc import Iterable, Sequence

import numpy as np

from edgeqa.errors import InputError
from edgeqa.library import Library
from edgeqa.reader import Reader
from edgeqa.results import Answer
from edgeqa_benchmarks.attempts import or_nothing
from edgeqa_export.answers import answer_spans, exact_match, f1
from edgeqa_export.datasets import Example

RECALL_DEPTHS = (1, 5, 20)
_BINS = 10


def score_reading(reader: Reader, examples: list[Example]) -> dict[str, float]:
    """On each question's own paragraph, without its title. The model may abstain only if some have no answer."""
    if not all(example.contexts for example in examples):
        raise InputError("these questions come without paragraphs: give --index, to ask them of an index")
    threshold = 0 if all(example.answers for example in examples) else None

    def read(example: Example) -> list[Answer]:
        return reader.read(example.question, example.contexts[0].text, min_confidence=threshold)

    return _answer_scores(examples, reader.workers.map(or_nothing(read), examples))


def score_asking(library: Library, examples: list[Example], preset: str) -> dict[str, float]:
    """Exact match and F1 are those of the best guess; `answered` and `right_kept` are at the default threshold."""

    def ask(example: Example) -> list[Answer]:
        return library.ask(example.question, 1, preset=preset, min_confidence=0)

    answers = library.reader.workers.map(or_nothing(ask), examples)
    right = np.array([exact_match(best_text(found), e) for found, e in zip(answers, examples, strict=True)])
    confidences = np.array([found[0].confidence if found else 0 for found in answers])
    confident = confidences >= library.reader.calibration.threshold
    passages = (searched_texts(library, example.question, RECALL_DEPTHS[-1]) for example in examples)
    return (
        _answer_scores(examples, answers)
        | recall(examples, passages)
        | {
            "answered": 100 * float(confident.mean()),
            "right_kept": 100 * float(confident[right].sum() / max(1, right.sum())),
            "calibration_error": calibration_error(confidences, right),
        }
    )


def searched_texts(library: Library, question: str, count: int) -> list[str]:
    """The best passages or, in the paper's scheme, the best whole articles."""
    hits = library.search(question, count)
    if library.index.scheme() == "paper":
        return [str(library.document(hit.document_id).text) for hit in hits]
    return [hit.passage for hit in hits]


def recall(examples: list[Example], passages: Iterable[Sequence[str]]) -> dict[str, float]:
    """The percentage of questions with an answer in their first passages."""
    ranks = np.array(
        [
            next((rank for rank, text in enumerate(texts) if answer_spans(text, example)), np.inf)
            for example, texts in zip(examples, passages, strict=True)
        ]
    )
    return {f"recall_at_{depth}": 100 * float((ranks < depth).mean()) for depth in RECALL_DEPTHS}


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def best_text(answers: list[Answer]) -> str:
    return answers[0].text if answers else ""


def _answer_scores(examples: list[Example], answers: list[list[Answer]]) -> dict[str, float]:
    pairs = list(zip(map(best_text, answers), examples, strict=True))
    return {
        "questions": len(pairs),
        "exact_match": 100 * sum(exact_match(*pair) for pair in pairs) / len(pairs),
        "f1": 100 * sum(f1(*pair) for pair in pairs) / len(pairs),
    }
