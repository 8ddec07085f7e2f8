"""Where a text is cut into passages."""

import re
from collections.abc import Iterator

from edgeqa.sentences import SENTENCE_GAP

SHORTEST = 300  # characters; a shorter paragraph joins the next, since alone it lacks context
LONGEST = 1100  # longer passages find more answers, and each takes longer to read
_OVERLAP = 200  # only where a cut must fall inside a sentence; longer than any answer

_PARAGRAPH_GAP = re.compile(r"\n[^\S\n]*\n\s*")
_LINE_GAP = re.compile(r"\n\s*")
_WORD_GAP = re.compile(r"\s+")


def passage_spans(text: str) -> Iterator[tuple[int, int]]:
    """Character ranges that cover the text, each with the white space that follows it."""
    start = 0
    while start < len(text):
        gap = _PARAGRAPH_GAP.search(text, start + SHORTEST, start + LONGEST)
        if gap is None and len(text) - start <= LONGEST:
            yield start, len(text)
            return
        if gap is None:  # a long paragraph: cut it into even parts
            ahead = text.find("\n\n", start + LONGEST, start + 2 * LONGEST)
            middle = start + min(((ahead if ahead > 0 else len(text)) - start) * 2 // 5, LONGEST * 3 // 5)
            gap = (
                SENTENCE_GAP.search(text, middle, start + LONGEST)
                or _LINE_GAP.search(text, middle, start + LONGEST)
                or SENTENCE_GAP.search(text, start + SHORTEST // 3, start + LONGEST)
            )
        end = following = gap.end() if gap else _word_end(text, start + LONGEST - _OVERLAP // 2)
        if gap is None:
            following = _word_end(text, end - _OVERLAP - _OVERLAP // 2)
        yield start, end
        start = following


def _word_end(text: str, position: int) -> int:
    gap = _WORD_GAP.search(text, position, position + _OVERLAP // 2)
    return gap.end() if gap else position
