"""The threads that run a model. They sleep when idle, and never number more than the user allowed."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from edgeqa.cores import usable_cores
from edgeqa.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_DEFAULT_MOST = 8


class Workers:
    def __init__(self, threads: int | None) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        self._count = threads or min(usable_cores(), _DEFAULT_MOST)
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(self._count, "edgeqa", setattr, (self._own, "inside", True))

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work that is itself running on a worker stays there, so whole questions can be spread too.

        The threads share one queue. A future for each item would wake the caller as often as the ranker runs.
        """
        if hasattr(self._own, "inside"):
            return list(map(work, items))
        waiting = deque(enumerate(items))
        results: dict[int, Result] = {}

        def drain() -> None:
            try:
                while taken := _first(waiting):
                    results[taken[0]] = work(taken[1])
            finally:
                waiting.clear()  # after an error, the other threads stop too

        try:
            for future in [self._pool.submit(drain) for _ in range(min(self._count, len(waiting)))]:
                future.result()
        finally:
            waiting.clear()  # as they do after Ctrl-C
        return [results[place] for place in range(len(results))]

    def close(self) -> None:
        self._pool.shutdown()


def _first(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
