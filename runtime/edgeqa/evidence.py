"""Plain checks of a passage and an answer against the question's words."""

import re

from edgeqa.headings import heading
from edgeqa.index.analyser import fold
from edgeqa.results import Passage
from edgeqa.sentences import sentence_spans
from edgeqa.stop_words import stop_words

_WORD = re.compile(r"\w+")
_ANSWER_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)*|[^\W\d]+|[$€£¥%+#]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_NUMBERED = re.compile(r"(?<![a-z])([a-z]+)[- ]?(\d+(?:\.\d+)*)")
_LIST = 3  # numbered things of one kind in a passage; with so many, each sentence is about its own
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
        self._numbered = {pair for pair in _NUMBERED.findall(folded) if pair[0] not in _STOP_WORDS}
        self._kinds = {kind for kind, _ in self._numbered}
        self._stated: dict[Passage, set[tuple[str, str]]] = {}  # a passage is checked for each of its spans

    def coverage(self, passage: Passage) -> float:
        """The share of the question's content words that the passage or its heading has."""
        text = _folded(passage)
        return sum(stem in text for stem in self.stems) / max(1, len(self.stems))

    def echo(self, answer: str) -> float:
        """The share of an answer's words that only repeat the question."""
        words = set(_WORD.findall(fold(answer))) - _STOP_WORDS
        return len(words & self._words) / max(1, len(words))

    def names_another(self, passage: Passage, at: int | None = None) -> bool:
        """Whether the question is about HX-220 or crate 7, say, and the passage, at this offset, about another."""
        if not self._numbered:
            return False
        if passage not in self._stated:
            self._stated[passage] = set(_NUMBERED.findall(_folded(passage)))
        stated = self._stated[passage]
        if at is not None and sum(kind in self._kinds for kind, _ in stated) >= _LIST and not self._misses(stated):
            sentence = next(passage.passage[a:b] for a, b in sentence_spans(passage.passage) if at < b)
            stated = set(_NUMBERED.findall(fold(f"{heading(passage)}\n{sentence}")))
        return self._misses(stated)

    def _misses(self, stated: set[tuple[str, str]]) -> bool:
        unmatched = self._kinds - {kind for kind, _ in self._numbered & stated}
        return any(kind in unmatched for kind, _ in stated)


def _folded(passage: Passage) -> str:
    return fold(f"{heading(passage)} {passage.passage}")
