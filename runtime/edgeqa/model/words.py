"""The featuriser of DrQA's reader: whole words, each with its matches against the question, tags and frequency."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from edgeqa.model.tagging import tagger_named
from edgeqa.model.windows import Featuriser, Window, within_limit

UNKNOWN = ""  # the vocabulary's first word; it pads as well
TAGGED = frozenset({"lemma", "pos", "ner"})  # the features that need spaCy
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|(?:[A-Za-z]\.){2,}|\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|\w+|\S")
_FREQUENCY_SCALE = 10  # a share of a paragraph's tokens is too small a number to survive int8


@dataclass(frozen=True)
class WordLayout:
    features: list[str]  # of "exact", "lemma", "tf", "pos" and "ner", in the order of their columns
    tagger: str = ""  # a spaCy pipeline's name or folder
    tags: dict[str, list[str]] = field(default_factory=dict)  # for "pos" and "ner", the label of each column

    @property
    def width(self) -> int:
        return sum(len(self.tags[name]) if name in self.tags else 1 + (name == "exact") for name in self.features)


class Question(NamedTuple):
    ids: list[int]
    words: set[str]
    lowered: set[str]
    lemmas: set[str]


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)


class Words(Featuriser):
    KIND = "words"
    FILE = "words.txt"
    LONGEST_ANSWER = 15

    def __init__(self, words: list[str], layout: WordLayout) -> None:
        self.layout: WordLayout = layout
        self._ids = {word: id for id, word in enumerate(words)}
        self._tagger = tagger_named(layout.tagger) if TAGGED.intersection(layout.features) else None

    @classmethod
    def parse(cls, vocabulary: str, layout: dict[str, Any]) -> Self:
        return cls(vocabulary.split("\n"), WordLayout(**layout))

    def vocabulary(self) -> str:
        return "\n".join(self._ids)

    def expect(self, texts: Iterable[str]) -> None:
        if self._tagger:
            self._tagger.remember({text: split_words(text) for text in texts})

    def question(self, text: str, clipped: bool = False) -> Question:
        words = within_limit(whole := split_words(text), clipped)
        lemmas = self._tagger.tags(text, whole)["lemma"] if self._tagger and "lemma" in self.layout.features else []
        return Question(self._known(words), set(words), set(map(str.lower, words)), set(lemmas))

    def windows(self, question: Question, title: str, text: str) -> list[Window]:
        """One, however long the text. The paper's reader sees no title."""
        offsets = [token.span() for token in _TOKEN.finditer(text)]
        words = [text[start:end] for start, end in offsets]
        inputs = {"ids": self._known(words), "question": question.ids}
        return [Window(inputs | {"features": self._features(question, text, words)}, 1, offsets)]

    def _known(self, words: list[str]) -> list[int]:
        """At least one id, since a network cannot read nothing."""
        find = self._ids.get
        return [find(word) or find(word.lower(), 0) for word in words] or [0]

    def _features(self, question: Question, text: str, words: list[str]) -> np.ndarray:
        """(tokens, width) float32."""
        table = np.zeros((len(words) or 1, self.layout.width), np.float32)
        columns, lowered = iter(table[: len(words)].T), list(map(str.lower, words))
        tags = self._tagger.tags(text, words) if self._tagger else {}
        for name in self.layout.features:
            if name == "exact":
                next(columns)[:] = list(map(question.words.__contains__, words))
                next(columns)[:] = list(map(question.lowered.__contains__, lowered))
            elif name == "lemma":
                next(columns)[:] = list(map(question.lemmas.__contains__, tags["lemma"]))
            elif name == "tf":
                counts = Counter(lowered)
                next(columns)[:] = [_FREQUENCY_SCALE * counts[word] / len(words) for word in lowered]
            else:
                by_label = {label: next(columns) for label in self.layout.tags[name]}
                for row, label in enumerate(tags[name]):
                    if label in by_label:
                        by_label[label][row] = 1
        return table
