"""What a model sees, for training and for answering alike: windows, which a featuriser cuts from text."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from edgeqa.errors import InputError

MAX_QUESTION_TOKENS = 128

Token = TypeVar("Token")


@dataclass(frozen=True)
class Window:
    """Row 0 of its logits stands for "no answer"; the text's tokens have the rows from `text_start` on."""

    inputs: dict[str, Any]  # by the graph's names: a list of integers, or a float32 array, with a row for each token
    text_start: int
    offsets: Sequence[tuple[int, int]]  # the characters of each of the text's tokens

    @property
    def text_end(self) -> int:
        return self.text_start + len(self.offsets)


class Featuriser(ABC):
    """One for each kind of network. Its vocabulary and its layout, a dataclass, are all that it is made of."""

    KIND: ClassVar[str]  # its name in a manifest
    FILE: ClassVar[str]  # holds its vocabulary in a model folder
    LONGEST_ANSWER: ClassVar[int]  # tokens
    layout: Any

    @classmethod
    @abstractmethod
    def parse(cls, vocabulary: str, layout: dict[str, Any]) -> Self: ...

    @abstractmethod
    def vocabulary(self) -> str: ...

    @abstractmethod
    def question(self, text: str, clipped: bool = False) -> Any:
        """What `windows` takes. One that is too long is refused, unless it may be `clipped`."""

    @abstractmethod
    def windows(self, question: Any, title: str, text: str) -> list[Window]:
        """Windows that cover the text; at least one."""

    def opening(self, question: Any, title: str, text: str) -> Window:
        """The first window, for ranking, which needs no offsets."""
        return self.windows(question, title, text)[0]

    def expect(self, texts: Iterable[str]) -> None:  # noqa: B027 (most have nothing to do)
        """Told what will be asked for again and again, it may do slow work once."""


def within_limit(question: list[Token], clipped: bool) -> list[Token]:
    if len(question) > MAX_QUESTION_TOKENS and not clipped:
        raise InputError(
            f"the question has {len(question)} tokens, and the limit is {MAX_QUESTION_TOKENS} "
            "(about 90 words): leave out the preamble"
        )
    return question[:MAX_QUESTION_TOKENS]


def stacked(windows: list[Window]) -> dict[str, np.ndarray]:
    """Each input as (windows, longest, ...), padded with zeros, and the true lengths of ids and of questions."""
    arrays = {}
    for name, first in windows[0].inputs.items():
        rows = [window.inputs[name] for window in windows]
        kind, width = (first.dtype, first.shape[1:]) if isinstance(first, np.ndarray) else (np.int32, ())
        arrays[name] = np.zeros((len(rows), max(map(len, rows)), *width), kind)
        for place, row in zip(arrays[name], rows, strict=True):
            place[: len(row)] = row
        if name in ("ids", "question"):
            arrays["lengths" if name == "ids" else "question_lengths"] = np.array(list(map(len, rows)), np.int32)
    return arrays
