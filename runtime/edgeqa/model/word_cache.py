"""BERT's kind of tokenising, word by word: no token spans a space, so each word need be tokenised only once."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from tokenizers import Tokenizer
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

_REMEMBERED_WORDS = 100_000  # about 25 MB
_ASCII_PIECE = re.compile(r"[A-Za-z0-9]+|.")


def goes_word_by_word(tokenizer: Tokenizer) -> bool:
    return (
        isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
        and isinstance(tokenizer.normalizer, BertNormalizer)
        and all(token.special for token in tokenizer.get_added_tokens_decoder().values())
    )


class WordIds(dict[str, tuple[int, ...]]):
    """The ids of each word, worked out when it is first asked for."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._pieces = tokenizer, tokenizer.model.tokenize
        self._case = str.lower if tokenizer.normalizer.lowercase else str

    def __missing__(self, word: str) -> tuple[int, ...]:
        if word.isascii() and word.isprintable():  # it needs no normalising, which is most of what `encode` costs
            ids = tuple([token.id for part in _ASCII_PIECE.findall(self._case(word)) for token in self._pieces(part)])
        else:
            ids = tuple(self._tokenizer.encode(word, add_special_tokens=False).ids)
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        self[word] = ids
        return ids

    def offsets(self, text: str) -> "Offsets":
        words = text.split(" ")
        firsts = list(accumulate(map(len, map(self.__getitem__, words)), initial=0))
        return Offsets(self._tokenizer, words, firsts, range(firsts[-1]))


@dataclass(frozen=True)
class Offsets(Sequence[tuple[int, int]]):
    """The characters of each token, found when asked for: decoding needs only the ends of a few spans."""

    tokenizer: Tokenizer
    words: list[str]
    firsts: list[int]  # each word's first token
    tokens: range

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        whole = self.tokenizer.encode(" ".join(self.words), add_special_tokens=False)
        return iter(whole.offsets[self.tokens.start : self.tokens.stop])

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return replace(self, tokens=self.tokens[at])
        word = bisect_right(self.firsts, token := self.tokens[at]) - 1
        start, end = self.tokenizer.encode(self.words[word], add_special_tokens=False).offsets[
            token - self.firsts[word]
        ]
        before = word + sum(map(len, self.words[:word]))
        return before + start, before + end
