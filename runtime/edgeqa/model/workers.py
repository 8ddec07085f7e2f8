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
        self.count = threads or min(usable_cores(), _DEFAULT_MOST)
        self._cores = threading.Semaphore(self.count)  # callers work too, and may be many
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(self.count, "edgeqa")

    @property
    def inside(self) -> bool:
        """Whether this thread is doing the work of a `map`."""
        return getattr(self._own, "inside", False)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work that is itself part of a `map` stays on its thread, so whole questions can be spread too.

        The caller and its helpers share one queue, so that a thread is woken once, and not for each item.
        """
        if self.inside:
            return list(map(work, items))
        waiting = deque(enumerate(items))
        results: dict[int, Result] = {}

        def drain() -> None:
            with self._cores:
                self._own.inside = True
                try:
                    while taken := _first(waiting):
                        results[taken[0]] = work(taken[1])
                finally:
                    self._own.inside = False
                    waiting.clear()  # after an error or Ctrl-C, the other threads stop too

        helpers = [self._pool.submit(drain) for _ in range(min(self.count, len(waiting)) - 1)]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[place] for place in range(len(results))]

    def close(self) -> None:
        self._pool.shutdown()


def _first(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
