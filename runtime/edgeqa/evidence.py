"""Plain checks of a passage and an answer against the question's words."""

import re

from edgeqa.index.analyser import fold
from edgeqa.results import Passage, heading
from edgeqa.stop_words import stop_words

_WORD = re.compile(r"\w+")
_ANSWER_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)*|[^\W\d]+|[$€£¥%+#]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_IDENTIFIER = re.compile(r"(?<![a-z])([a-z]+)-?(\d+(?:\.\d+)*)")
_STOP_WORDS = stop_words("english")
_ARTICLES = ("a", "an", "the")


def answer_key(text: str) -> str:
    """Equal for answers that differ only in case, accents, punctuation or a leading article; 1.5 is not 15."""
    tokens = _ANSWER_TOKEN.findall(_THOUSANDS.sub("", fold(text).replace("−", "-")))
    return " ".join(tokens[1:] if len(tokens) > 1 and tokens[0] in _ARTICLES else tokens)


class QuestionWords:
    def __init__(self, question: str) -> None:
        folded = fold(question)
        self._words = set(_WORD.findall(folded))
        self.stems = sorted({word[: max(4, len(word) - 3)] for word in self._words - _STOP_WORDS})
        self._identifiers = _IDENTIFIER.findall(folded)

    def coverage(self, passage: Passage) -> float:
        """The share of the question's content words that the passage or its heading has."""
        text = _folded(passage)
        return sum(stem in text for stem in self.stems) / max(1, len(self.stems))

    def echo(self, answer: str) -> float:
        """The share of an answer's words that only repeat the question."""
        words = set(_WORD.findall(fold(answer))) - _STOP_WORDS
        return len(words & self._words) / max(1, len(words))

    def names_another(self, passage: Passage) -> bool:
        """Whether the question is about HX-220, say, and the passage about HX-200 alone."""
        if not self._identifiers:
            return False
        text = _folded(passage)
        stated = _IDENTIFIER.findall(text)
        return any(
            (series, number) not in stated
            and f"{series} {number}" not in text
            and any(series == other for other, _ in stated)
            for series, number in self._identifiers
        )


def _folded(passage: Passage) -> str:
    return fold(f"{heading(passage.title, passage.location)} {passage.passage}")
