"""Choosing where to look in a text that has no index."""

from collections import Counter

from edgeqa.evidence import QuestionWords
from edgeqa.index.analyser import fold
from edgeqa.index.weights import idf
from edgeqa.passages import passage_spans
from edgeqa.results import Hit, clean_text

_READ_WHOLE = 3000  # characters; about two windows


def likely_passages(question: QuestionWords, text: str, count: int) -> list[Hit]:
    """Those with the rarest of the question's words, best first."""
    spans = [(0, len(text))] if len(text) <= _READ_WHOLE else list(passage_spans(text))
    present = []
    for start, end in spans:
        folded = fold(text[start:end])
        present.append([stem for stem in question.stems if stem in folded])
    holding = Counter(stem for stems in present for stem in stems)
    scores = [1 + sum(idf(len(spans), holding[stem]) for stem in stems) for stems in present]
    best = sorted(range(len(spans)), key=lambda i: -scores[i])[:count]
    return [Hit(passage=clean_text(text[slice(*spans[i])]), passage_offset=spans[i][0], score=scores[i]) for i in best]
