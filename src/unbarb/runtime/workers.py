"""Give each core whole pieces of work, which is faster than sharing every product among them."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_thread = threading.local()


def in_worker() -> bool:
    """Whether this thread is one of several that `spread` is running."""
    return getattr(_thread, "busy", False)


def spread(work: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """`work` for each item, on up to `workers` threads. The first error ends them all.

    Not an executor: that refuses work once the main thread has ended, and a fork loses its threads.
    """
    if min(workers, len(items)) < 2 or in_worker():
        return list(map(work, items))
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def worker() -> None:
        _thread.busy = True
        with suppress(IndexError):
            while not errors:
                index, item = waiting.popleft()
                try:
                    results[index] = work(item)
                except BaseException as error:
                    errors.append(error)

    helpers = [threading.Thread(target=worker) for _ in range(min(workers, len(items)) - 1)]
    try:
        for helper in helpers:
            helper.start()
        worker()
    finally:  # Ctrl-C may come between two items.
        _thread.busy = False
        waiting.clear()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
