"""Distant supervision: bare questions and answers into training data, by way of an index."""

import re
from dataclasses import replace
from itertools import pairwise

from edgeqa.errors import InputError
from edgeqa.headings import heading
from edgeqa.index.analyser import fold
from edgeqa.library import Library
from edgeqa.presets import PRESETS
from edgeqa.results import Hit
from edgeqa.stop_words import stop_words
from edgeqa_export.answers import answer_spans
from edgeqa_export.datasets import Context, Example

_POSITIVES = 5
_NEGATIVES = 10
_WINDOW = 20  # tokens on either side of a match
_LENGTHS = range(25, 1501)  # characters
_WORD = re.compile(r"\w+")
_STOP_WORDS = stop_words("english")


def supervise(library: Library, example: Example) -> Example | None:
    """The question with passages that answer it, best first, then passages that do not; None if none answers.

    A question that has its own paragraph keeps it as the only answer, and gains what search confuses it with.
    """
    asked = _grams(_WORD.findall(fold(example.question)))
    names = {fold(word) for word in _WORD.findall(example.question)[1:] if word[0].isupper()} - _STOP_WORDS
    positives, negatives = [], []
    for hit in _as_read(library, example.question):
        context = Context(heading(hit), hit.passage)
        spans = answer_spans(hit.passage, example)
        if not spans:
            if not any(hit.passage[:60] in own.text or own.text[:60] in hit.passage for own in example.contexts):
                negatives.append(context)
        elif not example.article and len(hit.passage) in _LENGTHS:
            folded = fold(f"{context.title} {context.text}")
            overlaps = [len(asked & _around(context, span)) for span in spans]
            if max(overlaps) and all(name in folded for name in names):
                kept = [span for span, overlap in zip(spans, overlaps, strict=True) if overlap]
                positives.append((max(overlaps), replace(context, spans=kept)))
    positives.sort(key=lambda positive: -positive[0])
    found = example.contexts[:1] if example.article else [context for _, context in positives[:_POSITIVES]]
    return replace(example, contexts=found + negatives[:_NEGATIVES]) if found else None


def _as_read(library: Library, question: str) -> list[Hit]:
    """In the order in which a reader meets them, so that the first negatives are the ones that could fool it."""
    hits = library.retrieve(question, PRESETS["balanced"])[0]
    try:
        return [hit for hit, _ in library.reader.rank(question, hits)]
    except InputError:  # the question is not for this ranker, but may be for the model that is to be trained
        return hits


def _around(context: Context, span: tuple[int, int]) -> set[tuple[str, ...]]:
    """The heading counts as near, since a passage seldom repeats its subject's name."""
    before, after = (_WORD.findall(fold(part)) for part in (context.text[: span[0]], context.text[span[1] :]))
    return _grams(before[-_WINDOW:]) | _grams(after[:_WINDOW]) | _grams(_WORD.findall(fold(context.title)))


def _grams(words: list[str]) -> set[tuple[str, ...]]:
    grams: list[tuple[str, ...]] = [*((word,) for word in words), *pairwise(words)]
    return {gram for gram in grams if not _STOP_WORDS.issuperset(gram)}
