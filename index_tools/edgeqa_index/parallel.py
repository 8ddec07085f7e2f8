"""Mapping over a pool without reading the whole input first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, with at most `ahead` further items taken from the input."""
    running: deque[tuple[Item, Future[Result]]] = deque()
    for item in items:
        running.append((item, pool.submit(work, item)))
        if len(running) > ahead:
            item, future = running.popleft()
            yield item, future.result()
    for item, future in running:
        yield item, future.result()
