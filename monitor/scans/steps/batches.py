"""Groups a stream of pages into batches, each limited in count, bytes and waiting time."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PAGES = 250
BYTES = 32 * 1024 * 1024
SECONDS = 2.0


def batches(items: Iterable[T], size: Callable[[T], int] = lambda _: 0) -> Iterator[list[T]]:
    """Yields batches of `items`. If the input raises, the unfinished batch is yielded before the error."""
    batch: list[T] = []
    held, begun = 0, time.monotonic()
    try:
        for item in items:
            batch.append(item)
            held += size(item)
            if len(batch) >= PAGES or held >= BYTES or time.monotonic() - begun >= SECONDS:
                yield batch
                batch, held, begun = [], 0, time.monotonic()
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
