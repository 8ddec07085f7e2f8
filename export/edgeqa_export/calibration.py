"""Fitting a model's blend and confidence to questions with known answers."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, special

from edgeqa.blend import Candidate, Merged, merge
from edgeqa.errors import InputError
from edgeqa.library import Library
from edgeqa.model.manifest import Calibration, ModelManifest
from edgeqa.presets import PRESETS
from edgeqa.reader import Reader
from edgeqa.results import Hit
from edgeqa_export.answers import exact_match, f1
from edgeqa_export.datasets import Example

_KEPT = 0.88  # the share of right answers that the threshold lets through
_CLOSE_ENOUGH = 0.66  # F1
# Every other feature may only speak for an answer. A wrong sign can fit one data set, and misleads on the next.
_SIGNS = {"echo": (None, 0), "bias": (None, None)}
_RIDGE = 1e-3
_FEWEST = 30  # questions


def calibrate(folder: Path, examples: list[Example], reader: Reader, library: Library | None) -> Calibration:
    """Asks the library, or else reads each question's own passages, and stores the result in the model.

    A library is also asked each question of an article without that article, so that the model meets the case
    of a library that does not hold the answer.
    """
    depth = replace(PRESETS["balanced"], enough=1.1)  # stopping early would depend on the calibration itself

    def gathered(example: Example) -> list[list[Candidate]]:
        if library is None:
            passages = [
                Hit(passage=c.text, title=c.title, document_id=str(i), score=1) for i, c in enumerate(example.contexts)
            ]
            return [reader.gather(example.question, passages, depth)]
        hits, deep = library.retrieve(example.question, depth, spare=3 * depth.ranked)
        asked = [hits, [hit for hit in hits if hit.title != example.article]] if example.article else [hits]
        return [reader.gather(example.question, passages[: deep.ranked], deep) for passages in asked]

    found = zip(examples, reader.workers.map(gathered, examples), strict=True)
    cases = [(example, candidates) for example, both in found for candidates in both if candidates]
    right = [np.array([exact_match(c.text, example) for c in candidates]) for example, candidates in cases]
    if sum(marks.any() for marks in right) < _FEWEST:
        hint = "" if library else "; questions without passages need --index"
        raise InputError(f"calibrating needs at least {_FEWEST} questions whose answer the model finds{hint}")
    blend = _fit_blend(
        [(candidates, marks) for (_, candidates), marks in zip(cases, right, strict=True) if marks.any()]
    )
    best = [next(merge(candidates, blend)) for _, candidates in cases]
    correct = np.array([_counts(one.best.text, example) for one, (example, _) in zip(best, cases, strict=True)])
    calibration = Calibration(blend, _fit_confidence(best, correct), 0, len(examples))
    confidences = np.array([one.confidence(calibration) for one in best])
    # A question that was written for a paragraph is known to be answerable. Others are often right by luck.
    sure = correct & [bool(example.article) for example, _ in cases]
    threshold = np.quantile(confidences[sure if sure.sum() >= _FEWEST else correct], 1 - _KEPT)
    calibration = replace(calibration, threshold=round(float(threshold), 3))
    replace(ModelManifest.load(folder), calibration=calibration).save(folder)
    return calibration


def _counts(answer: str, example: Example) -> bool:
    """Where one person has marked a span in a paragraph, another would often take a word more or less."""
    marked_once = bool(example.article) and len(example.answers) == 1
    return exact_match(answer, example) or (marked_once and f1(answer, example) >= _CLOSE_ENOUGH)


def _fit_blend(cases: list[tuple[list[Candidate], np.ndarray]]) -> dict[str, float]:
    """A softmax over each question's candidates, which should put its mass on the right ones."""
    rows = [candidate.features for candidates, _ in cases for candidate in candidates]
    sizes = [len(marks) for _, marks in cases]
    starts, right = np.cumsum([0, *sizes[:-1]]), np.concatenate([marks for _, marks in cases])

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        kept = np.where(right, scores, -np.inf)
        everything, wanted = (np.logaddexp.reduceat(values, starts) for values in (scores, kept))
        slope = np.exp(scores - np.repeat(everything, sizes)) - np.exp(kept - np.repeat(wanted, sizes))
        return float(np.mean(everything - wanted)), slope / len(cases)

    return _fit(rows, loss)


def _fit_confidence(best: list[Merged], correct: np.ndarray) -> dict[str, float]:
    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        return float(np.mean(np.logaddexp(0, logits) - correct * logits)), (special.expit(logits) - correct) / len(best)

    return _fit([one.features for one in best], loss)


def _fit(rows: list[dict[str, float]], loss: Callable[[np.ndarray], tuple[float, np.ndarray]]) -> dict[str, float]:
    """Weights for named features. `loss` takes each row's weighted sum, and gives its value and slopes."""
    names = list(rows[0])
    features = np.array([[row[name] for name in names] for row in rows])

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = loss(features @ weights)
        return value + _RIDGE * weights @ weights / 2, slopes @ features + _RIDGE * weights

    bounds = [_SIGNS.get(name, (0, None)) for name in names]
    fitted = optimize.minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 4) for name, weight in zip(names, fitted, strict=True)}
