"""Scores from search, ranker and reader into one order of answers, each with a confidence.

Both steps are linear in named features. `edgeqa calibrate` fits the weights, from these same features.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from edgeqa.evidence import answer_key
from edgeqa.model.manifest import Calibration
from edgeqa.model.pieces import Pieces
from edgeqa.model.words import Words
from edgeqa.results import Answer, Passage

UNCALIBRATED = {
    Pieces.KIND: Calibration(
        blend={"span": 0.5, "relevance": 0.5, "ranker": 0.5, "search": 4.0, "echo": -2.0},
        confidence={"span": 0.25, "lead": 1.0},
        threshold=0.1,
    ),
    # The paper compares unnormalised span scores. They have no zero, so only differences can give a confidence.
    Words.KIND: Calibration(blend={"span": 1.0}, confidence={"share": 1.0, "lead": 1.0, "bias": 1.5}, threshold=0.1),
}
_WRONG_SUBJECT = 8.0  # logits lost by a passage about another model number than the one asked for


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    start: int
    end: int
    features: dict[str, float]
    wrong_subject: bool

    @property
    def text(self) -> str:
        return self.passage.passage[self.start : self.end]

    def overlaps(self, other: "Candidate") -> bool:
        shift = other.passage.passage_offset - self.passage.passage_offset
        same = self.passage.document_id == other.passage.document_id
        return same and self.start < other.end + shift and other.start + shift < self.end


@dataclass(frozen=True)
class Merged:
    """Equal answers as one. No feature of its confidence depends on the size of the library."""

    best: Candidate
    features: dict[str, float]

    def confidence(self, calibration: Calibration) -> float:
        logit = weighted(self.features, calibration.confidence) - _WRONG_SUBJECT * self.best.wrong_subject
        return 1 / (1 + math.exp(min(-logit, 50)))

    def answer(self, confidence: float) -> Answer:
        best = self.best
        place = {name: getattr(best.passage, name) for name in Passage.__dataclass_fields__}
        return Answer(**place, text=best.text, confidence=confidence, start=best.start, end=best.end)


def weighted(features: dict[str, float], weights: dict[str, float]) -> float:
    return sum(features[name] * weight for name, weight in weights.items())


def merge(candidates: list[Candidate], blend: dict[str, float]) -> Iterator[Merged]:
    """Distinct answers, best first. One that overlaps a better one in its document is left out."""
    scored = [(weighted(c.features, blend) - _WRONG_SUBJECT * c.wrong_subject, c) for c in candidates]
    scored.sort(key=lambda pair: -pair[0])
    equal: dict[str, list[tuple[float, Candidate]]] = {}
    for score, candidate in scored:
        group = equal.setdefault(answer_key(candidate.text), [])
        group.append((math.exp(max(score - scored[0][0], -50)), candidate))
    groups = sorted(((sum(mass for mass, _ in group), group) for group in equal.values()), key=lambda g: -g[0])
    total = sum(mass for mass, _ in groups)
    given: list[Candidate] = []
    for mass, group in groups:
        best = group[0][1]
        if any(map(best.overlaps, given)):
            continue
        support = len({candidate.passage for _, candidate in group})
        features = best.features | {"lead": math.log(mass / total), "support": math.log(support), "bias": 1.0}
        given.append(best)
        yield Merged(best, features)
