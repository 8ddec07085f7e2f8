"""Making one call and timing it. A measured process imports this, so it must load nothing heavy."""

import time
from collections.abc import Callable
from typing import TypeVar

from edgeqa.errors import InputError
from edgeqa.results import Answer

Asked = TypeVar("Asked")
Result = TypeVar("Result")


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """The result, and the milliseconds that it took."""
    started = time.perf_counter()
    return work(*arguments), 1000 * (time.perf_counter() - started)


def or_nothing(answer: Callable[[Asked], list[Answer]]) -> Callable[[Asked], list[Answer]]:
    """A question that the model refuses counts as not answered."""

    def attempt(asked: Asked) -> list[Answer]:
        try:
            return answer(asked)
        except InputError:
            return []

    return attempt
