"""Fills the summaries of one round, touching each table's rows once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import polars as pl

from synthcheck.sources.table import Batch, DerivedTable, Field, MemoryTable
from synthcheck.summaries.base import Summary

Progress = Callable[[int, float], None]
"""Told the number of the current pass, and the share of it that is done."""

ROWS_WORTH_THREADS = 30_000


def fields_of(request: object) -> Iterator[Field]:
    """Find the fields that a request holds, and those that they are derived from."""
    if isinstance(request, Field):
        yield request
        if isinstance(request.table, DerivedTable):
            yield from fields_of((request.table.keys, request.table.inputs))
    elif isinstance(request, tuple):
        for item in request:
            yield from fields_of(item)
    elif hasattr(request, "__dataclass_fields__"):
        yield from fields_of(tuple(vars(request).values()))


class Passes:
    """The state of one run: its threads, and what has been computed from tables in memory."""

    def __init__(
        self,
        progress: Progress | None = None,
        memory: int | str | None = None,
        spark: str | None = None,
    ) -> None:
        self._progress = progress
        self._number = 0
        self._whole = Batch()
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def fill(self, requests: list[Summary[Any]]) -> dict[Summary[Any], Any]:
        """Answer every request."""
        self._number += 1
        tables = (field.table for request in requests for field in fields_of(request))
        large = any(isinstance(t, MemoryTable) and t.height >= ROWS_WORTH_THREADS for t in tables)
        return dict(self._fill_batch(requests, self._whole, large))

    def _fill_batch(
        self, requests: Iterable[Summary[Any]], batch: Batch, threads: bool
    ) -> Iterator[tuple[Summary[Any], Any]]:
        by_class = defaultdict(list)
        for request in requests:
            by_class[type(request)].append(request)
        pieces = [work for kind, alike in by_class.items() for work in kind.divide(alike, batch)]
        results = (work() for work in pieces)
        if threads and len(pieces) > 1:
            self._pool = self._pool or ThreadPoolExecutor(pl.thread_pool_size())
            results = (future.result() for future in [self._pool.submit(work) for work in pieces])
        for done, answers in enumerate(results, 1):
            yield from answers
            if self._progress:
                self._progress(self._number, done / len(pieces))
