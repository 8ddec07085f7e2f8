"""The featuriser of transformers: question and passage as one row of word pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Self

from tokenizers import Encoding, Tokenizer

from edgeqa.model.windows import Featuriser, Window, within_limit
from edgeqa.model.word_cache import WordIds, goes_word_by_word

MATCHED = 2  # added to the type of a token that both question and passage have
_MAX_TITLE_TOKENS = 32


@dataclass(frozen=True)
class Layout:
    """A window is: opening, question, separator, [title, closing,] text, closing.

    Tokens up to the separator's end are of type 0, and the rest of type 1.
    """

    opening: list[int]
    separator: list[int]
    closing: list[int]
    max_tokens: int = 384
    overlap: int = 96  # tokens that neighbouring windows share; longer than any answer
    marks_matches: bool = False


class Pieces(Featuriser):
    KIND = "tokenizers"
    FILE = "tokenizer.json"
    LONGEST_ANSWER = 30

    def __init__(self, tokenizer: Tokenizer, layout: Layout) -> None:
        self.layout: Layout = layout
        self.tokenizer = tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # a "[SEP]" in a user's text is just text
        self._word_ids = WordIds(tokenizer) if goes_word_by_word(tokenizer) else None

    @classmethod
    def parse(cls, vocabulary: str, layout: dict[str, Any]) -> Self:
        return cls(Tokenizer.from_str(vocabulary), Layout(**layout))

    def vocabulary(self) -> str:
        return str(self.tokenizer.to_str())

    def tokens(self, text: str) -> Encoding:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def ids(self, text: str) -> list[int]:
        """The same as `tokens(text).ids`, and several times faster where no token can span a space."""
        if self._word_ids is None:
            return list(self.tokens(text).ids)
        return list(chain.from_iterable(map(self._word_ids.__getitem__, text.split(" "))))

    def question(self, text: str, clipped: bool = False) -> list[int]:
        return within_limit(self.ids(text), clipped)

    def windows(self, question: list[int], title: str, text: str) -> list[Window]:
        if self._word_ids is not None:
            return self._cut(question, title, self.ids(text), self._word_ids.offsets(text))
        tokens = self.tokens(text)
        return self._cut(question, title, tokens.ids, tokens.offsets)

    def opening(self, question: list[int], title: str, text: str) -> Window:
        return self._cut(question, title, self.ids(text), ())[0]

    def _cut(self, question: list[int], title: str, ids: list[int], offsets: Sequence[tuple[int, int]]) -> list[Window]:
        layout = self.layout
        asked = layout.opening + question + layout.separator
        above = self.ids(title)[:_MAX_TITLE_TOKENS] + layout.closing if title else []
        start = len(asked) + len(above)
        room = layout.max_tokens - start - len(layout.closing)
        overlap = min(layout.overlap, room // 2)
        windows = []
        for first in range(0, max(1, len(ids) - overlap), room - overlap):
            passage = above + ids[first : first + room] + layout.closing
            inputs = {"ids": asked + passage, "types": self._types(asked, passage)}
            windows.append(Window(inputs, start, offsets[first : first + room]))
        return windows

    def _types(self, question: list[int], passage: list[int]) -> list[int]:
        if not self.layout.marks_matches:
            return [0] * len(question) + [1] * len(passage)
        shared = dict.fromkeys(set(question).intersection(passage), 1 + MATCHED)
        return [MATCHED * (token in shared) for token in question] + list(map(shared.get, passage, repeat(1)))
