"""Mending text that was broken into lines for a page or a screen."""

import re
from collections.abc import Callable
from functools import cache

# A line goes on if the next starts in lower case, or if it is long and stops in the middle of a sentence.
_WRAP = re.compile(r"\n(?:(?<=[^\n]{20}\n)[ \t]*(?=[a-zà-ÿ(“\"])|(?<=[^\n]{50}[a-z,]\n)(?=\w))")
_BROKEN_WORD = re.compile(r"-\n(?<=[^\W\d]-\n)[ \t]*(?=([^\W\d]+))")
_LAST_WORD = re.compile(r"\w+$")


def mend(text: str, vocabulary: Callable[[], set[str]] | None = None) -> str:
    """`vocabulary` gives the document's words, which say whether a hyphen at a line end belongs to its word."""
    vocabulary = vocabulary or cache(lambda: words_of(text))

    def rejoined(broken: re.Match[str]) -> str:
        words = vocabulary()
        before = _LAST_WORD.search(text, max(0, broken.start() - 40), broken.start())
        first, second = before[0].lower() if before else "", broken[1]
        if first + second.lower() in words:
            return ""
        compound = f"{first}-{second}" in words or (min(len(first), len(second)) > 3 and {first, second} <= words)
        return "-" if compound or second[0].isupper() else ""

    return _WRAP.sub(" ", _BROKEN_WORD.sub(rejoined, text))


def words_of(text: str) -> set[str]:
    """Whole words only: not the halves of broken ones."""
    return {word.strip('.,;:!?()"“”') for word in set(text.lower().replace("-\n", "\0").split())}
