"""Fills the summaries of one round, touching each table's rows once."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from synthcheck.columns.table import Table
from synthcheck.engine.budget import MEMORY, parse_size
from synthcheck.engine.filling import States, ThreadPool, fill_batches, fill_whole
from synthcheck.engine.local import Local
from synthcheck.engine.routes import routes, sources_of
from synthcheck.sources.lazy import Source
from synthcheck.summaries.base import Priority, Summary
from synthcheck.summaries.counts.nulls import Dtype

if TYPE_CHECKING:
    from synthcheck.engine.spark import Cluster

Progress = Callable[[int, float], None]
"""A callback that gets the number of the current pass, and the share of it that is done."""

ROWS_WORTH_THREADS = 100_000


class Passes:
    """The state of one run: its memory budget, thread pool, loaded tables and temporary files."""

    def __init__(
        self,
        progress: Progress | None = None,
        memory: int | str | None = None,
        spark: str | None = None,
    ) -> None:
        self._progress, self._master = progress, spark
        self._number = 0
        self._sources: dict[Summary[Any], set[Table]] = {}
        self._cleanup = ExitStack()
        budget = MEMORY.get() if memory is None else parse_size(memory)
        self._local = Local(budget, self._cleanup, self._tick, lambda: self._thread_pool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._local.release()

    def budget(self) -> int:
        """Give the bytes that the run may use."""
        return self._local.budget

    def _tick(self, done: float) -> None:
        if self._progress is not None:
            self._progress(self._number, done)

    @cached_property
    def _thread_pool(self) -> ThreadPool:
        return ThreadPool(self._cleanup)

    @cached_property
    def _cluster(self) -> Cluster:
        from synthcheck.engine.spark import Cluster

        return Cluster(self._master, self._local, self._cleanup)

    def _on_spark(self, table: Table) -> bool:
        return isinstance(table, Source) and (table.spark_only or self._master is not None)

    def fill(self, requests: list[Summary[Any]]) -> States:
        """Answer at least one of the requests, and put off streaming for as long as possible.

        The cheap answers may lead to new requests, which can then share the streaming pass.
        """
        sources = self._sources = {r: self._sources.get(r) or sources_of(r) for r in requests}
        tables = set().union(*sources.values())
        loaded = {
            table
            for table in sorted(tables, key=lambda t: t.label)
            if not self._on_spark(table) and self._local.try_load(table)
        }
        if in_memory := [request for request in requests if sources[request] <= loaded]:
            return self._from_memory(in_memory, loaded, counts_as_pass=loaded == tables)
        if schema_only := [request for request in requests if isinstance(request, Dtype)]:
            return fill_whole(schema_only, self._local.empty_batch(tables))
        first = min(request.priority for request in requests)
        return self._stream([request for request in requests if request.priority == first], tables)

    def _from_memory(
        self, requests: list[Summary[Any]], tables: set[Table], counts_as_pass: bool
    ) -> States:
        large = any(self._local.height(table) >= ROWS_WORTH_THREADS for table in tables)
        self._number += large and counts_as_pass
        now = [request for request in requests if request.priority < Priority.LATE] or requests
        return fill_whole(now, self._local.whole, self._thread_pool if large else None, self._tick)

    def _stream(self, requests: list[Summary[Any]], tables: set[Table]) -> States:
        self._number += 1
        states, remote = States(), []
        for route, group in routes(requests):
            if any(map(self._on_spark, self._sources[group[0]])):
                remote.append((route, group))
            else:
                states |= fill_batches(group, self._local.batches(route), self._thread_pool)
        states |= self._cluster.fill(remote) if remote else {}
        states = {request: request.conclude(state) for request, state in states.items()}
        if without_rows := [request for request in requests if request not in states]:
            states |= fill_whole(without_rows, self._local.empty_batch(tables))
        return states
