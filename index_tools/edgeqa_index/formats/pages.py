"""The text of printed pages into prose: without running heads, and with lines joined into paragraphs."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise

from edgeqa.documents import Section
from edgeqa.sentences import SENTENCE_GAP
from edgeqa_index.formats.wrapping import mend, words_of

_EDGE = 2  # lines at the top, and at the bottom, that may be running heads
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_NUMBER_AT_AN_END = re.compile(r"^\d{1,5}\b|\b\d{1,5}(?=(?: ?(?:of|/) ?\d+)?$)")
_FULL_LINE = 0.85  # of a typical long line; a shorter one ends its paragraph, unless the next plainly goes on
_LONGEST_CARRY = 400  # characters


def page_sections(pages: list[str]) -> list[Section]:
    """A sentence that runs over a page's end is kept whole, on the page where it starts."""
    vocabulary = cache(lambda: words_of("\n".join(pages)))
    texts = [_paragraphs(lines) for lines in _without_running_heads(pages)]
    for number in range(1, len(texts)):
        before, text = texts[number - 1], texts[number]
        if before and text[:1].islower() and before[-1] not in ".!?":
            gap = SENTENCE_GAP.search(text, 0, _LONGEST_CARRY)
            if end := gap.end() if gap else len(text) * (len(text) < _LONGEST_CARRY):
                texts[number - 1], texts[number] = f"{before}\n{text[:end].rstrip()}", text[end:]
    return [Section(mend(text, vocabulary), f"page {number}") for number, text in enumerate(texts, 1)]


def _without_running_heads(pages: list[str]) -> list[list[str]]:
    """A repeated head is kept the first time, since it may be all that names the document."""
    split = [[line for line in map(str.strip, page.split("\n")) if line] for page in pages]
    keys = [
        {at: _head_key(lines[at], page) for at in {*range(len(lines))[:_EDGE], *range(len(lines))[-_EDGE:]}}
        for page, lines in enumerate(split)
    ]
    uses = Counter(key for edges in keys for key in set(edges.values()))
    seen = set()
    for lines, edges in zip(split, keys, strict=True):
        for at, key in sorted(edges.items(), reverse=True):
            running = uses[key] >= max(2, min(4, len(pages) * 0.4))
            if running and (key in seen or _PAGE_NUMBER.fullmatch(lines[at])):
                del lines[at]
            seen.add(key)
    return split


def _head_key(line: str, page: int) -> str:
    """The same for lines that differ only in a number that counts with the pages."""
    return _NUMBER_AT_AN_END.sub(lambda number: f"#{int(number[0]) - page}", line, count=1)


def _paragraphs(lines: list[str]) -> str:
    if not lines:
        return ""
    full = _FULL_LINE * max(40, sorted(map(len, lines))[len(lines) * 3 // 4])
    parts: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if line[-1] == "-" or (line[-1] in ".!?" and len(line) >= full):
            parts += line, "\n"
        else:
            parts += line, " " if len(line) >= full or following[:1].islower() or line[-1] == "," else "\n\n"
    return "".join(parts).rstrip()
