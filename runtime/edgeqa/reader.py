"""A question and passages into answers: rank, read, merge."""

import os
import sys
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Self

from edgeqa.blend import UNCALIBRATED, Candidate, merge, weighted
from edgeqa.errors import InputError, ModelError
from edgeqa.evidence import QuestionWords, answer_key
from edgeqa.long_text import likely_passages
from edgeqa.model.loaded import Model
from edgeqa.model.manifest import SHIPPED_MODEL
from edgeqa.model.workers import Workers
from edgeqa.presets import Preset, preset_named
from edgeqa.results import Answer, Hit, clean_text

_SPANS = 4  # from each window
_SPANS_FOR_A_LIST = 200  # when only listed answers count, they may lie far down
_READING_ORDER = {"ranker": 1.0, "search": 8.0}  # "search" runs from -1, no match, to 0, the best one
_WITHOUT_RANKER = 2  # times as many passages are read by a model that has no ranker to choose them


class Reader:
    """Finds answers in text that it is given. Safe to share between threads.

    `model` is a folder made by `edgeqa export`; by default, the shipped one. `device` is "auto", "cpu" or
    "cuda". `threads` limits the cores used.
    """

    _MODEL = Model  # benchmarks put PyTorch in its place

    def __init__(
        self, model: str | os.PathLike[str] | None = None, device: str = "auto", threads: int | None = None
    ) -> None:
        self.workers = Workers(threads)
        folder = Path(model).expanduser() if model else SHIPPED_MODEL
        self._loaded: Model | None = self._MODEL(folder, device, self.workers)
        self.device = self._loaded.device
        self.calibrated = self._loaded.manifest.calibration is not None
        self.calibration = self._loaded.manifest.calibration or UNCALIBRATED[self._loaded.manifest.featuriser]

    def read(
        self,
        question: str,
        text: str,
        top_k: int = 1,
        *,
        preset: str = "balanced",
        min_confidence: float | None = None,
        candidates: Collection[str] | None = None,
    ) -> list[Answer]:
        """Answers from a text of any length, best first; none if the text does not seem to hold one."""
        depth = preset_named(preset)
        hits = likely_passages(QuestionWords(question), text, 2 * depth.ranked)
        return self.answer(question, hits, top_k, depth, min_confidence, candidates)

    def answer(
        self,
        question: str,
        hits: Sequence[Hit],
        top_k: int,
        preset: Preset,
        min_confidence: float | None = None,
        candidates: Collection[str] | None = None,
    ) -> list[Answer]:
        """Answers from passages that a search has scored."""
        threshold = self.calibration.threshold if min_confidence is None else min_confidence
        if top_k < 1 or not 0 <= threshold <= 1:
            raise InputError(f"top_k must be at least 1 and min_confidence from 0 to 1, not {top_k} and {threshold}")
        merged = merge(self.gather(question, hits, preset, candidates), self.calibration.blend)
        answers, ceiling = [], 1.0
        for one in islice(merged, min(top_k, sys.maxsize)):
            ceiling = min(ceiling, one.confidence(self.calibration))  # so that the order is also by confidence
            if ceiling >= threshold:
                answers.append(one.answer(ceiling))
        return answers

    def rank(self, question: str, hits: Sequence[Hit]) -> list[tuple[Hit, dict[str, float]]]:
        """The hits in the order in which they are read, each with what the ranker and the search make of it."""
        return self._ranked(self._model.question(clean_text(question)), QuestionWords(question), hits)

    def _ranked(self, tokens: Any, words: QuestionWords, hits: Sequence[Hit]) -> list[tuple[Hit, dict[str, float]]]:
        scored = [
            (hit, {"ranker": logit, "search": hit.score / hits[0].score - 1})
            for hit, logit in zip(hits, self._model.rank(tokens, hits), strict=True)
        ]
        return sorted(scored, key=lambda pair: (words.names_another(pair[0]), -weighted(pair[1], _READING_ORDER)))

    def gather(
        self, question: str, hits: Sequence[Hit], preset: Preset, listed: Collection[str] | None = None
    ) -> list[Candidate]:
        """Ranks the hits, and reads the best until an answer is certain enough or the preset's depth is spent."""
        model = self._model
        tokens, words = model.question(clean_text(question)), QuestionWords(question)
        if not any(character.isalnum() for character in question):
            return []
        keys = None if listed is None else _keys(frozenset(listed))
        order = self._ranked(tokens, words, hits)[: preset.read * (1 if model.manifest.ranker else _WITHOUT_RANKER)]
        found: list[Candidate] = []
        for first in range(0, len(order), preset.at_once):
            chosen = order[first : first + preset.at_once]
            readings = model.read(tokens, [hit for hit, _ in chosen], _SPANS if keys is None else _SPANS_FOR_A_LIST)
            for (hit, scores), spans in zip(chosen, readings, strict=True):
                shared = scores | {"coverage": words.coverage(hit)}
                for (start, end, logit, share), relevance in spans:
                    text = hit.passage[start:end]
                    if keys is None or answer_key(text) in keys:
                        own = {"span": logit, "share": share, "relevance": relevance, "echo": words.echo(text)}
                        found.append(Candidate(hit, start, end, shared | own, words.names_another(hit, start)))
            if self.calibrated and found and first + preset.at_once < len(order):
                best = next(merge(found, self.calibration.blend))
                if best.confidence(self.calibration) >= preset.enough:
                    break
        return found

    @property
    def _model(self) -> Model:
        if (model := self._loaded) is None:
            raise ModelError("this reader has been closed")
        return model

    def close(self) -> None:
        self.workers.close()
        self._loaded = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@lru_cache(maxsize=2)
def _keys(answers: frozenset[str]) -> frozenset[str]:
    return frozenset(map(answer_key, answers))
