"""Start and end logits into character spans."""

import re
from typing import NamedTuple

import numpy as np

from edgeqa.model.windows import Window

_ENDS_TRIED = 12

# What an answer must not cut through: a word in a spaced script with its accents, or a signed number.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\U0003ffff]"
_INSIDE = re.compile(
    rf"(?<={_LETTER})(?={_LETTER})|(?=[\u0300-\u036f])|(?<=[\u0300-\u036f])(?={_LETTER})"
    r"|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)|(?<=[\s(][-−])(?=\d)"
)

# Nor between a common noun and the number that ends its clause, as in "shed 21".
_LABEL = re.compile(r"\b[a-z]{3,} \d+(?=[.,;](?!\d)|\s*$)")

# An answer does not run on from one record or paragraph into the next.
_LINE_ENDS_SENTENCE = re.compile(r"[.!?][^\S\n]*\n")


class Span(NamedTuple):
    start: int
    end: int
    logit: float  # against "no answer", which is 0; comparable across passages
    share: float  # the log of its probability within its window


def window_spans(logits: np.ndarray, window: Window, text: str, count: int, longest: int) -> list[Span]:
    """The best spans of a window, best first. `logits` is (tokens, 2), and `longest` counts tokens."""
    if not window.offsets:
        return []
    starts, ends = (logits[window.text_start : window.text_end] - logits[0]).T
    tried = max(_ENDS_TRIED, count // 4)
    firsts, lasts = (-starts).argsort()[:tried], (-ends).argsort()[:tried]
    gaps = lasts - firsts[:, None]
    rows, columns = ((gaps >= 0) & (gaps < longest)).nonzero()
    firsts, lasts = np.append(firsts[rows], firsts[0]), np.append(lasts[columns], firsts[0])
    scores = starts[firsts] + ends[lasts]
    total = float(np.logaddexp.reduce(starts) + np.logaddexp.reduce(ends))
    best = (-scores).argsort()
    spans: list[Span] = []
    for first, last, score in zip(firsts[best].tolist(), lasts[best].tolist(), scores[best].tolist(), strict=True):
        start, end = _whole_words(text, window.offsets[first][0], window.offsets[last][1])
        if any(map(str.isalnum, text[start:end])) and not _LINE_ENDS_SENTENCE.search(text, start, end):
            spans.append(Span(start, end, score, score - total))
            if len(spans) == count:
                break
    return spans


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start].isspace():
        start += 1
    while start > 0 and _INSIDE.match(text, start):
        start -= 1
    while _INSIDE.match(text, end):
        end += 1
    if text[end : end + 1] == " " and (label := _LABEL.match(text, max(start, text.rfind(" ", start, end) + 1))):
        end = label.end()
    return start, end
