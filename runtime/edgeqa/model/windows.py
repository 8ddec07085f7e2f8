"""The one definition of what a model sees, for training and for answering alike."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from tokenizers import Encoding, Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from edgeqa.errors import InputError

MAX_QUESTION_TOKENS = 128
MAX_TITLE_TOKENS = 32
_REMEMBERED_WORDS = 100_000  # about 25 MB


@dataclass(frozen=True)
class Layout:
    """A window is: opening, question, separator, [title, closing,] text, closing."""

    opening: list[int]
    separator: list[int]
    closing: list[int]
    max_tokens: int = 384
    overlap: int = 96  # tokens that neighbouring windows share; longer than any answer


@dataclass(frozen=True)
class Window:
    ids: list[int]
    question_end: int  # tokens before this one are of type 0, the rest of type 1
    text_start: int  # ids[text_start : text_start + text_length] are the text's tokens from `skipped` on
    text_length: int
    skipped: int


class Featuriser:
    """Cuts questions and texts into tokens, and tokens into windows."""

    def __init__(self, tokenizer: Tokenizer, layout: Layout) -> None:
        self.layout = layout
        self.tokenizer = tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # a "[SEP]" in a user's text is just text
        self._word_by_word = isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
        self._word_ids = lru_cache(_REMEMBERED_WORDS)(lambda word: tuple(self.tokens(word).ids))

    def tokens(self, text: str) -> Encoding:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def ids(self, text: str) -> list[int]:
        """The same as `tokens(text).ids`, and several times faster where no token can span a space."""
        if not self._word_by_word:
            return list(self.tokens(text).ids)
        return list(chain.from_iterable(map(self._word_ids, text.split(" "))))

    def question(self, question: str) -> list[int]:
        ids = self.ids(question)
        if len(ids) > MAX_QUESTION_TOKENS:
            raise InputError(
                f"the question has {len(ids)} tokens, and the limit is {MAX_QUESTION_TOKENS} "
                "(about 90 words): leave out the preamble"
            )
        return ids

    def windows(self, question: list[int], title: str, text: list[int]) -> list[Window]:
        """Overlapping windows that cover the text; at least one."""
        layout = self.layout
        head = layout.opening + question + layout.separator
        question_end = len(head)
        if title:
            head += self.ids(title)[:MAX_TITLE_TOKENS] + layout.closing
        room = layout.max_tokens - len(head) - len(layout.closing)
        overlap = min(layout.overlap, room // 2)
        windows = []
        for skipped in range(0, max(1, len(text) - overlap), room - overlap):
            part = text[skipped : skipped + room]
            windows.append(Window(head + part + layout.closing, question_end, len(head), len(part), skipped))
        return windows
