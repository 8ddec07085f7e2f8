"""The threads that run a model. They sleep when idle, and never number more than the user allowed."""

import threading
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
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(
            threads or min(usable_cores(), _DEFAULT_MOST), "edgeqa", setattr, (self._own, "inside", True)
        )

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work that is itself running on a worker stays there, so whole questions can be spread too."""
        spread = map if hasattr(self._own, "inside") else self._pool.map
        return list(spread(work, items))

    def close(self) -> None:
        self._pool.shutdown()
