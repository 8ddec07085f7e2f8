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
        self._cores = threading.Semaphore(self.count)  # since a caller may work beside the pool
        self._callers: set[int] = set()
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(self.count, "edgeqa")

    @property
    def inside(self) -> bool:
        """Whether this thread is doing the work of a `map`."""
        return getattr(self._own, "inside", False)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work that is itself part of a `map` stays on its thread, so whole questions can be spread too.

        The threads share one queue, so that each is woken once. A lone caller is one of them, which saves a wake;
        several callers leave the work to the pool, which serves them in turn.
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
                    waiting.clear()  # after an error, the other threads stop too

        self._callers.add(threading.get_ident())
        try:
            alone = len(self._callers) == 1
            helpers = [self._pool.submit(drain) for _ in range(min(self.count, len(waiting)) - alone)]
            if alone:
                drain()
            for helper in helpers:
                if not (alone and helper.cancel()):
                    helper.result()
        finally:
            self._callers.remove(threading.get_ident())
            waiting.clear()  # after Ctrl-C
        return [results[place] for place in range(len(results))]

    def close(self) -> None:
        self._pool.shutdown()


def _first(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
