"""Keeping a model busy: prepare its next inputs while it works."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def prefetched(items: Iterator[Item], ahead: int) -> Iterator[Item]:
    """The same items (none may be None), made in another thread, at most `ahead` in advance."""
    worker = ThreadPoolExecutor(1, "scenewright-prefetch")

    def make() -> Item | None:
        return next(items, None)

    try:
        coming = deque(worker.submit(make) for _ in range(ahead))
        while (item := coming.popleft().result()) is not None:
            coming.append(worker.submit(make))
            yield item
    finally:
        worker.shutdown(cancel_futures=True)
