"""Fills the summaries of one round, touching each table's rows once."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from synthcheck.columns.table import Table
from synthcheck.engine.budget import MEMORY, parse_size
from synthcheck.engine.filling import States, fill_batches, fill_whole
from synthcheck.engine.local import Local
from synthcheck.engine.routes import routes, sources_of
from synthcheck.engine.thread_pool import ThreadPool
from synthcheck.sources.lazy import Source
from synthcheck.summaries.base import Priority, Summary
from synthcheck.summaries.counts.nulls import Dtype

if TYPE_CHECKING:
    from synthcheck.engine.spark import Cluster

Progress = Callable[[int, float], None]
"""Told the number of the current pass, and the share of it that is done."""

ROWS_WORTH_THREADS = 100_000


class Passes:
    """The state of one run: its budget, threads and temporary files, and what it has computed."""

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
        self._local = Local(
            MEMORY.get() if memory is None else parse_size(memory), self._cleanup, self._tick
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._local.forget()

    def _tick(self, done: float) -> None:
        if self._progress is not None:
            self._progress(self._number, done)

    @cached_property
    def _thread_pool(self) -> ThreadPool:
        return ThreadPool(self._cleanup)

    @cached_property
    def _cluster(self) -> "Cluster":
        from synthcheck.engine.spark import Cluster

        return Cluster(self._master, self._local, self._cleanup)

    def _on_spark(self, table: Table) -> bool:
        return isinstance(table, Source) and (table.spark_only or self._master is not None)

    def fill(self, requests: list[Summary[Any]]) -> States:
        """Answer some of the requests, at least one.

        Those that need no pass over a stream go first. What their answers lead to can then share
        the pass that the others are waiting for.
        """
        sources = self._sources = {r: self._sources.get(r) or sources_of(r) for r in requests}
        tables = set().union(*sources.values())
        held = {
            table
            for table in sorted(tables, key=lambda t: t.label)
            if not self._on_spark(table) and self._local.holds(table)
        }
        if at_hand := [request for request in requests if sources[request] <= held]:
            large = any(self._local.height(table) >= ROWS_WORTH_THREADS for table in held)
            self._number += large and held == tables
            at_hand = [
                request for request in at_hand if request.priority < Priority.LATE
            ] or at_hand
            return fill_whole(
                at_hand, self._local.whole, self._thread_pool if large else None, self._tick
            )
        if typed := [request for request in requests if isinstance(request, Dtype)]:
            return fill_whole(typed, self._local.empty_batch(tables))
        priority = min(request.priority for request in requests)
        return self._stream(
            [request for request in requests if request.priority == priority], tables
        )

    def _stream(self, requests: list[Summary[Any]], tables: set[Table]) -> States:
        self._number += 1
        states, remote = States(), []
        for route, some in routes(requests):
            if any(map(self._on_spark, self._sources[some[0]])):
                remote.append((route, some))
            else:
                states |= fill_batches(some, self._local.batches(route), self._thread_pool)
        states |= self._cluster.fill(remote) if remote else {}
        states = {request: request.conclude(state) for request, state in states.items()}
        if without_rows := [request for request in requests if request not in states]:
            states |= fill_whole(without_rows, self._local.empty_batch(tables))
        return states
