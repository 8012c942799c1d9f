"""Run folds side by side. Numeric libraries get one thread each, so sums have one order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
CHUNK_CELLS = 2_000_000
CHUNK_ROWS = 4000

_libraries = cache(ThreadpoolController)


def keep_libraries_serial() -> None:
    _libraries().limit(limits=1)


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Results in order. Few tasks are queued at a time, which bounds memory and lets Ctrl-C in."""
    keep_libraries_serial()
    if threads == 1:
        yield from map(work, items)
        return
    # OpenMP keeps its limit per thread, so each worker sets it again.
    with ThreadPoolExecutor(threads, initializer=keep_libraries_serial) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def predict_in_chunks(pipeline: Any, rows: Any, threads: int) -> np.ndarray:
    """Chunks bound the memory of expanded terms. Their size does not depend on the threads."""
    size = min(CHUNK_ROWS, CHUNK_CELLS // max(rows.shape[1], 1))
    chunks = (rows[start : start + size] for start in range(0, len(rows), size))
    predictions = map(np.ravel, in_parallel(pipeline.predict, chunks, threads))
    return np.concatenate([np.zeros(0), *predictions])
